"""Read a user's small table, such as labels or scores, as carefully as their posts."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from stanceframe.config.composition import create
from stanceframe.errors import InputError, UsageError
from stanceframe.ingest.dataset import Data, as_frame, reading
from stanceframe.io.tables import unescaped


def read_table(data: Data, columns: Sequence[str], numbers: Sequence[str] = ()) -> pl.DataFrame:
    """`source_row`, and those of `columns` and `numbers` that a file or data frame has.

    Any format and layout that `reader=table` takes will do, and a column may go by another usual
    name (`author` for `speaker`). `columns` are trimmed text, null where blank; `numbers` are
    floats, null where missing. The caller says which columns it cannot do without.
    """
    table: Path | pl.LazyFrame | None = as_frame(data)
    if table is None:
        if not isinstance(data, str | Path):
            raise UsageError(f"a table is one path or a data frame, not {type(data).__name__}")
        table = Path(data).expanduser()
        if not table.is_file():
            raise InputError(f"{table}: no such file")
    with reading(str(table) if isinstance(table, Path) else "the data frame"):
        found: pl.DataFrame = create("reader", "table").read_columns(table, columns, numbers)
    return found.with_columns(unescaped(pl.col(pl.String)))
