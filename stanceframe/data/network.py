"""The links of a batch as one matrix, and the weight that chance would put between speakers."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import coo_array, csc_array, csr_array

from stanceframe.data.arrays import Floats, Ints, read_only
from stanceframe.data.kernels import kernel
from stanceframe.errors import InputError

Numbers = NDArray[np.integer[Any]]

_MANY_VALUES = 1 << 20
_FITTING_STEPS = 30
# The fit stops once no speaker's expected share changes by more than this.
_FITTING_TOLERANCE = 1e-3


@dataclass(frozen=True, eq=False)
class Chance:
    """The weights expected if each block's links were dealt out again among its speakers.

    In block b, speaker i is expected to send `signs[b] * sent[i, b] * received[j, b]` to each
    other speaker j. The two matrices have the same entries.
    """

    sent: csr_array
    received: csr_array
    signs: Floats

    @classmethod
    def of(
        cls, n_nodes: int, sources: Numbers, targets: Numbers, weights: Floats, blocks: Numbers
    ) -> Self:
        """Keep what each speaker sent and received in each block, friendly and hostile apart."""
        blocks = 2 * blocks
        blocks += weights < 0
        sent, received = margins(n_nodes, sources, targets, weights, blocks)
        _fit_without_loops(sent.indptr.astype(np.int64), sent.data, received.data)
        return cls(sent.tocsr(), received.tocsr(), np.resize([1.0, -1.0], sent.shape[1]))

    @classmethod
    def undirected(
        cls, n_nodes: int, sources: Numbers, targets: Numbers, weights: Floats, blocks: Numbers
    ) -> Self:
        """Keep each speaker's strength in each block, and the block's net weight."""
        sent, received = margins(n_nodes, sources, targets, weights, blocks)
        totals, net = 2 * sent.sum(axis=0), sum_by(blocks, weights, sent.shape[1])
        shares = np.sqrt(np.abs(net)) / np.maximum(totals, np.finfo(float).tiny)
        sent.data = (sent.data + received.data) * np.repeat(shares, np.diff(sent.indptr))
        both = sent.tocsr()
        return cls(both, both, np.sign(net))

    @classmethod
    def of_masses(cls, masses: csr_array) -> Self:
        half = masses * np.sqrt(0.5)
        return cls(half, half, np.full(masses.shape[1], -1.0))


@dataclass(frozen=True, eq=False)
class Network:
    """Unit u has nodes `offsets[u]` to `offsets[u + 1]`. Positive weight is opposition.

    What tells of sides is `adjacency`, which is symmetric, less what `chance` expects.
    """

    adjacency: csr_array
    offsets: Ints
    chance: Chance

    @property
    def n_nodes(self) -> int:
        return int(self.offsets[-1])

    @property
    def n_units(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def units(self) -> Ints:
        """Each node's unit."""
        return np.repeat(np.arange(self.n_units), np.diff(self.offsets))

    @cached_property
    def degrees(self) -> Ints:
        return np.asarray(np.diff(self.adjacency.indptr), np.int64)

    @cached_property
    def strengths(self) -> Floats:
        """The sum of each node's absolute weights."""
        return self._sizes[0]

    @cached_property
    def typical_weights(self) -> Floats:
        """For each unit, the weight of an ordinary pair: a mean that a few duels do not move."""
        entries = self.total(self.degrees)
        return np.where(entries > 0, (self.total(self._sizes[1]) / entries.clip(1)) ** 2, 1.0)

    @cached_property
    def _sizes(self) -> tuple[Floats, Floats]:
        return row_sizes(self.adjacency)

    def total(self, values: ArrayLike) -> Floats:
        """For each unit, the sum of its nodes' `values`."""
        totals, sizes = np.zeros(self.n_units), np.diff(self.offsets)
        starts = self.offsets[:-1][sizes > 0]
        totals[sizes > 0] = np.add.reduceat(np.asarray(values), starts, dtype=np.float64)
        return totals


def summed(n_nodes: int, sources: ArrayLike, targets: ArrayLike, weights: ArrayLike) -> csr_array:
    """The symmetric matrix of the total weight between each two nodes, with no loops."""
    sources, targets = np.asarray(sources, np.int32), np.asarray(targets, np.int32)
    weights = np.broadcast_to(np.asarray(weights, np.float64), sources.shape)
    if (loops := sources == targets).any():
        weights = np.where(loops, 0.0, weights)
    if not np.isfinite(weights).all():
        raise InputError("an edge's weight is missing or not a finite number")
    one_way = coo_array((weights, (sources, targets)), shape=(n_nodes, n_nodes)).tocsr()
    # The sum also drops the pairs whose weights cancel.
    return csr_array(one_way + one_way.T)


