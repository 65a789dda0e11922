"""`stanceframe cut`."""

from pathlib import Path
from typing import Annotated

import typer

from stanceframe.cli import common
from stanceframe.config.settings import split_arguments
from stanceframe.errors import UsageError


def cut(
    arguments: Annotated[
        list[str],
        typer.Argument(
            metavar="GRAPH [SETTING]...",
            help="An edge list or a Gset, GraphML or Matrix Market file; settings: solver=exact",
            show_default=False,
        ),
    ],
    out: Annotated[
        Path | None, typer.Option(help="A CSV or Parquet file for the columns node and side.")
    ] = None,
    weight: Annotated[
        str | None, typer.Option(help="The column or attribute that holds the weights.")
    ] = None,
    recipe: common.RecipeOption = "max-cut",
    registry: common.RegistryOption = None,
    seed: common.SeedOption = None,
    jobs: common.JobsOption = None,
    force: common.ForceOption = False,
    as_json: common.JsonOption = False,
) -> None:
    """Split any graph in two, with as much weight as can be found between the sides."""
    from stanceframe.api import cut as cutting

    inputs, settings = split_arguments(arguments)
    if len(inputs) != 1:
        raise UsageError(f"cut takes one graph file, not {len(inputs)}")
    if out:
        cutting.check_output(out, [Path(inputs[0])], force)
    with common.progress_bars() as progress:
        result = cutting.cut(
            inputs[0],
            weight=weight,
            recipe=recipe,
            registry=registry,
            seed=seed,
            jobs=jobs,
            progress=progress,
            **settings,
        )
    if out:
        result.save(out, force=force)
    summary = result.summary()
    if as_json:
        common.print_json(summary)
        return
    for name in ("nodes", "edges", "cut", "relaxation", "bound"):
        if summary[name] is not None:
            common.say(f"{name:<12}{summary[name]:,.10g}")
    common.say(f"{'optimal':<12}{'proven' if result.optimal else 'not proven'}")
    common.print_remarks({}, result.notes)
    unpolished = result.vectors is not None and result.settings["rounder"].get("polish") is False
    if unpolished and not result.optimal:
        common.say("\nAdd rounder.polish=true to improve the cut by local search.")
    common.say(f"\nWrote {out}" if out else "\nAdd --out FILE to save each node's side.")
