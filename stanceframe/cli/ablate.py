"""`stanceframe ablate`."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from stanceframe.cli import common
from stanceframe.cli.evaluate import ByOption, GoldOption
from stanceframe.config.settings import split_arguments
from stanceframe.errors import StanceframeError, UsageError

if TYPE_CHECKING:
    from stanceframe.studies.plan import Plan
    from stanceframe.studies.results import Results


def ablate(
    arguments: common.Arguments = None,
    recipe: Annotated[
        list[str] | None,
        typer.Option(help="Recipes to compare: repeat this, or use commas.", show_default=False),
    ] = None,
    seeds: Annotated[
        str | None, typer.Option(help="Repeat each cell: a count from --seed, or a list as 3,5,8.")
    ] = None,
    baseline: Annotated[
        str | None,
        typer.Option(help="Settings of the cell to compare with; by default, the first cell."),
    ] = None,
    gold: GoldOption = None,
    predictions: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=FILE", help="Add a row for another system; may be repeated."),
    ] = None,
    labels: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FILE",
            help="Known stances to build on, left out of every score. Repeat to compare files, "
            "with `none` for no labels.",
        ),
    ] = None,
    by: ByOption = None,
    out: Annotated[
        Path | None, typer.Option(help="A folder for the results; a study resumes from it.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Check the grid and list its cells; read nothing.")
    ] = False,
    registry: common.RegistryOption = None,
    seed: common.SeedOption = None,
    jobs: common.JobsOption = None,
    scheduler: common.SchedulerOption = None,
    scratch: common.ScratchOption = None,
    batch_size: common.BatchSizeOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """Compare a grid of compositions: solver=sdp,greedy builder.beta=0,1, or a STUDY.toml."""
    from stanceframe.evaluation.breakdowns import take_settings
    from stanceframe.pipeline.execution import Execution
    from stanceframe.studies.grid import split_sweep
    from stanceframe.studies.results import list_failures, plan_table
    from stanceframe.studies.study import Study

    inputs, settings = split_arguments(arguments or ())
    sweeps = take_settings(by, settings) | {key: split_sweep(at) for key, at in settings.items()}
    study = Study.prepare(
        inputs,
        {"recipe": recipe or None, "labels": labels or None} | sweeps,
        out=out,
        registry=registry,
        seed=seed,
        seeds=_parsed_seeds(seeds),
        baseline=baseline,
        gold=gold,
        predictions=_named_files(predictions or ()),
        by=by,
    )
    plan = study.plan
    size = {"cells": len(plan.variants) * len(plan.seeds), "collapsed": plan.collapsed}
    if dry_run:
        if as_json:
            common.print_json(size | {"results": plan_table(plan).to_dicts()})
        else:
            common.say(_described(plan))
            rows = plan_table(plan).select(*plan.varied, "baseline").to_dicts()
            common.print_table([row | {"baseline": "yes" * row["baseline"]} for row in rows])
        return
    with common.progress_bars() as progress:
        results = study.run(Execution(jobs, scheduler, scratch, batch_size, progress))
    if as_json:
        remarks = {"reused": results.reused, "repairs": results.repairs, "notes": results.notes}
        bands = [] if results.breakdown is None else results.breakdown.to_dicts()
        rows = results.table.to_dicts()
        common.print_json(size | {"results": rows, "breakdown": bands} | remarks)
    else:
        _print(results, out)
    if results.errors:
        raise StanceframeError(list_failures(plan, results.errors))


def _named_files(words: Iterable[str]) -> dict[str, Path]:
    """A file with no name before it goes by its stem."""
    files: dict[str, Path] = {}
    for word in words:
        name, equals, file = word.partition("=")
        name, path = (name, Path(file)) if equals and name else (Path(word).stem, Path(word))
        if name in files:
            raise UsageError(f"two systems are called {name!r}; write --predictions NAME=FILE")
        files[name] = path
    return files


def _parsed_seeds(text: str | None) -> int | list[int] | None:
    if text is None:
        return None
    try:
        return [int(each) for each in text.split(",") if each] if "," in text else int(text)
    except ValueError:
        raise UsageError(f"--seeds takes a count or a list such as 3,5,8, not {text!r}") from None


def _described(plan: Plan) -> str:
    text = f"Compositions: {len(plan.variants):,}. Seeds: {len(plan.seeds):,}."
    return text + f" Left out as meaning the same: {plan.collapsed:,}." * bool(plan.collapsed)


def _print(results: Results, out: Path | None) -> None:
    from stanceframe.studies.layout import narrowed, tables

    reused = f" Cells finished earlier: {results.reused:,}." * bool(results.reused)
    common.say(_described(results.plan) + reused)
    if not results.protocols:
        common.say("The input has no gold stances, so the study compares cuts and agreement.")
    for whole in tables(results):
        for table in narrowed(whole, common.console().width):
            common.print_table(table.rows, table.title)
        common.say(whole.caption, style="dim")
    said = [note for notes in results.notes.values() for note in notes]
    total = len(results.plan.rows)
    notes = {f"{note} (in {said.count(note)} of {total})": 0 for note in dict.fromkeys(said)}
    common.print_remarks(results.repairs, notes)
    if out:
        common.say(f"\nWrote {out / 'results.csv'}, with tables and a plot beside it.")
