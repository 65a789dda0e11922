"""Polarisation: the share of a unit's links that follow its camps, beyond chance.

It is 0 where links ignore sides, and 1 where hostile links always cross and friendly ones never
do. As Salloum, Chen and Kivelä (2022) ask of the scores of Garimella et al. (2018), what size and
degree give by chance is taken off: here by scoring held-out pairs against the expected weights.
"""

import numpy as np
from scipy.special import erf, stdtrit

from stanceframe.data.arrays import Floats, Ints
from stanceframe.data.network import Network
from stanceframe.inference.held_out import Agreement
from stanceframe.inference.residuals import FOLDS

_COVERAGE = 0.95
# Speakers with more partners than this are placed equally well.
_MOST_PARTNERS = 64
# However badly the speakers are placed, agreement is multiplied by at most 1 over this.
_LEAST_RELIABILITY = 0.5
_STEPS = 8


def polarisation(agreement: Agreement, network: Network) -> tuple[Floats, Floats, Floats]:
    """For each unit, the score and the ends of its 95% interval, from its held-out `agreement`."""
    partners = np.minimum(network.degrees, _MOST_PARTNERS - 1)
    cells, size = network.units * _MOST_PARTNERS + partners, network.n_units * _MOST_PARTNERS
    tested = ~np.isnan(agreement.value)
    # Those with one partner are left out of the test, which cannot place them without that pair.
    shares = np.bincount(cells, network.strengths * (partners > 1), size)
    shares = shares.reshape(-1, _MOST_PARTNERS)[tested]
    shares = shares / shares.sum(axis=1, keepdims=True).clip(np.finfo(float).tiny)
    scores = _with_interval(agreement) / np.maximum(agreement.ceiling, _LEAST_RELIABILITY)
    for row in scores:
        row[tested] /= _reliability(row[tested].clip(0, 1), shares)
    return _in_range(scores)


def sliced_polarisation(
    slices: Agreement, units: Ints, whole: Agreement, network: Network
) -> tuple[Floats, Floats, Floats]:
    """The same for slices of `units`, whose speakers are as well placed as in the `whole` unit."""
    score = polarisation(whole, network)[0]
    kept = np.divide(whole.value, score, out=np.zeros(len(score)), where=score > 0)
    return _in_range(_with_interval(slices) / kept.clip(_LEAST_RELIABILITY, 1)[units])


def _with_interval(agreement: Agreement) -> Floats:
    reach = stdtrit(agreement.freedom, (1 + _COVERAGE) / 2) * agreement.error
    return np.array([agreement.value, agreement.value - reach, agreement.value + reach])


def _in_range(scores: Floats) -> tuple[Floats, Floats, Floats]:
    return scores[0].clip(0, 1), scores[1].clip(-1, 1), scores[2].clip(0, 1)


def _reliability(agreement: Floats, shares: Floats) -> Floats:
    """What is left of the true agreement when sparse links misplace some of the speakers.

    A speaker is placed by a vote of their other partners, and each vote is as good as the links
    and that partner's own place allow.
    """
    votes = (np.arange(_MOST_PARTNERS) - 1).clip(0) * (1 - 1 / FOLDS)
    accuracy = np.ones(len(agreement))
    for _ in range(_STEPS):
        vote = (agreement / accuracy).clip(max=0.999)[:, None]
        placed = erf(vote * np.sqrt(votes / (2 - 2 * vote**2)))
        accuracy = np.maximum((shares * placed).sum(axis=1), np.sqrt(_LEAST_RELIABILITY))
    return np.asarray(accuracy**2)
