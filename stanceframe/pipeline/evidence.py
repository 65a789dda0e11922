"""The tables that say what the sides rest on: each kind of link, and each prior."""

from typing import Any

import numpy as np
import polars as pl

from stanceframe.data.interactions import Interactions
from stanceframe.data.outcomes import Split

_PRIORS = pl.Schema(
    {
        "unit": pl.String,
        "speaker": pl.String,
        "prior": pl.String,
        "log_odds": pl.Float64,
        "fixed": pl.Boolean,
    }
)
_PLACES = 4


def prior_table(split: Split, speakers: pl.DataFrame) -> pl.DataFrame:
    """A row for each speaker and each prior that says something of them."""
    tables = [_PRIORS.to_frame().with_row_index()]
    for prior in split.priors:
        rows = speakers.select("unit", "speaker", prior=pl.lit(prior.name)).with_columns(
            log_odds=prior.log_odds.round(_PLACES), fixed=prior.fixed
        )
        tables.append(rows.with_row_index().filter(pl.col("log_odds") != 0))
    return pl.concat(tables).sort("index", maintain_order=True).drop("index")


def evidence_table(interactions: Interactions, split: Split) -> pl.DataFrame:
    """A row for each kind of link and each prior in each unit that has some."""
    corpus, network = interactions.corpus, interactions.network
    tables = [_kinds(interactions)]
    for prior in split.priors:
        rows = pl.DataFrame(
            {
                "count": network.total(prior.scores.values != 0),
                "weight": np.abs(prior.weights),
                "fixed": network.total(prior.fixed),
            }
        ).with_row_index("unit")
        is_given = pl.col("fixed") == pl.col("count")
        tables.append(
            rows.filter(pl.col("count") > 0).select(
                "unit",
                "count",
                source=pl.lit(prior.name),
                type=pl.lit("prior"),
                decided_by=pl.when(is_given).then(pl.lit("user")).otherwise(pl.lit("data")),
                weight=pl.when(~is_given).then("weight"),
            )
        )
    table = pl.concat(tables, how="diagonal_relaxed").sort("unit", maintain_order=True)
    return table.with_columns(
        corpus.units["name"].gather(table["unit"]).alias("unit"),
        pl.col("count").cast(pl.Int64),
        pl.col("weight").round(_PLACES),
    )


def digest(evidence: pl.LazyFrame) -> list[dict[str, Any]]:
    """For run.toml: each way that a kind or prior was taken, in how many units, and its weight."""
    weight = (pl.col("weight") * pl.col("count")).sum() / pl.col("count").sum()
    rows = (
        evidence.group_by("source", "type", "reading", "decided_by", maintain_order=True)
        .agg(units=pl.len(), count=pl.col("count").sum(), weight=weight.round(_PLACES))
        .sort("type", "source", maintain_order=True)
        .collect()
    )
    return [
        {key: value for key, value in row.items() if value is not None} for row in rows.to_dicts()
    ]


def _kinds(interactions: Interactions) -> pl.DataFrame:
    names, counts = interactions.kinds[0], interactions.total_by_kind()
    units, kinds = np.nonzero(counts)
    means = interactions.total_by_kind(interactions.weights)[units, kinds] / counts[units, kinds]
    rows = pl.DataFrame(
        {
            "unit": pl.Series(units, dtype=pl.UInt32),
            "kind": pl.Series(names, dtype=pl.String).gather(kinds),
            "count": counts[units, kinds].astype(np.int64),
            "weight": means,
        }
    ).with_columns(decided_by=pl.lit("default"))
    if interactions.readings is not None:
        rows = rows.update(interactions.readings, ["unit", "kind"], "full").sort("unit", "kind")
    readings = {1: "oppose", -1: "support", 0: "ignored"}
    return rows.select(
        "unit",
        source="kind",
        type=pl.lit("link"),
        count="count",
        reading=pl.col("weight")
        .sign()
        .cast(pl.Int8)
        .replace_strict(readings, return_dtype=pl.String),
        decided_by="decided_by",
        weight=pl.col("weight").abs(),
    )
