"""Give equal values one number, at the speed that tens of millions of links call for."""

import polars as pl


def number(*columns: pl.Series) -> tuple[list[pl.Series], pl.Series]:
    """Each column as positions in one list of the distinct values, and that list.

    The columns have one type and no nulls. The list has short values first, so "9" before "10".
    """
    distinct = pl.concat(columns).unique().sort()
    if distinct.dtype == pl.String:
        distinct = distinct.to_frame("v").sort(pl.col("v").str.len_bytes(), maintain_order=True)[
            "v"
        ]
    numbers = pl.int_range(len(distinct), dtype=pl.UInt32, eager=True)
    return [
        each.replace_strict(distinct, numbers, return_dtype=pl.UInt32).cast(pl.UInt32)
        for each in columns
    ], distinct
