"""Turn a batch's share of a reader's links into links between its numbered speakers."""

from collections import Counter

import numpy as np
import polars as pl

from stanceframe.ingest.arranging import find_posts
from stanceframe.ingest.link_table import ENDS, LinkTable
from stanceframe.ingest.link_units import UNSHARED, where_both_speak
from stanceframe.ingest.numbering import number, order_of

_HALF = np.uint64(32)
_NO_ROW = pl.lit(None, pl.UInt32)
_TIE_BREAKERS = ("kind", "post", "thread", "timestamp", "target_post", "count")


def locate(
    links: LinkTable,
    posts: pl.DataFrame,
    threads: pl.DataFrame,
    by_tree: bool,
    repairs: Counter[str],
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The links, and the `unit` and `speaker` of each end, to which `source` and `target` point."""
    rows = _with_threads(links.rows, threads)
    for column in {"post", "target_post"} & set(rows.columns):
        rows = rows.with_columns(find_posts(posts, rows.select("thread", id=column)).alias(column))
    if by_tree:
        rows = _in_trees(rows, links.ends, posts, threads, repairs)
    if not by_tree and threads["unit"].n_unique() <= 1:
        positions, used = number(rows["source"], rows["target"])
        ends = pl.select(unit=pl.lit(0, pl.UInt32), speaker=links.ends.gather(used))
    else:
        first = rows["unit"].cast(pl.Int64) * len(links.ends)
        positions, used = number(*((first + rows[end]).alias(end) for end in ENDS))
        units, names = (used // len(links.ends)).cast(pl.UInt32), used % len(links.ends)
        ends = pl.DataFrame({"unit": units, "speaker": links.ends.gather(names)})
    return rows.with_columns(positions).drop("unit"), ends


def in_link_order(links: pl.DataFrame, repairs: Counter[str]) -> pl.DataFrame:
    """Links between two different nodes, in an order that the input's order has no part in."""
    loops = links["source"] == links["target"]
    repairs["links from a speaker to themselves, left out"] += int(loops.sum())
    others = [name for name in _TIE_BREAKERS if name in links.columns and _varies(links[name])]
    pairs = links["source"].to_numpy().astype(np.uint64)
    pairs <<= _HALF
    pairs |= links["target"].to_numpy()
    if not others:
        # The rows differ only in their ends, so the ends alone are sorted, with the loops last.
        pairs[loops.arg_true().to_numpy()] = np.iinfo(np.uint64).max
        pairs.sort()
        target = pairs.astype(np.uint32)
        pairs >>= _HALF
        ends = {"source": pairs.astype(np.uint32), "target": target}
        return links.with_columns(**ends).head(links.height - int(loops.sum()))
    order = order_of(pairs, links.select(others))
    return links[pl.Series(order).filter(~loops.gather(order))]


def _varies(column: pl.Series) -> bool:
    values = column.to_physical()
    return values.null_count() < len(values) and (
        values.has_nulls() or values.min() != values.max()
    )


def _with_threads(rows: pl.DataFrame, threads: pl.DataFrame) -> pl.DataFrame:
    if "key" not in rows.columns:
        rows = rows if threads.height else rows.clear()
        return rows.with_columns(thread=_NO_ROW, unit=pl.lit(0, pl.UInt32))
    thread = pl.when(pl.col("conversation_id").is_not_null()).then("thread")
    return rows.join(threads.select("key", thread, "unit"), on="key").drop("key")


def _in_trees(
    rows: pl.DataFrame,
    ends: pl.Series,
    posts: pl.DataFrame,
    threads: pl.DataFrame,
    repairs: Counter[str],
) -> pl.DataFrame:
    """A link serves the tree of its post, or else each tree of its pool where both ends speak."""
    anchors = [name for name in ("post", "target_post") if name in rows.columns]
    rows = rows.rename({"unit": "pool"}).with_columns(unit=pl.coalesce(*anchors, _NO_ROW))
    rows = rows.with_columns(posts["unit"].gather(rows["unit"]))
    free = rows.filter(pl.col("unit").is_null()).drop("unit").with_row_index("link")
    authors = posts.select("unit", "speaker", pool=threads["unit"].gather(posts["thread"]))
    members = authors.join(ends.to_frame("speaker").with_row_index("end"), on="speaker")
    copies = where_both_speak(free.lazy(), members.drop("speaker").unique().lazy(), ["pool"])
    served = copies.collect()
    repairs[UNSHARED] += free.height - served["link"].n_unique()
    return pl.concat([rows.drop_nulls("unit"), served.drop("link")]).drop("pool")
