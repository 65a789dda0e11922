"""Whose label would teach most, and which labels the other evidence contradicts."""

import numpy as np
import polars as pl

from stanceframe import Context, Floats, Interactions, Split

_MOST_SUGGESTED = 50
# A smaller unit is quicker to read than to label.
_FEWEST_SPEAKERS = 10
# Labels of doubtful speakers cannot tell which side is which, or whether the divide is the right
# one. So each side's list opens with this many sure speakers, and then has one in so many.
_SURE_FIRST, _SURE_EVERY = 2, 3
# Among them, sureness counts for this much more than the number of partners.
_SURENESS_POWER = 4
_PLACES = 5
# A label is reported where the rest of the evidence is this sure of the other side.
_CONTRADICTING = 0.9


def suggestions(interactions: Interactions, split: Split, sureness: Floats) -> pl.DataFrame:
    """The most doubtful speakers, and among them sure ones with many partners.

    `sureness` is from 0 to 1. A label's `gain` is 1 over its place in the list of its side.
    """
    network = interactions.network
    is_wanted = (np.diff(network.offsets) >= _FEWEST_SPEAKERS)[network.units] & ~split.fixed
    speakers = {
        "unit": network.units,
        "camp": split.camps,
        "sure": sureness**_SURENESS_POWER * network.degrees,
        "doubtful": 1 - sureness,
    }
    ranks = pl.col("sure", "doubtful").round(6).rank("ordinal", descending=True).cast(pl.Float64)
    sure, doubtful = pl.col("sure"), pl.col("doubtful")
    place = pl.min_horizontal(
        pl.max_horizontal(sure, _SURE_FIRST + (sure - _SURE_FIRST) * _SURE_EVERY),
        _SURE_FIRST + doubtful * _SURE_EVERY / (_SURE_EVERY - 1),
    )
    best = (
        pl.DataFrame(speakers)
        .with_row_index("node")
        .filter(is_wanted & (split.camps >= 0))
        .with_columns(ranks.over("unit", "camp"))
        .with_columns(gain=(1 / place).round(_PLACES))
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
    others = beliefs - np.sum([each.log_odds for each in priors], axis=0)
    against = 0.5 - 0.5 * np.tanh(others * split.sides / 2) * credence[interactions.network.units]
    nodes = np.flatnonzero(split.fixed & (against >= _CONTRADICTING))
    context.note("labels that strong evidence contradicts; see the table `conflicts`", len(nodes))
    return {
        "conflicts": _named(interactions, nodes).with_columns(probability=against[nodes].round(4))
    }


def _named(interactions: Interactions, nodes: np.ndarray) -> pl.DataFrame:
    corpus = interactions.corpus
    speakers = corpus.speakers.select("unit", "speaker")[nodes]
    return speakers.with_columns(corpus.units["name"].gather(speakers["unit"]).alias("unit"))
