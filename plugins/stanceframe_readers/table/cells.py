"""Join or part the columns in which one cell is not one value."""

from dataclasses import replace

import polars as pl
import polars.selectors as cs

from stanceframe_readers.table.roles import Header

_ACCOUNT_FIELDS = {"id": "id", "username": "acct|username|screen_name|login|handle"}


def with_accounts_opened(header: Header) -> Header:
    """pandas saves a nested account as one cell, {'id': 7, 'username': 'ann', ...}."""
    names = [] if "speaker" in header.settings else header.among(["user", "author", "account"])
    for name in names:
        cells = header.values(name)
        first = header.table.select(cells.drop_nulls().head(1).str.contains(r"^\{['\"]").any())
        if first.collect().item():
            fields = {
                f"{name}.{field}": cells.str.extract(rf"""['"](?:{keys})['"]: ?['"]?([^'",}}]+)""")
                for field, keys in _ACCOUNT_FIELDS.items()
            }
            return replace(header, table=header.table.with_columns(**fields).drop(cs.by_name(name)))
    return header


def with_clock(header: Header) -> Header:
    """A spreadsheet often has the day in `date` and the hour in `time`."""
    both = header.among(["date", "time"])
    if (
        len(both) != 2
        or header.columns_for("timestamp") != both[:1]
        or "timestamp" in header.settings
    ):
        return header
    day, clock = map(header.values, both)
    day, clock = day.str.strip_suffix(" 00:00:00.000"), clock.str.extract(r"\d\d?:\d\d.*$", 0)
    moment = pl.when(day.str.contains(":")).then(day).otherwise(pl.format("{} {}", day, clock))
    return replace(header, table=header.table.with_columns(moment.fill_null(day).alias(both[0])))
