"""Trace the quotes written in posts to the posts that they come from."""

import polars as pl

from stanceframe.data.source import POST_COLUMNS
from stanceframe.ingest.arranging import find_posts
from stanceframe.ingest.quote_search import search_threads
from stanceframe.plugin.registry import installed

UNTRACED = "quotes traced to no post"


def trace_quotes(
    posts: pl.DataFrame, markup: str = "common"
) -> tuple[pl.DataFrame, dict[str, int]]:
    """Give each post's own `text` and its `quote_spans`, in the same order, and repair counts.

    `posts` has `post` (the row number), `thread`, `parent` (a row), `id`, `speaker` and `text`,
    with the earlier posts of a thread first.
    """
    own, quotes = installed().markup(markup)(posts.select("post", "text"))
    if own.height:
        posts = posts.with_columns(posts["text"].clone().scatter(own["post"], own["text"]))
    if quotes.is_empty():
        return posts.select("text", quote_spans=pl.lit(None, POST_COLUMNS["quote_spans"])), {}

    quotes = quotes.with_columns(thread=posts["thread"].gather(quotes["post"]))
    named = _named_speakers(posts, quotes)
    cited = find_posts(posts, quotes.select("thread", id="cited"))
    # A forum's own post numbers may not be the table's ids; the name tells.
    is_cited = named.is_null() | named.eq_missing(posts["speaker"].gather(cited))
    source = pl.select(pl.when(is_cited).then(cited)).to_series()
    sought = source.is_null().arg_true()
    if len(sought):
        source.scatter(sought, search_threads(posts, quotes.with_columns(named=named)[sought]))

    span = pl.struct(
        post=posts["id"].gather(source),
        speaker=posts["speaker"].gather(source).fill_null(named),
        offset="offset",
    )
    traced = quotes.select("post", quote_spans=span).filter(
        source.is_not_null() | named.is_not_null()
    )
    spans = traced.unique(maintain_order=True).group_by("post").agg("quote_spans")
    joined = posts.select("post", "text").join(spans, on="post", how="left", maintain_order="left")
    untraced = quotes.height - traced.height
    return joined.drop("post"), {UNTRACED: untraced} if untraced else {}


def _named_speakers(posts: pl.DataFrame, quotes: pl.DataFrame) -> pl.Series:
    """The speaker of its thread whom each quote's markup names, in any letter case."""
    wanted = quotes.select("thread", key=pl.col("named").str.to_lowercase())
    speakers = (
        posts.filter(pl.col("thread").is_in(wanted.drop_nulls()["thread"].implode()))
        .group_by("thread", key=pl.col("speaker").str.to_lowercase())
        .agg(pl.col("speaker").first())
    )
    return wanted.join(speakers, on=["thread", "key"], how="left", maintain_order="left")["speaker"]
