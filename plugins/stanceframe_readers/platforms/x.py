"""X (Twitter): pages of API v2 or v1.1, or their posts one by one."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import polars as pl

from stanceframe import Context, InputError, Rows, Source
from stanceframe_readers.jsonfiles import has_keys, json_start
from stanceframe_readers.platforms.export import Export
from stanceframe_readers.platforms.tables import (
    Link,
    Tables,
    link_table,
    name_table,
    quote_of,
    text_table,
)
from stanceframe_readers.platforms.x_records import Record, as_id, id_of, listed
from stanceframe_readers.posts import X_V1_TIME, from_pattern, from_platform, unescaped

_MENTION = r"(?-u:\B@\w+)"
_LEADING_MENTIONS = re.compile(r"(?:@\w+(?:\s+|$))*", re.ASCII)
_REPOST = re.compile(r"RT (@\w+): ", re.ASCII)
# Only the address that twarc saves with a list of likes or follows says whose list it is.
_LIST = re.compile(
    r"/(\d+)/(followers|following|liking_users|(?:retweeted|reposted)_by|liked_(?:tweets|posts))\b"
)


class _Post(NamedTuple):
    conversation_id: str | None
    id: str | None
    speaker: str | None
    reply_to: str | None
    reply_to_speaker: str | None
    text: str | None
    timestamp: str | float | None
    lang: str | None
    likes: int | None
    retweets: int | str | None
    quoted: str | None
    quoted_author: str | None
    # The ids of all versions of an edited post, oldest first, with spaces between.
    versions: str | None


class X(Export):
    """Speakers are account ids, since names change."""

    record = Record
    signatures = (
        "referenced_(?:tweets|posts)|edit_history_(?:tweet|post)_ids|__twarc",
        "author_id public_metrics",
        "data author_id conversation_id includes|result_count",
        "users username tweet_count",
    )
    id_fields = ("id_str", "id")
    nesting = "data"
    example = "x.jsonl"

    def holds(self, file: Path) -> bool:
        start = json_start(file)
        is_v1 = has_keys(start, "in_reply_to_status_id(?:_str)? id_str screen_name")
        # A table made from such posts has their keys too, but no object for the user.
        return bool(is_v1 and re.search(rb'"user"\s*:\s*\{', start)) or super().holds(file)

    def read_rows(self, data: Sequence[Path] | pl.LazyFrame, context: Context) -> Rows | None:
        """A repost is a link. In a table of other columns, the reader `table` finds those."""
        if isinstance(data, pl.LazyFrame):
            if not {"id", "author_id", "text"} <= set(data.collect_schema()):
                return None
            reposter = pl.when(pl.col("text").str.starts_with("RT @")).then("author_id")
            return Rows(data, data.select("id", source=reposter))
        if not all(map(self.recognises, data)) or not (rows := super().read_rows(data, context)):
            return None
        source = self.read(data, context)
        links = source.table if source.kind == "links" else source.links
        if links is None:
            return rows
        reposts = links.filter(kind="repost").select("source", "target", id="post").unique("id")
        return replace(rows, keys=rows.keys.join(reposts, "id", "left", maintain_order="left"))

    def parse(self, records: list[Record], repairs: Counter[str]) -> Tables:
        found = _Found()
        for record in records:
            found.add_page(record)
        posts = [*found.posts, *found.reposted.values()]
        return Tables(
            text_table(posts, _Post._fields), link_table(found.links), name_table(found.handles)
        )

    def finished(self, tables: Tables, repairs: Counter[str]) -> Source:
        counts = tables.posts.select(pl.len(), pl.col("speaker", "conversation_id").count())
        total, with_author, with_thread = counts.collect().row(0)
        if total and not with_author:
            raise InputError("no post has an author_id; export with tweet.fields=author_id")
        tables = _without_older_versions(tables, repairs)

        # A quoted post is usually in another conversation, so the quote has to name its author.
        authors = tables.posts.select(quoted="id", author="speaker").unique("quoted")
        time = pl.col("timestamp")
        posts = (
            tables.posts.join(authors, on="quoted", how="left", maintain_order="left")
            .with_columns(
                quote_spans=quote_of(pl.col("quoted"), pl.coalesce("quoted_author", "author")),
                text=unescaped(pl.col("text")),
                timestamp=pl.coalesce(from_platform(time), from_pattern(time, X_V1_TIME)),
            )
            .drop("quoted", "quoted_author", "author", "versions")
        )
        links = pl.concat([tables.links, _mentions(tables.posts)], how="diagonal")
        links = _with_ids_for_handles(links, tables.names).with_columns(
            timestamp=pl.coalesce(from_pattern(time, X_V1_TIME).cast(pl.String), time)
        )
        return Source(posts if with_thread == total else posts.drop("conversation_id"), links=links)


class _Found:
    """The rows of one batch of records."""

    def __init__(self) -> None:
        self.posts: list[_Post] = []
        self.reposted: dict[str | None, _Post] = {}
        self.links: list[Link] = []
        self.handles: dict[str, str] = {}

    def add_page(self, page: Record) -> None:
        included = {id_of(each): each for each in page.included()}
        items = page.items()
        listing = page.request and _LIST.search(page.request.url)
        if not id_of(page):
            self._add_handles(page)
        for item in items:
            if listing:
                self.links.append(_listed_link(listing[1], listing[2], item))
            if item.username and item.text is None:
                self.handles[str(id_of(item))] = item.username
            else:
                self._add_post(item, included)
        for item in items:
            self.reposted.pop(id_of(item), None)

    def _add_handles(self, record: Record) -> None:
        for account in record.accounts():
            if (handle := account.username or account.screen_name) and (own := id_of(account)):
                self.handles[own] = handle

    def _add_post(self, post: Record, included: dict[str | None, Record]) -> None:
        self._add_handles(post)
        references = _references(post, included)
        for each in references.values():
            if each.user or each.author:
                self._add_handles(each)
        original = references.get("reposted")
        signed = _REPOST.match(post.full_text or post.text or "")
        if not original and (references or not signed):
            self.posts.append(_post(post, references))
            return
        target = (original.speaker() if original else None) or (signed[1] if signed else None)
        self.links.append(
            Link(
                "repost",
                post.speaker(),
                target,
                id_of(post),
                id_of(original),
                None,
                post.created_at,
            )
        )
        # The query matched the original's words, so that is read, unlike other included posts.
        if original and original.speaker() and id_of(original) not in self.reposted:
            self._add_handles(original)
            self.reposted[id_of(original)] = _post(original, _references(original, included))


def _references(post: Record, included: dict[str | None, Record]) -> dict[str, Record]:
    return {kind: included.get(id_of(each), each) for kind, each in post.references().items()}


def _post(post: Record, references: dict[str, Record]) -> _Post:
    parent, quoted = references.get("replied_to"), references.get("quoted")
    answered = post.answered() or (parent.speaker() if parent else None)
    versions = post.versions()
    return _Post(
        as_id(post.conversation_id),
        id_of(post),
        post.speaker(),
        id_of(parent),
        answered,
        _own_words(post.whole(), is_reply=bool(parent or answered)),
        post.created_at,
        post.lang,
        *post.likes_and_reposts(),
        id_of(quoted),
        quoted.speaker() if quoted else None,
        " ".join(map(str, versions)) if versions[1:] else None,
    )


def _own_words(post: Record, is_reply: bool) -> str | None:
    """X puts the handles of everyone in the thread before a reply's own words."""
    text = post.full_text or post.text
    if not (text and is_reply and (leading := _LEADING_MENTIONS.match(text))):
        return text
    # Where the export says which part is shown, a handle in that part was typed.
    shown = listed(post.display_text_range)
    return text[min(shown[0], leading.end()) if shown and shown[0] else leading.end() :]


