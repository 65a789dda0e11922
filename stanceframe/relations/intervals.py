"""95% intervals of scores and of paired differences, by leaving out one cluster of pairs at a time.

The jackknife with Student's t stays honest with few clusters, such as five topics.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import stdtrit

from stanceframe.data.arrays import Floats, Ints

_UPPER_QUANTILE = 0.975


def f1_by_relation(confusions: Ints) -> Floats:
    """The last two axes are gold and predicted."""
    right = confusions.diagonal(axis1=-2, axis2=-1)
    f1: Floats = 2 * right / (confusions.sum(axis=-1) + confusions.sum(axis=-2)).clip(1)
    return f1


def macro_f1(confusions: Ints) -> Floats:
    """The mean over the relations that the gold labels have."""
    return _weighted_mean(f1_by_relation(confusions), confusions.sum(axis=-1) > 0)


def weighted_f1(confusions: Ints) -> Floats:
    return _weighted_mean(f1_by_relation(confusions), confusions.sum(axis=-1))


def interval(statistic: Callable[..., Floats], *systems: Ints) -> tuple[float, float]:
    """Of `statistic(*confusions)`, given each system's confusion matrix in each cluster."""
    clusters = len(systems[0])
    totals = [each.sum(axis=0) for each in systems]
    without_one = statistic(*(total - each for total, each in zip(totals, systems, strict=True)))
    error = np.sqrt((clusters - 1) * without_one.var())
    margin = stdtrit(max(clusters - 1, 1), _UPPER_QUANTILE) * error
    return float(statistic(*totals) - margin), float(statistic(*totals) + margin)


def _weighted_mean(values: Floats, weights: Ints) -> Floats:
    mean: Floats = (values * weights).sum(axis=-1) / weights.sum(axis=-1).clip(1)
    return mean
