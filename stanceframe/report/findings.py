"""How units line up with each other, what changed over time, and which labels seem wrong."""

from __future__ import annotations

from typing import TYPE_CHECKING

import polars as pl

from stanceframe.report.tables import AGREEMENT, ranked_units, scan
from stanceframe.report.wording import counted, interval

if TYPE_CHECKING:
    from stanceframe.result import Result

_PAIRS_NAMED, _CONFLICTS_NAMED = 3, 5
# The share of unrelated pairs whose 95% interval leaves out 0.
_FALSE_ALARMS = 0.05


def aligned_pairs(result: Result) -> pl.DataFrame:
    """The alignment table with the units' labels, the pairs that surely line up most first.

    `least` is the smallest size of agreement that the interval allows.
    """
    labels = ranked_units(result).lazy().select("unit", "label")
    least = pl.max_horizontal("agreement_low", -pl.col("agreement_high"), 0)
    return (
        scan(result, "alignment")
        .join(labels, on="unit")
        .join(labels.rename({"unit": "other_unit", "label": "other_label"}), on="other_unit")
        .with_columns(least=least)
        .sort(
            "least", "shared_speakers", "unit", "other_unit", descending=[True, True, False, False]
        )
        .collect()
    )


def alignment_findings(result: Result) -> list[str]:
    if "alignment" not in result.tables or (pairs := aligned_pairs(result)).is_empty():
        return []
    lined_up = pairs.filter(pl.col("least") > 0)
    expected = round(_FALSE_ALARMS * pairs.height)
    by_chance = f"; chance alone would give about {expected:,}" if expected else ""
    return [
        f"The same people line up in {lined_up.height:,} of {counted(pairs.height, 'pair')} "
        f"of debates that share speakers{by_chance}.",
        *(
            f"“{pair['label']}” and “{pair['other_label']}”: agreement "
            f"{interval(*(pair[name] for name in AGREEMENT))} among "
            f"{counted(pair['shared_speakers'], 'speaker')}."
            for pair in lined_up.head(_PAIRS_NAMED).to_dicts()
        ),
    ]


def label_findings(result: Result) -> list[str]:
    conflicts = scan(result, "conflicts").sort("probability", "speaker", descending=True).collect()
    if conflicts.is_empty():
        return []
    worst = conflicts.head(_CONFLICTS_NAMED).lazy()
    named = worst.join(scan(result, "speakers"), on=["unit", "speaker"], maintain_order="left")
    names = named.select(pl.coalesce("name", "speaker")).collect()["name"]
    return [
        f"The other evidence strongly contradicts {conflicts.height:,} of your labels, most of all "
        f"for {', '.join(names)}; the conflicts table lists them."
    ]


def time_findings(result: Result) -> list[str]:
    if "periods" not in result.tables:
        return []
    periods = scan(result, "periods").select(pl.col("period").unique().sort()).collect()["period"]
    if periods.is_empty():
        return []
    switchers = scan(result, "switches").select(pl.col("speaker").n_unique()).collect().item()
    return [
        f"Over {counted(len(periods), 'period')}, from {periods[0]} to {periods[-1]}, "
        f"{counted(switchers, 'speaker') if switchers else 'nobody'} changed sides "
        "by more than noise explains."
    ]
