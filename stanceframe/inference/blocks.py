"""Refine any number of camps under a degree-corrected block model (Karrer and Newman 2011).

Each two camps link at their own multiple of chance, for friendly and hostile links apart. The fit
is variational EM in sparse products, so that a run with two sides compiles nothing for it.
"""

from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack

from stanceframe.data.arrays import Floats, Ints, Mask
from stanceframe.data.network import Network
from stanceframe.data.sides import NO_CAMP, Camps
from stanceframe.inference.held_out import Fold
from stanceframe.inference.residuals import FOLDS

# Added to the weight seen and the weight expected, so that with neither their ratio is 1.
PSEUDO_WEIGHT = 0.5
# All speakers move at once, so each keeps this share of their last beliefs or they would swing.
_DAMPING = 0.3


@dataclass(frozen=True, eq=False)
class _Layer:
    """The links of one sign, in typical weights. Chance expects `left @ right` less `loops`."""

    weights: csr_array
    left: csr_array
    right: csr_array
    loops: Floats
    # The share of the pairs that `weights` holds.
    share: float = 1.0

    @classmethod
    def of(cls, weights: csr_array, sent: csr_array, received: csr_array) -> Self:
        left, right = hstack([sent, received], "csr"), hstack([received, sent], "csr")
        return cls(weights, left, right.T, 2 * (sent * received).sum(axis=1)[:, None])

    def expected(self, beliefs: Floats) -> Floats:
        whole = self.left @ (self.right @ beliefs) - self.loops * beliefs
        return np.asarray(self.share * np.maximum(whole, 0))


@dataclass(frozen=True, eq=False)
class BlockModel:
    """Some whole units of a network. Beliefs have a row for each of `nodes`, and sum to 1 or 0."""

    nodes: Ints
    # Where each unit starts among `nodes`, and its size.
    starts: Ints
    sizes: Ints
    layers: tuple[_Layer, ...]

    @classmethod
    def of(cls, network: Network, wanted: Mask) -> Self:
        nodes, chance = np.flatnonzero(wanted[network.units]), network.chance
        shrink = 1 / network.typical_weights[network.units[nodes]]
        adjacency = network.adjacency if wanted.all() else network.adjacency[nodes][:, nodes]
        weights = adjacency.data * np.repeat(shrink, np.diff(adjacency.indptr))
        sent, received = csr_array(chance.sent[nodes] * shrink[:, None]), chance.received[nodes]
        is_used = np.bincount(received.indices, minlength=len(chance.signs)) > 0
        layers = []
        for sign in (1, -1):
            blocks = np.flatnonzero(is_used & (chance.signs == sign))
            own = _reweighed(adjacency, (sign * weights).clip(0))
            if len(blocks) or own.nnz:
                layers.append(_Layer.of(own, sent[:, blocks], received[:, blocks]))
        sizes = np.diff(network.offsets)[wanted & (np.diff(network.offsets) > 0)]
        return cls(nodes, np.cumsum(sizes) - sizes, sizes, tuple(layers))

    def without(self, fold: Fold) -> Self:
        """The model of the pairs outside `fold`."""
        colours, layers = fold.colours[self.nodes], []
        for layer in self.layers:
            own = np.repeat(colours, np.diff(layer.weights.indptr))
            kept = colours[layer.weights.indices] != fold.partners(own)
            weights = _reweighed(layer.weights, layer.weights.data * kept)
            layers.append(replace(layer, weights=weights, share=1 - 1 / FOLDS))
        return replace(self, layers=tuple(layers))

    def certain_of(self, camps: Camps, count: int) -> Floats:
        """`camps`, which are given for all of the network, as beliefs."""
        return np.eye(count + 1, count)[camps[self.nodes]]

    def refine(
        self,
        beliefs: Floats,
        sweeps: int,
        labels: Camps | None = None,
        priors: Floats | float = 0.0,
    ) -> Floats:
        """`labels` are given for all of the network, and stay fixed. `priors` are log-odds."""
        own = np.zeros(0, np.int8) if labels is None else labels[self.nodes]
        fixed = np.flatnonzero(own != NO_CAMP)
        known = np.eye(beliefs.shape[1])[own[fixed]]
        beliefs = beliefs.copy()
        beliefs[fixed] = known
        for _ in range(sweeps):
            heard = _softmax(self._log_odds(beliefs, priors, echoes=True))
            beliefs = _DAMPING * beliefs + (1 - _DAMPING) * heard
            beliefs[fixed] = known
        return beliefs

    def likelihood(self, beliefs: Floats) -> Floats:
        """For each unit, the log-likelihood that the camps gain over chance."""
        total = np.zeros(len(self.sizes))
        for layer in self.layers:
            seen, expected = layer.weights @ beliefs, layer.expected(beliefs)
            for members in beliefs.T[:, :, None]:
                tables = (self._total(members, each) for each in (seen, expected))
                total += gain_over_chance(*tables).sum(axis=1)
        return total

    def probabilities(self, beliefs: Floats, priors: Floats | float, temper: float) -> Floats:
        """Each speaker's camp as the others tell it, less what they learnt from that speaker."""
        return _softmax(temper * self._log_odds(beliefs, priors, echoes=False))

    def by_unit(self, values: Floats | Mask) -> Floats:
        return np.add.reduceat(values, self.starts, dtype=np.float64)

    def by_node(self, values: NDArray[Any]) -> NDArray[Any]:
        return values if len(self.sizes) == 1 else np.repeat(values, self.sizes, axis=0)

    def _total(self, members: Floats, weights: Floats) -> Floats:
        return self.by_unit(members * weights) + PSEUDO_WEIGHT

    def _log_odds(self, beliefs: Floats, priors: Floats | float, *, echoes: bool) -> Floats:
        log_odds = np.zeros_like(beliefs) + priors + self.by_node(np.log1p(self.by_unit(beliefs)))
        for layer in self.layers:
            seen, expected = layer.weights @ beliefs, layer.expected(beliefs)
            heard = seen if echoes else self._without_echoes(layer.weights) @ beliefs
            for camp, members in enumerate(beliefs.T[:, :, None]):
                rates = self._total(members, seen) / self._total(members, expected)
                log_odds += heard[:, camp, None] * self.by_node(np.log(rates))
                log_odds -= expected[:, camp, None] * self.by_node(rates)
        return np.asarray(log_odds)

    def _without_echoes(self, weights: csr_array) -> csr_array:
        """A partner counts only by the share of their weight that is with others."""
        strengths = np.sum([layer.weights.sum(axis=1) for layer in self.layers], axis=0)
        return _reweighed(weights, weights.data * (1 - weights.data / strengths[weights.indices]))


def gain_over_chance(seen: Floats, expected: Floats) -> Floats:
    """The Poisson log-likelihood of weights at their own rate, less that at the expected one."""
    return np.asarray(seen * np.log(seen / expected) - seen + expected)


def _reweighed(matrix: csr_array, weights: Floats) -> csr_array:
    result = csr_array((weights, matrix.indices.copy(), matrix.indptr.copy()), matrix.shape)
    result.eliminate_zeros()
    return result


def _softmax(log_odds: Floats) -> Floats:
    # Column by column, since NumPy is slow along short rows.
    odds = np.exp(log_odds - reduce(np.maximum, log_odds.T)[:, None])
    return np.asarray(odds / reduce(np.add, odds.T)[:, None])
