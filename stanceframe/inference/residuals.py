"""Multiply by a network's weights less chance, over all pairs or with a fold of them held out.

Each node has one of `FOLDS` colours, and a pair's fold is the sum of its two colours. So a fold
holds linked and unlinked pairs alike, and its share of chance still sums in linear time.
"""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from stanceframe.data.arrays import Floats, RandomSeeds, mix_seeds
from stanceframe.data.kernels import kernel
from stanceframe.data.network import Network

FOLDS = 5
NO_FOLD = -1

Values = NDArray[np.float32]


class Residuals(NamedTuple):
    """A network as the kernels read it, with each unit's typical weight set to its factor."""

    indptr: NDArray[np.uint32]
    indices: NDArray[np.uint32]
    weights: Values
    chance_indptr: NDArray[np.uint32]
    blocks: NDArray[np.uint32]
    sent: Values
    received: Values
    signs: Values
    colours: NDArray[np.uint8]
    # Room for each block's sums by colour, and over all colours: of sent, and of received.
    sums: Floats

    @classmethod
    def of(cls, network: Network, draws: RandomSeeds, factors: Floats | float = 1.0) -> Self:
        adjacency, chance = network.adjacency, network.chance
        shrink = factors / network.typical_weights
        entries = np.diff(adjacency.indptr[network.offsets])
        chance_entries = np.diff(chance.sent.indptr[network.offsets])
        return cls(
            adjacency.indptr.astype(np.uint32),
            adjacency.indices.astype(np.int32, copy=False).view(np.uint32),
            _scaled(adjacency.data, shrink, entries),
            chance.sent.indptr.astype(np.uint32),
            chance.sent.indices.astype(np.uint32),
            _scaled(chance.sent.data, shrink, chance_entries),
            chance.received.data.astype(np.float32),
            chance.signs.astype(np.float32),
            (draws % np.uint64(FOLDS)).astype(np.uint8),
            np.zeros((len(chance.signs), FOLDS + 1, 2)),
        )


def _scaled(values: Floats, factors: Floats, counts: NDArray[np.int32]) -> Values:
    factor = factors[0] if len(factors) == 1 else np.repeat(factors, counts)
    return np.multiply(values, factor, out=np.empty(len(values), np.float32), casting="same_kind")


def node_draws(network: Network, unit_seeds: RandomSeeds) -> RandomSeeds:
    """A random number for each node, whatever the other units are."""
    places = np.arange(network.n_nodes) - network.offsets[network.units]
    return mix_seeds(unit_seeds[network.units], places)


@kernel()
def select(residuals: Residuals, first: int, stop: int, fold: int, held: bool, out: Values) -> None:
    """Copy the weights of the `held` pairs, or of the others, and set the rest to 0."""
    indptr, indices, weights, colours = residuals[0], residuals[1], residuals[2], residuals.colours
    for node in range(first, stop):
        partner = (fold + FOLDS - colours[node]) % FOLDS if fold != NO_FOLD else FOLDS
        for entry in range(np.uint64(indptr[node]), np.uint64(indptr[node + 1])):
            out[entry] = weights[entry] * ((colours[indices[entry]] == partner) == held)


@kernel(fastmath=True)
def multiply_links(
    residuals: Residuals, weights: Values, first: int, stop: int, vector: Values, out: Values
) -> None:
    indptr, indices = residuals.indptr, residuals.indices
    for node in range(first, stop):
        total = np.float32(0)
        for entry in range(np.uint64(indptr[node]), np.uint64(indptr[node + 1])):
            total += weights[entry] * vector[indices[entry]]
        out[node] = total


@kernel(fastmath=True)
def subtract_chance(
    residuals: Residuals, first: int, stop: int, fold: int, held: bool, vector: Values, out: Values
) -> None:
    """Take from `out` what chance gives on the `held` pairs, or on the others, of one unit."""
    _, _, _, indptr, blocks, sent, received, signs, colours, sums = residuals
    if indptr[first] == indptr[stop]:
        return
    for node in range(first, stop):
        for entry in range(indptr[node], indptr[node + 1]):
            for colour in (np.int64(colours[node]), FOLDS):
                sums[blocks[entry], colour, 0] += sent[entry] * vector[node]
                sums[blocks[entry], colour, 1] += received[entry] * vector[node]
    for node in range(first, stop):
        partner = (fold + FOLDS - colours[node]) % FOLDS
        in_fold = 0.0 if fold == NO_FOLD else 1.0
        own_in_fold = in_fold if partner == colours[node] else 0.0
        for entry in range(indptr[node], indptr[node + 1]):
            block, own = blocks[entry], 2 * sent[entry] * received[entry] * vector[node]
            part = sent[entry] * sums[block, partner, 1] + received[entry] * sums[block, partner, 0]
            part = in_fold * part - own_in_fold * own
            whole = sent[entry] * sums[block, FOLDS, 1] + received[entry] * sums[block, FOLDS, 0]
            out[node] -= signs[block] * (part if held else whole - own - part)
    for node in range(first, stop):
        for entry in range(indptr[node], indptr[node + 1]):
            for colour in (np.int64(colours[node]), FOLDS):
                sums[blocks[entry], colour, 0] = sums[blocks[entry], colour, 1] = 0
