"""`prior=majority`: someone of whom little is known is more likely on the larger side."""

from typing import ClassVar

import numpy as np

from stanceframe import Context, Floats, Interactions, Mask, Prior, PriorScores

_FEWEST_SPEAKERS = 10
# The log-odds for each unit of lead. Plain counting would give 2, but a cut evens the sides out,
# and unsure speakers count for neither.
_GAIN = 5.0
# The lead is shrunk as if there were also this many speakers split evenly.
_EVEN_SPEAKERS = 20
_MOST_LOG_ODDS = 1.5


class Majority(Prior):
    rounds: ClassVar[int] = 3

    def applies(self, interactions: Interactions) -> bool:
        return bool(_among_opponents(interactions).any())

    def score(self, interactions: Interactions, beliefs: Floats, context: Context) -> PriorScores:
        network = interactions.network
        linked = network.degrees > 0
        lead = network.total(np.tanh(beliefs / 2) * linked) / (
            network.total(linked) + _EVEN_SPEAKERS
        )
        values = (np.sign(lead) * _among_opponents(interactions))[network.units]
        return PriorScores(
            values, weight=np.minimum(_GAIN * np.abs(lead), _MOST_LOG_ODDS), spread=0
        )


def _among_opponents(interactions: Interactions) -> Mask:
    """The units that it suits. Where allies link, the masses already allow for the camps' sizes."""
    network = interactions.network
    is_hostile = interactions.total_by_kind(interactions.weights).sum(axis=1) > 0
    return np.asarray(is_hostile & (network.total(network.degrees > 0) >= _FEWEST_SPEAKERS))
