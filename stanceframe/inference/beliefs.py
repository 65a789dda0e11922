"""Each speaker's log-odds of one side, from their links and priors, by belief propagation."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from stanceframe.data.arrays import Floats, Ints, Mask, first_largest, offsets_of
from stanceframe.data.kernels import kernel
from stanceframe.data.network import Network
from stanceframe.inference.held_out import Agreement
from stanceframe.inference.residuals import Residuals, Values
from stanceframe.plugin.context import Context

# The log-odds that a pair of typical weight is as its sign says, unless held-out pairs show more.
USUAL_STRENGTH = 0.6
# They are trusted to this share of their log-odds, less this many standard errors.
_TRUSTED_SHARE, _STRENGTH_ERRORS = 0.7, 2.0
# How sure a solver's side is taken to be, as a start.
START_LOG_ODDS = np.float64(2)
# However long a duel, its two speakers may be on one side: this is 1 less twice that chance.
_SUREST_LINK = 0.9
# Links cannot say which side is which, so the best-connected speaker is held where they start.
_ANCHOR_LOG_ODDS = 2.0
# The others keep a trace of their start, so that a group apart from that speaker has sides too.
_TRACE = 1e-3
_MOST_SWEEPS, _UNDAMPED_SWEEPS, _DAMPING = 15, 4, 0.3
_SETTLED = 2e-3
# A product of this many factors stays within the range of a float.
_FACTORS_AT_ONCE = 128


@dataclass(frozen=True, eq=False)
class BeliefModel:
    """Two sides, in which each pair's weight is evidence of whether they differ."""

    network: Network
    # Each weight is here the expected product of the two sides, from -1 to 1.
    links: Residuals
    # For each unit, the log-odds of a pair of typical weight.
    strengths: Floats

    @classmethod
    def of(cls, network: Network, strengths: Floats | None = None) -> Self:
        strengths = np.full(network.n_units, USUAL_STRENGTH) if strengths is None else strengths
        links = Residuals.of(network, np.zeros(network.n_nodes, np.uint64), -strengths / 2)
        np.tanh(links.weights, out=links.weights).clip(-_SUREST_LINK, _SUREST_LINK, links.weights)
        return cls(network, links, strengths)

    def anchors(self, start: Floats) -> Floats:
        """The priors that keep each unit turned as it is in `start`."""
        network, anchors = self.network, _TRACE * np.sign(start)
        hubs = first_largest(network.degrees * (start != 0), network.units, network.n_units)
        anchors[hubs] = _ANCHOR_LOG_ODDS * np.sign(start[hubs])
        return np.asarray(anchors)

    def beliefs(
        self, priors: Floats, start: Floats, context: Context, units: Mask | None = None
    ) -> Floats:
        """Log-odds for each speaker, near `start`. Outside `units` they stay as they start."""
        network, halves = self.network, np.array(start / 2, np.float64)
        chosen = np.arange(network.n_units) if units is None else np.flatnonzero(units)
        room = np.tanh(halves).astype(np.float32), np.zeros_like(self.links.weights)
        fields = np.asarray(priors / 2, np.float64)

        def sweep(first: int, stop: int) -> None:
            _propagate(self.links, network.offsets, chosen[first:stop], fields, halves, *room)

        entries = np.diff(network.adjacency.indptr[network.offsets])
        context.in_chunks(sweep, offsets_of(entries[chosen]))
        return 2 * halves


def link_strengths(held_out: Agreement) -> Floats:
    """For each unit, the log-odds of a pair of typical weight."""
    agreement = np.nan_to_num(held_out.value - _STRENGTH_ERRORS * held_out.error)
    log_odds = 2 * np.arctanh(agreement.clip(0, _SUREST_LINK))
    return np.asarray(np.maximum(_TRUSTED_SHARE * log_odds, USUAL_STRENGTH))


@kernel(fastmath=True)
def _propagate(
    links: Residuals,
    offsets: Ints,
    units: Ints,
    fields: Floats,
    halves: Floats,
    means: Values,
    messages: Values,
) -> None:
    """`halves` are half log-odds, and `means` their tanh. A message is also a tanh."""
    _, _, _, chance_indptr, blocks, sent, received, signs, _, sums = links
    for unit in units:
        first, stop = offsets[unit], offsets[unit + 1]
        for entry in range(chance_indptr[first], chance_indptr[stop]):
            sums[blocks[entry], 0, 0] = 0
        for node in range(first, stop):
            for entry in range(chance_indptr[node], chance_indptr[node + 1]):
                sums[blocks[entry], 0, 0] += received[entry] * means[node]
        for sweep in range(_MOST_SWEEPS):
            change = 0.0
            for node in range(first, stop):
                half = fields[node] + _hear(links, node, sweep > 0, means, messages)
                for entry in range(chance_indptr[node], chance_indptr[node + 1]):
                    others = sums[blocks[entry], 0, 0] - received[entry] * means[node]
                    half -= 2 * signs[blocks[entry]] * sent[entry] * others
                if sweep >= _UNDAMPED_SWEEPS:
                    half += _DAMPING * (halves[node] - half)
                step = 1 - 2 / (1 + np.exp(2 * min(half, 20.0))) - means[node]
                for entry in range(chance_indptr[node], chance_indptr[node + 1]):
                    sums[blocks[entry], 0, 0] += received[entry] * step
                halves[node] = half
                means[node] += step
                change += abs(step)
            if sweep and change <= _SETTLED * (stop - first):
                break


@kernel(fastmath=True)
def _hear(links: Residuals, node: int, discount: bool, means: Values, messages: Values) -> float:
    """Renew the messages to a node, each less what the node told that partner, and sum them."""
    indices, weights, one = links.indices, links.weights, np.float32(1)
    own, total = means[node] * np.float32(discount), 0.0
    start, stop = np.uint64(links.indptr[node]), np.uint64(links.indptr[node + 1])
    while start < stop:
        end, plus, minus = min(start + np.uint64(_FACTORS_AT_ONCE), stop), 1.0, 1.0
        for entry in range(start, end):
            told = weights[entry] * (own - messages[entry]) / (one - own * messages[entry])
            partner = means[indices[entry]]
            message = weights[entry] * (partner - told) / (one - partner * told)
            messages[entry] = message
            plus *= one + message
            minus *= one - message
        total += np.log(plus / minus) / 2
        start = end
    return total
