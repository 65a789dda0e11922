"""Gather the cells of a study into a row for each composition."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations_with_replacement, product
from statistics import fmean, stdev
from typing import Any

import polars as pl

from stanceframe.evaluation.scoring import PROTOCOLS
from stanceframe.io.markup import as_text
from stanceframe.io.scratch import Scratch
from stanceframe.studies.comparing import agreement, interval, resample
from stanceframe.studies.plan import Plan
from stanceframe.studies.store import Bundle, Shelf

LEVELS = ("authors", "posts")
_TOTALS = ("cut", "cut_share", "agreement", "seconds")
_BESIDE_ACCURACY = ("macro_f1", "coin_toss", "one_side")


def score_column(level: str, protocol: str) -> str:
    return f"{level}_{protocol.replace('-', '_')}"


def plan_table(plan: Plan) -> pl.DataFrame:
    """The settings of each composition."""
    columns = [pl.Series("composition", plan.names)]
    for key in plan.rows[0]:
        values = [row[key] for row in plan.rows]
        if not {type(each) for each in values} <= {int, float, type(None)}:
            values = [None if each is None else as_text(each) for each in values]
        columns.append(pl.Series(key, values, strict=False))
    return pl.DataFrame(columns).with_columns(
        pl.col(pl.Null).cast(pl.String),
        baseline=pl.int_range(pl.len()) == plan.baseline,
        seeds=len(plan.seeds),
    )


@dataclass(frozen=True, eq=False)
class Results:
    """A finished study. It reads its cells from their shelves, as they are needed."""

    plan: Plan
    # For each composition that ran through, by its place in the plan, a shelf for each seed.
    shelves: Mapping[int, Sequence[Shelf]]
    errors: Mapping[int, str]
    reader_repairs: Mapping[str, int]
    # How many cells an earlier run had finished.
    reused: int
    # Some shelves may be in here.
    scratch: Scratch

    @cached_property
    def _cells(self) -> dict[int, list[Bundle]]:
        return {
            place: [shelf.load("scores", "tallies") for shelf in shelves]
            for place, shelves in self.shelves.items()
        }

    @cached_property
    def protocols(self) -> list[str]:
        """The protocols that gave a score: none where the input has no gold labels."""
        return [each for each in PROTOCOLS if score_column("posts", each) in self.table.columns]

    @cached_property
    def table(self) -> pl.DataFrame:
        places = range(len(self.plan.variants))
        rows = [self._totals(place) if place in self.shelves else {} for place in places]
        scores = []
        for protocol, level in product(PROTOCOLS, LEVELS):
            for place, found in self._scores(protocol, level):
                scores.append(name := score_column(level, protocol))
                rows[place] |= {name + suffix: each for suffix, each in found.items()}
                rows[place].setdefault("coverage", rows[place][f"{name}_coverage"])
        first = [*scores, *["coverage"] * bool(scores), *_TOTALS]
        schema = dict.fromkeys([*first, *(key for row in rows for key in row)], pl.Float64)
        errors = pl.Series("error", [self.errors.get(place) for place in places], pl.String)
        return pl.concat(
            [plan_table(self.plan), pl.DataFrame(rows, schema), errors.to_frame()], how="horizontal"
        )

    def _totals(self, place: int) -> dict[str, Any]:
        totals = [cell.facts["totals"] for cell in self._cells[place]]
        shares = [each["satisfied"] / each["weight"] for each in totals if each["weight"]]
        baseline = self.shelves.get(self.plan.baseline)
        return {
            "cut": fmean(each["cut"] for each in totals),
            "cut_share": fmean(shares) if shares else None,
            "agreement": agreement(self.shelves[place], baseline) if baseline else None,
            "seconds": fmean(each["seconds"] for each in totals),
        }

    def _scores(self, protocol: str, level: str) -> Iterator[tuple[int, dict[str, Any]]]:
        """For each composition with this score: the mean over seeds, and what goes with it."""

        def gathered(table: str) -> dict[int, pl.DataFrame]:
            found = {
                place: pl.concat(each.tables[table] for each in cells).filter(
                    protocol=protocol, level=level
                )
                for place, cells in self._cells.items()
                if all(table in each.tables for each in cells)
            }
            return {place: rows for place, rows in found.items() if not rows.is_empty()}

        scores, baseline = gathered("scores"), self.plan.baseline
        resampled = resample(gathered("tallies")) if scores else {}
        for place, rows in scores.items():
            found: dict[str, Any] = {"": fmean(rows["accuracy"])}
            found["_low"], found["_high"] = interval(resampled[place])
            if baseline in scores:
                found["_diff"] = found[""] - fmean(scores[baseline]["accuracy"])
                differences = resampled[place] - resampled[baseline]
                found["_diff_low"], found["_diff_high"] = interval(differences)
            if len(self.plan.seeds) > 1:
                found["_seed_sd"] = stdev(rows["accuracy"]) if rows.height > 1 else None
            yield (
                place,
                found | {f"_{each}": rows[each].mean() for each in (*_BESIDE_ACCURACY, "coverage")},
            )

    @cached_property
    def agreements(self) -> pl.DataFrame:
        """The agreement of each composition (a row) with each other (a column)."""
        shares = {}
        for one, other in combinations_with_replacement(self.shelves, 2):
            shares[one, other] = shares[other, one] = agreement(
                self.shelves[one], self.shelves[other]
            )
        names = {place: self.plan.names[place] for place in self.shelves}
        columns = [
            pl.Series(name, [shares[one, other] for one in names], pl.Float64)
            for other, name in names.items()
        ]
        return pl.DataFrame([pl.Series("composition", list(names.values())), *columns])

    @property
    def repairs(self) -> dict[str, int]:
        """The repairs to the input; where they depend on the composition, the most."""
        most: Counter[str] = Counter()
        for cells in self._cells.values():
            most |= Counter(cells[0].facts["repairs"])
        return dict(most + Counter(self.reader_repairs))

    @property
    def notes(self) -> dict[str, dict[str, int]]:
        """What the components had to say in each composition, with its first seed."""
        notes = {self.plan.names[at]: cells[0].facts["notes"] for at, cells in self._cells.items()}
        return {name: each for name, each in notes.items() if each}


def list_failures(plan: Plan, errors: Mapping[int, str]) -> str:
    """Each reason once, with the compositions that failed for it."""
    lines = [f"{len(errors)} of {len(plan.variants)} compositions failed"]
    for reason in dict.fromkeys(errors.values()):
        lines.append(f"  {reason}")
        lines += [f"    in {plan.names[place]}" for place in errors if errors[place] == reason]
    return "\n".join(lines)
