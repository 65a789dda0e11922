"""Run a study's cells by the steps of `compose`, sharing stages and saving each cell as it ends."""

import json
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from stanceframe.errors import StanceframeError
from stanceframe.ingest.dataset import Dataset
from stanceframe.io.scratch import Scratch
from stanceframe.pipeline.batches import Batches, Loaded
from stanceframe.pipeline.execution import Execution
from stanceframe.pipeline.learning import learn
from stanceframe.pipeline.run import Part, batch_job, join_parts
from stanceframe.pipeline.stage_cache import SharedStages, stage_key
from stanceframe.plugin.context import Context
from stanceframe.studies.cells import Cell, CellFile
from stanceframe.studies.measuring import measure_cell, warm_up

# Why each failed cell failed.
Failures = dict[CellFile, str]
# A batch's tables for one cell, with the notes and times of making them.
_Noted = tuple[Part, Context]

# Where batches do not stay in memory, each is loaded once for this many cells.
_CELLS_A_PASS = 8
_NEEDS_OF_INPUT = frozenset({"text", "quotes", "links", "metadata"})


def run_cells(
    cells: Sequence[Cell], dataset: Dataset, execution: Execution, context: Context
) -> Failures:
    """Run cells that share a reader. Each begins with the notes that `context` has."""
    failures: Failures = {}
    # In this order, the cells that share a stage follow one another.
    for alike in _grouped(sorted(cells, key=_stage_keys), _corpus_key):
        own = context.apart()
        own.absorb(context.notes, {})
        failures |= _run_alike(alike, dataset, execution, own)
    for file in {cell.file for cell in cells} - failures.keys():
        if not file.path.exists():
            raise StanceframeError(
                f"a finished cell is not in {file.path.parent}; a cluster's workers must share "
                "the output folder and the scratch folder"
            )
    return failures


def _stage_keys(cell: Cell) -> list[str]:
    return [stage_key(slot, cell.composition) for slot in cell.composition.choices]


def _corpus_key(cell: Cell) -> Hashable:
    """What changes a corpus: its units, and what is read."""
    composition = cell.composition
    return json.dumps(composition.choices["scope"].record()), composition.needs & _NEEDS_OF_INPUT


def _grouped(cells: Sequence[Cell], key: Callable[[Cell], Hashable]) -> list[list[Cell]]:
    groups = defaultdict(list)
    for cell in cells:
        groups[key(cell)].append(cell)
    return list(groups.values())


def _run_alike(
    cells: list[Cell], dataset: Dataset, execution: Execution, context: Context
) -> Failures:
    """Several batches are spread over the cores. With one, groups of cells are."""
    failures: Failures = {}
    with _guarded(cells, failures):
        batches = Batches.cut(dataset, cells[0].composition, execution, context)
        notes, tasks = dict(context.notes), []
        if len(batches.batches) == 1:
            # On a cluster, building a graph again is cheaper than leaving workers idle.
            slot = "solver" if execution.scheduler else "builder"
            groups = _grouped(cells, lambda cell: stage_key(slot, cell.composition))
            tasks = [(group, batches.for_one_task(context)) for group in groups]
    if failures:
        return failures
    if not tasks:
        return _run_group(notes, (cells, batches), context)
    answers = execution.map(partial(_run_group, notes), tasks, context, "Grid")
    return {file: reason for failed in answers for file, reason in failed.items()}


@contextmanager
def _guarded(cells: Sequence[Cell], failures: Failures) -> Iterator[None]:
    """Blame a failure on these cells, so that the others go on."""
    try:
        yield
    except CancelledError:
        raise
    except (Exception, SystemExit) as error:
        known = isinstance(error, StanceframeError)
        reason = str(error) if known else f"{type(error).__name__}: {error}"
        failures.update(dict.fromkeys((cell.file for cell in cells), reason))


def _run_group(
    notes: dict[str, int], task: tuple[list[Cell], Batches], context: Context
) -> Failures:
    cells, batches = task
    failures: Failures = {}
    learnt = SharedStages()
    size = 1 if batches.are_kept else _CELLS_A_PASS
    for first in context.track("Cells", range(0, len(cells), size)):
        # The tables of a pass go when its scratch folder does.
        own = replace(context.apart(), scratch=Scratch(context.scratch.reserve()))
        own.absorb(notes, {})
        failures |= _run_pass(cells[first : first + size], batches, learnt, own)
    batches.forget_stages()
    return failures


def _run_pass(
    cells: Sequence[Cell], batches: Batches, learnt: SharedStages, context: Context
) -> Failures:
    failures: Failures = {}
    ready, contexts = [], []
    for cell in cells:
        own = replace(context.apart(), seed=cell.composition.seed)
        own.absorb(context.notes, {})
        with _guarded([cell], failures):
            learnt.keep_for(cell.composition)
            warm_up(cell.composition)
            ready.append(replace(cell, composition=learn(cell.composition, batches, own, learnt)))
            contexts.append(own)
    jobs = [(cell, batch_job(cell.composition, batches)) for cell in ready]
    answers = batches.map(partial(_run_jobs, jobs), context, "Batches") if jobs else []
    for _, failed in answers:
        failures = failed | failures
    for cell, own in zip(ready, contexts, strict=True):
        if cell.file not in failures:
            with _guarded([cell], failures):
                noted = [parts[cell.file] for parts, _ in answers]
                for _, spent in noted:
                    own.absorb(spent.notes, spent.seconds)
                tables, repairs = join_parts([part for part, _ in noted], cell.composition, own)
                result = measure_cell(cell.request, tables, repairs, batches.batches, own)
        if cell.file not in failures:
            cell.file.save(result)
    return failures


def _run_jobs(
    jobs: Sequence[tuple[Cell, partial[Part]]], loaded: Loaded, context: Context
) -> tuple[dict[CellFile, _Noted], Failures]:
    parts: dict[CellFile, _Noted] = {}
    failures: Failures = {}
    for cell, job in jobs:
        with _guarded([cell], failures):
            warm_up(cell.composition)
            part = job(loaded, own := context.apart())
            parts[cell.file] = part, Context(notes=own.notes, seconds=own.seconds)
    return parts, failures
