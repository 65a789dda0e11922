"""The tables behind report.html. A unit is known by its `place`, and a speaker by their `node`."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import polars as pl

from stanceframe.report import layout
from stanceframe.report.evidence import readings
from stanceframe.report.findings import aligned_pairs
from stanceframe.report.tables import AGREEMENT, POLARISATION, SIDE_TYPE, scan, side_columns
from stanceframe.report.ties import describe, weigh
from stanceframe.report.views import MOST_SPEAKERS, View
from stanceframe.report.wording import SUREST_SHOWN, worded

if TYPE_CHECKING:
    from stanceframe.result import Result

_MOST_PERIODS, _MOST_PAIRS = 100_000, 20_000


def page_tables(result: Result, units: pl.DataFrame, view: View) -> dict[str, pl.DataFrame]:
    """All of `units` are listed, and the view holds the first of them."""
    places = view.units.select("unit").with_row_index("place")
    drawing = layout.draw_graphs(replace(view, speakers=view.speakers.head(MOST_SPEAKERS)))
    periods = _placed(scan(result, "periods").collect(), places).sort("place", "period")
    alignment = _alignment(result, places)
    nodes = view.speakers.head(MOST_SPEAKERS).select("unit", "speaker", "place", "node")
    switches = scan(result, "switches").collect().join(nodes, on=["unit", "speaker"])
    sizes = drawing.counts.with_columns(speakers=view.units["speakers"])
    in_view = sizes.select(
        caption=worded(layout.caption, "speakers", "nodes", "ties", "edges"),
        partly_drawn=(pl.col("nodes") < pl.col("speakers")) | (pl.col("edges") < pl.col("ties")),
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
        "switches": switches.sort("node", "period").select(
            "place",
            "node",
            "period",
            change=pl.format("from {} to {}", "side_before", "side"),
            probability=pl.col("probability").clip(0, SUREST_SHOWN).round(2),
        ),
        "mixing": _mixing(view),
        "alignment": alignment.head(_MOST_PAIRS),
    }


def _speakers(result: Result, view: View) -> dict[str, pl.DataFrame]:
    weighed = weigh(view, scan(result, "priors", view.units["unit"]).collect())
    listed = view.speakers.head(MOST_SPEAKERS)
    placements = describe(listed, view).select(
        "node",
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
    totals = weighed.speakers.select(
        "node", pl.col("partners").fill_null(0), pl.col("agreement").round(2)
    )
    return {
        "speakers": placements.join(totals, on="node", how="left", maintain_order="left").drop(
            "node"
        ),
        "evidence": weighed.evidence.select("node", "description", "points_to", "strength"),
        "ties": weighed.ties.with_columns(
            pl.col("weight").round(2),
            label=pl.lit(view.speakers["label"]).gather("partner"),
        ),
    }


def _mixing(view: View) -> pl.DataFrame:
    """How many links go from each side to each side, if the view has all of them."""
    links = view.links if view.speakers["has_all_links"].all() else view.links.clear()
    places, sides = pl.lit(view.speakers["place"]), pl.lit(view.speakers["side"].cast(SIDE_TYPE))
    ends = links.select(
        "count",
        place=places.gather("source"),
        side=sides.gather("source"),
        to=sides.gather("target"),
    )
    sums = ends.drop_nulls().group_by("place", "side", "to").agg(pl.col("count").sum().round())
    return sums.cast({"side": pl.String, "to": pl.String, "count": pl.Int64}).sort(pl.all())


def _alignment(result: Result, places: pl.DataFrame) -> pl.DataFrame:
    """Each pair from both of its ends."""
    pairs = aligned_pairs(result).with_row_index("order")
    ends = (
        ("unit", "other_unit", "other_label", "$1=$2"),
        ("other_unit", "unit", "label", "$2=$1"),
    )
    both = pl.concat(
        pairs.select(
            "order",
            "shared_speakers",
            pl.col("pairing").str.replace_all(r"(\w)=(\w)", pairing),
            pl.col(AGREEMENT).round(3),
            unit=near,
            other=far,
            label=label,
        )
        for near, far, label, pairing in ends
    )
    others = places.rename({"unit": "other", "place": "other_place"})
    both = both.unique(["unit", "other"], keep="first").join(others, on="other", how="left")
    return _placed(both.sort("order", "unit"), places).drop("order", "other")


def _placed(table: pl.DataFrame, places: pl.DataFrame) -> pl.DataFrame:
    return table.join(places, on="unit", maintain_order="left").drop("unit")
