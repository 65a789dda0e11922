"""Whose label would teach most, and which labels the other evidence contradicts."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from stanceframe import Context, Floats, Interactions, Split

_MOST_SUGGESTED = 50
# A smaller unit is quicker to read than to label.
_FEWEST_SPEAKERS = 10
# Labels of doubtful speakers cannot tell which side is which, so each side's list opens with
# this many sure ones.
_SURE_OF_A_SIDE = 2
# Among them, sureness counts for this much more than the number of partners.
_SURENESS_POWER = 4
_LEAST_DOUBT = 0.02
# A label is reported where the rest of the evidence is this sure of the other side.
_CONTRADICTING = 0.9


def suggestions(interactions: Interactions, split: Split, sureness: Floats) -> pl.DataFrame:
    """A label's `gain` is the doubt about its speaker, times the root of that about their partners.

    `sureness` is from 0 to 1 and takes the unit's camps as given.
    """
    network = interactions.network
    doubt = (1 - sureness**2).astype(np.float32)
    adjacency = network.adjacency
    partners = csr_array(
        (np.ones(adjacency.nnz, np.float32), adjacency.indices, adjacency.indptr), adjacency.shape
    )
    is_wanted = (np.diff(network.offsets) >= _FEWEST_SPEAKERS)[network.units]
    for prior in split.priors:
        is_wanted &= ~prior.fixed
    gain, standing = pl.col("gain"), pl.col("standing")
    is_sure = standing >= standing.top_k(_SURE_OF_A_SIDE).min().over("unit", "camp")
    is_sure &= (standing > 0) & (is_sure.cum_sum().over("unit", "camp") <= _SURE_OF_A_SIDE)
    speakers = {
        "unit": network.units,
        "camp": split.camps,
        "gain": (_LEAST_DOUBT + doubt) * np.sqrt(1 + partners @ doubt),
        "standing": sureness**_SURENESS_POWER * network.degrees,
    }
    best = (
        pl.DataFrame(speakers)
        .with_row_index("node")
        .filter(is_wanted)
        .with_columns(gain=pl.when(is_sure).then(gain.max().over("unit") + 1).otherwise(gain))
        .with_columns(gain.cast(pl.Float64).round(3))
        .filter(pl.col("gain") >= pl.col("gain").top_k(_MOST_SUGGESTED).min().over("unit"))
        .sort("unit", "gain", "node", descending=[False, True, False])
        .filter(pl.int_range(pl.len()).over("unit") < _MOST_SUGGESTED)
    )
    return _named(interactions, best["node"].to_numpy()).with_columns(best["gain"])


def conflicts(
    interactions: Interactions, split: Split, beliefs: Floats, credence: Floats, context: Context
) -> dict[str, pl.DataFrame]:
    """Where there are fixed labels, the table of those that strong evidence is against."""
    priors = [each for each in split.priors if each.scores.fixed is not None]
    if not priors:
        return {}
    fixed = np.any([each.fixed for each in priors], axis=0)
    others = beliefs - np.sum([each.log_odds for each in priors], axis=0)
    against = 0.5 - 0.5 * np.tanh(others * split.sides / 2) * credence[interactions.network.units]
    nodes = np.flatnonzero(fixed & (against >= _CONTRADICTING))
    context.note("labels that strong evidence contradicts; see the table `conflicts`", len(nodes))
    return {
        "conflicts": _named(interactions, nodes).with_columns(probability=against[nodes].round(4))
    }


def _named(interactions: Interactions, nodes: np.ndarray) -> pl.DataFrame:
    corpus = interactions.corpus
    speakers = corpus.speakers.select("unit", "speaker")[nodes]
    return speakers.with_columns(corpus.units["name"].gather(speakers["unit"]).alias("unit"))
