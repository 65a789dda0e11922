"""Let labels or scores choose among a unit's divides, as the strongest need not be stance."""

import numpy as np
from scipy.special import softmax

from stanceframe import Context, Floats, Interactions, Mask
from stanceframe.inference import find_axes

_AXES = 8
# A few heavy pairs would blur the lesser divides, so each pair's weight is raised to this power.
_DAMPING = 0.25
# Fewer labels of a side cannot tell one axis from another.
_FEWEST_OF_A_SIDE = 2
# A speaker's place on the axes is scaled to about length 1, unless it is as short as this.
_SHORT_VECTOR = 0.1
# The labels are taken to follow one main divide. These are the variances, before any label is seen,
# of the slope on that divide and on each other one, over that of a label about the fit.
_MAIN_SLOPE, _OTHER_SLOPE = 1 / 2, 1 / 60
# The divide that was found stays if it explains this share of what the best one does.
_LEAST_SHARE = 0.5
# So it does if this share of its sure speakers' labels, net, follow it. The others may have been
# chosen for being in doubt, and so fit any divide better.
_FOLLOWED = 0.6
# A few labels can fit by luck, so their errors are taken to have at least this variance.
_LEAST_VARIANCE = 0.3
_SUREST = 0.999


def better_divides(
    interactions: Interactions,
    labels: Floats,
    beliefs: Floats,
    context: Context,
    least_chance: float,
) -> tuple[Floats, Mask]:
    """Each speaker's log-odds of +1 on a better divide, and the units that have one.

    In those, the `labels` (+1, -1 or 0) leave the divide of `beliefs` less than `least_chance`.
    """
    network = interactions.network
    log_odds, is_chosen = np.zeros(network.n_nodes), np.zeros(network.n_units, np.bool_)
    smaller = np.minimum(network.total(labels > 0), network.total(labels < 0))
    if (units := np.flatnonzero(smaller >= _FEWEST_OF_A_SIDE)).size:
        damped = interactions.damped(_DAMPING).beyond_chance()
        axes = find_axes(damped, interactions.corpus.unit_seeds(context.seed), context, _AXES)
        for unit in units:
            own = slice(*network.offsets[unit : unit + 2])
            better = _better_divide(axes[own], labels[own], beliefs[own], least_chance)
            if better is not None:
                log_odds[own], is_chosen[unit] = better, True
    return log_odds, is_chosen


def _better_divide(
    axes: Floats, labels: Floats, beliefs: Floats, least_chance: float
) -> Floats | None:
    """Average a Bayesian regression for each candidate, by how likely it makes the labels."""
    # Each stance counts alike, or a lopsided divide would pass on lopsided labels.
    votes = [np.tanh(beliefs[labels == sign] / 2) ** 3 for sign in (1, -1)]
    first, second = (each.sum() / max(np.abs(each).sum(), np.finfo(float).tiny) for each in votes)
    if abs(first - second) / 2 > _FOLLOWED:
        return None
    lengths = np.sqrt((axes**2).mean(axis=1, keepdims=True))
    # The last column is the intercept, which is no candidate.
    features = np.c_[np.tanh(beliefs / 2), axes / (lengths + _SHORT_VECTOR), lengths > 0]
    given, stances = features[labels != 0], labels[labels != 0]
    identity = np.eye(features.shape[1])
    variances = np.where(identity[:-1], _MAIN_SLOPE, _OTHER_SLOPE)
    # The divide that was found would stay as it is, so no axis may help it here.
    variances[0, 1:-1] = np.finfo(np.float32).eps
    precisions, moments = given.T @ given + identity / variances[:, None], given.T @ stances
    slopes = np.linalg.inv(precisions) @ moments
    explained = slopes @ moments / len(stances)
    errors = np.maximum(1 - explained, _LEAST_VARIANCE)
    complexities = np.linalg.slogdet(precisions)[1] + np.log(variances).sum(axis=1)
    chances = softmax(-(len(stances) * np.log(errors) + complexities) / 2)
    beyond_intercept = explained - moments[-1] ** 2 / precisions[0, -1, -1] / len(stances)
    if chances[0] >= least_chance or beyond_intercept[0] >= _LEAST_SHARE * beyond_intercept.max():
        return None
    # With normal errors, a prediction p of a label of +1 or -1 has log-odds 2p over their variance.
    return np.asarray(2 * np.arctanh(_SUREST * np.tanh(features @ slopes.T / errors) @ chances))
