"""Write tables as CSV or Parquet, and read our own back."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import polars as pl
import polars.selectors as cs

# A spreadsheet runs a cell that starts so as a formula. An apostrophe before it keeps it text.
_FORMULA = r"'*[=+\-@\t\r]"
_NEGATIVE_NUMBER = r"^-[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$"
# CSV has no types, so a record names them. A column of any other type comes back as text.
CSV_TYPES = {
    str(kind): kind
    for kind in (
        *(pl.String, pl.Boolean, pl.Float32, pl.Float64, pl.Date),
        *(pl.Int8, pl.Int16, pl.Int32, pl.Int64, pl.UInt8, pl.UInt16, pl.UInt32, pl.UInt64),
        *(pl.Datetime(unit, zone) for unit in ("ms", "us", "ns") for zone in (None, "UTC")),
    )
}


def write_table(table: pl.DataFrame | pl.LazyFrame, path: Path) -> None:
    """Stream a table to Parquet, which holds exact values, or else to CSV."""
    if path.suffix.lower() == ".parquet":
        table.lazy().sink_parquet(path, compression_level=1)
        return
    text = pl.col(pl.String)
    risky = text.str.contains(f"^{_FORMULA}") & ~text.str.contains(_NEGATIVE_NUMBER)
    plain = table.lazy().with_columns((cs.enum() | cs.categorical()).cast(pl.String))
    plain.with_columns(pl.when(risky).then("'" + text).otherwise(text).name.keep()).sink_csv(path)


def unescaped(text: pl.Expr) -> pl.Expr:
    """Text from a CSV file of ours, without the apostrophe that kept it from being a formula."""
    return text.str.replace(f"^'({_FORMULA})", "$1")


def scan_table(path: Path, types: Mapping[str, Any] | None = None) -> pl.LazyFrame:
    """Undo `write_table`. A CSV file's columns are text, but for those in `types`."""
    if path.suffix.lower() == ".parquet":
        return pl.scan_parquet(path, glob=False)
    table = pl.scan_csv(path, infer_schema=False, schema_overrides=types, glob=False)
    return table.with_columns(unescaped(pl.col(pl.String)))