def _listed_link(subject: str, listing: str, item: Record) -> Link:
    if listing == "followers":
        return Link("follow", id_of(item), subject)
    if listing == "following":
        return Link("follow", subject, id_of(item))
    if listing.startswith("liked_"):
        return Link("like", subject, item.speaker(), target_post=id_of(item))
    kind = "like" if listing == "liking_users" else "repost"
    return Link(kind, id_of(item), None, target_post=subject)


def _without_older_versions(tables: Tables, repairs: Counter[str]) -> Tables:
    """An edit gets a new id. What points at any version of a post goes to the latest one read."""
    edited = tables.posts.select("id", "versions").drop_nulls().collect().rows()
    if not edited:
        return tables
    latest: dict[str, str] = {}
    for own, versions in sorted(edited, key=lambda row: (len(row[0]), row[0])):
        latest |= dict.fromkeys(versions.split(), own)
    is_older = pl.col("id").is_in([each for each, kept in latest.items() if each != kept])
    older = tables.posts.select(is_older.sum()).collect().item()
    repairs["earlier versions of edited posts left out"] += older
    return replace(
        tables,
        posts=tables.posts.filter(~is_older).with_columns(
            pl.col("conversation_id", "reply_to", "quoted").replace(latest)
        ),
        links=tables.links.with_columns(pl.col("target_post").replace(latest)),
    )


def _mentions(posts: pl.LazyFrame) -> pl.LazyFrame:
    mentions = posts.select(
        "conversation_id",
        "timestamp",
        kind=pl.lit("mention"),
        source="speaker",
        target=pl.col("text").str.extract_all(_MENTION),
        post="id",
    )
    return mentions.explode("target").drop_nulls("target")


def _with_ids_for_handles(links: pl.LazyFrame, names: pl.LazyFrame) -> pl.LazyFrame:
    """A target written `@handle` becomes its account, or null unless just one had that handle."""
    accounts = (
        names.select("speaker", handle="@" + pl.col("name").str.to_lowercase())
        .unique()
        .unique("handle", keep="none")
    )
    target = pl.col("target")
    return (
        links.with_columns(handle=target.str.to_lowercase())
        .join(accounts, on="handle", how="left")
        .with_columns(target=pl.when(target.str.starts_with("@")).then("speaker").otherwise(target))
        .drop("speaker", "handle")
    )
