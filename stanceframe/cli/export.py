"""`stanceframe export`."""

from pathlib import Path
from typing import Annotated

import typer

import stanceframe
from stanceframe.cli import common
from stanceframe.cli.interrupts import let_polars_finish


def export(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="What `compose --out` wrote.")],
    file: Annotated[
        Path,
        typer.Argument(help="A graph (.graphml), a figure (.svg, .pdf, .png) or a report (.html)."),
    ],
    unit: Annotated[
        list[str] | None, typer.Option(help="The unit to export; repeat it for several.")
    ] = None,
    force: common.ForceOption = False,
) -> None:
    """Turn a saved run into a graph for Gephi, a figure, or a report on chosen units."""
    from stanceframe.output import exporting

    let_polars_finish()
    exporting.export(stanceframe.load(folder), file, unit or [], force)
    common.say(f"Wrote {file}")
