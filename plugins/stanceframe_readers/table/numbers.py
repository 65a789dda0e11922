"""Read a column of numbers, with a decimal point or a decimal comma."""

from collections.abc import Mapping

import polars as pl

from stanceframe import InputError
from stanceframe.toolkit import is_missing
from stanceframe_readers.table.faults import first_fault

# 1,234 and 1.234 could be a thousand and more, or one and a bit.
_EITHER = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"
_GROUPED = r"^[-+]?[1-9]\d{0,2}(?:G\d{3})+(?:D\d*)?$"
_PLAIN = r"^[-+]?\d*D?\d*(?:[eE][-+]?\d+)?$"
_SPACERS = r"(\d)[\s'\u2019](\d{3})"


def with_numbers(table: pl.LazyFrame, role: str, headers: Mapping[str, str]) -> pl.LazyFrame:
    """The column as finite floats, null where a value is missing."""
    column = pl.col(role)
    kind = table.collect_schema()[role]
    if kind.is_integer() or kind == pl.Boolean:
        return table.with_columns(column.cast(pl.Float64))
    if kind.is_numeric():
        number, given = column.cast(pl.Float64).fill_nan(None), column.cast(pl.Float64).is_not_nan()
    else:
        table = table.with_columns(column.cast(pl.String))
        number, given = column.cast(pl.Float64, strict=False), column.is_not_null()
        if not table.select((number.is_finite().fill_null(False) | ~given).all()).collect().item():
            given = ~is_missing(column, any_case=True)
            number = pl.when(given).then(_as_typed(table, role, headers))
    if fault := first_fault(table, role, given & ~number.is_finite().fill_null(False), headers):
        raise InputError(f"{fault} is not a finite number; write it as 1234.5, or leave it empty")
    return table.with_columns(number.alias(role))


def _as_typed(table: pl.LazyFrame, role: str, headers: Mapping[str, str]) -> pl.Expr:
    """The whole column tells which of the comma and the point is the decimal mark."""
    text = pl.col(role).str.normalize("NFKC").str.strip_chars().str.replace("\u2212", "-")
    # Accounts write -3 as (3).
    text = text.str.replace(r"^\((.+)\)$", "-${1}")
    text = text.str.replace_all(_SPACERS, "${1}${2}")

    def fits(decimal: str, group: str) -> pl.Expr:
        pattern = f"{_GROUPED}|{_PLAIN}".replace("D", f"[{decimal}]").replace("G", f"[{group}]")
        return text.str.contains(pattern)

    point, comma = fits(".", ","), fits(",", ".")
    shown = table.select(point=(point & ~comma).any(), comma=(comma & ~point).any())
    has_point, has_comma = shown.collect().row(0)
    if not has_point and not has_comma:
        unclear = text.str.contains(_EITHER) & text.str.contains(",")
        if fault := first_fault(table, role, unclear, headers):
            raise InputError(
                f"{fault} could have a decimal comma or a thousands separator; "
                "write the numbers with a decimal point and no separator"
            )
    if has_comma and not has_point:
        plain = pl.when(comma).then(text.str.replace_many([".", ","], ["", "."]))
    else:
        plain = pl.when(point).then(text.str.replace_all(",", ""))
    return plain.cast(pl.Float64, strict=False)
