"""A result's tables with everything that may be shown, whichever version and recipe made them."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import wraps
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar
from weakref import WeakKeyDictionary

import polars as pl

from stanceframe.data.sides import SIDE_NAMES, SIDE_SIZES
from stanceframe.ingest.units import WHOLE_INPUT
from stanceframe.report.wording import VERDICTS, verdict_name, verdict_sentence, worded

if TYPE_CHECKING:
    from stanceframe.result import Result

POLARISATION = ("polarisation", "polarisation_low", "polarisation_high")
AGREEMENT = ("agreement", "agreement_low", "agreement_high")
SIDE_TYPE = pl.Enum(SIDE_NAMES)
# The columns of each table that a result may lack, as it may lack all of a table.
_OPTIONAL: dict[str, dict[type, tuple[str, ...]]] = {
    "units": {str: ("title", "camps"), float: (*POLARISATION, "p_value", "stability")},
    "speakers": {str: ("name",), bool: ("given",)},
    "interactions": {float: ("count",)},
    "priors": {str: ("unit", "speaker", "prior"), float: ("log_odds",), bool: ("fixed",)},
    "evidence": {
        str: ("unit", "source", "type", "reading", "decided_by"),
        float: ("count", "weight"),
    },
    "suggestions": {str: ("unit", "speaker"), float: ("gain",)},
    "conflicts": {str: ("unit", "speaker"), float: ("probability",)},
    "alignment": {
        str: ("unit", "other_unit", "pairing"),
        int: ("shared_speakers",),
        float: AGREEMENT,
    },
    "periods": {str: ("unit", "period"), int: ("speakers",), float: POLARISATION},
    "switches": {
        str: ("unit", "speaker", "period", "side_before", "side"),
        float: ("probability",),
    },
}
_Options = ParamSpec("_Options")
_Value = TypeVar("_Value")


def once_a_result(
    function: Callable[Concatenate[Result, _Options], _Value],
) -> Callable[Concatenate[Result, _Options], _Value]:
    """Cache a function for as long as its result lives: summary and report share much work."""
    cache: WeakKeyDictionary[Result, dict[Hashable, _Value]] = WeakKeyDictionary()

    @wraps(function)
    def cached(result: Result, /, *arguments: _Options.args, **named: _Options.kwargs) -> _Value:
        known, key = cache.setdefault(result, {}), (arguments, *named.items())
        if key not in known:
            known[key] = function(result, *arguments, **named)
        return known[key]

    return cached


def scan(result: Result, table: str, units: pl.Series | None = None) -> pl.LazyFrame:
    """A table, or its rows for some units. An absent table is empty, and an absent column null."""
    rows = result.scan(table) if table in result.tables else pl.LazyFrame()
    present = rows.collect_schema()
    rows = rows.with_columns(
        (pl.col(name) if name in present else pl.lit(None)).cast(kind).alias(name)
        for kind, names in _OPTIONAL.get(table, {}).items()
        for name in names
    )
    if not present:
        return rows.clear()
    if units is None or len(units) == result.units.height:
        return rows
    return rows.filter(pl.col("unit").is_in(units.implode()))


@once_a_result
def ranked_units(result: Result) -> pl.DataFrame:
    """The units, the clearest first: by verdict, then by the least polarisation that is likely.

    They gain the `label` to show, the number of `sides`, a `verdict` with its name and sentence,
    and whether their sides are `doubtful`.
    """
    units, camps = _with_side_sizes(result), pl.col("camps")
    sides = pl.sum_horizontal(pl.col(side_columns(units)) > 0)
    verdict = (
        pl.when(sides == 0)
        .then(pl.lit("no-sides"))
        .when((camps == "two") | ((camps == "several") & (sides > 2)))
        .then(pl.lit("clear"))
        .when(camps.is_in(VERDICTS))
        .then(camps)
        .otherwise(pl.lit("untested"))
    )
    is_whole_input = (pl.len() == 1) & (pl.col("unit") == WHOLE_INPUT)
    label = pl.coalesce("title", pl.when(is_whole_input).then(pl.lit("The whole network")), "unit")
    clearness = pl.col("verdict").cast(pl.Enum(VERDICTS))
    return (
        units.with_columns(label=label, sides=sides, verdict=verdict)
        .with_columns(
            verdict_name=worded(verdict_name, "verdict", "sides"),
            verdict_sentence=worded(verdict_sentence, "verdict", "sides"),
            doubtful=clearness > "untested",
        )
        .sort(
            [clearness, "polarisation_low", "posts", "speakers"],
            descending=[False, True, True, True],
            nulls_last=True,
            maintain_order=True,
        )
    )


def side_columns(table: pl.DataFrame) -> list[str]:
    return [name for name in SIDE_SIZES.values() if name in table]


def side_sizes(row: dict[str, Any]) -> dict[str, int]:
    """The speakers on each side, from a row of the units or periods table."""
    return {side: row[name] for side, name in SIDE_SIZES.items() if row.get(name)}


def _with_side_sizes(result: Result) -> pl.DataFrame:
    units = scan(result, "units").collect()
    if side_columns(units):
        return units
    # A run of 0.1.0 has two sides, and does not count them.
    sizes = {SIDE_SIZES[side]: (pl.col("side") == side).sum() for side in SIDE_NAMES[:2]}
    counts = result.scan("speakers").group_by("unit").agg(**sizes).collect()
    counted = units.join(counts, on="unit", how="left", maintain_order="left")
    return counted.with_columns(pl.col(list(sizes)).fill_null(0))
