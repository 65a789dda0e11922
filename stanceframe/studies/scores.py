"""The score columns of a study. Every row is scored on the same authors and posts."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from statistics import fmean, stdev
from typing import Any

import polars as pl

from stanceframe.errors import InputError, UsageError
from stanceframe.evaluation.breakdowns import NO_CONE
from stanceframe.evaluation.gold import AUTHOR, LEVELS
from stanceframe.evaluation.scoring import PROTOCOLS
from stanceframe.studies.cells import CellFile
from stanceframe.studies.comparing import holm, interval, p_value, resample
from stanceframe.studies.measuring import score_answers

_BESIDE_ACCURACY = ("macro_f1", "coin_toss", "one_side", "coverage", "n")
# What the bands of `--by` are made from, where it depends on the composition.
_BANDED_BY = ("origin", "cone_distance", "core-size", "valence")

# For each row of the study, by its place in the plan, a table of all its seeds.
_Tables = dict[int, pl.DataFrame]


def score_column(level: str, protocol: str) -> str:
    return f"{level}_{protocol.replace('-', '_')}"


@dataclass(frozen=True, eq=False)
class Scores:
    # For each row that ran through, a file for each seed.
    files: Mapping[int, Sequence[CellFile]]
    baseline: int

    @cached_property
    def _populations(self) -> dict[CellFile, int]:
        facts = {file: file.load().facts for files in self.files.values() for file in files}
        return {file: each["population"] for file, each in facts.items() if "population" in each}

    @cached_property
    def _authors(self) -> pl.DataFrame | None:
        """If the cells differ in whom they score: each author, and whether all cells do."""
        distinct = {population: file for file, population in self._populations.items()}.values()
        if len(distinct) < 2:
            return None
        authors = pl.concat(_answers(file).select(AUTHOR).unique() for file in distinct)
        authors = authors.group_by(AUTHOR).agg(is_shared=pl.len() == len(distinct))
        if not authors["is_shared"].any():
            raise InputError(
                "no author with a gold stance is scored in every row, so the rows cannot be "
                "compared; keep some speakers out of all the labels"
            )
        return authors

    @property
    def left_out(self) -> int:
        """How many authors some rows could score, and others not."""
        return 0 if self._authors is None else int((~self._authors["is_shared"]).sum())

    def overall(self) -> pl.DataFrame:
        """The score columns for each `place` that has any."""
        return _with_corrections(self._rows(*self._scored(None)))

    def by_band(self, by: str) -> pl.DataFrame:
        """The score columns for each `place` and band. The bands are those of the baseline."""
        scores, tallies = self._scored(by)
        if by == "cone" and self.baseline not in scores:
            raise UsageError(f"{NO_CONE}, in the baseline")
        bands = scores[self.baseline][by].unique(maintain_order=True).to_list()
        parted = [
            {place: table.partition_by(by, as_dict=True) for place, table in each.items()}
            for each in (scores, tallies)
        ]
        rows = []
        for band in bands:
            own = ({at: t[band,] for at, t in each.items() if (band,) in t} for each in parted)
            rows += [{by: band} | row for row in self._rows(*own)]
        return _with_corrections(rows)

    def _scored(self, by: str | None) -> tuple[_Tables, _Tables]:
        """The scores and the tallies. A cell's own are used where they still hold."""
        bands = self._bands() if by else None

        def of_cell(file: CellFile) -> dict[str, pl.DataFrame]:
            if self._authors is None and bands is None:
                return file.load("scores", "tallies").tables
            answers = _answers(file)
            if self._authors is not None:
                shared = self._authors.filter("is_shared")
                answers = answers.join(shared, on=AUTHOR, how="semi", maintain_order="left")
            if bands is not None:
                own = answers.drop(_BANDED_BY, strict=False)
                answers = own.join(bands, on=AUTHOR, maintain_order="left")
            return score_answers(answers, by)

        scores, tallies = {}, {}
        for place, files in self.files.items():
            cells = [of_cell(file) for file in files if file in self._populations]
            if cells and all(cell and cell["scores"].height for cell in cells):
                scores[place] = pl.concat(cell["scores"] for cell in cells)
                tallies[place] = pl.concat(cell["tallies"] for cell in cells)
        return scores, tallies

    def _bands(self) -> pl.DataFrame:
        first = self.files[self.baseline][0]
        if first not in self._populations:
            raise InputError("--by needs gold stances; name them with --gold FILE")
        answers = _answers(first).unique(AUTHOR, keep="first")
        return answers.select(*AUTHOR, *(name for name in _BANDED_BY if name in answers))

    def _rows(self, scores: _Tables, tallies: _Tables) -> list[dict[str, Any]]:
        rows: dict[int, dict[str, Any]] = {place: {"place": place} for place in scores}
        for protocol, level in product(PROTOCOLS, LEVELS):
            name = score_column(level, protocol)
            own = (_only(each, protocol=protocol, level=level) for each in (scores, tallies))
            for place, found in self._compared(*own):
                rows[place] |= {name + suffix: each for suffix, each in found.items()}
        return list(rows.values())

    def _compared(self, scores: _Tables, tallies: _Tables) -> Iterator[tuple[int, dict[str, Any]]]:
        """For each row with this score: the mean over seeds, and what goes with it."""
        resampled = resample(tallies) if scores else {}
        for place, seeds in scores.items():
            accuracies = seeds["accuracy"]
            found: dict[str, Any] = {"": fmean(accuracies)}
            found["_low"], found["_high"] = interval(resampled[place])
            if self.baseline in scores:
                found["_diff"] = found[""] - fmean(scores[self.baseline]["accuracy"])
                differences = resampled[place] - resampled[self.baseline]
                found["_diff_low"], found["_diff_high"] = interval(differences)
                count = tallies[place]["conversation_id"].n_unique()
                is_compared = place != self.baseline
                found["_p"] = p_value(found["_diff"], differences, count) if is_compared else None
                found["_p_holm"] = None
            if len(self.files[place]) > 1:
                found["_seed_sd"] = stdev(accuracies) if len(accuracies) > 1 else None
            yield place, found | {f"_{each}": seeds[each].mean() for each in _BESIDE_ACCURACY}


def _answers(file: CellFile) -> pl.DataFrame:
    return file.load("answers").tables["answers"]


def _only(tables: _Tables, **wanted: Any) -> _Tables:
    found = {place: table.filter(**wanted) for place, table in tables.items()}
    return {place: table for place, table in found.items() if table.height}


def _with_corrections(rows: list[dict[str, Any]]) -> pl.DataFrame:
    """The rows as a table, with the accuracies first. Each column of p-values is one family."""
    if not rows:
        return pl.DataFrame(schema={"place": pl.Int64})
    table = pl.DataFrame(rows, infer_schema_length=None)
    names = [score_column(level, protocol) for protocol, level in product(PROTOCOLS, LEVELS)]
    names = [name for name in names if name in table]
    figures = f"^({'|'.join(LEVELS)})_.*$"
    table = table.with_columns(pl.col(figures).cast(pl.Float64)).with_columns(
        *(holm(pl.col(f"{n}_p")).alias(f"{n}_p_holm") for n in names if f"{n}_p" in table),
        *(pl.col(f"{name}_n").cast(pl.Int64) for name in names),
    )
    coverage = pl.col(f"{names[0]}_coverage").alias("coverage")
    return table.select(pl.exclude(figures), *names, coverage, pl.col(figures).exclude(names))
