"""Write one file about a result, of the kind that its suffix names."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from stanceframe.errors import UsageError
from stanceframe.io.guard import output_file

if TYPE_CHECKING:
    from stanceframe.result import Result

_SUFFIXES = (".graphml", ".svg", ".pdf", ".png", ".html")
_DOTS_AN_INCH = 200


def export(result: Result, path: Path, units: list[str], force: bool = False) -> None:
    suffix = path.suffix.lower()
    if suffix not in _SUFFIXES:
        raise UsageError(f"{path} must end in one of {', '.join(_SUFFIXES)}")
    with output_file(path, force=force) as temporary:
        if suffix == ".graphml":
            from stanceframe.output.graphml import export_graphml

            export_graphml(result, temporary, units)
        elif suffix == ".html":
            from stanceframe.report.page import report_page

            temporary.write_text(report_page(result, units), encoding="utf-8")
        elif len(units) > 1:
            raise UsageError(f"a figure shows one unit, not {len(units)}")
        else:
            result.plot(*units).savefig(temporary, dpi=_DOTS_AN_INCH)
