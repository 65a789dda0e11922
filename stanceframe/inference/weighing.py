"""Fit each prior's weight in each unit, by how well it agrees with all the other evidence."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from stanceframe.data.arrays import Floats, Sides
from stanceframe.data.network import Network
from stanceframe.data.priors import FittedPrior, PriorScores
from stanceframe.inference.beliefs import START_LOG_ODDS, BeliefModel
from stanceframe.plugin.context import Context

FIXED_LOG_ODDS = 12.0
_PASSES, _NEWTON_STEPS = 3, 6
# Beliefs take partners as independent, so even the surest is right only this often.
SUREST_BELIEF = 0.975
# A score counts as at most this many typical ones.
_LARGEST_SCORE = 3.0


@dataclass(frozen=True)
class Scorer:
    """A prior as the fit calls it: from beliefs to scores, in each of the first `rounds` passes."""

    name: str
    rounds: int
    score: Callable[[Floats], PriorScores]


def fit_priors(
    model: BeliefModel, scorers: Sequence[Scorer], sides: Sides, context: Context
) -> list[FittedPrior]:
    """Expectation-maximisation, one prior at a time, from the `sides` that the links alone give."""
    network = model.network
    start = START_LOG_ODDS * sides
    anchors = model.anchors(start)
    beliefs = link_beliefs = model.beliefs(anchors, start, context)
    fitted: dict[str, FittedPrior] = {}
    for turn in range(max(_PASSES, *(each.rounds for each in scorers))):
        for scorer in scorers:
            earlier = fitted.get(scorer.name)
            others = beliefs - earlier.log_odds if earlier else beliefs
            scores = earlier.scores if earlier and turn >= scorer.rounds else scorer.score(others)
            new = fitted[scorer.name] = _fit(model, scorer, scores, others, earlier, link_beliefs)
            total = anchors + sum(each.log_odds for each in fitted.values())
            touched = network.total(scores.values != 0) > 0
            beliefs = model.beliefs(total, others + new.log_odds, context, touched)
    return list(fitted.values())


def _fit(
    model: BeliefModel,
    scorer: Scorer,
    scores: PriorScores,
    others: Floats,
    earlier: FittedPrior | None,
    link_beliefs: Floats,
) -> FittedPrior:
    network = model.network
    units, signs = network.units, np.sign(scores.values)
    fixed = np.zeros(len(units), np.bool_) if scores.fixed is None else scores.fixed
    free = np.where(fixed, 0, scores.values)
    values = standardised(network, free) if scores.spread else free
    means = (2 * SUREST_BELIEF - 1) * np.tanh(others / 2)

    has_fixed = network.total(fixed) > 0
    votes = np.where(has_fixed[units], signs * fixed, values) * means
    z = network.total(votes) / np.sqrt(network.total(votes**2)).clip(np.finfo(float).tiny)
    directions = np.where(z < 0, -1.0, 1.0)
    if scorer.rounds > 1:
        directions[:] = 1
    elif earlier:
        directions[has_fixed] = np.copysign(1, earlier.weights[has_fixed])
    weights = scores.weight * model.strengths
    if scores.spread:
        weights = _best_weights(network, values * directions[units], means, scores)
    # The sign says which way a prior points even where it has no weight.
    weights = np.maximum(weights, np.finfo(float).tiny) * directions
    log_odds = (weights[units] * values).clip(-scores.most_log_odds, scores.most_log_odds)
    log_odds = np.where(fixed, FIXED_LOG_ODDS * signs * directions[units], log_odds)
    if scores.is_final is not None:
        log_odds = np.where(scores.is_final[units] & ~fixed, free * directions[units], log_odds)
    return FittedPrior(scorer.name, scores, log_odds, weights, z, scorer.rounds > 1, link_beliefs)


def standardised(network: Network, values: Floats) -> Floats:
    """Scores whose typical size in each unit is 1."""
    sizes = np.sqrt(network.total(values**2) / network.total(values != 0).clip(1))
    scaled = values / np.where(sizes > 0, sizes, 1)[network.units]
    return np.asarray(scaled.clip(-_LARGEST_SCORE, _LARGEST_SCORE))


def _best_weights(network: Network, values: Floats, means: Floats, scores: PriorScores) -> Floats:
    """Maximise the chance that the sides which the scores and `means` expect are the same."""
    weights = np.full(network.n_units, scores.weight, np.float64)
    precision = scores.spread**-2
    for _ in range(_NEWTON_STEPS):
        expected = np.tanh(weights[network.units] * values / 2)
        room = 1 - expected**2
        slopes = means * room / (1 + expected * means)
        curvature = network.total(np.maximum(slopes**2, means**2 * room) * values**2) / 4
        gradient = network.total(slopes * values) / 2 - precision * (weights - scores.weight)
        weights += gradient / (curvature + precision)
    return weights