def row_sizes(matrix: csr_array) -> tuple[Floats, Floats]:
    """For each row, the sum of its absolute values, and of their roots."""
    sums, roots = np.zeros((2, matrix.shape[0]))
    _sum_rows(matrix.indptr.astype(np.int32), read_only(matrix.data), sums, roots)
    return sums, roots


def sum_by(groups: Numbers, values: Floats | None, size: int) -> Floats:
    """`np.bincount`, which is slow where all are in one group, as a large network's links are."""
    if len(groups) > _MANY_VALUES and groups[0] == groups[-1] and groups.min() == groups.max():
        totals = np.zeros(size)
        totals[groups[0]] = len(groups) if values is None else np.sum(values)
        return totals
    return np.bincount(groups, values, size).astype(np.float64)


def margins(
    n_nodes: int, sources: Numbers, targets: Numbers, weights: Floats, blocks: Numbers
) -> tuple[csc_array, csc_array]:
    """The absolute weight that each node sent, and received, in each block."""
    if np.any(blocks[1:] < blocks[:-1]):
        order = (
            pl.Series(blocks).to_frame("block").with_row_index().sort("block", maintain_order=True)
        )
        rows, blocks = order["index"].to_numpy(), order["block"].to_numpy()
        sources, targets, weights = sources[rows], targets[rows], weights[rows]
    # Pages that are never written take no memory.
    nodes, totals = np.empty(2 * len(blocks), np.int32), np.empty((2 * len(blocks), 2))
    starts = np.searchsorted(blocks, np.arange(blocks.max(initial=-1) + 2, dtype=blocks.dtype))
    ends = sources.astype(np.int32, copy=False), targets.astype(np.int32, copy=False)
    links = read_only(ends[0]), read_only(ends[1]), read_only(weights)
    _sum_by_block(*links, starts, np.zeros((n_nodes, 2)), nodes, totals)
    used, shape = starts[-1], (n_nodes, len(starts) - 1)
    sent, received = (
        csc_array((totals[:used, end].copy(), nodes[:used], starts.astype(np.int32)), shape)
        for end in range(2)
    )
    return sent, received


@kernel()
def _sum_by_block(
    sources: NDArray[np.int32],
    targets: NDArray[np.int32],
    weights: Floats,
    starts: Ints,
    running: Floats,
    nodes: NDArray[np.int32],
    totals: Floats,
) -> None:
    """`starts` comes as each block's first link, and leaves as its first entry."""
    used = first = 0
    for block in range(len(starts) - 1):
        stop = starts[block + 1]
        for link in range(first, stop):
            running[np.uint32(sources[link]), 0] += abs(weights[link])
            running[np.uint32(targets[link]), 1] += abs(weights[link])
        # A large block is quicker to collect from the nodes, in order, than from its links.
        is_large = stop - first > len(running)
        for at in range(len(running) if is_large else 2 * (stop - first)):
            node = (
                at if is_large else targets[first + at // 2] if at % 2 else sources[first + at // 2]
            )
            if running[node, 0] or running[node, 1]:
                nodes[used], totals[used, 0], totals[used, 1] = (
                    node,
                    running[node, 0],
                    running[node, 1],
                )
                running[node, 0] = running[node, 1] = 0
                used += 1
        first, starts[block + 1] = stop, used


@kernel()
def _fit_without_loops(starts: Ints, sent: Floats, received: Floats) -> None:
    """Turn margins into factors whose products give those margins though nobody links to themself.

    This is iterative proportional fitting. Without it, any talkative pair would beat chance.
    """
    out, into = sent.copy(), received.copy()
    for block in range(len(starts) - 1):
        first, stop = starts[block], starts[block + 1]
        total = 0.0
        for at in range(first, stop):
            total += into[at]
        for _ in range(_FITTING_STEPS):
            senders = change = 0.0
            for at in range(first, stop):
                sent[at] = out[at] / max(total - received[at], 1e-12)
                senders += sent[at]
            total = 0.0
            for at in range(first, stop):
                fitted = into[at] / max(senders - sent[at], 1e-12)
                change = max(change, abs(fitted - received[at]) / max(fitted, 1e-12))
                received[at] = fitted
                total += fitted
            if change < _FITTING_TOLERANCE:
                break


@kernel(fastmath=True)
def _sum_rows(indptr: NDArray[np.int32], weights: Floats, sums: Floats, roots: Floats) -> None:
    for node in range(len(sums)):
        total = root = 0.0
        for entry in range(np.uint64(indptr[node]), np.uint64(indptr[node + 1])):
            total += abs(weights[entry])
            root += np.sqrt(np.float32(abs(weights[entry])))
        sums[node], roots[node] = total, root
