"""`prior=majority`: a cut evens the sides out, though real camps seldom are even."""

from typing import ClassVar

import numpy as np

from stanceframe import Context, Floats, Interactions, Mask, Prior, PriorScores, Sides
from stanceframe.inference import Network

_FEWEST_OPPONENTS, _FEWEST_ALLIES = 10, 100
# Among opponents: the links that each unit of lead counts as, and the most that it may. Plain
# counting would give about 3, but unsure speakers count for neither side.
_GAIN, _MOST_LINKS = 8.0, 2.5
# The lead is shrunk as if there were also this many speakers split evenly.
_EVEN_SPEAKERS = 20
# A unit of so many allies whose sides are as even as this is not worth a second solve.
_MANY_SPEAKERS, _EVEN_LEAD = 100_000, 0.02
_STEPS = 12
# No share of links is taken to be nearer 0 or 1 than this.
_LEAST_SHARE = 0.02


class Majority(Prior):
    rounds: ClassVar[int] = 3

    def applies(self, interactions: Interactions, sides: Sides) -> bool:
        network, (opponents, allies) = interactions.network, _suited(interactions)
        sizes = np.diff(network.offsets)
        is_even = (sizes > _MANY_SPEAKERS) & (np.abs(network.total(sides)) < _EVEN_LEAD * sizes)
        return bool(np.any(opponents | (allies & ~is_even)))

    def score(self, interactions: Interactions, beliefs: Floats, context: Context) -> PriorScores:
        network, (opponents, allies) = interactions.network, _suited(interactions)
        linked, sides = network.degrees > 0, np.tanh(beliefs / 2)
        lead = network.total(sides * linked) / (network.total(linked) + _EVEN_SPEAKERS)
        values = ((_GAIN * lead).clip(-_MOST_LINKS, _MOST_LINKS) * opponents)[network.units]
        if allies.any():
            values += _among_allies(network, sides) * allies[network.units]
        # As a typical size and multiples of it, so that the size is the weight on record.
        sizes = network.total(np.abs(values)) / np.diff(network.offsets).clip(1)
        values /= np.where(sizes > 0, sizes, 1)[network.units]
        return PriorScores(values, weight=sizes, spread=0, most_log_odds=np.inf)


def _suited(interactions: Interactions) -> tuple[Mask, Mask]:
    """The units that are large enough: those whose links are mostly hostile, and the others."""
    network = interactions.network
    is_hostile = interactions.total_by_kind(interactions.weights).sum(axis=1) > 0
    linked = network.total(network.degrees > 0)
    return is_hostile & (linked >= _FEWEST_OPPONENTS), ~is_hostile & (linked >= _FEWEST_ALLIES)


def _among_allies(network: Network, sides: Floats) -> Floats:
    """What a block model of two uneven camps adds to modularity, in typical links.

    Modularity asks whether a speaker's partners lean further than everyone does. The model asks
    whether they are more like those of one camp or of the other, and how large each camp is.
    """
    units, scales = network.units, network.typical_weights[network.units]
    degrees, linked = network.strengths / scales, network.degrees > 0

    def mean(values: Floats, weights: Floats | Mask) -> Floats:
        return np.asarray(network.total(values) / network.total(weights).clip(np.finfo(float).tiny))

    def share(lean: Floats) -> Floats:
        return np.asarray(((1 + lean) / 2).clip(_LEAST_SHARE, 1 - _LEAST_SHARE))

    for _ in range(_STEPS):
        pulls = -(network.adjacency @ sides) / scales
        # Each camp's share of links to the first camp.
        first, second = (
            share(mean(each * pulls, each * degrees)) for each in (1 + sides, 1 - sides)
        )
        second = np.minimum(second, first - _LEAST_SHARE / 2)
        towards, away = np.log(first / second), np.log((1 - first) / (1 - second))
        strengths, size = (towards - away) / 2, share(mean(sides * linked, linked))
        # In links: what each of a speaker's links adds to the pull, and what the sizes add.
        per_link = (towards + away) / (towards - away)
        by_size = (np.log(size / (1 - size)) / strengths).clip(-_MOST_LINKS, _MOST_LINKS)
        offsets = degrees * per_link[units] + by_size[units]
        sides = (sides + np.tanh(strengths[units] * (pulls + offsets) / 2) * linked) / 2
    return np.asarray(offsets + degrees * mean(sides * degrees, degrees)[units])
