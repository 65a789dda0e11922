"""Number and order values at the speed that tens of millions of rows call for."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from operator import xor
from typing import TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from stanceframe.data.arrays import Ints

Item = TypeVar("Item")
Done = TypeVar("Done")

# Whole numbers below this many times their count are looked up in a plain array.
_DENSE = 4


def number(*columns: pl.Series) -> tuple[list[pl.Series], pl.Series]:
    """Each column as positions in one list of the distinct values, and that list.

    The columns have one type and no nulls. The list has short values first, so "9" before "10".
    """
    size = sum(map(len, columns))
    if not size:
        return [each.cast(pl.UInt32) for each in columns], columns[0]
    if columns[0].dtype.is_integer():
        values = pl.lit(pl.concat(columns, rechunk=False))
        least, most = pl.select(least=values.min(), most=values.max()).row(0)
        if least >= 0 and most < min(_DENSE * size, 2**32):
            return _number_dense(columns, most + 1)
    numbered = _side_by_side(lambda each: number_rows(each.to_frame()), columns)
    found = [each.gather(firsts) for each, (_, firsts) in zip(columns, numbered, strict=True)]
    both = pl.concat(found)
    distinct = both.gather(number_rows(both.to_frame())[1]).sort()
    if distinct.dtype == pl.String:
        distinct = distinct.gather(np.argsort(distinct.str.len_bytes().to_numpy(), kind="stable"))

    def positions(at: int) -> pl.Series:
        ranks = number_rows(pl.concat([distinct, found[at]]).to_frame())[0][len(distinct) :]
        return ranks.gather(numbered[at][0]).alias(columns[at].name)

    return _side_by_side(positions, range(len(columns))), distinct


def _number_dense(columns: Sequence[pl.Series], limit: int) -> tuple[list[pl.Series], pl.Series]:
    is_used = np.zeros(limit, np.bool_)

    def marked(column: pl.Series) -> pl.Series:
        for chunk in column.get_chunks():
            is_used[chunk.to_numpy()] = True
        return column.cast(pl.UInt32)

    indices = _side_by_side(marked, columns)
    distinct = pl.Series(np.flatnonzero(is_used)).cast(columns[0].dtype)
    if len(distinct) == limit:
        return indices, distinct
    positions = pl.Series(np.cumsum(is_used, dtype=np.uint32) - is_used)
    return _side_by_side(lambda each: positions.gather(each).alias(each.name), indices), distinct


def _side_by_side(work: Callable[[Item], Done], items: Iterable[Item]) -> list[Done]:
    with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
        return list(pool.map(work, items))


def number_rows(rows: pl.DataFrame) -> tuple[pl.Series, pl.Series]:
    """Number the distinct rows as they first appear, and say where each does.

    They are compared by a 64-bit hash. Of a million, two collide once in 37 million inputs.
    """
    from stanceframe.ingest.hash_table import first_seen

    keys = rows.select(pl.reduce(xor, [pl.nth(at).hash(at) for at in range(rows.width)]))
    codes, firsts = first_seen(keys.to_series().to_numpy())
    return pl.Series(codes), pl.Series(firsts)


def order_of(rough: NDArray[np.uint64], keys: pl.DataFrame) -> Ints:
    """The order of the rows by `rough`, and by `keys` where that ties.

    NumPy sorts plain numbers many times faster than Polars sorts rows.
    """
    order = np.argsort(rough)
    rough = rough[order]
    is_tied = np.zeros(len(order), np.bool_)
    is_tied[1:] = rough[1:] == rough[:-1]
    is_tied[:-1] |= is_tied[1:].copy()
    places = np.flatnonzero(is_tied)
    rows = order[places]
    tied = keys[rows].insert_column(0, pl.Series("rough", rough[places]))
    order[places] = rows[tied.to_struct().arg_sort().to_numpy()]
    return order
