"""The strongest divides of each unit: eigenvectors of its weights less chance, by Lanczos's method.

Degrees are regularised by their mean (Qin and Rohe 2013), so that no hub or dangling chain
makes an axis of its own.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from stanceframe.data.arrays import Floats, Ints, Mask, RandomSeeds, mix_seeds, offsets_of
from stanceframe.data.kernels import kernel
from stanceframe.data.network import Network
from stanceframe.inference.residuals import (
    NO_FOLD,
    Residuals,
    Values,
    multiply_links,
    node_draws,
    select,
    subtract_chance,
)
from stanceframe.plugin.context import Context

STEPS = 16
# Each axis after the second takes about this many more steps to find.
_STEPS_PER_AXIS = 6
# A unit with fewer speakers takes half the steps.
_SMALL_UNIT = 48
# A new direction shorter than this is rounding error: the unit has no more axes.
_EXHAUSTED = 1e-4


def find_axes(
    network: Network, unit_seeds: RandomSeeds, context: Context, count: int = 1
) -> Floats:
    """Nodes by axes: the `count` divides that the weights support most, the strongest first.

    A node's value is its own leaning, whatever its degree. Each axis has a mean square of 1 over
    the links of its unit, and an arbitrary sign.
    """
    draws = node_draws(network, unit_seeds)
    steps = steps_for(count)
    active = network.total(network.degrees) > 0
    residuals = Residuals.of(network, draws)
    axes = fold_axes(network, residuals, draws, NO_FOLD, active, range(count), context, steps)
    squares = np.array([network.total(network.strengths * axis**2) for axis in axes])
    sizes = np.sqrt(squares / network.total(network.strengths).clip(np.finfo(float).tiny))
    return np.asarray((axes / np.where(sizes > 0, sizes, 1)[:, network.units]).T)


def steps_for(axes: int) -> int:
    return STEPS + _STEPS_PER_AXIS * max(axes - 1, 0)


def fold_axes(
    network: Network,
    residuals: Residuals,
    draws: RandomSeeds,
    fold: int,
    active: Mask,
    ranks: Sequence[int],
    context: Context,
    steps: int = STEPS,
) -> Values:
    """Axes by nodes, from the pairs outside `fold`. Rank 0 suits the weights best, and -1 worst."""
    offsets, axes = network.offsets, np.zeros((len(ranks), network.n_nodes), np.float32)
    entries, is_small = np.diff(network.adjacency.indptr[offsets]), np.diff(offsets) < _SMALL_UNIT
    basis = np.zeros((steps, network.n_nodes), np.float32)
    basis[0] = (mix_seeds(draws, fold + 1) >> np.uint64(40)).astype(np.float32) / 2**23 - 1
    scales, scaled, image = np.zeros((3, network.n_nodes), np.float32)
    weights = np.empty_like(residuals.weights)

    def solve(units: Ints, size: int, first: int, stop: int) -> None:
        tridiagonal, own = np.zeros((stop - first, size, size)), units[first:stop]
        room = weights, scales, scaled, image, basis[:size], tridiagonal
        _lanczos(residuals, offsets, own, fold, *room)
        mixes = np.linalg.eigh(tridiagonal)[1][:, :, list(ranks)]
        _combine(offsets, own, basis[:size], np.ascontiguousarray(mixes, np.float32), axes)

    for chosen, size in ((is_small, max(steps // 2, len(ranks))), (~is_small, steps)):
        if (units := np.flatnonzero(active & chosen)).size:
            context.in_chunks(partial(solve, units, size), offsets_of(entries[units]))
    return axes * scales


@kernel(fastmath=True)
def _lanczos(
    residuals: Residuals,
    offsets: Ints,
    units: Ints,
    fold: int,
    weights: Values,
    scales: Values,
    scaled: Values,
    image: Values,
    basis: Values,
    tridiagonal: Floats,
) -> None:
    for place in range(len(units)):
        first, stop = offsets[units[place]], offsets[units[place] + 1]
        select(residuals, first, stop, fold, False, weights)
        _set_scales(residuals, weights, first, stop, scales)
        own_scales, own_scaled, new = scales[first:stop], scaled[first:stop], image[first:stop]
        for node in range(len(new)):
            new[node] = basis[0, first + node] if own_scales[node] else 0
            basis[0, first + node] = 0
        for step in range(len(basis)):
            length = np.sqrt(_dot(new, new))
            if length < _EXHAUSTED:
                break
            if step:
                tridiagonal[place, step, step - 1] = length
            current = basis[step, first:stop]
            for node in range(len(new)):
                current[node] = new[node] / length
                own_scaled[node] = current[node] * own_scales[node]
            multiply_links(residuals, weights, first, stop, scaled, image)
            subtract_chance(residuals, first, stop, fold, False, scaled, image)
            for node in range(len(new)):
                new[node] *= own_scales[node]
            # Against all earlier directions, or the first axis would come back as a second.
            for earlier in range(step, -1, -1):
                direction = basis[earlier, first:stop]
                along = _dot(new, direction)
                for node in range(len(new)):
                    new[node] -= along * direction[node]
                if earlier == step:
                    tridiagonal[place, step, step] = along


@kernel(fastmath=True)
def _set_scales(
    residuals: Residuals, weights: Values, first: int, stop: int, scales: Values
) -> None:
    total, linked = 0.0, 0
    for node in range(first, stop):
        strength = np.float32(0)
        for entry in range(
            np.uint64(residuals.indptr[node]), np.uint64(residuals.indptr[node + 1])
        ):
            strength += abs(weights[entry])
        scales[node] = strength
        total += float(strength)
        linked += int(strength > 0)
    for node in range(first, stop):
        if scales[node]:
            scales[node] = 1 / np.sqrt(scales[node] + total / linked)


@kernel(fastmath=True)
def _dot(one: Values, other: Values) -> np.float32:
    total = np.float32(0)
    for at in range(len(one)):
        total += one[at] * other[at]
    return total


@kernel(fastmath=True)
def _combine(offsets: Ints, units: Ints, basis: Values, mixes: Values, axes: Values) -> None:
    for place in range(len(units)):
        first, stop = offsets[units[place]], offsets[units[place] + 1]
        for axis in range(len(axes)):
            out = axes[axis, first:stop]
            for step in range(len(basis)):
                direction, share = basis[step, first:stop], mixes[place, step, axis]
                for node in range(len(out)):
                    out[node] += share * direction[node]
