"""Find a number of camps without each fold of a unit's pairs, and test them on that fold."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from stanceframe.data.arrays import Floats, Mask, RandomSeeds
from stanceframe.data.network import Network
from stanceframe.data.sides import NO_CAMP, Camps
from stanceframe.inference.blocks import BlockModel
from stanceframe.inference.held_out import Agreement, Fold, held_out_agreement, inner_pairs
from stanceframe.inference.partition import around_labels, partition, renumbered
from stanceframe.inference.residuals import Values
from stanceframe.inference.separation import Separation
from stanceframe.plugin.context import Context

_FIRST_SWEEPS, _LATER_SWEEPS = 4, 4
_SPARE_AXES = 2
# Labels may point to a divide that is only this far down the list.
_AXES_FOR_LABELS = 8
# The check under two sides must be quick, so it takes a larger unit's camps from its axes alone.
_MOST_CHECKED_PAIRS = 200_000
# It looks only where the second axis has this z-score.
_SECOND_AXIS_Z = 2.5


@dataclass(frozen=True, eq=False)
class Trial:
    """One number of camps, tried in some units."""

    separation: Separation
    # The camps that each fold found, numbered alike.
    found: list[Camps]

    @classmethod
    def run(
        cls,
        learn_from: Network,
        test_on: Network,
        labels: Camps,
        count: int,
        wanted: Mask,
        unit_seeds: RandomSeeds,
        context: Context,
    ) -> Self:
        """The two networks weigh the same links. Units that are too small are left untested.

        Either all of the `wanted` units have `labels`, or there are none.
        """
        folds: list[Fold] = []
        ranks = range(axes_needed(count, labels))
        held_out_agreement(learn_from, learn_from, unit_seeds, context, ranks, wanted, folds)
        return cls.of_folds(learn_from, test_on, labels, count, folds, wanted)

    @classmethod
    def of_folds(
        cls,
        learn_from: Network,
        test_on: Network,
        labels: Camps,
        count: int,
        folds: Sequence[Fold],
        refined: Mask,
    ) -> Self:
        tested = folds[0].active if folds else np.zeros(test_on.n_units, np.bool_)
        trial = cls(Separation.empty(test_on, tested, count), [])
        model = BlockModel.of(learn_from, tested & refined)
        for fold in folds:
            camps = first_camps(
                learn_from, model.without(fold), fold.axes, labels, count, fold.active
            )
            sides = fold.axes[0] > 0
            if trial.found:
                camps = renumbered(learn_from, camps, trial.found[0], count)
                sides ^= (learn_from.total(fold.axes[0] * folds[0].axes[0]) < 0)[learn_from.units]
            trial.separation.add(fold, camps, sides)
            trial.found.append(camps)
        return trial


def axes_needed(count: int, labels: Camps) -> int:
    return max(count - 1 + _SPARE_AXES, _AXES_FOR_LABELS * bool((labels != NO_CAMP).any()))


def first_camps(
    network: Network,
    model: BlockModel,
    axes: Floats | Values,
    labels: Camps,
    count: int,
    wanted: Mask,
) -> Camps:
    """Camps from `axes`, refined where `model` reaches, and numbered as the `labels` are."""
    camps = partition(network, axes[: count - 1], count, wanted)
    if len(model.nodes):
        starts = _starts(network, model, axes, camps, count, wanted)
        camps = _refined(model, camps, _likeliest(model, starts))
    if (labels == NO_CAMP).all():
        return camps
    camps = renumbered(network, camps, labels, count)
    given = np.array([network.total(labels == camp) for camp in range(count)])
    met = np.array([network.total((labels == camp) & (camps == camp)) for camp in range(count)])
    # Where the links' own camps are not those of the labels, the labels choose.
    differs = wanted & (given > 0).all(axis=0) & (2 * met <= given).any(axis=0)
    chosen = around_labels(network, axes, labels, count, differs)
    camps = np.where(differs[network.units], chosen, camps)
    return _refined(model, camps, model.certain_of(camps, count), labels)


def _starts(
    network: Network,
    model: BlockModel,
    axes: Floats | Values,
    camps: Camps,
    count: int,
    wanted: Mask,
) -> Iterator[Floats]:
    """The last axis that is needed is the weakest, so the smallest camp is the least sure."""
    start = model.certain_of(camps, count)
    yield start
    # It may join two groups from opposite sides of the first divide.
    weights = model.by_unit(start * network.strengths[model.nodes, None])
    is_smallest = camps[model.nodes] == model.by_node(weights.argmin(axis=1))
    for side in (1, -1):
        yield start * ~(is_smallest & (side * axes[0, model.nodes] > 0))[:, None]
    # A tight clique may have taken its axis.
    for spare in range(count - 1, min(len(axes), count - 1 + _SPARE_AXES)):
        others = partition(network, axes[[*range(count - 2), spare]], count, wanted)
        yield model.certain_of(others, count)


def _likeliest(model: BlockModel, starts: Iterable[Floats]) -> Floats:
    """In each unit, the start that fits best after a few sweeps."""
    best, highest = np.zeros(0), np.full(len(model.sizes), -np.inf)
    for start in starts:
        beliefs = model.refine(start, _FIRST_SWEEPS)
        fit = model.likelihood(beliefs)
        is_better = model.by_node(fit > highest)[:, None]
        best = np.where(is_better, beliefs, best) if best.size else beliefs
        highest = np.maximum(highest, fit)
    return best


def _refined(model: BlockModel, camps: Camps, start: Floats, labels: Camps | None = None) -> Camps:
    """`camps`, with those that `model` reaches found again from `start`."""
    camps, best = camps.copy(), model.refine(start, _LATER_SWEEPS, labels).argmax(axis=1)
    camps[model.nodes] = np.where(camps[model.nodes] == NO_CAMP, NO_CAMP, best)
    return camps


def has_third_camp(
    learn_from: Network, test_on: Network, folds: Sequence[Fold], second: Agreement
) -> Mask:
    """The units that have a third camp, from the folds in which their `second` axis was tested."""
    wanted = second.z >= _SECOND_AXIS_Z
    own = [replace(each, active=each.active & wanted) for each in folds]
    if not (own := [each for each in own if each.active.any()]):
        return wanted
    no_labels = np.full(test_on.n_nodes, NO_CAMP, np.int8)
    is_small = inner_pairs(learn_from) <= _MOST_CHECKED_PAIRS
    return Trial.of_folds(learn_from, test_on, no_labels, 3, own, is_small).separation.are_camps
