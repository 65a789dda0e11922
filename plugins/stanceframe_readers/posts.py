"""What readers share in making a table of posts."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from types import NoneType
from typing import Any

import msgspec
import polars as pl

from stanceframe import POST_COLUMNS, InputError

Row = dict[str, Any]

EXAMPLES = Path(__file__).parent / "examples"
X_V1_TIME = "%a %b %d %H:%M:%S %z %Y"
_TIME = POST_COLUMNS["timestamp"]


def text_series(name: str, values: Sequence[Any]) -> pl.Series:
    """JSON values as text, so that no column of floats can round a long id."""
    if not set(map(type, values)) <= {str, NoneType}:
        values = [each if each is None or type(each) is str else _text(each) for each in values]
    return pl.Series(name, values, pl.String)


def _text(value: Any) -> str:
    return str(value) if type(value) in (int, float) else msgspec.json.encode(value).decode()


def text_frame(rows: Iterable[Row]) -> pl.DataFrame:
    """Rows that all have the same keys, as text."""
    listed = list(rows)
    names = listed[0] if listed else ()
    return pl.DataFrame([text_series(name, [row[name] for row in listed]) for name in names])


def no_posts(paths: Sequence[Path]) -> InputError:
    return InputError(f"there are no posts in {', '.join(map(str, paths))}")


def only_folder(paths: Sequence[Path], layout: str, found: bool) -> Path:
    """The one folder of a corpus, which has to hold `layout`."""
    if len(paths) != 1 or not found:
        given = ", ".join(map(str, paths))
        raise InputError(f"this reader takes one folder that holds {layout}, not {given}")
    return paths[0]


def from_unix(time: pl.Expr) -> pl.Expr:
    """Unix time in seconds down to nanoseconds, told apart by size."""
    number = time.cast(pl.Float64, strict=False)
    micros = (
        pl.when(number.abs() < 1e11)
        .then(number * 1e6)
        .when(number.abs() < 1e14)
        .then(number * 1e3)
        .when(number.abs() < 1e17)
        .then(number)
        .when(number.abs() < 1e19)
        .then(number / 1e3)
    )
    return micros.round().cast(pl.Int64, strict=False).cast(_TIME)


def from_pattern(time: pl.Expr, pattern: str) -> pl.Expr:
    """Text as a time in UTC, or null where it does not fit the strptime pattern."""
    parsed = time.str.to_datetime(
        pattern, time_unit="us", time_zone="UTC", strict=False, cache=False
    )
    return parsed.dt.replace_time_zone(None)


def from_platform(time: pl.Expr) -> pl.Expr:
    """A time as web services write it: ISO 8601 or Unix."""
    iso = time.str.replace(" ", "T", literal=True)
    patterns = ("%Y-%m-%dT%H:%M:%S%.f%#z", "%Y-%m-%dT%H:%M:%S%.f")
    return pl.coalesce(from_unix(time), *(from_pattern(iso, each) for each in patterns))


def unescaped(text: pl.Expr) -> pl.Expr:
    """Reddit and X escape these three characters, and no other."""
    return text.str.replace_many(["&lt;", "&gt;", "&amp;"], ["<", ">", "&"])


def blank_as_null(text: pl.Expr) -> pl.Expr:
    trimmed = text.str.strip_chars()
    return pl.when(trimmed != "").then(trimmed)


def counted(repairs: Mapping[str, int]) -> dict[str, int]:
    """The repairs that happened."""
    return {repair: int(count) for repair, count in repairs.items() if count}
