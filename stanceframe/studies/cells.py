"""A cell is one composition with one seed. Each finished cell is a file, so a study resumes."""

import io
import json
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from stanceframe.config.composition import Composition
from stanceframe.evaluation.request import Request
from stanceframe.io.atomic import atomic_file

_FACTS = "facts.json"


@dataclass(frozen=True)
class CellResult:
    """Plain data and tables."""

    facts: dict[str, Any]
    tables: dict[str, pl.DataFrame] = field(default_factory=dict)


@dataclass(frozen=True)
class CellFile:
    """A zip file, whose checksums tell when it is damaged."""

    path: Path

    def is_complete(self) -> bool:
        try:
            with zipfile.ZipFile(self.path) as archive:
                return archive.testzip() is None
        except (FileNotFoundError, zipfile.BadZipFile):
            return False

    def save(self, result: CellResult) -> None:
        with atomic_file(self.path) as path, zipfile.ZipFile(path, "w") as archive:
            archive.writestr(_FACTS, json.dumps(result.facts))
            for name, table in result.tables.items():
                table.write_parquet(buffer := io.BytesIO(), statistics=False)
                archive.writestr(f"{name}.parquet", buffer.getvalue())

    def load(self, *tables: str) -> CellResult:
        """The facts, and those of the named tables that the cell has."""
        with zipfile.ZipFile(self.path) as archive:
            present = [name for name in tables if f"{name}.parquet" in archive.namelist()]
            return CellResult(
                json.loads(archive.read(_FACTS)),
                {name: pl.read_parquet(archive.read(f"{name}.parquet")) for name in present},
            )


@dataclass(frozen=True, eq=False)
class Cell:
    composition: Composition
    request: Request
    file: CellFile
