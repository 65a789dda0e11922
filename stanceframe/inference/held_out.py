"""Whether sides found from some pairs of speakers predict the links of the other pairs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri, stdtr

from stanceframe.data.arrays import Floats, Ints, Mask, RandomSeeds
from stanceframe.data.kernels import kernel
from stanceframe.data.network import Network
from stanceframe.inference.axes import fold_axes, steps_for
from stanceframe.inference.residuals import (
    FOLDS,
    NO_FOLD,
    Residuals,
    Values,
    multiply_links,
    node_draws,
    select,
    subtract_chance,
)
from stanceframe.plugin.context import Context

# With fewer pairs of speakers who each also met someone else, a perfect debate cannot pass.
FEWEST_PAIRS = 20
# One fold of a unit with this many pairs says enough.
_AMPLE_PAIRS = 50_000
# The folds train on each other's pairs, which widens the error of their mean by about this much.
_FOLD_OVERLAP = 1.2
# Units with so many pairs vote. Smaller ones gain little by it, and larger ones need none.
_FEWEST_VOTED, _MOST_VOTED = 100, 20_000
# An axis places hubs well and the rest less so, which rounds of voting mend.
_VOTING_ROUNDS = 2
# A leaning is the tanh of this many typical values of the axis, or of this share of a vote.
_AXIS_GAIN, _VOTE_GAIN = 2.0, 0.3


@dataclass(frozen=True, eq=False)
class Agreement:
    """For each unit, how far its links follow some sides beyond chance. NaN if untested.

    `value` is 1 where all links are as their signs and the sides would have them, and 0 where they
    ignore the sides.
    """

    value: Floats
    error: Floats
    # The degrees of freedom of `error`: few where a few speakers have most of the links.
    freedom: Floats
    # The value if every link followed the sides: below 1 where one side has most of the links.
    ceiling: Floats | float = 1.0

    @classmethod
    def of(cls, network: Network, agreeing: Floats, tested: Floats, widen: Floats | float) -> Self:
        """From each node's agreeing weight and tested weight. A pair counts at both its ends."""
        weight = network.total(tested)
        with np.errstate(divide="ignore", invalid="ignore"):
            value = np.where(weight > 0, network.total(agreeing) / weight, np.nan)
            squares = (agreeing - np.nan_to_num(value)[network.units] * tested) ** 2
            # Even where all links agree, their number is down to chance.
            least = 1 / network.total(network.degrees * (tested > 0))
            error = widen * np.sqrt(np.maximum(2 * network.total(squares) / weight**2, least))
            return cls(value, error, weight**2 / network.total(tested**2))

    @property
    def p_value(self) -> Floats:
        """The chance of so much agreement if links ignored the sides."""
        return np.asarray(stdtr(self.freedom, -self.value / self.error))

    @property
    def z(self) -> Floats:
        """The normal score with that chance; 0 if untested."""
        return np.asarray(np.nan_to_num(-ndtri(self.p_value.clip(1e-300, 1 - 1e-16))))

    def averaged(self, others: Sequence["Agreement"]) -> "Agreement":
        """With a few other deals of the same pairs, in the units that those tested."""
        parts = np.array([(each.value, each.error, each.freedom) for each in (self, *others)])
        means = parts.mean(axis=0)
        value, error, freedom = np.where(np.isnan(means[0]), parts[0], means)
        return replace(self, value=value, error=error, freedom=freedom)

    def reversed(self) -> "Agreement":
        """With every sign turned round."""
        return replace(self, value=-self.value)


def agreement_with(network: Network, sides: Floats) -> Agreement:
    """How far the links follow `sides`, which must not have been learnt from them."""
    residuals = Residuals.of(network, np.zeros(network.n_nodes, np.uint64))
    agreeing, tested = np.zeros((2, 1, network.n_nodes))
    signs, units = np.sign(sides).astype(np.float32)[None], np.arange(network.n_units)
    _score(residuals, network.offsets, units, NO_FOLD, signs, agreeing, tested)
    return Agreement.of(network, agreeing[0], tested[0], 1.0)


@dataclass(frozen=True, eq=False)
class Fold:
    """The axes, by nodes, that the `active` units have without one fold of their pairs."""

    number: int
    active: Mask
    axes: Values
    # A pair's fold is the sum of its nodes' colours.
    colours: NDArray[np.uint8]

    def partners(self, colours: NDArray[np.uint8]) -> NDArray[np.uint8]:
        """For each colour, the one with which it makes a pair of this fold."""
        return (self.number + FOLDS - colours) % np.uint8(FOLDS)


