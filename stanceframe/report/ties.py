"""Weigh the evidence on each speaker's side: their ties, their links by kind, and their priors.

The report and `explain` both show these tables. They are made for all speakers at once.
"""

from dataclasses import dataclass
from math import exp

import polars as pl

from stanceframe.data.sides import SIDE_NAMES
from stanceframe.report.tables import SIDE_TYPE
from stanceframe.report.views import View
from stanceframe.report.wording import (
    SUREST_SHOWN,
    counted,
    prior_name,
    sentence_case,
    side_name,
    worded,
)

TIES_SHOWN = 6
_ORIGINS = {
    "core": "They are in the core: the well-connected speakers, whose sides were solved together.",
    "propagated": "Their side was not solved for, but follows from their partners' sides.",
    "prior": "They have no link that carries weight, so their side rests on priors alone.",
    "unplaced": "They have partners, but the evidence gave them no side.",
    "isolated": "They have no interaction that carries weight, so there is no evidence.",
}
# Beyond these log-odds, the exact odds say nothing more.
_LEAST_LOG_ODDS, _MOST_LOG_ODDS = 0.05, 4.6


@dataclass(frozen=True, eq=False)
class Weighing:
    """Three tables, each in the order of `node`.

    `speakers` come with their number of `partners` and their `agreement`.
    `evidence` has a row for each kind of link and each prior, and `ties` the heaviest partners.
    """

    speakers: pl.DataFrame
    evidence: pl.DataFrame
    ties: pl.DataFrame


def weigh(view: View, priors: pl.DataFrame) -> Weighing:
    """The evidence on those of the view's speakers whose links it has."""
    chosen = view.speakers.filter("has_all_links")
    ends = _ends(view, chosen["node"])
    ties, size = _ties(ends, view), pl.col("weight").abs()
    totals = ties.group_by("node").agg(partners=pl.len(), agreement=_agreement())
    ranked = ties.sort("node", size, "count", "partner", descending=[False, True, True, False])
    heaviest = ranked.filter(pl.int_range(pl.len()).over("node") < TIES_SHOWN)
    evidence = pl.concat(
        [_by_kind(ends, view), _by_prior(priors, chosen, view)], how="diagonal_relaxed"
    )
    return Weighing(
        chosen.join(totals, on="node", how="left", maintain_order="left"),
        evidence.sort("node", "type", "source"),
        _with_kinds(heaviest, ends),
    )


def _ends(view: View, chosen: pl.Series) -> pl.DataFrame:
    """The `count` and `weight` of each `kind` of link between a `node` and a `partner`."""
    both = pl.concat(
        view.links.lazy().select("kind", "weight", "count", node=near, partner=far)
        for near, far in (("source", "target"), ("target", "source"))
    )
    if len(chosen) < view.speakers.height:
        both = both.filter(pl.col("node").is_in(chosen.implode()))
    sums = both.group_by("node", "partner", "kind").agg(pl.col("weight", "count").sum()).collect()
    return sums.with_columns(pl.col("weight").round(6), pl.col("count").round().cast(int))


def _ties(ends: pl.DataFrame, view: View) -> pl.DataFrame:
    ties = ends.group_by("node", "partner").agg(pl.col("weight").sum().round(6), pl.sum("count"))
    return _judged(ties, view)


def _judged(ties: pl.DataFrame, view: View) -> pl.DataFrame:
    """Add the partner's `side`, and whether the tie `agrees` with the speaker's, if it says."""
    sides, weight = pl.lit(view.speakers["side"].cast(SIDE_TYPE)), pl.col("weight")
    apart = sides.gather("node") != sides.gather("partner")
    return ties.with_columns(
        side=sides.gather("partner"),
        sides=_sides_in_unit(view),
        agrees=pl.when(weight != 0).then(apart == (weight > 0)),
    )


def _agreement() -> pl.Expr:
    """Of the weight of the ties that point to a side, the share that fits the speaker's own."""
    size, agrees = pl.col("weight").abs(), pl.col("agrees")
    return ((size * agrees).sum() / (size * agrees.is_not_null()).sum()).fill_nan(None).round(6)


