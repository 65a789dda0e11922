"""`stanceframe join`."""

from pathlib import Path
from typing import Annotated

import typer

import stanceframe
from stanceframe.cli import common


def join(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="What `compose --out` wrote.")],
    file: Annotated[Path, typer.Argument(help="The table to write: .csv, .parquet or .jsonl.")],
    table: Annotated[
        list[Path] | None,
        typer.Option(help="Your table, if it is not the run's input as it was named; may repeat."),
    ] = None,
    features: Annotated[
        bool, typer.Option("--features", help="Also add each speaker's vector of features.")
    ] = False,
    force: common.ForceOption = False,
) -> None:
    """Write your own table, with its rows and columns, and with each row's side added."""
    from stanceframe.output.joined import write_joined

    rows, found = write_joined(stanceframe.load(folder), folder, file, table, features, force)
    missing = f"; {rows - found:,} are in no unit of the run, or in several" if found < rows else ""
    common.say(f"Wrote {rows:,} rows to {file}{missing}")
