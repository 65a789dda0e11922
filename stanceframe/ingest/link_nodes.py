"""Turn a batch's share of a reader's links into links between its numbered speakers."""

from collections import Counter
from typing import cast

import numpy as np
import polars as pl
from numpy.typing import NDArray

from stanceframe.ingest.arranging import find_posts
from stanceframe.ingest.link_table import ENDS, LinkTable
from stanceframe.ingest.link_units import UNSHARED, where_both_speak
from stanceframe.ingest.numbering import number, order_of

_KEY_BITS = 64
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
    codes, values = {end: links[end] for end in ENDS}, {}
    if "kind" in others:
        kinds = links["kind"].dtype
        codes["kind"] = links["kind"].to_physical()
        values["kind"] = pl.Series(kinds.categories, dtype=kinds)  # type: ignore[attr-defined]
    if "count" in others and set(others) <= {"kind", "count"}:
        [codes["count"]], values["count"] = number(links["count"])
    widths = {name: cast(int, each.max() or 0).bit_length() for name, each in codes.items()}
    if len(values) < len(others) or sum(widths.values()) >= _KEY_BITS:
        order = order_of(_packed(codes, {end: widths[end] for end in ENDS}), links.select(others))
        return links.rechunk()[pl.Series(order).filter(~loops.gather(order))]
    # Whole rows fit in one number each, which sorts with no gathering. The loops go last.
    keys = _packed(codes, widths)
    keys[loops.arg_true().to_numpy()] = np.iinfo(np.uint64).max
    keys.sort()
    keys = keys[: len(keys) - int(loops.sum())]
    columns = []
    for name, width in reversed(widths.items()):
        found = keys.astype(np.uint32)
        found &= (1 << width) - 1
        keys >>= width
        column = values[name].gather(found) if name in values else pl.Series(found)
        columns.append(column.alias(name))
    return links.head(len(keys)).with_columns(columns)


def _packed(codes: dict[str, pl.Series], widths: dict[str, int]) -> NDArray[np.uint64]:
    keys = np.zeros(len(codes["source"]), np.uint64)
    for name, width in widths.items():
        keys <<= width
        keys |= codes[name].to_numpy()
    return keys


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
