"""Gather the cells of a study into a row for each composition."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations_with_replacement
from statistics import fmean
from typing import Any, Literal

import polars as pl

from stanceframe.evaluation.gold import LEVELS
from stanceframe.evaluation.scoring import PROTOCOLS
from stanceframe.io.markup import as_text
from stanceframe.io.scratch import Scratch
from stanceframe.studies.cells import CellFile
from stanceframe.studies.comparing import agreement
from stanceframe.studies.plan import Plan
from stanceframe.studies.scores import Scores, score_column

_TOTALS = ("cut", "cut_share", "agreement", "seconds")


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
    """A finished study. It reads its cells from their files, as they are needed."""

    plan: Plan
    # For each row that ran through, by its place in the plan, a file for each seed.
    files: Mapping[int, Sequence[CellFile]]
    errors: Mapping[int, str]
    by: str | None
    reader_repairs: Mapping[str, int]
    # How many cells an earlier run had finished.
    reused: int
    # Some of the files may be in here.
    scratch: Scratch

    @cached_property
    def _facts(self) -> dict[int, list[dict[str, Any]]]:
        return {at: [file.load().facts for file in files] for at, files in self.files.items()}

    @cached_property
    def scores(self) -> Scores:
        return Scores(self.files, self.plan.baseline)

    @cached_property
    def protocols(self) -> list[str]:
        """The protocols that gave a score: none where the input has no gold labels."""
        return [each for each in PROTOCOLS if self.levels(each)]

    def levels(self, protocol: str) -> list[str]:
        return [each for each in LEVELS if score_column(each, protocol) in self.table.columns]

    @cached_property
    def table(self) -> pl.DataFrame:
        places = range(len(self.plan.rows))
        table = self._beside_settings(self.scores.overall(), "left")
        totals = pl.DataFrame(map(self._totals, places), dict.fromkeys(_TOTALS, pl.Float64))
        errors = pl.Series("error", [self.errors.get(place) for place in places], pl.String)
        # The totals come before the many columns that go with each accuracy.
        split = table.columns.index("coverage") + 1 if "coverage" in table else table.width
        columns = table.get_columns()
        return pl.DataFrame([*columns[:split], *totals, *columns[split:], errors])

    @cached_property
    def breakdown(self) -> pl.DataFrame | None:
        """With `by`, a row for each band and composition. The bands need the baseline."""
        if self.by is None or self.plan.baseline in self.errors:
            return None
        return self._beside_settings(self.scores.by_band(self.by), "inner")

    def _beside_settings(self, scores: pl.DataFrame, how: Literal["left", "inner"]) -> pl.DataFrame:
        settings = plan_table(self.plan).with_columns(place=pl.int_range(pl.len()))
        order: Literal["left", "right"] = "left" if how == "left" else "right"
        return settings.join(scores, on="place", how=how, maintain_order=order).drop("place")

    def _totals(self, place: int) -> dict[str, Any]:
        totals = [facts["totals"] for facts in self._facts.get(place, ()) if facts["totals"]]
        if not totals:
            return {}
        shares = [each["satisfied"] / each["weight"] for each in totals if each["weight"]]
        baseline = self.files.get(self.plan.baseline)
        return {
            "cut": fmean(each["cut"] for each in totals),
            "cut_share": fmean(shares) if shares else None,
            "agreement": agreement(self.files[place], baseline) if baseline else None,
            "seconds": fmean(each["seconds"] for each in totals),
        }

    @cached_property
    def agreements(self) -> pl.DataFrame:
        """The agreement of each composition (a row) with each other (a column)."""
        shares = {}
        for one, other in combinations_with_replacement(self.files, 2):
            shares[one, other] = shares[other, one] = agreement(self.files[one], self.files[other])
        names = {place: self.plan.names[place] for place in self.files}
        columns = [
            pl.Series(name, [shares[one, other] for one in names], pl.Float64)
            for other, name in names.items()
        ]
        return pl.DataFrame([pl.Series("composition", list(names.values())), *columns])

    @property
    def repairs(self) -> dict[str, int]:
        """The repairs to the input; where they depend on the composition, the most."""
        most: Counter[str] = Counter()
        for seeds in self._facts.values():
            most |= Counter(seeds[0]["repairs"])
        return dict(most + Counter(self.reader_repairs))

    @property
    def notes(self) -> dict[str, dict[str, int]]:
        """What the components had to say in each composition, with its first seed."""
        notes = {self.plan.names[at]: seeds[0]["notes"] for at, seeds in self._facts.items()}
        return {name: each for name, each in notes.items() if each}


def list_failures(plan: Plan, errors: Mapping[int, str]) -> str:
    """Each reason once, with the compositions that failed for it."""
    lines = [f"{len(errors)} of {len(plan.rows)} compositions failed"]
    for reason in dict.fromkeys(errors.values()):
        lines.append(f"  {reason}")
        lines += [f"    in {plan.names[place]}" for place in errors if errors[place] == reason]
    return "\n".join(lines)
