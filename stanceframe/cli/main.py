"""The `stanceframe` command: its subcommands, and how failures reach the user."""

import atexit
import gc
import io
import os
import sys
import threading
from typing import Annotated

import typer

from stanceframe import __version__
from stanceframe.cli import (
    ablate,
    catalog,
    compose,
    cut,
    evaluate,
    explain,
    export,
    inspect,
    join,
    plugin,
    relations,
)
from stanceframe.cli.common import say
from stanceframe.cli.interrupts import unwinding_on_signals
from stanceframe.errors import StanceframeError

_IMPORT_SECONDS = 3.0

app = typer.Typer(
    help="Find who is on which side of an online debate, and which replies support or attack.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
app.command("compose")(compose.compose)
app.command("evaluate")(evaluate.evaluate)
app.command("ablate")(ablate.ablate)
app.add_typer(relations.app, name="relations")
app.command("cut")(cut.cut)
app.command("inspect")(inspect.inspect)
app.command("explain")(explain.explain)
app.command("join")(join.join)
app.command("export")(export.export)
app.command("list")(catalog.list_components)
app.command("describe")(catalog.describe)
app.add_typer(plugin.app, name="plugin")


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"stanceframe {__version__}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    from stanceframe.plugin.registry import installed

    for name, reason in installed().failures.items():
        say(f"warning: plugin {name} failed to load: {reason}", "yellow", stderr=True)


def main() -> None:
    _start_quickly()
    # A pipe on Windows, for one, has an encoding that lacks most of the world's names.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        with unwinding_on_signals():
            app()
    except (StanceframeError, OSError, MemoryError) as error:
        if os.environ.get("STANCEFRAME_TRACEBACK"):
            raise
        say(f"error: {_explained(error)}", "red", stderr=True)
        sys.exit(getattr(error, "exit_code", 1))


def _start_quickly() -> None:
    """A small run is mostly imports, which make many objects and almost no garbage."""
    gc.disable()
    timer = threading.Timer(_IMPORT_SECONDS, gc.enable)
    timer.daemon = True
    timer.start()
    # Python's last collections would walk all that Numba has loaded, for a third of a second.
    atexit.register(gc.freeze)
    # Idle threads of OpenBLAS spin for 2 to this power of cycles, on cores that have other work.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")


def _explained(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "out of memory; try a lower --batch-size or --jobs, or scope=conversation"
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return str(error)
