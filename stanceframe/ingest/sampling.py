"""Gather some of the conversations of all batches into one batch."""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import replace

import polars as pl

from stanceframe.ingest.batch import Batch

SAMPLE_SIZE = 100_000


def sample(batches: Sequence[Batch], size: int = SAMPLE_SIZE) -> Batch:
    """Whole conversations, about `size` posts in all, picked by a hash of their ids.

    A unit's links outside any conversation count as one. Conversations of links alone are drawn
    apart, about `size` links in all, so that they never crowd the posts out. Where one batch
    is all picked, that very batch is returned.
    """
    conversations = pl.concat([batch.conversations for batch in batches])
    names = conversations["conversation_id"].fill_null(conversations["pool"])
    draws = pl.Series([zlib.crc32(name.encode()) for name in names])
    has_posts = pl.col("posts") > 0
    rows = pl.when(has_posts).then("posts").otherwise("links").cast(pl.Int64)
    before = (rows.cum_sum() - rows).over(has_posts, order_by="draw")
    picked = conversations.with_columns(draw=draws).filter(before < size).drop("draw")
    if len(batches) == 1 and picked.height == conversations.height:
        return batches[0]
    wanted = pl.col("conversation_id").is_in(picked["conversation_id"].implode())
    posts = pl.concat([batch.scan().filter(wanted) for batch in batches]).collect()
    return _gathered(batches, picked, posts)


def with_text(
    batches: Sequence[Batch], conversation_ids: Iterable[str], post_ids: Iterable[str] | None = None
) -> Batch:
    """These conversations with their text: whole, or only these posts of them."""
    wanted = pl.col("conversation_id").is_in(pl.Series(conversation_ids, dtype=pl.String).implode())
    first = batches[0]
    picked = [batch.conversations.filter(wanted) for batch in batches]
    table = first.whole_input
    if "text" in first.needs:
        held = [batch for batch, found in zip(batches, picked, strict=True) if found.height]
        table = pl.concat([batch.scan() for batch in held or [first]])
    if post_ids is not None:
        wanted &= pl.col("id").is_in(list(post_ids))
    batch = _gathered(batches, pl.concat(picked), table.filter(wanted).collect())
    return replace(batch, needs=first.needs | {"text"})


def _gathered(batches: Sequence[Batch], conversations: pl.DataFrame, posts: pl.DataFrame) -> Batch:
    first = batches[0]
    links = first.links
    if links is not None and "key" in links.rows.columns:
        wanted = pl.col("key").is_in(conversations["key"].implode())
        rows = [batch.links.rows.filter(wanted) for batch in batches if batch.links]
        links = replace(links, rows=pl.concat(rows))
    return replace(first, rows=posts, conversations=conversations, links=links)
