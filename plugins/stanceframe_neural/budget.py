"""Spend a limited number of calls where they change most."""

import numpy as np
import polars as pl

from stanceframe import Floats, Interactions, Ints

# Fewer answers can neither name a unit's sides nor show how far to trust the model there.
_FEWEST_CALLS = 10
_SURE_SHARE = 1 / 3
# The worth of a speaker who uses no word of the claim, where one who repeats it adds 1.
_OFF_SUBJECT = 0.25


def share_out(budget: int, speakers: Ints) -> Ints:
    """Each unit's calls, in proportion to its speakers. Too thin a share goes to larger units."""
    if speakers.sum() <= budget:
        return speakers
    order = np.argsort(-speakers, kind="stable")
    sizes = speakers[order]
    # The share of each unit, were it the smallest to get one.
    thin = budget * sizes / sizes.cumsum() < np.minimum(sizes, _FEWEST_CALLS)
    first_thin = int(thin.argmax()) if thin.any() else len(sizes)
    calls = np.zeros_like(speakers)
    sharing = sizes[: max(first_thin, 1)].cumsum()
    calls[order[: len(sharing)]] = np.diff(
        sharing * min(budget, sharing[-1]) // sharing[-1], prepend=0
    )
    # What the sharing units have no speakers for goes to the next one.
    if len(sharing) < len(sizes):
        calls[order[len(sharing)]] = budget - calls.sum()
    return calls


def most_useful(
    candidates: pl.DataFrame, interactions: Interactions, beliefs: Floats
) -> pl.DataFrame:
    """As many of each unit's `candidates` as it has `calls`.

    An answer helps most about a speaker who is uncertain, well connected and on the subject.
    Some calls go to sure speakers, since only they show which side agrees with the model.
    """
    graph = interactions.table
    ends = np.concatenate([graph["source"], graph["target"]])
    links = np.bincount(ends, np.tile(np.abs(interactions.weights), 2), len(beliefs))
    nodes = candidates["node"].to_numpy()
    sureness = np.abs(np.tanh(beliefs[nodes] / 2))
    reach = np.sqrt(1 + links[nodes]) * (_OFF_SUBJECT + candidates["relevance"].to_numpy())
    scored = candidates.with_columns(
        as_check=(reach * sureness).round(6), as_news=(reach * (1 - sureness)).round(6)
    )
    is_check = _rank(pl.col("as_check")) <= pl.col("calls") * _SURE_SHARE
    scored = scored.with_columns(worth=pl.when(is_check).then(np.inf).otherwise("as_news"))
    return candidates.filter(scored.select(_rank(pl.col("worth")) <= pl.col("calls")).to_series())


def _rank(worth: pl.Expr) -> pl.Expr:
    return worth.rank("ordinal", descending=True).over("unit")
