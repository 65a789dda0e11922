"""Hold a stream of tables in memory while it is small, and on disk beyond that."""

from collections.abc import Iterable

import polars as pl

from stanceframe import Context
from stanceframe_readers.files import MIB

_HELD_BYTES = 128 * MIB


class Spool:
    """One spool serves all the files of an input, so that many small ones are bounded too."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._room: float = _HELD_BYTES

    def keep(self, frames: Iterable[pl.DataFrame]) -> pl.LazyFrame:
        """The frames as one table. Their columns may differ."""
        return stacked([self._kept(frame) for frame in frames if frame.width])

    def _kept(self, frame: pl.DataFrame) -> pl.LazyFrame:
        self._room -= frame.estimated_size()
        if self._room >= 0:
            return frame.lazy()
        file = self._context.temporary_folder() / "rows.parquet"
        frame.write_parquet(file, compression="lz4", statistics=False)
        return pl.scan_parquet(file, glob=False, hive_partitioning=False)


def stacked(tables: list[pl.LazyFrame]) -> pl.LazyFrame:
    if len(tables) < 2:
        return tables[0] if tables else pl.LazyFrame()
    return pl.concat(tables, how="diagonal_relaxed")


def is_empty(table: pl.LazyFrame) -> bool:
    return table.head(1).collect().is_empty()
