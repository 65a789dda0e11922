"""Bluesky: threads, feeds, lists of posts, likes and follows, and the events of Jetstream."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import msgspec
import polars as pl

from stanceframe import Source
from stanceframe_readers.platforms.bluesky_records import Account, Commit, Content, Reference, View
from stanceframe_readers.platforms.export import Export, count_incomplete
from stanceframe_readers.platforms.tables import (
    Link,
    Tables,
    link_table,
    name_table,
    quote_of,
    text_table,
)
from stanceframe_readers.posts import from_platform

_POSTS = "app.bsky.feed.post"
_LINK_KINDS = {
    "app.bsky.feed.repost": "repost",
    "app.bsky.feed.like": "like",
    "app.bsky.graph.follow": "follow",
}
# The kind of a row among the links that says that its `post` was deleted.
_DELETION = "deletion"
_CONTENT = msgspec.json.Decoder(Content)


class _Post(NamedTuple):
    conversation_id: str
    id: str
    speaker: str
    reply_to: str | None
    quoted: str | None
    text: str | None
    timestamp: str | float | None
    indexed: str | float | None
    lang: str | None
    replies: int | None
    likes: int | None
    reposts: int | None


class Bluesky(Export):
    """Speakers are DIDs, since handles change."""

    record = View
    signatures = (
        "uri did record author",
        "did time_us commit|identity|account",
        "uri did actor likes",
        "uri did repostedBy|reposted_by",
        "subject did follows|followers",
    )
    id_fields = ("uri",)
    nesting = "feed|thread|posts|commit"
    example = "bluesky.json"

    def parse(self, records: list[View], repairs: Counter[str]) -> Tables:
        found = _Found(repairs)
        waiting = records[::-1]
        while waiting:
            view = waiting.pop()
            found.add_view(view)
            waiting += view.inner()[::-1]
        return Tables(
            text_table(found.posts, _Post._fields),
            link_table(found.links),
            name_table(found.handles),
        )

    def finished(self, tables: Tables, repairs: Counter[str]) -> Source:
        posts, links = _without_deleted(tables.posts, tables.links, repairs)
        present = posts.group_by(id="reply_to").len()
        lacks_replies = pl.col("replies").cast(pl.Int64) > pl.col("len").fill_null(0)
        count_incomplete(posts.join(present, on="id", how="left"), lacks_replies, repairs)
        times = ("timestamp", "indexed")
        posts = posts.with_columns(
            reply_to_speaker=_author("reply_to"),
            quote_spans=quote_of(pl.col("quoted"), _author("quoted")),
            timestamp=pl.coalesce(from_platform(pl.col(each)) for each in times),
        )
        links = links.with_columns(pl.coalesce("target", _author("target_post")))
        return Source(posts.drop("quoted", "indexed"), links=links)


class _Found:
    """The rows of one batch of records."""

    def __init__(self, repairs: Counter[str]) -> None:
        self.posts: list[_Post] = []
        self.links: list[Link] = []
        self.handles: dict[str, str] = {}
        self._repairs = repairs

    def add_view(self, view: View) -> None:
        self._repairs["deleted or blocked posts left out"] += view.is_withheld()
        if view.identity:
            self._did(view.identity)
        if view.did and view.commit:
            self._add_commit(view.did, view.commit, view)
        elif view.uri and view.author and view.record and _is_post(view.uri):
            self._add_post(view.uri, self._did(view.author), view.record, view)
        self.links += self._listed_links(view)

    def _did(self, account: Account) -> str:
        # The service's word for a handle that it could not verify.
        if account.handle and account.handle != "handle.invalid":
            self.handles[account.did] = account.handle
        return account.did

    def _add_post(self, uri: str, speaker: str, content: Content, view: View) -> None:
        reply, embed, time = content.reply, content.embed, content.time()
        while embed and not embed.uri:
            embed = embed.record
        thread = (reply.root.uri if reply else None) or uri
        self.posts.append(
            _Post(
                thread,
                uri,
                speaker,
                reply.parent.uri if reply else None,
                # A list or a feed can be embedded in the same way.
                embed.uri if embed and _is_post(embed.uri) else None,
                content.text,
                time,
                view.time(),
                content.langs[0] if content.langs else None,
                *view.counts(),
            )
        )
        for did in content.mentioned():
            self.links.append(Link("mention", speaker, did, uri, None, thread, time))

    def _add_commit(self, speaker: str, commit: Commit, event: View) -> None:
        kind = _LINK_KINDS.get(commit.collection)
        if not kind and commit.collection != _POSTS:
            return
        uri = f"at://{speaker}/{commit.collection}/{commit.rkey}"
        if not commit.record or bytes(commit.record) == b"null":
            self.links.append(Link(_DELETION, None, None, uri))
            return
        try:
            content = _CONTENT.decode(commit.record)
        except msgspec.DecodeError:
            # Jetstream passes on whatever any app wrote.
            self._repairs["malformed records left out"] += 1
            return
        subject, time = content.subject, content.time() or event.time()
        if not kind:
            self._add_post(uri, speaker, content, event)
        elif isinstance(subject, str):
            self.links.append(Link(kind, speaker, subject, uri, timestamp=time))
        elif isinstance(subject, Reference) and _is_post(subject.uri):
            self.links.append(Link(kind, speaker, None, uri, subject.uri, timestamp=time))

    def _listed_links(self, view: View) -> Iterator[Link]:
        reason = view.reason
        if view.post and isinstance(reason, View) and reason.by:
            reposter = self._did(reason.by)
            yield Link("repost", reposter, None, reason.uri, view.post.uri, None, reason.time())
        if _is_post(view.uri):
            for like in view.likes if isinstance(view.likes, list) else ():
                if like.actor:
                    yield Link(
                        "like", self._did(like.actor), None, None, view.uri, None, like.time()
                    )
            for account in view.reposted_by or view.reposted_by_camel or ():
                yield Link("repost", self._did(account), None, target_post=view.uri)
        if view.subject:
            subject = self._did(view.subject)
            yield from (Link("follow", subject, self._did(each)) for each in view.follows or ())
            yield from (Link("follow", self._did(each), subject) for each in view.followers or ())


def _is_post(uri: str | None) -> bool:
    return f"/{_POSTS}/" in (uri or "")


def _author(uri: str) -> pl.Expr:
    return pl.col(uri).str.extract(r"^at://(did:[^/]+)/")


def _without_deleted(
    posts: pl.LazyFrame, links: pl.LazyFrame, repairs: Counter[str]
) -> tuple[pl.LazyFrame, pl.LazyFrame]:
    """Leave out what a later event of the stream took back."""
    is_deletion = pl.col("kind") == _DELETION
    deleted = links.filter(is_deletion).select("post").collect().to_series().implode()
    post_is_deleted = pl.col("id").is_in(deleted)
    link_is_deleted = pl.col("post").is_in(deleted).fill_null(False)
    repairs["deleted or blocked posts left out"] += (
        posts.select(post_is_deleted.sum()).collect().item()
    )
    repairs["links left out that were later taken back"] += (
        links.select((link_is_deleted & ~is_deletion).sum()).collect().item()
    )
    return posts.filter(~post_is_deleted), links.filter(~link_is_deleted)
