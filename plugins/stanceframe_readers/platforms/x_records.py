"""X's posts as API v1.1 and v2 write them, the latter under its older and newer field names."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TypeVar

import msgspec

from stanceframe import InputError

_LARGEST_EXACT_FLOAT = 2**53
_KINDS = {"retweeted": "reposted"}

Id = str | int | float | None
_Item = TypeVar("_Item")


class _Nothing(msgspec.Struct, gc=False):
    """R writes `{}` in place of a list that is absent."""


class Account(msgspec.Struct, gc=False):
    id: Id = None
    id_str: str | None = None
    username: str | None = None
    screen_name: str | None = None


class _Entities(msgspec.Struct, gc=False):
    mentions: list[Account] | _Nothing | None = None
    user_mentions: list[Account] | _Nothing | None = None


class _Metrics(msgspec.Struct, gc=False):
    like_count: int | None = None
    retweet_count: int | None = None
    repost_count: int | None = None


class _Request(msgspec.Struct, gc=False):
    url: str = ""


class Record(Account):
    """A post, a reference to one, an account, or a page of these."""

    author_id: Id = None
    conversation_id: Id = None
    text: str | None = None
    display_text_range: list[int] | _Nothing | None = None
    entities: _Entities | None = None
    created_at: str | float | None = None
    lang: str | None = None
    in_reply_to_user_id: Id = None

    # API v2
    type: str | None = None
    referenced_tweets: list[Record] | _Nothing | None = None
    referenced_posts: list[Record] | _Nothing | None = None
    note_tweet: Record | None = None
    note_post: Record | None = None
    edit_history_tweet_ids: list[Id] | _Nothing | str | None = None
    edit_history_post_ids: list[Id] | _Nothing | str | None = None
    public_metrics: _Metrics | None = None

    # API v1.1
    user: Account | str | None = None
    full_text: str | None = None
    extended_tweet: Record | None = None
    in_reply_to_status_id: Id = None
    in_reply_to_status_id_str: str | None = None
    in_reply_to_user_id_str: str | None = None
    in_reply_to_screen_name: str | None = None
    retweeted_status: Record | None = None
    quoted_status: Record | None = None
    quoted_status_id_str: str | None = None
    favorite_count: int | None = None
    retweet_count: int | str | None = None

    # What twarc adds
    author: Account | str | None = None
    in_reply_to_user: Account | None = None
    request: _Request | None = msgspec.field(name="__twarc", default=None)

    # Pages
    data: Record | list[Record] | None = None
    statuses: list[Record] | None = None
    includes: Record | None = None
    tweets: list[Record] | _Nothing | None = None
    posts: list[Record] | None = None
    users: list[Account] | _Nothing | None = None

    def items(self) -> list[Record]:
        """What the query asked for."""
        found = self.data or self.statuses or self
        return [each for each in (found if isinstance(found, list) else [found]) if id_of(each)]

    def included(self) -> list[Record]:
        """The posts that a page's items refer to. academictwitteR saves them in a file apart."""
        includes = self.includes or self
        return listed(includes.tweets, includes.posts)

    def accounts(self) -> Iterator[Account]:
        yield from listed((self.includes or self).users)
        for each in (self.user, self.author, self.in_reply_to_user):
            if isinstance(each, Account):
                yield each
        for entities in (self.entities, self.whole().entities):
            if entities:
                yield from listed(entities.mentions, entities.user_mentions)
        if self.in_reply_to_screen_name:
            yield Account(self.answered(), screen_name=self.in_reply_to_screen_name)

    def speaker(self) -> str | None:
        user = self.user or self.author
        return as_id(self.author_id) or (id_of(user) if isinstance(user, Account) else None)

    def answered(self) -> str | None:
        return self.in_reply_to_user_id_str or as_id(self.in_reply_to_user_id)

    def whole(self) -> Record:
        """Where the uncut text of a long post is."""
        long = self.note_post or self.note_tweet or self.extended_tweet
        return long if long and (long.text or long.full_text) else self

    def versions(self) -> list[Id]:
        return listed(self.edit_history_post_ids, self.edit_history_tweet_ids)

    def references(self) -> dict[str, Record]:
        """The posts that this one has `replied_to`, `quoted` or `reposted`."""
        found = {
            _KINDS.get(each.type, each.type): each
            for each in listed(self.referenced_posts, self.referenced_tweets)
            if each.type
        }
        if parent := self.in_reply_to_status_id_str or self.in_reply_to_status_id:
            found["replied_to"] = Record(parent)
        if self.quoted_status or self.quoted_status_id_str:
            found["quoted"] = self.quoted_status or Record(self.quoted_status_id_str)
        if self.retweeted_status:
            found["reposted"] = self.retweeted_status
        return found

    def likes_and_reposts(self) -> tuple[int | None, int | str | None]:
        if not (metrics := self.public_metrics):
            return self.favorite_count, self.retweet_count
        reposts = metrics.retweet_count if metrics.repost_count is None else metrics.repost_count
        return metrics.like_count, reposts


def listed(*values: list[_Item] | _Nothing | str | None) -> list[_Item]:
    """The first of a field's spellings that holds a list."""
    for value in values:
        if isinstance(value, list):
            return value
    return []


def id_of(thing: Account | None) -> str | None:
    return (thing.id_str or as_id(thing.id)) if thing else None


def as_id(value: Id) -> str | None:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, float):
        if abs(value) >= _LARGEST_EXACT_FLOAT:
            raise InputError(f"the id {value} has lost digits; export the posts with ids as text")
        value = int(value)
    return str(value)
