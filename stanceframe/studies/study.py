"""A checked grid with its input, ready to run."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

from stanceframe.errors import StanceframeError, UsageError
from stanceframe.evaluation.outside import read_predictions
from stanceframe.evaluation.request import Request
from stanceframe.evaluation.stance_file import StanceFile, TableSource
from stanceframe.ingest.dataset import Data, Dataset, open_dataset
from stanceframe.pipeline.execution import Execution
from stanceframe.pipeline.record import versions
from stanceframe.studies.cells import Cell, CellFile
from stanceframe.studies.folder import CELLS, check_destination, write_study
from stanceframe.studies.grid import Grid, StudyFile
from stanceframe.studies.identity import Keys, digest
from stanceframe.studies.plan import Plan, Variant, make_plan
from stanceframe.studies.results import Results, list_failures
from stanceframe.studies.running import Failures, run_cells

# The breakdowns that need more than a cell keeps. The baseline's first cell measures them.
_MEASURED_BANDS = ("core-size", "valence")


@dataclass(frozen=True, eq=False)
class Study:
    data: Data
    plan: Plan
    out: Path | None
    request: Request
    # The predictions of the plan's systems, in its order.
    predictions: Sequence[StanceFile]

    @classmethod
    def prepare(
        cls,
        data: Data,
        settings: Mapping[str, Any],
        *,
        out: str | Path | None = None,
        registry: str | Path | None = None,
        seed: int | None = None,
        seeds: int | Sequence[int] | None = None,
        baseline: str | Mapping[str, Any] | None = None,
        gold: TableSource | None = None,
        predictions: Mapping[str, TableSource] | None = None,
        by: str | None = None,
    ) -> Self:
        """Check all that can be checked unread. What is given here overrides a study file."""
        given = data if isinstance(data, list | tuple) else [data]
        paths = [Path(each).expanduser() for each in given if isinstance(each, str | PathLike)]
        file = StudyFile()
        if study_files := [path for path in paths if path.suffix.lower() == ".toml"]:
            if len(study_files) > 1:
                raise UsageError("give one study file; it may hold several [[grid]] tables")
            file = StudyFile.read(study_files[0])
            others = [each for each in given if not isinstance(each, str | PathLike)]
            paths = [path for path in paths if path not in study_files]
            if not paths and not others:
                paths = list(file.inputs)
            data = others[0] if others else paths
        if data is None or (isinstance(data, list | tuple) and not data):
            raise UsageError("name the input to study: stanceframe ablate INPUT solver=sdp,greedy")
        if not isinstance(predictions, Mapping | None):
            raise UsageError('predictions takes a name for each table: {"llm": "llm.csv"}')
        settings, systems = dict(settings), {**file.predictions, **(predictions or {})}
        request = Request.read(file.gold if gold is None else gold, by or file.by, settings)
        plan = make_plan(
            [grid.overridden_by(Grid.of(settings)) for grid in file.grids],
            registry or file.registry,
            file.seed if seed is None else seed,
            file.seeds if seeds is None else seeds,
            baseline or file.baseline,
            list(systems),
        )
        if out is not None:
            check_destination(out := Path(out), paths, request.by)
        return cls(data, plan, out, request, list(map(read_predictions, systems.values())))

    def run(self, execution: Execution) -> Results:
        """Run the cells that the folder lacks, and write the results there."""
        context = execution.context()
        plan, keys, temporary = self.plan, Keys(), context.temporary_folder()
        by_reader = defaultdict(list)
        for place in range(len(plan.rows)):
            reader = self._variant(place).composition.choices["reader"]
            by_reader[digest(reader.record())].append(place)
        files: dict[int, list[CellFile]] = {}
        errors: dict[int, str] = {}
        opened: list[tuple[list[dict[str, str]], Mapping[str, int]]] = []
        reused = 0
        for places in by_reader.values():
            try:
                reader = self._variant(places[0]).composition.choices["reader"]
                dataset = open_dataset(self.data, reader, noting := context.apart())
            except StanceframeError as error:
                if len(by_reader) == 1:
                    raise
                errors |= dict.fromkeys(places, str(error))
                continue
            cells = {place: self._cells(place, dataset, keys, temporary) for place in places}
            distinct = {cell.file: cell for own in cells.values() for cell in own}
            due = [cell for cell in distinct.values() if not cell.file.is_complete()]
            reused += len(distinct) - len(due)
            if self.out:
                (self.out / CELLS).mkdir(parents=True, exist_ok=True)
            failures = run_cells(due, dataset, execution, noting)
            for place, own in cells.items():
                if reason := _first_failure(own, failures):
                    errors[place] = reason
                else:
                    files[place] = [cell.file for cell in own]
            opened.append((dataset.fingerprints if self.out else [], dataset.source.repairs))
        errors, files = dict(sorted(errors.items())), dict(sorted(files.items()))
        if not files:
            raise StanceframeError(list_failures(plan, errors))
        inputs, repairs = opened[0]
        results = Results(plan, files, errors, self.request.by, repairs, reused, context.scratch)
        if self.out:
            write_study(results, self.out, self._record(results, inputs))
        return results

    def _variant(self, place: int) -> Variant:
        """An outside system is scored on the first variant's speakers, and shares its work."""
        return self.plan.variants[place if place < len(self.plan.variants) else 0]

    def _cells(self, place: int, dataset: Dataset, keys: Keys, temporary: Path) -> list[Cell]:
        """A row's cell for each seed. Those that cannot be cached go in `temporary`."""
        plan, variant = self.plan, self._variant(place)
        request, seeds = replace(self.request, by=None, settings={}), plan.seeds
        if (system := place - len(plan.variants)) >= 0:
            request = replace(request, predictions=self.predictions[system])
            seeds = [seeds[0]] * len(seeds)
        key = keys.of(variant.composition, variant.settings, dataset) if self.out else None
        cells = []
        for seed in seeds:
            own = request
            if (place, seed) == (plan.baseline, seeds[0]) and self.request.by in _MEASURED_BANDS:
                own = replace(request, by=self.request.by, settings=self.request.settings)
            stem = temporary / str(place)
            if self.out and key:
                stem = self.out.resolve() / CELLS / digest(key, keys.of_request(own))
            file = CellFile(Path(f"{stem}-{seed}.zip"))
            cells.append(Cell(replace(variant.composition, seed=seed), own, file))
        return cells

    def _record(self, results: Results, inputs: list[dict[str, str]]) -> dict[str, Any]:
        plan, notes = self.plan, results.notes
        compositions = [each.composition for each in plan.variants]
        # Looking up versions is slow, and one composition answers for all from the same plugins.
        distinct = {
            frozenset(choice.descriptor.distribution for choice in each.choices.values()): each
            for each in compositions
        }.values()
        return {
            "seeds": list(plan.seeds),
            "baseline": plan.names[plan.baseline],
            "inputs": inputs,
            **({"gold": self.request.gold.record()} if self.request.gold else {}),
            "predictions": {
                name: each.record()
                for name, each in zip(plan.systems, self.predictions, strict=True)
            },
            "versions": {name: at for each in distinct for name, at in versions(each).items()},
            "repairs": results.repairs,
            "compositions": [
                {"name": name, "settings": each.record(), "notes": notes.get(name, {})}
                for name, each in zip(plan.names, compositions, strict=False)
            ],
        }


def _first_failure(cells: Sequence[Cell], failures: Failures) -> str | None:
    for cell in cells:
        if cell.file in failures:
            return failures[cell.file] + f" (seed {cell.composition.seed})" * (len(cells) > 1)
    return None
