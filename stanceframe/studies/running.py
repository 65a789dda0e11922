"""Run the cells of a study, sharing what they have in common and saving each as it ends."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial

import polars as pl

from stanceframe.config.composition import Composition
from stanceframe.data.corpus import Corpus
from stanceframe.errors import StanceframeError
from stanceframe.ingest.batch import Batch
from stanceframe.ingest.dataset import Dataset
from stanceframe.ingest.partition import partition
from stanceframe.pipeline.execution import Execution
from stanceframe.pipeline.run import is_own_sample, load_sample
from stanceframe.pipeline.stage_cache import SharedStages, stage_key
from stanceframe.pipeline.stages import fit, learners, run_stages
from stanceframe.plugin.context import Context
from stanceframe.studies.identity import digest
from stanceframe.studies.measuring import PIECE_TABLES, conclude, observe, warm_up
from stanceframe.studies.store import Bundle, Shelf

# Why each failed cell failed, under its shelf.
Failures = dict[Shelf, str]
_Loaded = tuple[Corpus, pl.DataFrame]


@dataclass(frozen=True)
class Cell:
    """A composition with one seed, and the place of its result."""

    composition: Composition
    shelf: Shelf
    # If it was fitted before its batches ran, the time and notes of that.
    fitting: Context | None = None


def run_cells(
    cells: Sequence[Cell], dataset: Dataset, execution: Execution, context: Context
) -> Failures:
    """Fill the shelves of cells that share a reader."""
    failures: Failures = {}
    # In this order, the cells that share a stage follow one another.
    for alike in _grouped(sorted(cells, key=_stage_keys), _layout):
        failures |= _run_alike(alike, dataset, execution, context)
    for shelf in {cell.shelf for cell in cells} - failures.keys():
        if not shelf.path.exists():
            raise StanceframeError(
                f"a finished cell is not in {shelf.path.parent}; a cluster's workers must share "
                "the output folder and the scratch folder"
            )
    return failures


def _stage_keys(cell: Cell) -> list[str]:
    return [stage_key(slot, cell.composition) for slot in cell.composition.choices]


def _layout(cell: Cell) -> tuple[str, bool]:
    """What changes a corpus: its units, and whether the text is searched for quotes."""
    return cell.composition.scope, bool(cell.composition.needs & {"text", "quotes"})


def _grouped(cells: Sequence[Cell], key: Callable[[Cell], Hashable]) -> list[list[Cell]]:
    groups = defaultdict(list)
    for cell in cells:
        groups[key(cell)].append(cell)
    return list(groups.values())


def _run_alike(
    cells: list[Cell], dataset: Dataset, execution: Execution, context: Context
) -> Failures:
    failures: Failures = {}
    scope, discussion = cells[0].composition.scope, dataset.source.discussion
    needs = {need for cell in cells for need in cell.composition.needs}
    with _guarded(cells, failures):
        batches = partition(dataset, scope, needs, context, execution.posts_per_batch)
        whole = batches[0].load() if len(batches) == 1 else None
        fit_first = not is_own_sample(batches) and any(learners(c.composition) for c in cells)
        sample = load_sample(batches, context) if fit_first else None
    if failures:
        return failures

    def families() -> list[list[Cell]]:
        # On a cluster, building a graph again is cheaper than leaving workers idle.
        slot = "solver" if execution.scheduler else "builder"
        alive = [cell for cell in cells if cell.shelf not in failures]
        return _grouped(alive, lambda cell: stage_key(slot, cell.composition))

    if sample is not None:
        fitted = execution.map(partial(_fit_family, sample), families(), context, "Fitting")
        cells = [cell for family, _ in fitted for cell in family]
        failures = {shelf: why for _, failed in fitted for shelf, why in failed.items()}
    if whole is not None:
        answers = execution.map(partial(_run_whole, whole, discussion), families(), context, "Grid")
    else:
        names = [_name_of(batch) for batch in batches]
        work = partial(_run_batch, cells, discussion)
        for failed in execution.map(work, list(enumerate(batches)), context):
            failures |= failed
        answers = execution.map(partial(_join_pieces, names), families(), context, "Scoring")
    return failures | {shelf: why for failed in answers for shelf, why in failed.items()}


@contextmanager
def _guarded(cells: Sequence[Cell], failures: Failures) -> Iterator[None]:
    """Put a failure down to these cells, so that the others go on."""
    try:
        yield
    except CancelledError:
        raise
    except (Exception, SystemExit) as error:
        known = isinstance(error, StanceframeError)
        reason = str(error) if known else f"{type(error).__name__}: {error}"
        failures.update(dict.fromkeys((cell.shelf for cell in cells), reason))


def _in_turn(
    cells: Sequence[Cell], context: Context
) -> Iterator[tuple[Cell, Context, SharedStages]]:
    """Each cell, with a context of its own and the earlier stages that it can use."""
    shared = SharedStages()
    for cell in context.track("Cells", cells):
        shared.keep_for(cell.composition)
        warm_up(cell.composition)
        yield cell, replace(context, notes=Counter(), seconds=defaultdict(float)), shared


def _fit_family(sample: Corpus, cells: list[Cell], context: Context) -> tuple[list[Cell], Failures]:
    fitted: list[Cell] = []
    failures: Failures = {}
    for cell, own, shared in _in_turn(cells, context):
        with _guarded([cell], failures):
            composition = fit(cell.composition, sample, own, shared)
            spent = Context(notes=own.notes, seconds=own.seconds)
            fitted.append(Cell(composition, cell.shelf, spent))
    return fitted, failures


def _run_whole(loaded: _Loaded, discussion: str, cells: list[Cell], context: Context) -> Failures:
    failures: Failures = {}
    for cell, own, shared in _in_turn(cells, context):
        with _guarded([cell], failures):
            result = conclude([_piece(cell, loaded, discussion, own, shared, is_first=True)])
        if cell.shelf not in failures:
            cell.shelf.save(result)
    return failures


def _run_batch(
    cells: list[Cell], discussion: str, numbered: tuple[int, Batch], context: Context
) -> Failures:
    number, batch = numbered
    name = _name_of(batch)
    failures: Failures = {}
    if cells := [cell for cell in cells if not cell.shelf.beside(name).is_filled()]:
        with _guarded(cells, failures):
            loaded = batch.load()
    for cell, own, shared in _in_turn([] if failures else cells, context):
        with _guarded([cell], failures):
            piece = _piece(cell, loaded, discussion, own, shared, is_first=number == 0)
        if cell.shelf not in failures:
            cell.shelf.beside(name).save(piece)
    return failures


def _name_of(batch: Batch) -> str:
    """A name that follows the batch's contents, since a resumed study may cut other batches."""
    return digest(batch.conversations["conversation_id"].to_list())


def _piece(
    cell: Cell,
    loaded: _Loaded,
    discussion: str,
    context: Context,
    shared: SharedStages,
    is_first: bool,
) -> Bundle:
    corpus, gold = loaded
    composition = cell.composition
    if cell.fitting is None:
        composition = fit(composition, corpus, context, shared)
    elif is_first:
        context.absorb(cell.fitting.notes, cell.fitting.seconds)
    outcome = run_stages(corpus, composition, context, shared)
    return observe(outcome, gold["stance"], discussion, context)


def _join_pieces(names: Sequence[str], cells: list[Cell], context: Context) -> Failures:
    failures: Failures = {}
    for cell in context.track("Cells", cells):
        with _guarded([cell], failures):
            result = conclude([cell.shelf.beside(name).load(*PIECE_TABLES) for name in names])
        if cell.shelf not in failures:
            cell.shelf.save(result)
    return failures
