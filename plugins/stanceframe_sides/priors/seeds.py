"""`prior=seeds`: labelled speakers are held fixed, and choose among several divides."""

import numpy as np

from stanceframe import Context, Floats, Interactions, Prior, PriorScores
from stanceframe.inference import find_axes
from stanceframe_sides.more_camps import numbered_stances
from stanceframe_sides.seeds import SeedFile
from stanceframe_sides.stance_table import two_signs

_AXES = 8
# Fewer labels of a side cannot tell one axis from another.
_FEWEST_OF_A_SIDE = 2
# The ridge on each axis's slope, and on the intercept, which does not know the sides' sizes.
_RIDGE, _INTERCEPT_RIDGE = 3, 3
# A speaker's place on the axes is scaled to about length 1, unless it is as short as this.
_SHORT_VECTOR = 0.1
# A few labels can fit by luck, so their errors are taken to have at least this variance.
_LEAST_VARIANCE = 0.5
# Another divide is taken if it makes the labels this many nats likelier than the links' own does.
_MARGIN = 2.0
# A label is this likely to be wrong, or its speaker misplaced, however sure the links are.
_NOISE = 0.05


class Seeds(SeedFile, Prior):
    def score(self, interactions: Interactions, beliefs: Floats, context: Context) -> PriorScores:
        corpus, network = interactions.corpus, interactions.network
        seeds, values = self._seeds_in(corpus, context), np.zeros(len(beliefs))
        values[seeds["node"].to_numpy()] = two_signs(seeds).to_numpy()
        fixed, is_final = values != 0, np.zeros(network.n_units, np.bool_)
        smaller = np.minimum(network.total(values > 0), network.total(values < 0))
        if (units := np.flatnonzero(smaller >= _FEWEST_OF_A_SIDE)).size:
            axes = find_axes(
                interactions.beyond_chance(), corpus.unit_seeds(context.seed), context, _AXES
            )
            for unit in units:
                own = slice(*network.offsets[unit : unit + 2])
                if (better := _better_divide(axes[own], values[own], beliefs[own])) is not None:
                    values[own], is_final[unit] = np.where(fixed[own], values[own], better), True
        camps = numbered_stances(seeds, len(beliefs))
        return PriorScores(values, fixed, self._table.is_polar, is_final=is_final, camps=camps)


def _better_divide(axes: Floats, labels: Floats, beliefs: Floats) -> Floats | None:
    """Log-odds from a ridge regression on the axes, if it predicts left-out labels better."""
    known = np.flatnonzero(labels)
    lengths = np.sqrt((axes**2).mean(axis=1, keepdims=True))
    features = np.c_[axes / (lengths + _SHORT_VECTOR), lengths > 0]
    ridge = np.diag([*[_RIDGE] * axes.shape[1], _INTERCEPT_RIDGE])
    given, stances = features[known], labels[known]
    solver = np.linalg.solve(given.T @ given + ridge, given.T)
    leverage = np.einsum("ij,ji->i", given, solver)
    left_out = stances - (stances - given @ (solver @ stances)) / (1 - leverage)
    # With normal errors, a prediction p of a label of +1 or -1 has log-odds 2p over their variance.
    scale = 2 / max(float(np.mean((stances - left_out) ** 2)), _LEAST_VARIANCE)
    as_found = max(_log_likelihood(sign * beliefs[known] * stances) for sign in (1, -1))
    if _log_likelihood(scale * left_out * stances) < as_found + _MARGIN:
        return None
    return np.asarray(scale * features @ (solver @ stances))


def _log_likelihood(log_odds_of_truth: Floats) -> float:
    return float(np.log1p((1 - 2 * _NOISE) * np.tanh(log_odds_of_truth / 2)).sum())
