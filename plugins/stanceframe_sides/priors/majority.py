"""`prior=majority`: one score for everyone, whose fitted weight is the lead of the larger side."""

import os

import numpy as np

from stanceframe import Context, Floats, Interactions, Mask, Prior, PriorScores

# Max-cut evens the sides out, and so does a small unit by chance, so the lead is held near 0.
_SPREAD = float(os.environ.get("MAJ", 0.4))

_FEWEST_SPEAKERS = 10

class Majority(Prior):
    def applies(self, interactions: Interactions) -> bool:
        return bool(_among_opponents(interactions).any())

    def score(self, interactions: Interactions, beliefs: Floats, context: Context) -> PriorScores:
        return PriorScores(_among_opponents(interactions).astype(np.float64), spread=_SPREAD)


def _among_opponents(interactions: Interactions) -> Mask:
    """Where allies link, the sizes of the camps are already in the masses."""
    is_hostile = interactions.total_by_kind(interactions.weights).sum(axis=1) > 0
    network = interactions.network
    is_large = network.total(network.degrees > 0) >= _FEWEST_SPEAKERS
    return np.asarray((is_hostile & is_large)[network.units])
