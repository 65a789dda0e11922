"""Spend a limited number of calls where they change most."""

import numpy as np
import polars as pl

from stanceframe import Floats, Interactions, Ints

# Fewer answers can neither name a unit's sides nor show how far to trust the model there.
_FEWEST_CALLS = 10
# A sure speaker keeps this share of their worth: only such show which side the model backs.
_SURE_WORTH = 0.3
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

    An answer helps most about a speaker who is uncertain, on the subject, and in many threads
    with many partners.
    """
    nodes, posts = candidates["node"].to_numpy(), interactions.corpus.posts
    appearances = posts.select("node", "thread").drop_nulls().unique()["node"]
    threads = np.bincount(appearances, minlength=len(beliefs))
    reach = threads + np.log1p(interactions.network.degrees)
    doubt = 1 - (1 - _SURE_WORTH) * np.tanh(beliefs / 2) ** 2
    worth = (reach * doubt)[nodes] * (_OFF_SUBJECT + candidates["relevance"].to_numpy())
    rank = pl.col("worth").rank("ordinal", descending=True).over("unit")
    return candidates.with_columns(worth=worth.round(6)).filter(rank <= pl.col("calls"))
