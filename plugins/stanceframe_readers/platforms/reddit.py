"""Reddit: the dumps of Pushshift and Arctic Shift, and what the API returns."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np
import polars as pl
import polars.selectors as cs

from stanceframe import GOLD_COLUMNS, Context, InputError, Source
from stanceframe_readers.bots import reddit_bots
from stanceframe_readers.platforms.export import Export, count_incomplete
from stanceframe_readers.platforms.tables import Tables
from stanceframe_readers.posts import from_unix, text_series, unescaped

GONE = ["", "[deleted]", "[removed]", "[deleted by user]", "[ Removed by Reddit ]"]
GONE += ["[ Removed by moderator ]"]
# What Reddit's editor writes for an empty paragraph.
_ZERO_WIDTH_SPACE = "&#x200B;"
_FIELDS_OF_A_POST = ["id", "author", "link_id", "parent_id", "body", "title", "selftext"]
_FIELDS_OF_A_POST += ["created_utc", "subreddit", "link_flair_text", "score"]
_DIGITS = np.frombuffer(b"0123456789abcdefghijklmnopqrstuvwxyz", np.uint8)
_PLACES = 36 ** np.arange(11, -1, -1, dtype=np.int64)


class _Thing(msgspec.Struct, gc=False):
    """A comment or a submission, or any of the API's wrappers around them."""

    id: str | int | None = None
    author: str | None = None
    link_id: str | int | None = None
    parent_id: str | int | None = None
    body: str | None = None
    title: str | None = None
    selftext: str | None = None
    created_utc: float | str | None = None
    subreddit: str | None = None
    link_flair_text: str | None = None
    score: float | str | None = None
    # The Bulk Downloader's name for `link_id`.
    submission: str | _Thing | None = None

    kind: str | None = None
    data: _Thing | list[_Thing] | None = None
    json: _Thing | None = None
    things: list[_Thing] | None = None
    children: list[_Thing | str] | None = None
    replies: _Thing | list[_Thing | str] | str | None = None
    comments: _Thing | list[_Thing | str] | str | int | None = None


@dataclass(kw_only=True)
class Reddit(Export):
    record = _Thing
    signatures = (
        "link_id body",
        "submission parent_id body created_utc",
        "selftext created_utc",
        "kind children modhash|after",
    )
    id_fields = ("id",)
    nesting = "children|comments"
    example = "reddit.ndjson"

    subreddits: Annotated[tuple[str, ...], "Read only these subreddits."] = ()

    def recognises_frame(self, frame: pl.LazyFrame) -> bool:
        """Whether it has a dump's columns, and no label or topic, which this reader would drop."""
        names = set(frame.collect_schema())
        is_dump = {"id", "author", "link_id", "parent_id", "body"} <= names
        return is_dump and names.isdisjoint((*GOLD_COLUMNS, "topic"))

    def read_frame(self, frame: pl.LazyFrame, context: Context) -> Source:
        repairs: Counter[str] = Counter()
        rows = frame.select(cs.by_name(_FIELDS_OF_A_POST, require_all=False))
        rows = rows.with_columns(cs.float().fill_nan(None), cs.datetime().dt.epoch("s"))
        # In pandas, a column of whole numbers with a gap holds floats.
        rows = rows.with_columns((cs.float() & cs.ends_with("id")).cast(pl.Int64))
        parts = (self.parse(_things(each), repairs) for each in rows.collect_batches())
        return self.source(self.gathered(parts, ["the data frame"], context), repairs)

    def post_ids(self, columns: Collection[str]) -> pl.Expr | None:
        written = pl.col("id").cast(pl.String)
        is_submission = written.str.starts_with("t3_")
        if "title" in columns:
            is_submission |= pl.col("title").is_not_null()
        kind = pl.when(is_submission).then(pl.lit("t3_")).otherwise(pl.lit("t1_"))
        return kind + written.str.replace("^t[13]_", "") if "id" in columns else None

    def parse(self, records: list[_Thing], repairs: Counter[str]) -> Tables:
        cut_short: list[str] = []
        if any(
            each.id is None or each.replies or each.comments or each.submission for each in records
        ):
            records = _unwrapped(records, cut_short)
        link = _ids("link", [each.link_id for each in records])
        columns = [
            _ids("id", [each.id for each in records]),
            link,
            _ids("parent", [each.parent_id for each in records]),
            pl.Series("speaker", [each.author for each in records], pl.String),
            pl.Series("body", [each.body for each in records], pl.String),
            pl.Series("subreddit", [each.subreddit for each in records], pl.String),
            pl.Series("flair", [each.link_flair_text for each in records], pl.String),
            _numbers("time", [each.created_utc for each in records]),
            _numbers("score", [each.score for each in records]),
        ]
        rows = pl.DataFrame(columns).lazy().with_columns(body=reddit_text(pl.col("body")))
        if link.has_nulls():
            if any(
                each.link_id is None and each.body is not None and not each.title
                for each in records
            ):
                raise InputError(
                    "a comment has no link_id; export that field too, or use reader=table"
                )
            title = pl.Series("title", [each.title for each in records], pl.String)
            selftext = pl.Series(
                "selftext", [each.selftext or each.body for each in records], pl.String
            )
            parts = reddit_text(pl.col("title", "selftext"))
            words = pl.concat_str(parts, separator="\n\n", ignore_nulls=True)
            rows = rows.with_columns(title, selftext).with_columns(
                body=pl.when(pl.col("link").is_null()).then(words).otherwise("body")
            )
        if self.subreddits:
            wanted = [name.lower().removeprefix("r/") for name in self.subreddits]
            rows = rows.filter(pl.col("subreddit").str.to_lowercase().is_in(wanted))
        return Tables(_as_posts(rows, cut_short))

    def nothing_read(self, paths: Sequence[Path]) -> InputError:
        error = super().nothing_read(paths)
        return InputError(f"{error} that match reader.subreddits") if self.subreddits else error

    def finished(self, tables: Tables, repairs: Counter[str]) -> Source:
        count_incomplete(tables.posts, pl.col("lacks_replies"), repairs)
        posts = tables.posts.drop("lacks_replies")
        return Source(posts, bots=reddit_bots(posts), markup="markdown")


