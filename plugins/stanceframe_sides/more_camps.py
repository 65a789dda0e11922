"""Confidence, verdict and polarisation in the units that have more than two sides."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.special import logit

from stanceframe import Floats, Split
from stanceframe.inference import Agreement, Network, polarisation

Columns = dict[str, Any]

_PLACES = 4


def with_more_camps(
    network: Network, split: Split, speakers: Columns, units: Columns, surest: float
) -> tuple[Columns, Columns]:
    """The columns of a two-way assessment, replaced where a unit has more sides."""
    evidence = split.camp_evidence
    assert evidence is not None
    has_more, agreement = evidence.counts > 2, Agreement(*evidence.agreement)
    confidence = evidence.probabilities.clip(1 / evidence.counts[network.units], surest)
    of_speakers = {"confidence": confidence, "log_odds": np.full(network.n_nodes, np.nan)}
    names = "polarisation", "polarisation_low", "polarisation_high"
    of_units = dict(zip(names, polarisation(agreement, network), strict=True))
    of_units["stability"] = agreement.value

    verdicts = pl.select(
        pl.when(pl.Series(~has_more) | (units["camps"] == "too-small"))
        .then(units["camps"])
        .when(pl.Series(evidence.are_apart))
        .then(pl.lit("several"))
        .otherwise(pl.lit("unclear"))
    ).to_series()
    return (
        _replaced(speakers, of_speakers, has_more[network.units]),
        _replaced(units, of_units, has_more) | {"camps": verdicts},
    )


def as_two_sides(
    network: Network, split: Split, beliefs: Floats, credence: Floats
) -> tuple[Floats, Floats]:
    """`beliefs` and `credence` for finding conflicts: a speaker's own camp against the rest."""
    evidence = split.camp_evidence
    assert evidence is not None
    has_more = evidence.counts > 2
    labels = sum(each.log_odds for each in split.priors if each.scores.fixed is not None)
    own = logit(evidence.probabilities.clip(1e-9, 1 - 1e-9)) * split.sides + labels
    return np.where(has_more[network.units], own, beliefs), np.where(has_more, 1, credence)


def numbered_stances(seeds: pl.DataFrame, n_nodes: int) -> NDArray[np.int8]:
    """For each speaker, the place of their `stance` among those of their `unit`, or -1."""
    numbers = (pl.col("stance").rank("dense").over("unit").cast(pl.Int8) - 1).fill_null(-1)
    camps = np.full(n_nodes, -1, np.int8)
    camps[seeds["node"].to_numpy()] = seeds.select(numbers).to_series().to_numpy()
    return camps


def _replaced(columns: Columns, new: Columns, where: NDArray[np.bool_]) -> Columns:
    return columns | {
        name: np.where(where, values.round(_PLACES), columns[name]) for name, values in new.items()
    }
