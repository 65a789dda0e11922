"""The folder that `ablate --out` writes: the cells as they end, then the results."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import tomli_w

from stanceframe.config.recipes import read_toml
from stanceframe.errors import InputError, UsageError
from stanceframe.io.atomic import atomic_folder, refuse_changed, refuse_foreign
from stanceframe.io.hashing import hash_path
from stanceframe.io.tables import write_table
from stanceframe.studies.identity import STUDY_FORMAT
from stanceframe.studies.layout import as_latex, as_markdown, tables
from stanceframe.studies.results import Results

CELLS = "cells"
RECORD = "results.toml"
_AGREEMENT = "agreement.csv"
# The pairs of compositions grow with the square of their number.
_MOST_COMPARED = 64
_FILES = (*(f"results.{kind}" for kind in ("csv", "md", "tex", "png", "pdf")), _AGREEMENT, RECORD)


def check_destination(folder: Path, inputs: Iterable[Path]) -> None:
    """Fail before the work, rather than after it, if the folder cannot take a study."""
    for path in inputs:
        if folder.resolve().is_relative_to(path.resolve()):
            raise UsageError(f"{folder} is inside the input {path}; choose another folder")
    refuse_foreign(folder / CELLS, (), ())
    refuse_foreign(folder, _FILES, _earlier_files(folder))


def write_study(results: Results, folder: Path, facts: Mapping[str, Any]) -> None:
    # Matplotlib is slow to import, and a study with no folder draws nothing.
    from stanceframe.studies.plot import draw

    with atomic_folder(folder, RECORD, _earlier_files(folder)) as staging:
        write_table(results.table, staging / "results.csv")
        if not results.protocols and len(results.shelves) <= _MOST_COMPARED:
            write_table(results.agreements, staging / _AGREEMENT)
        shown = tables(results)
        for name, written in (("results.md", as_markdown), ("results.tex", as_latex)):
            (staging / name).write_text("\n".join(map(written, shown)), encoding="utf-8")
        figure = draw(results)
        figure.savefig(staging / "results.png", dpi=150)
        figure.set_layout_engine("none")
        figure.savefig(staging / "results.pdf", metadata={"CreationDate": None})
        files = {each.name: hash_path(each) for each in sorted(staging.iterdir())}
        record = {"format_version": STUDY_FORMAT, "files": files, **facts}
        (staging / RECORD).write_text(tomli_w.dumps(record), encoding="utf-8")


def _earlier_files(folder: Path) -> list[str]:
    try:
        record = read_toml(folder / RECORD)
    except InputError:
        return []
    version, files = record.get("format_version"), record.get("files")
    if not isinstance(version, int) or not isinstance(files, dict):
        return []
    if version > STUDY_FORMAT:
        raise InputError(f"{folder} was written by a newer stanceframe; upgrade, or choose another")
    present = [name for name in _FILES if name in files and (folder / name).exists()]
    refuse_changed(folder, (name for name in present if hash_path(folder / name) != files[name]))
    return [*present, RECORD]
