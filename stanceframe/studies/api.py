"""`ablate`, which the command of the same name mirrors."""

import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from stanceframe.evaluation.stance_file import TableSource
from stanceframe.ingest.dataset import Data
from stanceframe.pipeline.execution import Execution
from stanceframe.plugin.context import Progress
from stanceframe.studies.results import list_failures, plan_table
from stanceframe.studies.study import Study


def ablate(
    data: Data,
    *,
    recipe: str | Path | Sequence[str | Path] | None = None,
    seed: int | None = None,
    seeds: int | Sequence[int] | None = None,
    baseline: str | Mapping[str, Any] | None = None,
    gold: TableSource | None = None,
    predictions: Mapping[str, TableSource] | None = None,
    by: str | None = None,
    out: str | Path | None = None,
    dry_run: bool = False,
    registry: str | Path | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    scratch: str | Path | None = None,
    batch_size: int | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> pl.DataFrame:
    """Run every combination of the settings on `data`, and return a row for each composition.

    `data` is what `compose` takes, or a study file (.toml), or a list of both. A list is a sweep:
    `solver=["sdp", "greedy"]`, `builder__beta=[0, 1]`. `seeds` is a count from `seed`, or a list.
    Differences are from the first composition that has the `baseline` settings. With `out`,
    finished cells are kept and reused. A composition that fails gives a warning, and a row with
    its `error`.

    `gold` is as in `evaluate`, and `predictions` adds a row for each outside system, by name.
    With `by`, there is a row for each band and composition.
    """
    study = Study.prepare(
        data,
        {"recipe": recipe} | settings,
        out=out,
        registry=registry,
        seed=seed,
        seeds=seeds,
        baseline=baseline,
        gold=gold,
        predictions=predictions,
        by=by,
    )
    execution = Execution(jobs, scheduler, scratch, batch_size, progress)
    if dry_run:
        return plan_table(study.plan)
    results = study.run(execution)
    if results.errors:
        warnings.warn(list_failures(study.plan, results.errors), stacklevel=2)
    return results.table if results.breakdown is None else results.breakdown
