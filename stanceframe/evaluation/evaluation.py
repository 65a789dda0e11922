"""The scores of one result."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import polars as pl

from stanceframe.config.settings import Settings
from stanceframe.errors import InputError, UsageError, unknown
from stanceframe.evaluation.breakdowns import BREAKDOWNS
from stanceframe.evaluation.calibration import calibration_table
from stanceframe.evaluation.gold import scored_items
from stanceframe.evaluation.scoring import judge, measure, protocols_for

if TYPE_CHECKING:
    from stanceframe.result import Result

_KEYS = ("protocol", "level", "subset")


@dataclass(frozen=True, eq=False)
class Evaluation:
    """Scores by protocol, level (authors or posts) and subset (all speakers, or the core).

    `scores` has a micro average, and a macro average over topics where there are several.
    `breakdown` has the micro average for each value of `by`.
    """

    scores: pl.DataFrame
    calibration: pl.DataFrame
    by: str | None
    breakdown: pl.DataFrame | None
    # What one best flip covers: a conversation or a tree.
    discussion: str
    discussions: int
    result: Result

    def accuracy(self, level: str = "authors", protocol: str = "best-flip") -> float:
        """The micro-averaged accuracy over all speakers."""
        rows = self.scores.filter(level=level, protocol=protocol, subset="all", average="micro")
        if rows.is_empty():
            raise UsageError(f"there is no {protocol!r} score for {level!r}")
        return float(rows["accuracy"].item())

    def to_dict(self) -> dict[str, Any]:
        breakdown = [] if self.breakdown is None else self.breakdown.to_dicts()
        return {
            "discussion": self.discussion,
            "discussions": self.discussions,
            "scores": self.scores.to_dicts(),
            "calibration": self.calibration.to_dicts(),
            "by": self.by,
            "breakdown": breakdown,
            "repairs": self.result.repairs,
            "notes": self.result.notes,
        }

    def __repr__(self) -> str:
        with pl.Config(tbl_rows=-1, tbl_cols=-1, float_precision=3):
            return str(self.scores.filter(subset="all", average="micro").drop("subset", "average"))


def check_breakdown(by: str | None) -> None:
    if by is not None and by not in BREAKDOWNS:
        raise unknown("breakdown", by, BREAKDOWNS)


def evaluate_result(
    result: Result, by: str | None = None, settings: Settings | None = None
) -> Evaluation:
    """`settings` are those of the breakdown."""
    if result.run is None:
        raise UsageError("a saved run holds no gold labels; evaluate its input with its run.toml")
    items = scored_items(result.scan("answers").collect())
    if items.is_empty():
        raise InputError(
            f"{result.run.dataset.name} has no gold stance in a discussion of two or more "
            "speakers; add a `stance` column, or name it with reader.stance=COLUMN"
        )
    subsets = {"all": items, "core": items.filter("in_core")}
    judged = pl.concat(
        [
            judge(members, protocol).with_columns(subset=pl.lit(subset))
            for protocol in protocols_for(items)
            for subset, members in subsets.items()
            if not members.is_empty()
        ],
        how="diagonal",
    )
    broken_down = None
    if by is not None:
        broken_down = measure(BREAKDOWNS[by](judged, result, settings or {}), [*_KEYS, by])
    return Evaluation(
        scores=_averages(judged),
        calibration=calibration_table(judged.filter(level="authors", subset="all")),
        by=by,
        breakdown=broken_down,
        discussion=result.run.dataset.source.discussion,
        discussions=items["discussion"].n_unique(),
        result=result,
    )


def _averages(judged: pl.DataFrame) -> pl.DataFrame:
    averages = {"micro": measure(judged, _KEYS)}
    if judged["topic"].n_unique() > 1:
        by_topic = measure(judged, [*_KEYS, "topic"]).drop("topic")
        averages["macro"] = by_topic.group_by(_KEYS, maintain_order=True).agg(
            pl.col("n").sum(), pl.exclude("n").mean()
        )
    return pl.concat(
        table.select(*_KEYS, pl.lit(name).alias("average"), pl.exclude(_KEYS))
        for name, table in averages.items()
    )
