"""Whom to label first, so that a few seeds name the sides."""

from __future__ import annotations

import polars as pl

from stanceframe.errors import UsageError
from stanceframe.report.views import largest_with_sides, rows_of
from stanceframe.result import SUGGESTED, Result

# Nobody labels more by hand.
_UNITS = 1_000


def suggest_for_largest(result: Result, count: int) -> pl.DataFrame:
    """A form to fill in: the suggestions for the largest units first, with an empty `stance`."""
    if count < 0:
        raise UsageError(f"the number of speakers to suggest must be 0 or more, not {count}")
    units = largest_with_sides(result, _UNITS).select("unit")
    chosen = suggest(rows_of(result, "speakers", units["unit"].to_list()), count)
    form = units.join(chosen, on="unit", maintain_order="left_right")
    return form.with_columns(stance=pl.lit(None, pl.String))


def suggest(speakers: pl.LazyFrame, count: int = SUGGESTED) -> pl.DataFrame:
    """The `count` surest, most active speakers of each unit's largest group, from both sides.

    Sides compare only within a group, so these seeds name that group alone.
    """
    placed = speakers.filter(pl.col("side").is_not_null(), pl.col("posts") > 0)
    largest = (
        placed.group_by("unit", "group")
        .len()
        .sort("len", "group", descending=[True, False])
        .unique("unit", keep="first")
    )
    # An active speaker gives a person more to read, and is less likely to be misplaced.
    sureness = 2 * pl.col("confidence").cast(pl.Float64).fill_null(1.0) - 1
    ranked = placed.join(largest, on=["unit", "group"], how="semi").sort(
        "unit", sureness * pl.col("posts").log1p(), "speaker", descending=[False, True, False]
    )
    return (
        ranked.with_columns(turn=pl.int_range(pl.len()).over("unit", "side"))
        .sort("unit", "turn", "side")
        .filter(pl.int_range(pl.len()).over("unit") < count)
        .select("unit", "group", "speaker", "side", "confidence", "posts")
        .collect()
    )