def reddit_text(text: pl.Expr) -> pl.Expr:
    """The text as it was typed, or null where Reddit put a notice in its place."""
    typed = unescaped(text).str.replace_all(_ZERO_WIDTH_SPACE, "", literal=True)
    return pl.when(~text.is_in(GONE)).then(typed)


def _things(rows: pl.DataFrame) -> list[_Thing]:
    try:
        return msgspec.convert(rows.to_dicts(), list[_Thing])
    except msgspec.ValidationError as error:
        raise InputError(f"the data frame is no Reddit dump ({error}); use reader=table") from None


def _unwrapped(records: list[_Thing], cut_short: list[str]) -> list[_Thing]:
    """The posts inside listings. A `more` stub is no post; its parent goes into `cut_short`."""
    posts: list[_Thing] = []
    # Each thing, with the post under which it is nested.
    waiting: list[tuple[Any, _Thing | None]] = [(records, None)]
    while waiting:
        thing, above = waiting.pop()
        if isinstance(thing, list):
            waiting += ((each, above) for each in reversed(thing))
        elif not isinstance(thing, _Thing):
            continue
        elif thing.kind == "more" and isinstance(thing.data, _Thing):
            cut_short.append(str(thing.data.parent_id))
        else:
            inner: list[Any] = [thing.data, thing.json, thing.things, thing.children]
            inner += [thing.replies, thing.comments]
            if thing.id is not None:
                posts.append(_placed(thing, above))
                above = thing
            elif above and not any(inner) and thing.kind is None:
                raise InputError("a nested comment has no id; export that too, or use reader=table")
            waiting += ((each, above) for each in reversed(inner) if each)
    return posts


def _placed(thing: _Thing, above: _Thing | None) -> _Thing:
    """Where a comment does not name its submission or its parent, its place in the tree does."""
    if thing.link_id is None and isinstance(thing.submission, str):
        thing.link_id = thing.submission
    if above and thing.title is None:
        thing.link_id = thing.link_id or above.link_id or above.id
        thing.subreddit = thing.subreddit or above.subreddit
        if thing.parent_id is None and above.link_id:
            thing.parent_id = above.id
    return thing


def _ids(name: str, values: list[Any]) -> pl.Series:
    """Some dumps write a base-36 id as a decimal integer."""
    if int not in set(map(type, values)):
        return pl.Series(name, values, pl.String)
    rows = [row for row, each in enumerate(values) if type(each) is int and 0 <= each < 36**12]
    numbers = np.array([values[row] for row in rows], np.int64)
    digits = _DIGITS[numbers[:, None] // _PLACES % 36].view("S12").ravel()
    written = pl.Series(digits, dtype=pl.Binary).cast(pl.String).str.replace("^0{1,11}", "")
    given = [None if type(each) is int else each for each in values]
    return pl.Series(name, given, pl.String).scatter(rows, written)


def _numbers(name: str, values: list[Any]) -> pl.Series:
    if str in set(map(type, values)):
        return text_series(name, values).cast(pl.Float64, strict=False)
    return pl.Series(name, values, pl.Float64)


def _as_posts(rows: pl.LazyFrame, cut_short: list[str]) -> pl.LazyFrame:
    """Ids carry their kind, since a comment and a submission may have the same number."""
    link, parent = pl.col("link"), pl.col("parent")
    rows = rows.with_columns(
        link.str.strip_prefix("t3_"), pl.col("id").str.strip_prefix("t1_").str.strip_prefix("t3_")
    )
    rows = rows.with_columns(conversation_id="t3_" + pl.coalesce("link", "id"))
    is_full_name = parent.str.starts_with("t1_") | parent.str.starts_with("t3_")
    return rows.select(
        "conversation_id",
        id=pl.when(link.is_null()).then("conversation_id").otherwise("t1_" + pl.col("id")),
        speaker="speaker",
        reply_to=pl.when(link.is_null())
        .then(None)
        .when(is_full_name)
        .then(parent)
        .when(parent.is_null() | (parent == link))
        .then("conversation_id")
        .otherwise("t1_" + parent),
        text="body",
        timestamp=from_unix(pl.col("time")),
        subreddit="subreddit",
        link_flair_text="flair",
        score="score",
    ).with_columns(
        lacks_replies=pl.any_horizontal(pl.col("id", "conversation_id").is_in(cut_short))
        if cut_short
        else False
    )
