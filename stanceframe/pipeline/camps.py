"""After the two-way split, give more sides to the units that ask for them."""

from dataclasses import replace

import numpy as np

from stanceframe.data.arrays import Ints, Mask, Sides
from stanceframe.data.interactions import Interactions
from stanceframe.data.network import Network
from stanceframe.data.outcomes import Split
from stanceframe.data.priors import FittedPrior
from stanceframe.data.sides import NO_CAMP, Camps
from stanceframe.inference.counting import CampSearch
from stanceframe.inference.weighing import FIXED_LOG_ODDS
from stanceframe.plugin.context import Context


def with_more_camps(
    interactions: Interactions, split: Split, is_free: bool, context: Context
) -> Split:
    """Each unit gets `context.sides` camps or, if `is_free`, as many up to that as fit best."""
    network, labels = interactions.network, _labels(split)
    named = _counts(network, labels)
    most = np.minimum(context.sides, network.total(network.degrees > 0)).astype(np.int64)
    if is_free:
        # Two names that chose another divide than the links' own have said what is wanted.
        is_final = np.any([np.zeros_like(most), *(each.is_final for each in split.priors)], axis=0)
        most[is_final] = 2
    most = np.maximum(most, named)
    camps, evidence = _search(interactions, split, context).run(
        labels, named if is_free else most, most
    )
    camps[(split.sides == 0) & (labels == NO_CAMP)] = NO_CAMP
    camps = _largest_first(network, camps, context.sides)
    counts = _counts(network, camps)
    short = np.count_nonzero((counts < most) & (counts > 0) & (not is_free))
    context.note(f"units whose links fill fewer than {context.sides} sides", short)
    has_more = counts > 2
    if not has_more.any():
        return split

    is_changed = has_more[network.units]
    sides, turns = _whole_camps(network, camps, split.sides, context.sides)
    sides = np.where(is_changed, sides, split.sides)
    priors = (each.turned(np.where(has_more, turns, 1.0), network.units) for each in split.priors)
    return replace(
        split,
        sides=sides,
        optimal=split.optimal & (np.bincount(split.groups, is_changed, len(split.optimal)) == 0),
        priors=tuple(_with_all_labels(each, sides, is_changed) for each in priors),
        more_camps=np.where(is_changed, camps, split.camps),
        camp_evidence=replace(
            evidence,
            counts=np.where(has_more, counts, 2),
            probabilities=np.where(is_changed, evidence.probabilities, np.nan),
        ),
    )


def _search(interactions: Interactions, split: Split, context: Context) -> CampSearch:
    learnt, tested = interactions.beyond_chance(), interactions.plain().beyond_chance()
    priors = np.zeros(learnt.n_nodes)
    # A prior with no spread corrects the two-way cut for the sizes of its sides.
    for prior in (each for each in split.priors if each.scores.spread):
        priors += prior.log_odds * (~prior.fixed & ~prior.is_final[learnt.units])
    # What priors say of everyone is the size of the sides, which the camps learn for themselves.
    priors -= (learnt.total(priors) / np.diff(learnt.offsets).clip(1))[learnt.units]
    seeds = interactions.corpus.unit_seeds(context.seed)
    return CampSearch(learnt, tested, split.sides.astype(np.float64), priors, seeds, context)


def _labels(split: Split) -> Camps:
    """The known camps, or else the two sides of those whom a prior holds fixed."""
    for prior in split.priors:
        if prior.scores.camps is not None:
            return np.asarray(prior.scores.camps, np.int8)
    return np.where(split.fixed, split.camps, np.int8(NO_CAMP))


def _counts(network: Network, camps: Camps) -> Ints:
    counts = np.zeros(network.n_units, np.int64)
    np.maximum.at(counts, network.units, camps + 1)
    return counts


def _by_camp(network: Network, camps: Camps, values: Sides | Mask, most: int) -> Ints:
    """Units by camps: the sum of `values`."""
    cells, size = network.units * most + camps.clip(0), network.n_units * most
    return np.bincount(cells, values * (camps != NO_CAMP), size).reshape(-1, most).astype(np.int64)


def _largest_first(network: Network, camps: Camps, most: int) -> Camps:
    sizes = _by_camp(network, camps, camps != NO_CAMP, most)
    places = np.argsort(np.argsort(-sizes, axis=1, kind="stable"), axis=1)
    return np.where(camps == NO_CAMP, NO_CAMP, places[network.units, camps]).astype(np.int8)


def _whole_camps(network: Network, camps: Camps, sides: Sides, most: int) -> tuple[Sides, Ints]:
    """The strongest divide, moved to run between camps with A at +1, and each unit's turn."""
    leanings = np.where(_by_camp(network, camps, sides, most) < 0, -1, 1)
    turned = (leanings * leanings[:, :1])[network.units, camps]
    return (turned * (camps != NO_CAMP)).astype(np.int8), leanings[:, 0]


def _with_all_labels(prior: FittedPrior, sides: Sides, is_changed: Mask) -> FittedPrior:
    """The two-way split could hold only two of the names fixed, and saw only one divide."""
    known = prior.fixed if prior.scores.camps is None else prior.scores.camps != NO_CAMP
    if not known.any():
        return prior
    # Only labels number the camps, and what they spread in the two-way split no longer holds.
    is_renewed = is_changed & (known | (prior.scores.camps is not None))
    values = np.where(is_renewed, known * sides, prior.scores.values)
    scores = replace(prior.scores, values=values, fixed=prior.fixed | (known & is_changed))
    log_odds = np.where(is_renewed, FIXED_LOG_ODDS * values, prior.log_odds)
    return replace(prior, scores=scores, log_odds=log_odds)
