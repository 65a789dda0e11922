"""Bluesky's records. The API writes keys in camel case, and the Python SDK in snake case."""

from __future__ import annotations

from typing import Any

import msgspec


def _key(name: str) -> Any:
    return msgspec.field(name=name, default=None)


class Account(msgspec.Struct, gc=False):
    did: str
    handle: str | None = None


class Reference(msgspec.Struct, gc=False):
    """A post's address, or an embed that holds one: directly, or one deeper beside media."""

    uri: str | None = None
    record: Reference | None = None


class _Reply(msgspec.Struct, gc=False):
    root: Reference
    parent: Reference


class _Feature(msgspec.Struct, gc=False):
    did: str | None = None


class _Facet(msgspec.Struct, gc=False):
    features: list[_Feature] = []


class _Dated(msgspec.Struct, gc=False):
    created_at: str | float | None = None
    created_at_camel: str | float | None = _key("createdAt")
    indexed_at: str | float | None = None
    indexed_at_camel: str | float | None = _key("indexedAt")
    time_us: int | None = None

    def time(self) -> str | float | None:
        created = self.created_at or self.created_at_camel
        return created or self.indexed_at or self.indexed_at_camel or self.time_us


class Content(_Dated):
    """What an account wrote: a post or, with a `subject`, a like, a repost or a follow."""

    text: str | None = None
    langs: list[str] | None = None
    reply: _Reply | None = None
    embed: Reference | None = None
    facets: list[_Facet] | None = None
    subject: Reference | str | None = None

    def mentioned(self) -> list[str]:
        return [each.did for facet in self.facets or () for each in facet.features if each.did]


class Commit(msgspec.Struct, gc=False):
    """Its record may be of any app's type, and a deletion has none."""

    collection: str = ""
    rkey: str = ""
    record: msgspec.Raw = msgspec.Raw()


class View(_Dated):
    """A whole response, an event, a post, or any wrapper between them."""

    # A post
    uri: str | None = None
    author: Account | None = None
    record: Content | None = None
    reply_count: int | None = None
    reply_count_camel: int | None = _key("replyCount")
    like_count: int | None = None
    like_count_camel: int | None = _key("likeCount")
    repost_count: int | None = None
    repost_count_camel: int | None = _key("repostCount")

    # Threads and feeds
    thread: View | list[View] | None = None
    feed: list[View] | None = None
    posts: list[View] | None = None
    replies: list[View] | int | None = None
    post: View | None = None
    value: View | None = None
    reply: View | None = None
    root: View | None = None
    parent: View | None = None
    reason: View | str | None = None
    by: Account | None = None
    not_found: bool | None = None
    not_found_camel: bool | None = _key("notFound")
    blocked: bool | None = None

    # Lists of likes, reposts and follows
    likes: list[View] | int | None = None
    actor: Account | None = None
    reposted_by: list[Account] | None = None
    reposted_by_camel: list[Account] | None = _key("repostedBy")
    subject: Account | None = None
    follows: list[Account] | None = None
    followers: list[Account] | None = None

    # Jetstream
    did: str | None = None
    commit: Commit | None = None
    identity: Account | None = None

    def inner(self) -> list[View]:
        found: list[View] = []
        wrapped = (self.root, self.parent, self.reply, self.value, self.post)
        for each in filter(None, (*wrapped, self.thread, self.feed, self.posts, self.replies)):
            if isinstance(each, list):
                found += each
            elif isinstance(each, View):
                found.append(each)
        return found

    def is_withheld(self) -> bool:
        is_empty_item = self.value is not None and self.value.post is None
        return bool(self.not_found or self.not_found_camel or self.blocked or is_empty_item)

    def counts(self) -> tuple[int | None, int | None, int | None]:
        """Of replies, likes and reposts."""
        snake = (self.reply_count, self.like_count, self.repost_count)
        if snake != (None, None, None):
            return snake
        return self.reply_count_camel, self.like_count_camel, self.repost_count_camel