def _with_kinds(ties: pl.DataFrame, ends: pl.DataFrame) -> pl.DataFrame:
    """Add the side that each tie `points_to`, and its `interactions`: "3 replies, 1 quote"."""
    pair = ["node", "partner"]
    kinds = (
        ends.join(ties, on=pair, how="semi")
        .with_columns(pl.col("kind").cast(str))
        .sort("count", "kind", descending=[True, False])
        .with_columns(interactions=worded(counted, "count", "kind"))
        .group_by(pair)
        .agg(pl.col("interactions").str.join(", "))
    )
    return ties.join(kinds, on=pair, maintain_order="left").select(
        *pair,
        pl.col("side").cast(str),
        "interactions",
        "weight",
        points_to=worded(_pointed, "side", -pl.col("weight").sign(), "sides"),
    )


def _by_kind(ends: pl.DataFrame, view: View) -> pl.DataFrame:
    kinds = (
        _judged(ends, view)
        .group_by("node", "kind")
        .agg(pl.sum("count"), pl.first("sides"), agreement=_agreement())
        .with_columns(pl.col("kind").cast(str), side=pl.lit(view.speakers["side"]).gather("node"))
    )
    lead = pl.col("agreement") - 0.5
    return kinds.select(
        "node",
        "count",
        "agreement",
        type=pl.lit("link"),
        source="kind",
        description=worded(counted, "count", "kind"),
        points_to=worded(_pointed, "side", lead.sign(), "sides"),
        strength=worded(_share, (0.5 + lead.abs()).round(2)),
    )


def _by_prior(priors: pl.DataFrame, chosen: pl.DataFrame, view: View) -> pl.DataFrame:
    own = priors.join(chosen.select("unit", "speaker", "node"), on=["unit", "speaker"])
    size, fixed = pl.col("log_odds").abs(), pl.col("fixed").fill_null(False)
    direction = pl.when(fixed | (size >= _LEAST_LOG_ODDS)).then(pl.col("log_odds").sign())
    return own.with_columns(side=pl.lit(SIDE_NAMES[0]), sides=_sides_in_unit(view)).select(
        "node",
        "log_odds",
        type=pl.lit("prior"),
        source="prior",
        description=worded(lambda name: f"{sentence_case(prior_name(name))} (a prior)", "prior"),
        points_to=worded(_pointed, "side", direction, "sides"),
        strength=worded(_odds, size.clip(0, _MOST_LOG_ODDS).round(2), fixed),
    )


def describe(chosen: pl.DataFrame, view: View) -> pl.DataFrame:
    """Add a `headline` and lines of `notes` to rows of the view's speakers."""
    unit = view.units.select("verdict", "verdict_sentence")[chosen["place"]]
    placed = pl.col("side").is_not_null()
    facts = {
        "confidence": pl.col("confidence").clip(0, SUREST_SHOWN).round(2),
        "seeded": pl.when("given").then("stance"),
        "apart": pl.when(placed & ~pl.col("comparable")).then("group"),
        "warning": pl.when(placed & (unit["verdict"] != "clear")).then(unit["verdict_sentence"]),
    }
    described = chosen.with_columns(**facts).select(
        headline=worded(_headline, "side", "stance", "confidence"),
        notes=worded(_notes, "origin", "seeded", "apart", "warning"),
    )
    return chosen.hstack(described)


def _sides_in_unit(view: View) -> pl.Expr:
    return pl.lit(view.units["sides"].gather(view.speakers["place"])).gather("node")


def _pointed(side: str | None, direction: float | None, sides: int) -> str | None:
    """Where evidence towards a side (1) or away from it (-1) points."""
    if side is None or not direction:
        return None
    if direction > 0:
        return side
    first_two = SIDE_NAMES[:2]
    return first_two[side == first_two[0]] if sides <= 2 and side in first_two else f"not {side}"


def _share(share: float | None) -> str:
    return "no weight" if share is None else f"{share:.0%} by weight"


def _odds(log_odds: float | None, fixed: bool) -> str:
    if fixed:
        return "held fixed"
    if log_odds is None or log_odds < _LEAST_LOG_ODDS:
        return "no weight"
    return f"odds {'over' if log_odds >= _MOST_LOG_ODDS else 'of'} {exp(log_odds):.2g} to 1"


def _headline(side: str | None, stance: str | None, confidence: float | None) -> str:
    if side is None:
        return "No side"
    return side_name(side, stance) + (
        "" if confidence is None else f", confidence {confidence:.2f}"
    )


def _notes(origin: str, seeded: str | None, apart: int | None, warning: str | None) -> str:
    said = (
        _ORIGINS.get(origin),
        seeded and f"Their stance, {seeded}, was given as a label.",
        apart and f"Their side compares only within group {apart}, which has no link to the rest.",
        warning,
    )
    return "\n".join(each for each in said if each)
