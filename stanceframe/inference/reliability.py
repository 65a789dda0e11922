"""One weight for a prior over all units, since a small unit alone cannot tell if it is any use."""

import numpy as np

from stanceframe.data.arrays import Floats, Sides
from stanceframe.data.network import Network
from stanceframe.inference.beliefs import START_LOG_ODDS, BeliefModel
from stanceframe.inference.weighing import SUREST_BELIEF, standardised
from stanceframe.plugin.context import Context

_WEIGHTS = np.arange(13) / 4
# Beliefs fade along a tree, but a solver's side for a linked speaker is about this good.
_LEAST_MEAN = 0.6
# Just above the median, so that scores still count where the links say nothing either way.
_QUANTILE = 0.55
# The odds that scores are useless, before any link is seen.
_USELESS_ODDS = 0.3
# A unit's own weight may be this far from the shared one, plus this share of it.
_LEAST_SPREAD, _SPREAD_SHARE = 0.1, 0.15


def weight_likelihoods(network: Network, values: Floats, sides: Sides, context: Context) -> Floats:
    """For each unit, the log-likelihood of the links' own `sides` at each weight of the scores."""
    model, start = BeliefModel.of(network), START_LOG_ODDS * sides
    beliefs = model.beliefs(model.anchors(start), start, context)
    sureness = (2 * SUREST_BELIEF - 1) * np.tanh(beliefs * sides / 2)
    means = sides * np.maximum(sureness, _LEAST_MEAN)
    values, columns = standardised(network, values), []
    for weight in _WEIGHTS:
        agreeing = means * np.tanh(weight * values / 2)
        # Either side may be the positive one.
        columns.append(np.logaddexp(*(network.total(np.log1p(x)) for x in (agreeing, -agreeing))))
    return np.column_stack(columns)


def likeliest_weight(likelihoods: Floats) -> tuple[float, float]:
    """The posterior median over all units, and the spread of one unit's weight around it."""
    total = likelihoods.sum(axis=0)
    chances = np.exp(total - total.max())
    chances[0] *= (len(_WEIGHTS) - 1) * _USELESS_ODDS
    median = np.searchsorted(np.cumsum(chances), _QUANTILE * chances.sum())
    return float(_WEIGHTS[median]), _LEAST_SPREAD + _SPREAD_SHARE * float(_WEIGHTS[median])
