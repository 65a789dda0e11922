"""Read the edges in a data frame or a Parquet file."""

import polars as pl

from stanceframe.edgelists.edges import EdgeList
from stanceframe.edgelists.layout import UNWEIGHTED, columns_of
from stanceframe.errors import InputError
from stanceframe.plugin.context import Context


def read_edge_table(
    table: pl.DataFrame, place: str, weight: str | None, context: Context
) -> EdgeList:
    source, target, column = columns_of(table.columns, weight, place)
    if column is None and table.width > 2:
        context.note(UNWEIGHTED)

    sources, targets = (_nodes(table[:, end], place) for end in (source, target))
    if sources.dtype != targets.dtype:
        sources, targets = sources.cast(pl.String), targets.cast(pl.String)
    weights = pl.ones(len(table), eager=True) if column is None else _plain(table[:, column], place)
    numbers = weights.cast(pl.Float64, strict=False)
    _refuse(numbers.is_finite().fill_null(False), weights, place, "a finite number")
    return EdgeList.from_names(sources, targets, numbers.to_numpy())


def _nodes(column: pl.Series, place: str) -> pl.Series:
    column = _plain(column, place)
    if column.dtype.is_float():
        column = column.fill_nan(None)
    _refuse(column.is_not_null(), column, place, "a node")
    if column.dtype.is_numeric():
        whole = column.cast(pl.Int64, strict=False)
        if whole.eq_missing(column).all():
            return whole
    return column.cast(pl.String)


def _plain(column: pl.Series, place: str) -> pl.Series:
    if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary, pl.Duration):
        raise InputError(
            f"in {place}, the column {column.name!r} holds {column.dtype}; give it numbers or text"
        )
    return column if column.dtype.is_numeric() else column.cast(pl.String)


def _refuse(sound: pl.Series, column: pl.Series, place: str, wanted: str) -> None:
    if not sound.all():
        row = (~sound).arg_true()[0]
        raise InputError(
            f"in {place}, row {row + 1} has {column[row]!r} as {column.name!r}; give it {wanted}"
        )
