"""Turn a batch's share of a reader's links into links between its numbered speakers."""

from collections import Counter

import numpy as np
import polars as pl

from stanceframe.ingest.arranging import find_posts
from stanceframe.ingest.link_table import ENDS, LinkTable
from stanceframe.ingest.link_units import UNSHARED, where_both_speak
from stanceframe.ingest.numbering import number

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
    # NumPy sorts plain numbers many times faster than Polars sorts rows.
    if not others:
        pairs = pairs[(~loops).to_numpy()] if loops.any() else pairs
        pairs.sort()
        source, target = (pairs >> _HALF).astype(np.uint32), pairs.astype(np.uint32)
        return links.head(len(pairs)).with_columns(source=source, target=target)
    order = np.argsort(pairs)
    pair = pl.col("pair")
    tied = pl.DataFrame({"pair": pairs[order]}).with_row_index("place")
    tied = tied.filter((pair == pair.shift(1)) | (pair == pair.shift(-1)))
    places = tied["place"].to_numpy()
    rows = order[places]
    keys = links.select(others)[rows].insert_column(0, tied["pair"])
    order[places] = rows[keys.to_struct().arg_sort().to_numpy()]
    return links[order[(~loops).to_numpy()[order]]]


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
