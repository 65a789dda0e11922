"""Write the user's table with a saved run's results."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl
import polars.selectors as cs

from stanceframe.errors import UsageError
from stanceframe.io.guard import check_output_file, output_file
from stanceframe.io.tables import write_table

if TYPE_CHECKING:
    from stanceframe.result import Result

_SUFFIXES = (".csv", ".parquet", ".jsonl")


def write_joined(
    result: Result, folder: Path, path: Path, tables: list[Path] | None, features: bool, force: bool
) -> tuple[int, int]:
    """Return the number of rows, and of those that are in a unit."""
    suffix = path.suffix.lower()
    if suffix not in _SUFFIXES:
        raise UsageError(f"{path} must end in one of {', '.join(_SUFFIXES)}")
    inputs = [Path(each["path"]) for each in result.record["inputs"] if "path" in each]
    inputs += [*(tables or ()), *(folder / f"{name}{suffix}" for name in result.tables)]
    check_output_file(path, inputs, force=force)
    joined: pl.DataFrame = result.join(tables or None, features=features)
    with output_file(path, inputs, force=force) as temporary:
        if suffix == ".jsonl":
            _without_bytes(joined).write_ndjson(temporary)
        else:
            write_table(_flat(_without_bytes(joined)) if suffix == ".csv" else joined, temporary)
    unit = joined.select(cs.matches("^unit(_inferred)*$"))[:, -1]
    return joined.height, unit.count()


def _without_bytes(table: pl.DataFrame) -> pl.DataFrame:
    return table.with_columns(cs.binary().bin.encode("hex"))


def _flat(table: pl.DataFrame) -> pl.DataFrame:
    """Lists and records as JSON, and durations as text, since CSV holds neither."""
    for column in table.select(cs.nested()):
        record = column.to_frame("v").to_struct().struct.json_encode()
        text = record.str.strip_prefix('{"v":').str.strip_suffix("}").replace("null", None)
        table = table.with_columns(text.alias(column.name))
    return table.with_columns(cs.duration().dt.to_string())