def held_out_agreement(
    learn_from: Network,
    test_on: Network,
    unit_seeds: RandomSeeds,
    context: Context,
    ranks: Sequence[int] = (0,),
    wanted: Mask | None = None,
    folds: list[Fold] | None = None,
    voters: Network | None = None,
) -> list[Agreement]:
    """For each rank of axis, how well it predicts the pairs that it was not found from.

    The two networks weigh the same links. Rank -1 is the first axis with all signs turned round.
    Each fold is added to `folds`, if given, so that other sides can be tested from its axes.
    With `voters`, a third such network, partners amend the first axis in units of middling size.
    One more agreement then comes last: for those units, with speakers weighed by their sureness.
    """
    draws = node_draws(learn_from, unit_seeds)
    training = Residuals.of(learn_from, draws)
    testing = training if test_on is learn_from else Residuals.of(test_on, draws)
    pairs = inner_pairs(learn_from)
    active = (pairs >= FEWEST_PAIRS) & (True if wanted is None else wanted)
    agreeing, tested = np.zeros((2, len(ranks) + (voters is not None), learn_from.n_nodes))
    leads = np.zeros((FOLDS, learn_from.n_units))
    voted = np.flatnonzero(active & (pairs >= _FEWEST_VOTED) & (pairs < _MOST_VOTED))
    votes = Residuals.of(voters, draws) if voters and len(voted) else None
    for fold in context.track("Testing for camps", range(FOLDS)):
        if active.any():
            steps = steps_for(len(ranks) - 1)
            axes = fold_axes(learn_from, training, draws, fold, active, ranks, context, steps)
            if folds is not None:
                folds.append(Fold(fold, active.copy(), axes, training.colours))
            sides = np.sign(axes)
            if votes:
                _vote(votes, test_on.offsets, voted, fold, test_on.strengths, axes[0], sides[0])
                _score(testing, test_on.offsets, voted, fold, sides[:1], agreeing[-1:], tested[-1:])
                np.sign(sides[0], out=sides[0])
            leads[fold] = np.abs(test_on.total(sides[0] * test_on.strengths))
            _score(testing, test_on.offsets, np.flatnonzero(active), fold, sides, agreeing, tested)
        active &= pairs < _AMPLE_PAIRS
    widen = fold_overlap(learn_from)
    first, *others = (
        Agreement.of(test_on, *each, widen) for each in zip(agreeing, tested, strict=True)
    )
    lead = leads.sum(axis=0) / (leads > 0).sum(axis=0).clip(1)
    lead /= test_on.total(test_on.strengths).clip(np.finfo(float).tiny)
    return [replace(first, ceiling=1 - lead**2), *others]


def sliced_agreement(
    learn_from: Network, slices: Network, nodes: Ints, unit_seeds: RandomSeeds, context: Context
) -> Agreement:
    """How well each unit's first axis predicts the held-out pairs of each slice of that unit.

    The units of `slices` are parts, such as periods, whose speakers are `nodes` of `learn_from`.
    """
    draws = node_draws(learn_from, unit_seeds)
    training, testing = Residuals.of(learn_from, draws), Residuals.of(slices, draws[nodes])
    active = inner_pairs(learn_from) >= FEWEST_PAIRS
    is_tested = active[learn_from.units[nodes[slices.offsets[:-1]]]]
    units = np.flatnonzero(is_tested & (slices.total(slices.degrees) >= FEWEST_PAIRS))
    agreeing, tested = np.zeros((2, 1, slices.n_nodes))
    for fold in range(FOLDS if len(units) else 0):
        axes = fold_axes(learn_from, training, draws, fold, active, (0,), context)
        _score(testing, slices.offsets, units, fold, np.sign(axes.take(nodes, 1)), agreeing, tested)
    return Agreement.of(slices, agreeing[0], tested[0], _FOLD_OVERLAP)


def fold_overlap(network: Network) -> Floats:
    """For each unit, the factor on the error of a mean over its folds."""
    return np.where(inner_pairs(network) < _AMPLE_PAIRS, _FOLD_OVERLAP, 1.0)


def inner_pairs(network: Network) -> Floats:
    """For each unit, about how many pairs of speakers met who each also met someone else."""
    leaves = network.total(network.degrees == 1)
    return np.maximum(network.total(network.degrees) / 2 - leaves, 0)


@kernel()
def _vote(
    residuals: Residuals,
    offsets: Ints,
    units: Ints,
    fold: int,
    strengths: Floats,
    axis: Values,
    sides: Values,
) -> None:
    """Set the `sides` of `units`, between -1 and 1, from an axis and the pairs outside `fold`."""
    weights, pull = np.empty_like(residuals.weights), np.empty_like(axis)
    for unit in units:
        first, stop = offsets[unit], offsets[unit + 1]
        select(residuals, first, stop, fold, False, weights)
        total = squares = 0.0
        for node in range(first, stop):
            total += strengths[node]
            squares += strengths[node] * axis[node] ** 2
        gain = _AXIS_GAIN * np.sqrt(total / squares) if squares else 0.0
        for node in range(first, stop):
            sides[node] = np.tanh(gain * axis[node])
        for _ in range(_VOTING_ROUNDS):
            multiply_links(residuals, weights, first, stop, sides, pull)
            subtract_chance(residuals, first, stop, fold, False, sides, pull)
            for node in range(first, stop):
                # Chance alone must not place those whose only pairs are held out.
                if axis[node]:
                    sides[node] = (sides[node] - np.tanh(_VOTE_GAIN * pull[node])) / 2


@kernel()
def _score(
    residuals: Residuals,
    offsets: Ints,
    units: Ints,
    fold: int,
    sides: Values,
    agreeing: Floats,
    tested: Floats,
) -> None:
    """Add up, for each node, over the pairs in `fold` or, with none, over all pairs."""
    weights, pull = np.empty_like(residuals.weights), np.empty(sides.shape[1], np.float32)
    indptr, indices, held = residuals.indptr, residuals.indices, fold != NO_FOLD
    for unit in units:
        first, stop = offsets[unit], offsets[unit + 1]
        select(residuals, first, stop, fold, held, weights)
        for axis in range(len(sides)):
            own = sides[axis]
            multiply_links(residuals, weights, first, stop, own, pull)
            subtract_chance(residuals, first, stop, fold, held, own, pull)
            for node in range(first, stop):
                agreeing[axis, node] -= own[node] * pull[node]
        for node in range(first, stop):
            total = 0.0
            for entry in range(indptr[node], indptr[node + 1]):
                total += abs(weights[entry] * sides[0, indices[entry]])
            for axis in range(len(sides)):
                tested[axis, node] += total * abs(sides[0, node])
