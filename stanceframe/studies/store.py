"""Keep finished work, one file a piece, so that a killed study resumes."""

import io
import json
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from stanceframe.io.atomic import atomic_file

_FACTS = "facts.json"


@dataclass(frozen=True)
class Bundle:
    """Plain data and tables."""

    facts: dict[str, Any]
    tables: dict[str, pl.DataFrame] = field(default_factory=dict)


@dataclass(frozen=True)
class Shelf:
    """Where one bundle is kept: a zip file, whose checksums tell when it is damaged."""

    path: Path

    def is_filled(self) -> bool:
        try:
            with zipfile.ZipFile(self.path) as archive:
                return archive.testzip() is None
        except (FileNotFoundError, zipfile.BadZipFile):
            return False

    def save(self, bundle: Bundle) -> None:
        with atomic_file(self.path) as path, zipfile.ZipFile(path, "w") as archive:
            archive.writestr(_FACTS, json.dumps(bundle.facts))
            for name, table in bundle.tables.items():
                table.write_parquet(buffer := io.BytesIO(), statistics=False)
                archive.writestr(f"{name}.parquet", buffer.getvalue())

    def load(self, *tables: str) -> Bundle:
        """The facts, and those of the named tables that the bundle has."""
        with zipfile.ZipFile(self.path) as archive:
            present = [name for name in tables if f"{name}.parquet" in archive.namelist()]
            return Bundle(
                json.loads(archive.read(_FACTS)),
                {name: pl.read_parquet(archive.read(f"{name}.parquet")) for name in present},
            )

    def beside(self, name: str) -> "Shelf":
        """A place for a piece of this bundle, until the whole is saved."""
        return Shelf(self.path.with_suffix(f".{name}.part"))


def remove_pieces(folder: Path) -> None:
    """Remove the pieces of each bundle that is there whole."""
    for path in folder.glob("*.part"):
        if path.with_suffix("").with_suffix(".zip").exists():
            path.unlink(missing_ok=True)
