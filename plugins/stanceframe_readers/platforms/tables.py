"""The posts, links and handles that a platform's records give."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import polars as pl

from stanceframe import POST_COLUMNS
from stanceframe_readers.posts import from_platform, text_series
from stanceframe_readers.spooling import Spool, stacked

POST_KEY = ("conversation_id", "id")


class Link(NamedTuple):
    """A null `target` stands for the author of `target_post`."""

    kind: str
    source: str | None
    target: str | None
    post: str | None = None
    target_post: str | None = None
    conversation_id: str | None = None
    timestamp: str | float | None = None


def text_table(rows: Collection[Sequence[Any]], names: Sequence[str]) -> pl.LazyFrame:
    columns = zip(*rows, strict=True) if rows else [()] * len(names)
    return pl.LazyFrame([text_series(*each) for each in zip(names, columns, strict=True)])


def link_table(links: Collection[Link] = ()) -> pl.LazyFrame:
    return text_table(links, Link._fields)


def name_table(handles: Mapping[str, str] | None = None) -> pl.LazyFrame:
    return text_table((handles or {}).items(), ("speaker", "name"))


@dataclass(frozen=True)
class Tables:
    posts: pl.LazyFrame
    links: pl.LazyFrame = field(default_factory=link_table)
    names: pl.LazyFrame = field(default_factory=name_table)

    @classmethod
    def stack(cls, parts: Iterable["Tables"], spool: Spool) -> Self:
        """Empty tables are dropped, but for the first of each kind, which gives the columns."""
        kept: dict[str, list[pl.LazyFrame]] = {"posts": []}
        for part in parts:
            for kind, table in vars(part).items():
                rows, earlier = table.collect(engine="in-memory"), kept.setdefault(kind, [])
                if rows.height or not earlier:
                    earlier.append(spool.keep([rows]))
        return cls(**{kind: stacked(tables) for kind, tables in kept.items()})

    def in_file(self, number: int) -> Self:
        file = pl.lit(number, pl.UInt32).alias("_file")
        return replace(
            self, posts=self.posts.with_columns(file), links=self.links.with_columns(file)
        )


def quote_of(post: pl.Expr, speaker: pl.Expr) -> pl.Expr:
    """`quote_spans` where a post can quote one other, which is shown beside its text."""
    span = pl.struct(post=post, speaker=speaker, offset=pl.lit(None, pl.UInt32))
    return pl.when(post.is_not_null()).then(pl.concat_list(span)).cast(POST_COLUMNS["quote_spans"])


def completed_links(
    links: pl.LazyFrame, posts: pl.LazyFrame, repairs: Counter[str]
) -> pl.LazyFrame:
    """Each link once, with the target and the conversation that its target post tells."""
    has_threads = "conversation_id" in posts.collect_schema()
    thread = pl.col("conversation_id") if has_threads else pl.lit(None, pl.String)
    targets = posts.select(target_post="id", author="speaker", thread=thread)
    links = (
        links.join(targets, on="target_post", how="left")
        .with_columns(
            pl.coalesce("target", "author"),
            pl.coalesce("conversation_id", "thread"),
            from_platform(pl.col("timestamp")).alias("timestamp"),
        )
        # A post is liked or reposted once, however many records tell of it.
        .group_by(
            "kind",
            "source",
            "target",
            "target_post",
            holder=pl.when(pl.col("target_post").is_null() & (pl.col("kind") != "follow")).then(
                pl.struct("conversation_id", "post")
            ),
        )
        .agg(pl.col("post", "conversation_id", "timestamp").min())
        .select(name for name in Link._fields if has_threads or name != "conversation_id")
    )
    is_whole = pl.col("source").is_not_null() & pl.col("target").is_not_null()
    lost = links.select((~is_whole).sum()).collect().item()
    repairs["reposts, likes or mentions of an account that the export does not identify"] += lost
    return links.filter(is_whole).sort(pl.all())
