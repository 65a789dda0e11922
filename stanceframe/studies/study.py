"""A checked grid with its input, ready to run."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

from stanceframe.errors import StanceframeError, UsageError
from stanceframe.ingest.dataset import Data, Dataset, open_dataset
from stanceframe.pipeline.execution import Execution
from stanceframe.pipeline.record import versions
from stanceframe.studies.folder import CELLS, check_destination, write_study
from stanceframe.studies.grid import Grid, StudyFile
from stanceframe.studies.identity import Keys, digest
from stanceframe.studies.plan import Plan, make_plan
from stanceframe.studies.results import Results, list_failures
from stanceframe.studies.running import Cell, Failures, run_cells
from stanceframe.studies.store import Shelf, remove_pieces


@dataclass(frozen=True, eq=False)
class Study:
    data: Data
    plan: Plan
    out: Path | None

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
        plan = make_plan(
            [grid.overridden_by(Grid.of(settings)) for grid in file.grids],
            registry or file.registry,
            file.seed if seed is None else seed,
            file.seeds if seeds is None else seeds,
            baseline or file.baseline,
        )
        if out is not None:
            check_destination(out := Path(out), paths)
        return cls(data, plan, out)

    def run(self, execution: Execution) -> Results:
        """Run the cells that the folder lacks, and write the results there."""
        context = execution.context()
        plan, keys, passing = self.plan, Keys(), context.temporary_folder()
        by_reader = defaultdict(list)
        for place, variant in enumerate(plan.variants):
            by_reader[digest(variant.composition.choices["reader"].record())].append(place)
        shelves: dict[int, list[Shelf]] = {}
        errors: dict[int, str] = {}
        opened: list[tuple[list[dict[str, str]], Mapping[str, int]]] = []
        reused = 0
        for places in by_reader.values():
            try:
                reader = plan.variants[places[0]].composition.choices["reader"]
                dataset = open_dataset(self.data, reader, context)
            except StanceframeError as error:
                if len(by_reader) == 1:
                    raise
                errors |= dict.fromkeys(places, str(error))
                continue
            cells = {place: self._cells(place, dataset, keys, passing) for place in places}
            due = [cell for own in cells.values() for cell in own if not cell.shelf.is_filled()]
            reused += len(places) * len(plan.seeds) - len(due)
            if self.out:
                (self.out / CELLS).mkdir(parents=True, exist_ok=True)
            failures = run_cells(due, dataset, execution, context)
            for place, own in cells.items():
                if reason := _first_failure(own, failures):
                    errors[place] = reason
                else:
                    shelves[place] = [cell.shelf for cell in own]
            opened.append((dataset.fingerprints if self.out else [], dataset.source.repairs))
        errors = dict(sorted(errors.items()))
        if not shelves:
            raise StanceframeError(list_failures(plan, errors))
        inputs, repairs = opened[0]
        results = Results(
            plan, dict(sorted(shelves.items())), errors, repairs, reused, context.scratch
        )
        if self.out:
            remove_pieces(self.out / CELLS)
            write_study(results, self.out, self._record(results, inputs))
        return results

    def _cells(self, place: int, dataset: Dataset, keys: Keys, passing: Path) -> list[Cell]:
        """A variant's cells. Those that no key vouches for go in `passing`, for this run alone."""
        variant = self.plan.variants[place]
        key = keys.of(variant.composition, variant.settings, dataset) if self.out else None
        stem = self.out.resolve() / CELLS / key if self.out and key else passing / str(place)
        return [
            Cell(replace(variant.composition, seed=seed), Shelf(Path(f"{stem}-{seed}.zip")))
            for seed in self.plan.seeds
        ]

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
            "versions": {name: at for each in distinct for name, at in versions(each).items()},
            "repairs": results.repairs,
            "compositions": [
                {"name": name, "settings": each.record(), "notes": notes.get(name, {})}
                for name, each in zip(plan.names, compositions, strict=True)
            ],
        }


def _first_failure(cells: Sequence[Cell], failures: Failures) -> str | None:
    for cell in cells:
        if cell.shelf in failures:
            return failures[cell.shelf] + f" (seed {cell.composition.seed})" * (len(cells) > 1)
    return None
