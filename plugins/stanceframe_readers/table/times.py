"""Read times, however they are spelled, as UTC."""

import re
from collections.abc import Iterator, Mapping
from itertools import product

import polars as pl

from stanceframe import POST_COLUMNS, Context, InputError, UsageError
from stanceframe.toolkit import MISSING
from stanceframe_readers.posts import X_V1_TIME, from_pattern, from_unix
from stanceframe_readers.table.faults import first_fault

_TIME = POST_COLUMNS["timestamp"]
_COLUMN = pl.col("timestamp")
_ORDERS = {"day-first": ("%d", "%m"), "month-first": ("%m", "%d")}
_YEAR_LAST = r"^(\d{1,2})([/.-])(\d{1,2})[/.-]\d\d"
_NUMBER = "number"
_DATES = ["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d"]
_NAMED_DATES = ["%d %B %Y", "%B %d, %Y", "%B %d %Y", "%d-%B-%Y", "%d-%B-%y", "%a, %d %B %Y"]
_CLOCKS = ["%H:%M:%S", "%H:%M:%S%.f", "%H:%M", "%I:%M:%S %p", "%I:%M %p"]
_ZONES = ["", "%#z", " %#z", " UTC", " GMT"]
_RELATIVE = (
    r"(?i)\bago\b|^(?:just now|now|today|yesterday)\b|^\d+ ?(?:[smhdwy]|min|hr|mo|yr)s?$"
    r"|^(?:vor|hace|il y a|há) |\b(?:fa|назад|geleden)$|[前전]$|^(?:刚刚|今天|昨天)"
)
# Spreadsheets count days from 1899-12-30. These are 1970, and 2100.
_SERIAL_DAYS = (25_569, 73_051)


def with_times(
    table: pl.LazyFrame, headers: Mapping[str, str], date_format: str | None, context: Context
) -> pl.LazyFrame:
    kind = table.collect_schema()["timestamp"]
    if isinstance(kind, pl.Datetime) and kind.time_zone:
        utc = _COLUMN.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
        return table.with_columns(utc.cast(_TIME))
    if kind in (pl.Datetime, pl.Date, pl.Null):
        return table.with_columns(_COLUMN.cast(_TIME))
    if kind.is_numeric():
        return table.with_columns(timestamp=_from_number(table))

    # Mail puts the zone's name after its offset: +0100 (CET).
    text = _COLUMN.cast(pl.String).str.strip_chars().str.replace(r" \([\w ]+\)$", "")
    table = table.with_columns(pl.when(~text.is_in(MISSING)).then(text))
    spellings: list[pl.Expr] = []
    unread = _COLUMN.is_not_null()
    # Each round learns the spelling of the first value that is still unread.
    while (value := table.select(_COLUMN).filter(unread).head(1).collect()).height:
        if value.select(_COLUMN.str.contains(_RELATIVE)).item():
            is_relative = _COLUMN.str.contains(_RELATIVE)
            count = table.select(is_relative.sum()).collect().item()
            context.note("times such as '6 days ago' name no moment, and were left empty", count)
            unread &= ~is_relative
            continue
        patterns = _patterns(value.item(), table, headers, date_format)
        parsers = (_from_number(table) if each == _NUMBER else _parsed(each) for each in patterns)
        parser = next((each for each in parsers if value.select(each).item() is not None), None)
        if parser is None:
            raise InputError(
                f"{first_fault(table, 'timestamp', unread, headers)} is not a time that can be "
                "read; write it as 2024-01-31 14:05, give its pattern, as in "
                "reader.date_format='%d/%m/%Y %H.%M', or set reader.timestamp=none"
            )
        spellings.append(parser)
        unread &= parser.is_null()
    return table.with_columns(timestamp=pl.coalesce(*spellings, pl.lit(None, _TIME)))


def check_date_format(date_format: str | None) -> None:
    if date_format and date_format not in _ORDERS and "%" not in date_format:
        raise UsageError(
            f"reader.date_format={date_format}: choose day-first or month-first, "
            "or give a pattern such as %d/%m/%Y"
        )


def _from_number(table: pl.LazyFrame) -> pl.Expr:
    """Unix time, or a spreadsheet's days."""
    number = _COLUMN.cast(pl.Float64, strict=False).fill_nan(None)
    low, high = table.select(low=number.min(), high=number.max()).collect().row(0)
    if low is not None and _SERIAL_DAYS[0] <= low <= high <= _SERIAL_DAYS[1]:
        return from_unix(((number - _SERIAL_DAYS[0]) * 86_400).round())
    return from_unix(number)


def _parsed(pattern: str) -> pl.Expr:
    time = from_pattern(_COLUMN, pattern)
    # %Y would take the 24 of 1/2/24 for a year of the first century.
    return pl.when(time >= pl.datetime(1000, 1, 1)).then(time)


def _patterns(
    value: str, table: pl.LazyFrame, headers: Mapping[str, str], date_format: str | None
) -> Iterator[str]:
    if date_format and date_format not in _ORDERS:
        yield date_format
        return
    dates = _DATES if value[:4].isdigit() else _NAMED_DATES
    if re.fullmatch(r"[-+\d.eE]+", value) and not re.search(r"\d-|\..*\.", value):
        yield _NUMBER
        return
    if match := re.match(_YEAR_LAST, value):
        order = _ORDERS[date_format or _order(table, headers, match[2])]
        dates = [match[2].join([*order, year]) for year in ("%Y", "%y")]
    if ":" not in value:
        yield from dates
        return
    yield from map("".join, product(dates, ["T", " ", ", ", " at "], _CLOCKS, _ZONES))
    yield X_V1_TIME


def _order(table: pl.LazyFrame, headers: Mapping[str, str], separator: str) -> str:
    """Whether the day or the month comes first, if some date shows it."""
    fields = (_COLUMN.str.extract(_YEAR_LAST, group).cast(pl.Int32) for group in (1, 3))
    first, second = fields
    days, months, differ = (
        table.select(days=first.max(), months=second.max(), differ=(first != second).any())
        .collect()
        .row(0)
    )
    if months > 12 >= days:
        return "month-first"
    if days > 12 or separator == "." or not differ:
        return "day-first"
    raise InputError(
        f"{first_fault(table, 'timestamp', first != second, headers)} could have the day or the "
        "month first; set reader.date_format=day-first or reader.date_format=month-first"
    )
