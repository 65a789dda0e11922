"""The tables behind report.html. A unit is known by its `place`, and a speaker by their `node`."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import polars as pl

from stanceframe.report import layout
from stanceframe.report.evidence import readings
from stanceframe.report.findings import aligned_pairs
from stanceframe.report.tables import AGREEMENT, POLARISATION, scan, side_columns
from stanceframe.report.ties import describe, weigh
from stanceframe.report.views import MOST_LINKS, MOST_SPEAKERS, View
from stanceframe.report.wording import SUREST_SHOWN, worded

if TYPE_CHECKING:
    from stanceframe.result import Result

# In a unit past the limits of a view, only this many get their evidence.
_EXPLAINED_IN_HUGE_UNIT = 1_000
_MOST_PERIODS, _MOST_PAIRS = 100_000, 20_000


def page_tables(result: Result, units: pl.DataFrame, view: View) -> dict[str, pl.DataFrame]:
    """All of `units` are listed, and the view holds the first of them."""
    places = view.units.select("unit").with_row_index("place")
    drawing = layout.draw_graphs(replace(view, speakers=view.speakers.head(MOST_SPEAKERS)))
    periods = _placed(scan(result, "periods").collect(), places).sort("place", "period")
    alignment = _alignment(result, places)
    switches = scan(result, "switches").collect().join(view.speakers, on=["unit", "speaker"])
    sizes = drawing.counts.with_columns(speakers=view.units["speakers"])
    in_view = sizes.select(
        caption=worded(layout.caption, "speakers", "nodes", "ties", "edges"),
        periods=view.count(periods),
        pairs=view.count(alignment),
    )
    facts = ("unit", "label", "verdict", "verdict_name", "verdict_sentence", "doubtful")
    listed = units.select(
        *facts,
        "posts",
        "speakers",
        "interactions",
        "conversations",
        *side_columns(units),
        pl.col(POLARISATION).round(3),
    )
    return {
        "units": pl.concat([listed, in_view], how="horizontal_extend"),
        "sides": view.sides,
        **_speakers(result, view),
        "nodes": drawing.nodes.select(
            "node", "place", "x", "y", "radius", "tag", "tag_y", "on_left"
        ),
        "edges": drawing.edges.select(
            "place", "one", "other", "width", "opacity", opposes=pl.col("weight") > 0
        ),
        "readings": _placed(readings(result, places["unit"]), places),
        "periods": periods.head(_MOST_PERIODS).with_columns(pl.col(POLARISATION).round(3)),
        "switches": switches.filter(pl.col("node") < MOST_SPEAKERS)
        .sort("node", "period")
        .select("place", "node", "period", pl.col("probability").clip(0, SUREST_SHOWN).round(2)),
        "alignment": alignment.head(_MOST_PAIRS),
    }


def _speakers(result: Result, view: View) -> dict[str, pl.DataFrame]:
    is_huge = view.links.height > MOST_LINKS or view.speakers.height > MOST_SPEAKERS
    chosen = view.speakers.head(_EXPLAINED_IN_HUGE_UNIT) if is_huge else view.speakers
    weighed = weigh(view, chosen, scan(result, "priors", view.units["unit"]).collect())
    listed = view.speakers.head(MOST_SPEAKERS)
    placements = describe(listed, view).select(
        "place",
        "speaker",
        "name",
        "side",
        "stance",
        "posts",
        "comparable",
        "headline",
        "notes",
        pl.col("confidence").clip(0, SUREST_SHOWN).round(2),
    )
    totals = weighed.speakers.select(pl.col("partners").fill_null(0), pl.col("agreement").round(2))
    return {
        "speakers": pl.concat([placements, totals], how="horizontal_extend"),
        "evidence": weighed.evidence.select("node", "description", "points_to", "strength"),
        "ties": weighed.ties.with_columns(
            pl.col("weight").round(2),
            label=pl.lit(view.speakers["label"]).gather("partner"),
        ),
    }


def _alignment(result: Result, places: pl.DataFrame) -> pl.DataFrame:
    """Each pair from both of its ends."""
    pairs = aligned_pairs(result).with_row_index("order")
    ends = (("unit", "other_unit", "other_label"), ("other_unit", "unit", "label"))
    both = pl.concat(
        pairs.select(
            "order",
            "shared_speakers",
            pl.col(AGREEMENT).round(3),
            unit=near,
            other=far,
            label=label,
        )
        for near, far, label in ends
    )
    others = places.rename({"unit": "other", "place": "other_place"})
    both = both.unique(["unit", "other"], keep="first").join(others, on="other", how="left")
    return _placed(both.sort("order", "unit"), places).drop("order", "other")


def _placed(table: pl.DataFrame, places: pl.DataFrame) -> pl.DataFrame:
    return table.join(places, on="unit", maintain_order="left").drop("unit")
