"""How a run read each kind of link, and how much weight each prior got, in plain words."""

from __future__ import annotations

from typing import TYPE_CHECKING

import polars as pl

from stanceframe.report.tables import scan
from stanceframe.report.wording import counted, plural, prior_name, sentence_case, worded

if TYPE_CHECKING:
    from stanceframe.result import Result

_READINGS = {"support": "read as support", "oppose": "read as opposition", "ignored": "ignored"}
_DECIDERS = {"data": "learnt from the data", "default": "by default", "user": "as you set"}
# Each word holds from this weight of a prior, in log-odds. A link's weight is only relative.
_STRENGTHS = {"strong": 1.0, "moderate": 0.3, "weak": 0.05, "none": 0.0}


def readings(result: Result, units: pl.Series) -> pl.DataFrame:
    """For each of these units and each source of evidence: `what` it is, its `use` and `weight`."""
    rows = scan(result, "evidence", units).collect()
    return rows.select(
        "unit",
        what=worded(_what, "source", "type", pl.col("count").round().cast(int)),
        use=worded(_use, "type", "reading", "decided_by"),
        weight=worded(_weight, "type", pl.col("weight").round(2)),
    )


def overall_readings(result: Result, noun: str) -> list[str]:
    """A sentence on each source of evidence, over all units."""
    rows = scan(result, "evidence").collect().with_columns(pl.col("count").fill_null(0))
    sources = rows.partition_by("type", "source")
    sources.sort(key=lambda own: (own["type"][0], -own["count"].sum(), own["source"][0]))
    return [(_links if own["type"][0] == "link" else _prior)(own, noun) for own in sources]


def _links(rows: pl.DataFrame, noun: str) -> str:
    """As in "Replies (1,200): read as opposition (learnt from the data); weight 0.40." """
    uses = rows.group_by("reading").agg(
        units=pl.len(),
        links=pl.col("count").sum(),
        decided_by=pl.col("decided_by").sort_by("count", "decided_by").last(),
    )
    uses = uses.sort("links", "reading", descending=True)
    said = [
        _use("link", use["reading"], use["decided_by"])
        + (f" in {counted(use['units'], noun)}" if uses.height > 1 else "")
        for use in uses.to_dicts()
    ]
    if (used := rows.filter(pl.col("reading") != "ignored")).height:
        said.append(_typical_weight(used))
    kind = sentence_case(plural(rows["source"][0]))
    return f"{kind} ({rows['count'].sum():,.0f}): {'; '.join(filter(None, said))}."


def _prior(rows: pl.DataFrame, noun: str) -> str:
    name = rows["source"][0]
    weight = _typical_weight(rows) or "held fixed"
    return f"{sentence_case(prior_name(name))} (prior={name}): {weight}."


def _typical_weight(rows: pl.DataFrame) -> str:
    """The mean weight, in which a unit counts by how much of this evidence it has."""
    rows, count = rows.drop_nulls("weight"), pl.col("count").clip(1)
    if rows.is_empty():
        return ""
    mean = rows.select((pl.col("weight") * count).sum() / count.sum()).item()
    return f"{'mean ' * (rows.height > 1)}weight {_weight(rows['type'][0], round(mean, 2))}"


def _what(source: str, kind: str, count: int | None) -> str:
    if kind == "link":
        return counted(count or 0, source)
    return sentence_case(prior_name(source))


def _use(kind: str, reading: str | None, decided_by: str | None) -> str:
    if kind != "link":
        return "a prior, held fixed" if decided_by == "user" else "a prior, weighed by the data"
    decider = _DECIDERS.get(decided_by or "")
    return _READINGS.get(reading or "", "used") + (f" ({decider})" if decider else "")


def _weight(kind: str, weight: float | None) -> str:
    if weight is None:
        return ""
    word = next((word for word, least in _STRENGTHS.items() if weight >= least), "none")
    return f"{weight:.2f}" if kind == "link" else f"{weight:.2f} ({word})"
