"""The folder that `ablate --out` writes: the cells as they end, then the results."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from stanceframe.errors import UsageError
from stanceframe.io.guard import OutputFolder
from stanceframe.io.tables import write_table
from stanceframe.studies.identity import STUDY_FORMAT
from stanceframe.studies.layout import as_latex, as_markdown, tables
from stanceframe.studies.results import Results

CELLS = "cells"
RECORD = "results.toml"
_AGREEMENT, _BREAKDOWN = "agreement.csv", "breakdown.csv"
# The pairs of compositions grow with the square of their number.
_MOST_COMPARED = 64
_FILES = (*(f"results.{kind}" for kind in ("csv", "md", "tex", "png", "pdf")), _AGREEMENT)


def check_destination(folder: Path, inputs: Iterable[Path], by: str | None) -> None:
    """Fail before the work, rather than after it, if the folder cannot take a study."""
    for path in inputs:
        if folder.resolve().is_relative_to(path.resolve()):
            raise UsageError(f"{folder} is inside the input {path}; choose another folder")
    if (folder / CELLS).is_file():
        raise UsageError(f"{folder / CELLS} is a file; move it, or choose another folder")
    OutputFolder(folder, RECORD, STUDY_FORMAT).check([*_FILES, *[_BREAKDOWN] * bool(by)])


def write_study(results: Results, folder: Path, facts: Mapping[str, Any]) -> None:
    # Matplotlib is slow to import, and a study with no folder draws nothing.
    from stanceframe.studies.plot import draw

    with OutputFolder(folder, RECORD, STUDY_FORMAT).writing(facts) as staging:
        write_table(results.table, staging / "results.csv")
        if not results.protocols and len(results.files) <= _MOST_COMPARED:
            write_table(results.agreements, staging / _AGREEMENT)
        if results.breakdown is not None:
            write_table(results.breakdown, staging / _BREAKDOWN)
        shown = tables(results)
        for name, written in (("results.md", as_markdown), ("results.tex", as_latex)):
            (staging / name).write_text("\n".join(map(written, shown)), encoding="utf-8")
        figure = draw(results)
        figure.savefig(staging / "results.png", dpi=150)
        figure.set_layout_engine("none")
        figure.savefig(staging / "results.pdf", metadata={"CreationDate": None})
