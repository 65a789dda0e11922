"""`compose`, which the command of the same name calls, and `load`."""

from pathlib import Path
from typing import Any

from stanceframe.config.composition import Composition
from stanceframe.config.recipes import load_recipe
from stanceframe.errors import UsageError
from stanceframe.ingest.dataset import EXAMPLE, Data, open_dataset
from stanceframe.output.run_folder import read_run
from stanceframe.pipeline.execution import Execution
from stanceframe.pipeline.record import Run, option_files
from stanceframe.pipeline.run import run_pipeline
from stanceframe.plugin.context import Progress
from stanceframe.result import Result


def compose(
    data: Data | None = None,
    *,
    recipe: str | Path = "default",
    registry: str | Path | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    scratch: str | Path | None = None,
    batch_size: int | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> Result:
    """Find the sides in `data`: a path, a Polars or pandas data frame, or a list of either.

    A setting is `slot="name"`, `slot=instance`, `slot__option=value` or `scope=...`; the rest
    come from `recipe`. With no data, a run.toml recipe reads its own inputs again, and any other
    the bundled example.
    """
    chosen = load_recipe(recipe, registry)
    composition = Composition.resolve(chosen, settings, seed)
    execution = Execution(jobs, scheduler, scratch, batch_size, progress)
    context = execution.context(composition.seed)
    if data is None:
        if chosen.is_record and not chosen.inputs:
            raise UsageError(f"{recipe} records no input file; name the input")
        data = list(chosen.inputs) or EXAMPLE
    files = option_files(composition)
    with context.scratch.watching_space():
        dataset = open_dataset(data, composition.choices["reader"], context)
        tables, repairs, batches = run_pipeline(dataset, composition, execution, context)
    if dataset.paths == (EXAMPLE,):
        context.note(
            "this is the bundled example, a synthetic debate; name a file to read your own"
        )
    if chosen.caveat:
        context.note(chosen.caveat)
    if chosen.inputs and _has_changed(dataset.fingerprints, chosen.inputs):
        context.note("an input has changed since the run that the recipe records")
    if _has_changed(files, chosen.option_files):
        context.note("a file that an option names has changed since the recipe's run")
    return Result(tables, Run(dataset, composition, batches, repairs, context, files))


def load(folder: str | Path) -> Result:
    """Open a folder that `compose --out` or `Result.save` wrote."""
    return Result(*read_run(Path(folder).expanduser()))


def _has_changed(files: list[dict[str, str]], hashes: dict[str, str]) -> bool:
    return any(hashes.get(each.get("path", ""), each["hash"]) != each["hash"] for each in files)
