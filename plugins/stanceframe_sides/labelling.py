"""Whose label would teach most, and which labels the other evidence contradicts."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from stanceframe import Context, Floats, Interactions, Split

_MOST_SUGGESTED = 50
# A smaller unit is quicker to read than to label.
_FEWEST_SPEAKERS = 10
# Even a sure speaker's label teaches something: which side is which, and that the divide is real.
_LEAST_DOUBT = 0.2
# A label is reported where the rest of the evidence is this sure of the other side.
_CONTRADICTING = 0.9


def suggestions(interactions: Interactions, confidence: Floats) -> pl.DataFrame:
    """A label's `gain` is the doubt about its speaker, times the doubt that it can reach."""
    network = interactions.network
    doubt = 1 - np.nan_to_num(2 * confidence - 1) ** 2
    adjacency = network.adjacency
    partners = csr_array(
        (np.ones(adjacency.nnz, np.float32), adjacency.indices, adjacency.indptr), adjacency.shape
    )
    gain = (_LEAST_DOUBT + doubt) * (1 + partners @ doubt.astype(np.float32)) * (confidence != 1)
    is_wanted = (np.diff(network.offsets) >= _FEWEST_SPEAKERS)[network.units] & (gain > 0)
    best = (
        pl.DataFrame({"unit": network.units, "gain": gain.round(3)})
        .with_row_index("node")
        .filter(is_wanted)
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
