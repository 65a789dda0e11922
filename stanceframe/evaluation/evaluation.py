"""The scores of one result."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import polars as pl
import polars.selectors as cs

from stanceframe.errors import InputError, UsageError
from stanceframe.evaluation.breakdowns import BREAKDOWNS, NO_CONE
from stanceframe.evaluation.calibration import calibration_table
from stanceframe.evaluation.gold import ALL_GIVEN, scored_items
from stanceframe.evaluation.request import Request
from stanceframe.evaluation.scoring import PROTOCOLS, judge_all, measure
from stanceframe.evaluation.stance_file import StanceFile
from stanceframe.plugin.context import Context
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
    # The run's notes, and those of scoring.
    notes: dict[str, int]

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
            "notes": self.notes,
        }

    def __repr__(self) -> str:
        with pl.Config(tbl_rows=-1, tbl_cols=-1, float_precision=3):
            return str(self.scores.filter(subset="all", average="micro").drop("subset", "average"))


def evaluate_result(result: Result, request: Request) -> Evaluation:
    run, gold, by = result.run, request.gold, request.by
    context = run.context.apart() if run else Context()
    answers = request.answers(result.scan, run.batches if run else (), context)
    items = scored_items(answers)
    if items.is_empty():
        raise _nothing_to_score(answers, result, gold)
    if (stances := items.select(pl.col("choices").max()).item()) > 2:
        # A mistyped label is one more stance.
        context.note(f"the gold labels name {stances} stances in one topic; a side matches one")
    tables = _measured(items, by)
    if by == "cone" and tables["breakdown"].is_empty():
        raise UsageError(NO_CONE)
    discussion = run.dataset.source.discussion if run and not gold else "conversation"
    return Evaluation(
        scores=pl.concat(tables[name] for name in ("micro", "macro") if name in tables),
        calibration=tables["calibration"],
        by=by,
        breakdown=tables.get("breakdown"),
        discussion=discussion if items["conversation_id"].count() else "network",
        discussions=items["discussion"].n_unique(),
        result=result,
        notes=({} if request.predictions else result.notes) | context.notes,
    )


def _measured(items: pl.DataFrame, by: str | None) -> dict[str, pl.DataFrame]:
    """The micro and macro averages, the calibration and the breakdown."""
    parts = defaultdict(list)
    has_several_topics = items["topic"].n_unique() > 1
    for subset in ("all", "core"):
        for each in judge_all(items.filter("in_core") if subset == "core" else items):
            judged = each.with_columns(subset=pl.lit(subset, pl.Categorical))
            parts["micro"].append(_as_average(measure(judged, _KEYS), "micro"))
            if has_several_topics:
                by_topic = measure(judged, [*_KEYS, "topic"]).group_by(_KEYS)
                means = by_topic.agg(pl.col("n").sum(), cs.float().mean())
                parts["macro"].append(_as_average(means, "macro"))
            if subset == "all":
                parts["calibration"].append(calibration_table(judged.filter(level="authors")))
            if by is not None:
                shown = judged.clear() if (by, subset) == ("cone", "all") else judged
                parts["breakdown"].append(measure(BREAKDOWNS[by](shown), [*_KEYS, by]))
    order = pl.col("protocol").cast(pl.Enum(list(PROTOCOLS)))
    return {name: pl.concat(each).sort(order, maintain_order=True) for name, each in parts.items()}


def _as_average(scores: pl.DataFrame, name: str) -> pl.DataFrame:
    return scores.select(*_KEYS, pl.lit(name).alias("average"), pl.exclude(_KEYS))


def _nothing_to_score(answers: pl.LazyFrame, result: Result, gold: StanceFile | None) -> InputError:
    if answers.select(pl.col("given").any()).collect().item():
        return InputError(ALL_GIVEN)
    if gold:
        return InputError(f"{gold.name} has no gold stance in a discussion of two or more speakers")
    assert result.run is not None
    dataset = result.run.dataset
    if dataset.source.kind == "links":
        return InputError(f"{dataset.name} is a network; name its gold stances with --gold FILE")
    return InputError(
        f"{dataset.name} has no gold stance in a discussion of two or more speakers; add a "
        "`stance` column, name it with reader.stance=COLUMN, or name a table with --gold FILE"
    )
