"""A first guess at any number of camps, from each unit's axes.

This is vector partitioning (Zhang and Newman 2015), which is to modularity what k-means is to
variance.
"""

import numpy as np

from stanceframe.data.arrays import Floats, Ints, Mask, first_largest
from stanceframe.data.network import Network
from stanceframe.data.sides import NO_CAMP, Camps
from stanceframe.inference.residuals import Values

_ROUNDS = 10
# About this many speakers stand for a larger unit.
_AMPLE_SPEAKERS = 20_000
_TINY = float(np.finfo(np.float32).tiny)


def sampled(network: Network, wanted: Mask) -> Ints:
    """The nodes of the `wanted` units, or evenly spaced ones where a unit has very many."""
    units = np.flatnonzero(wanted)
    sizes = np.diff(network.offsets)[units]
    strides = sizes // _AMPLE_SPEAKERS + 1
    taken = -(-sizes // strides)
    places = np.arange(taken.sum()) - np.repeat(np.cumsum(taken) - taken, taken)
    return np.asarray(np.repeat(network.offsets[units], taken) + places * np.repeat(strides, taken))


def partition(network: Network, axes: Floats | Values, count: int, wanted: Mask) -> Camps:
    """At most `count` camps in each `wanted` unit, from `axes` by nodes."""
    nodes = sampled(network, wanted)
    pulls, units = axes[:, nodes] * network.strengths[nodes], network.units[nodes]
    centres = _first_centres(pulls, units, count, network.n_units)
    for _ in range(_ROUNDS):
        centres = _centres(pulls, units, _nearest(pulls, units, centres), count, network.n_units)
    return _placed(network, axes, centres, wanted)


def around_labels(
    network: Network, axes: Floats | Values, labels: Camps, count: int, wanted: Mask
) -> Camps:
    """Each speaker goes to the camp whose labelled members lie most in their direction."""
    nodes = np.flatnonzero(labels != NO_CAMP)
    directions = axes[:, nodes] / _lengths(axes[:, nodes])
    centres = _centres(directions, network.units[nodes], labels[nodes], count, network.n_units)
    return _placed(network, axes, centres, wanted)


def renumbered(network: Network, camps: Camps, like: Camps, count: int) -> Camps:
    """`camps`, numbered in each unit as in `like`: the two that share most speakers match first."""
    both = (camps != NO_CAMP) & (like != NO_CAMP)
    cells = (network.units[both] * count + camps[both]) * count + like[both]
    shared = np.bincount(cells, minlength=network.n_units * count**2).reshape(-1, count, count)
    numbers = np.full((network.n_units, count + 1), NO_CAMP, np.int8)
    units = np.arange(network.n_units)
    for _ in range(count):
        own, other = np.divmod(shared.reshape(len(units), -1).argmax(axis=1), count)
        numbers[units, own] = other
        shared[units, own] = shared[units, :, other] = -1
    return numbers[network.units, camps]


def _placed(network: Network, axes: Floats | Values, centres: Floats, wanted: Mask) -> Camps:
    nodes = np.flatnonzero(wanted[network.units] & (axes[0] != 0))
    camps = np.full(network.n_nodes, NO_CAMP, np.int8)
    camps[nodes] = _nearest(axes.take(nodes, axis=1), network.units[nodes], centres)
    return camps


def _first_centres(pulls: Floats, units: Ints, count: int, n_units: int) -> Floats:
    """Start each camp from the speaker who pulls hardest away from the camps before it."""
    lengths, closest = _lengths(pulls), np.full(len(units), -1.0)
    centres = np.zeros((count, len(pulls), n_units))
    for centre in centres:
        best = first_largest(lengths * (1 - closest) ** 2, units, n_units)
        centre[:, units[best]] = pulls[:, best] / lengths[best]
        closest = np.maximum(closest, _along(pulls, units, centre) / lengths)
    return centres


def _centres(points: Floats, units: Ints, camps: Camps, count: int, n_units: int) -> Floats:
    """The direction of each camp: camps by axes by units."""
    cells = camps.astype(np.int64) * n_units + units
    sums = np.array([np.bincount(cells, axis, count * n_units) for axis in points], np.float64)
    return np.asarray(sums / _lengths(sums)).reshape(-1, count, n_units).swapaxes(0, 1)


def _nearest(points: Floats | Values, units: Ints, centres: Floats) -> Camps:
    camps, furthest = np.zeros(len(units), np.int8), _along(points, units, centres[0])
    for camp in range(1, len(centres)):
        reach = _along(points, units, centres[camp])
        camps += (reach > furthest) * (camp - camps)
        np.maximum(furthest, reach, out=furthest)
    return camps


def _along(points: Floats | Values, units: Ints, centre: Floats) -> Floats:
    own = centre if centre.shape[1] == 1 else centre.take(units, axis=1)
    return np.asarray(sum(axis * share for axis, share in zip(points, own, strict=True)))


def _lengths(points: Floats | Values) -> Floats:
    return np.asarray(np.sqrt(sum(axis**2 for axis in points)), np.float64).clip(_TINY)
