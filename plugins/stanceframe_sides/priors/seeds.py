"""`prior=seeds`: labelled speakers are held fixed, and choose among several divides."""

import numpy as np
from scipy.special import softmax

from stanceframe import Context, Floats, Interactions, Prior, PriorScores
from stanceframe.inference import find_axes
from stanceframe_sides.more_camps import numbered_stances
from stanceframe_sides.seeds import SeedFile
from stanceframe_sides.stance_table import two_signs

_AXES = 8
_DAMPING = 0.25
# Fewer labels of a side cannot tell one axis from another.
_FEWEST_OF_A_SIDE = 2
# A speaker's place on the axes is scaled to about length 1, unless it is as short as this.
_SHORT_VECTOR = 0.1
# The labels are taken to follow one main divide. These are the variances, before any label is seen,
# of the slope on that divide, of the slope on each other one, and of a label about the fit.
_MAIN_SLOPE, _OTHER_SLOPE, _NOISE = 0.3, 0.01, 0.6
# The divide that was found gives way once it is less likely than this to be the main one.
_LEAST_CHANCE = 0.02
# A few labels can fit by luck, so their errors are taken to have at least this variance.
_LEAST_VARIANCE = 0.3
_SUREST = 0.999
# Labels tell which side is which once they lead by this share of one sure speaker's label.
_LEAST_LEAD = 0.5


class Seeds(SeedFile, Prior):
    def score(self, interactions: Interactions, beliefs: Floats, context: Context) -> PriorScores:
        corpus, network = interactions.corpus, interactions.network
        seeds, values = self._seeds_in(corpus, context), np.zeros(len(beliefs))
        values[seeds["node"].to_numpy()] = two_signs(seeds).to_numpy()
        fixed, is_final = values != 0, np.zeros(network.n_units, np.bool_)
        smaller = np.minimum(network.total(values > 0), network.total(values < 0))
        if (units := np.flatnonzero(smaller >= _FEWEST_OF_A_SIDE)).size:
            # A few heavy pairs would each make an axis, and blur the lesser divides.
            damped = interactions.damped(_DAMPING).beyond_chance()
            axes = find_axes(damped, corpus.unit_seeds(context.seed), context, _AXES)
            for unit in units:
                own = slice(*network.offsets[unit : unit + 2])
                if (better := _better_divide(axes[own], values[own], beliefs[own])) is not None:
                    values[own], is_final[unit] = np.where(fixed[own], values[own], better), True
        lead = np.abs(network.total(np.sign(values) * np.tanh(beliefs / 2)))
        is_guess = (network.total(fixed) > 0) & (lead < _LEAST_LEAD) & ~is_final
        context.note(
            "units whose names may be the wrong way round; label a few more sure speakers",
            int(is_guess.sum()),
        )
        camps = numbered_stances(seeds, len(beliefs))
        return PriorScores(values, fixed, self._table.is_polar, is_final=is_final, camps=camps)


def _better_divide(axes: Floats, labels: Floats, beliefs: Floats) -> Floats | None:
    """Log-odds from the labels, if they follow some axis much better than they do `beliefs`.

    There is a Bayesian linear regression for each candidate for the main divide, and their
    predictions are averaged by how likely each makes the labels.
    """
    lengths = np.sqrt((axes**2).mean(axis=1, keepdims=True))
    # The last column is the intercept, which is no candidate.
    features = np.c_[np.tanh(beliefs / 2), axes / (lengths + _SHORT_VECTOR), lengths > 0]
    given, stances = features[labels != 0], labels[labels != 0]
    identity = np.eye(features.shape[1])
    variances = np.where(identity[:-1], _MAIN_SLOPE, _OTHER_SLOPE)
    # The divide that was found would stay as it is, so no axis may help it here.
    variances[0, 1:-1] = np.finfo(np.float32).eps
    precisions = given.T @ given + (_NOISE / variances)[:, None] * identity
    slopes = np.linalg.inv(precisions) @ (moments := given.T @ stances)
    complexities = np.linalg.slogdet(precisions)[1] + np.log(variances).sum(axis=1)
    errors = np.maximum(1 - slopes @ moments / len(stances), _LEAST_VARIANCE)
    chances = softmax(-(len(stances) * np.log(errors) + complexities) / 2)
    if chances[0] >= _LEAST_CHANCE:
        return None
    # With normal errors, a prediction p of a label of +1 or -1 has log-odds 2p over their variance.
    return np.asarray(2 * np.arctanh(_SUREST * np.tanh(features @ slopes.T / errors) @ chances))
