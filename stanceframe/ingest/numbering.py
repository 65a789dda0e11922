"""Give equal values one number, at the speed that tens of millions of links call for."""

import numpy as np
import polars as pl

# Whole numbers below this many times their count are looked up in a plain array.
_DENSE = 4


def number(*columns: pl.Series) -> tuple[list[pl.Series], pl.Series]:
    """Each column as positions in one list of the distinct values, and that list.

    The columns have one type and no nulls. The list has short values first, so "9" before "10".
    """
    size = sum(map(len, columns))
    if not size:
        return [each.cast(pl.UInt32) for each in columns], columns[0]
    values = pl.concat(columns, rechunk=False)
    if values.dtype.is_integer():
        least, most = pl.select(least=pl.lit(values).min(), most=pl.lit(values).max()).row(0)
        if least >= 0 and most < _DENSE * size:
            return _number_dense(columns, most + 1)
    codes, firsts = _first_seen(values)
    found = values.gather(firsts).to_frame("value").with_row_index("code").sort("value")
    if values.dtype == pl.String:
        found = found.sort(pl.col("value").str.len_bytes(), maintain_order=True)
    positions = found["code"].arg_sort().gather(codes)
    starts = np.cumsum([0, *map(len, columns)]).tolist()
    parts = zip(columns, starts, strict=False)
    return [positions.slice(at, len(each)).alias(each.name) for each, at in parts], found["value"]


def _number_dense(columns: tuple[pl.Series, ...], limit: int) -> tuple[list[pl.Series], pl.Series]:
    is_used = np.zeros(limit, np.bool_)
    for column in columns:
        for chunk in column.get_chunks():
            is_used[chunk.to_numpy()] = True
    distinct = pl.Series(np.flatnonzero(is_used)).cast(columns[0].dtype)
    indices = [each.cast(pl.UInt32) for each in columns]
    if len(distinct) == limit:
        return indices, distinct
    positions = pl.Series(np.cumsum(is_used, dtype=np.uint32) - is_used)
    return [positions.gather(each).alias(each.name) for each in indices], distinct


def _first_seen(values: pl.Series) -> tuple[pl.Series, pl.Series]:
    """Number the values as they first appear, and give the row at which each does.

    Texts are compared by a 64-bit hash: in a million, two collide once in 37 million inputs.
    """
    from stanceframe.ingest.hash_table import first_seen

    is_exact = values.dtype in (pl.Int64, pl.UInt64)
    keys = values.reinterpret(signed=False) if is_exact else values.hash()
    codes, firsts = first_seen(keys.to_numpy())
    return pl.Series(codes), pl.Series(firsts)
