"""The options, printing and progress bars that commands share."""

from __future__ import annotations

import json
import logging
import os
import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from stanceframe.cli.interrupts import let_polars_finish

if TYPE_CHECKING:
    from rich.console import Console

    from stanceframe.plugin.context import Progress


def _limit_threads(jobs: int | None) -> int | None:
    # Polars sizes its thread pool once, when it is imported.
    if jobs is not None:
        os.environ.setdefault("POLARS_MAX_THREADS", str(jobs))
    return jobs


Arguments = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[INPUT]... [SETTING]...",
        help="Files or folders, and settings: slot=name, slot.option=value, scope=...",
        show_default=False,
    ),
]
RecipeOption = Annotated[
    str, typer.Option("--recipe", help="A recipe's name, or the run.toml of a run to repeat.")
]
RegistryOption = Annotated[
    Path | None, typer.Option("--registry", help="A registry.toml with recipes of your own.")
]
SeedOption = Annotated[
    int | None, typer.Option("--seed", help="The seed of every random choice; 0 by default.")
]
JobsOption = Annotated[
    int | None,
    typer.Option("--jobs", min=1, callback=_limit_threads, help="Cores to use; all by default."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON value.")]
ForceOption = Annotated[
    bool, typer.Option("--force", help="Replace a file even if you wrote or changed it.")
]
SchedulerOption = Annotated[
    str | None, typer.Option("--scheduler", help="The address of a Dask scheduler to run on.")
]
ScratchOption = Annotated[
    Path | None,
    typer.Option("--scratch", help="Where large input is sorted; a cluster must share it."),
]
BatchSizeOption = Annotated[
    int | None,
    typer.Option("--batch-size", min=1, help="Posts in a batch; fewer take less memory."),
]

# The last task of a command that saves its result.
WRITING = "Writing"
_LOG_SECONDS = 10.0
# Output that goes to a file or pipe is not squeezed into a terminal's width.
_PIPE_WIDTH = 200


def console(stderr: bool = False) -> Console:
    """A console that takes users' text as text, never as markup."""
    from rich.console import Console

    made = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not made.is_terminal:
        made.width = _PIPE_WIDTH
    return made


def printable(text: str) -> str:
    """Text with no control characters, which a terminal would obey."""
    return "".join(each if each.isprintable() or each == "\n" else " " for each in text)


def say(text: str = "", style: str | None = None, stderr: bool = False) -> None:
    console(stderr).print(printable(text), style=style, soft_wrap=True)


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2, default=str, allow_nan=False))


def print_table(rows: Sequence[Mapping[str, Any]], title: str = "") -> None:
    """Print rows under their keys, with numbers to the right and fractions to three places."""
    from rich import box
    from rich.table import Table

    if not rows:
        return
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for name in rows[0]:
        numeric = any(isinstance(row[name], int | float) for row in rows)
        table.add_column(name, justify="right" if numeric else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(_cell, row.values()))
    say(f"\n{title}" if title else "", style="bold")
    console().print(table)


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:,.3f}"
    if isinstance(value, int) and not isinstance(value, bool):
        return f"{value:,}"
    return "" if value is None else printable(str(value))


def print_remarks(repairs: Mapping[str, int], notes: Mapping[str, int]) -> None:
    _print_list("Repairs", (f"{what}: {count:,}" for what, count in repairs.items()))
    _print_list("Notes", (f"{what}: {n:,}" if n else what for what, n in notes.items()))


def _print_list(title: str, lines: Iterable[str]) -> None:
    if listed := "\n".join(f"  {line}" for line in lines):
        say(f"\n{title}", style="bold")
        say(listed)


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """Show long tasks on standard error: as bars in a terminal, elsewhere as a rare line."""
    from rich.progress import Progress as Bars
    from rich.progress import TaskID, TimeElapsedColumn

    errors = console(stderr=True)
    bars = Bars(
        *Bars.get_default_columns()[:3],
        TimeElapsedColumn(),
        console=errors,
        transient=True,
        disable=not errors.is_terminal,
        redirect_stdout=False,
    )
    tasks: dict[str, TaskID] = {}
    logged = time.monotonic()

    def show(label: str, done: int, total: int | None) -> None:
        nonlocal logged
        if label == WRITING:
            let_polars_finish()
        if label not in tasks:
            tasks[label] = bars.add_task(label, total=total)
        bars.update(tasks[label], completed=done, total=total, visible=done != total)
        if bars.disable and done != total and time.monotonic() - logged > _LOG_SECONDS:
            logged = time.monotonic()
            share = f": {done:,} of {total:,}" if total else f": {done:,}" * bool(done)
            say(label + share, stderr=True)

    # What a plugin prints as it works must not spoil the JSON on standard output.
    with nullcontext() if bars.disable else bars, redirect_stdout(sys.stderr), _compiling(show):
        yield show


@contextmanager
def _compiling(show: Progress) -> Iterator[None]:
    """Show that kernels are being compiled, which makes a first run slow."""

    class Shown(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            show(record.getMessage(), 0, None)

    log, handler = logging.getLogger("stanceframe.data.kernels"), Shown()
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)
