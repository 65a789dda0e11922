"""Settle what needs no iteration, and lay out the rest for fast sweeps.

At the optimum a leaf lies along its neighbour, so pendant trees follow the node they hang from.
A balanced part (one in which some cut satisfies every edge) follows its first node likewise.
"""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from stanceframe import Floats, Graph, Ints, Sides, Vectors, kernel
from stanceframe.toolkit import offsets_of

# Nodes that would need a later colour all share this one, and so may be neighbours.
LAST_COLOUR = 62
_DEGREE_BITS = 6


@dataclass(frozen=True)
class Reduction:
    """The nodes left to solve, as a graph with the same parts, some of them now empty.

    Each part is in order of colour, then degree. Neighbours differ in colour, so successive
    updates do not wait for each other, and equal degrees make the inner loop predictable.
    Unlike other graphs, `rest` does not keep each row's indices sorted.
    """

    rest: Graph
    colours: NDArray[np.int8]
    # For each node of the whole graph: the row of `rest` that it follows (or -1), and its sign.
    rows: Ints
    signs: Sides
    # For each part, what the settled edges add to the objective.
    settled: Floats
    settled_edges: Ints

    @classmethod
    @cache
    def compile(cls) -> None:
        """Compile the kernels, or load them, so that the time can be counted apart."""
        cls.of(Graph.from_edges(1, [], []))

    @classmethod
    def of(cls, graph: Graph) -> Self:
        count = graph.n_nodes
        arrays = graph.indptr, graph.indices, graph.weights
        degrees, leaders, stack = graph.degrees, np.arange(count), np.empty(count, np.int64)
        signs, settled = np.zeros(count, np.int8), np.zeros(graph.n_parts)
        _settle(*arrays, graph.offsets, degrees, leaders, signs, settled, stack)

        colours = np.full(count, LAST_COLOUR, np.int8)
        _colour(graph.indptr, graph.indices, degrees, colours)
        kept = np.flatnonzero(degrees)
        parts = graph.part_of[kept]
        keys = (parts * (LAST_COLOUR + 1) + colours[kept]) << _DEGREE_BITS
        keys += np.minimum(degrees[kept], 2**_DEGREE_BITS - 1)
        kept = kept[np.argsort(keys, kind="stable")]
        rows = np.full(count, -1)
        rows[kept] = np.arange(len(kept))

        indptr = offsets_of(degrees[kept])
        indices, weights = np.empty(indptr[-1], np.int32), np.empty(indptr[-1])
        _renumber(*arrays, kept, rows, indices, weights)
        offsets = offsets_of(np.bincount(parts, minlength=graph.n_parts))
        rest = Graph(indptr, indices, weights, offsets, graph.seeds, graph.scales, kept)
        settled_edges = np.diff(graph.indptr[graph.offsets] - indptr[offsets]) // 2
        return cls(rest, colours[kept], rows[leaders], signs, settled, settled_edges)

    @cached_property
    def strengths(self) -> Floats:
        """For each node of `rest`, the sum of its absolute weights."""
        return np.add.reduceat(np.abs(self.rest.weights), self.rest.indptr[:-1])

    @cached_property
    def bases(self) -> Floats:
        """For each part, the objective if the vectors of `rest` were all orthogonal."""
        sums = np.add.reduceat(self.rest.weights, self.rest.indptr[:-1])
        return self.settled + self.rest.sum_by_part(sums) / 4

    def objective(self, duals: Floats) -> Floats:
        """For each part, the objective, given -v_i . sum(w_ij v_j) for each node of `rest`."""
        return self.bases + self.rest.sum_by_part(duals) / 4

    def expand(self, vectors: Vectors) -> Vectors:
        """Give each node of the whole graph its vector, from those of `rest`."""
        if len(vectors):
            whole = vectors.take(self.rows, axis=0)
        else:
            whole = np.empty((len(self.rows), 1), vectors.dtype)
        whole[self.rows < 0] = np.eye(1, whole.shape[1])
        whole *= self.signs[:, None]
        return whole


@kernel()
def _settle(
    indptr: Ints,
    indices: NDArray[np.int32],
    weights: Floats,
    offsets: Ints,
    degrees: Ints,
    leaders: Ints,
    signs: Sides,
    settled: Floats,
    stack: Ints,
) -> None:
    """Set the degree of each settled node to 0, and record whom it follows with what sign."""
    for part in range(len(settled)):
        first, stop = offsets[part], offsets[part + 1]
        balanced, positive = True, 0.0
        for root in range(first, stop):
            if signs[root] or not balanced:
                continue
            signs[root], stack[0], height = 1, root, 1
            while height and balanced:
                height -= 1
                node = stack[height]
                for entry in range(indptr[node], indptr[node + 1]):
                    other, wanted = indices[entry], signs[node]
                    if weights[entry] > 0:
                        positive += weights[entry]
                        wanted = -wanted
                    if signs[other] == 0:
                        signs[other], stack[height] = wanted, other
                        height += 1
                    balanced &= signs[other] == wanted
        if balanced:
            settled[part] = positive / 2
            for node in range(first, stop):
                degrees[node] = 0
            continue

        height = 0
        for node in range(first, stop):
            signs[node] = 1
        for node in range(first, stop):
            while degrees[node] == 1:
                entry = indptr[node]
                while degrees[indices[entry]] == 0:
                    entry += 1
                if weights[entry] > 0:
                    settled[part] += weights[entry]
                    signs[node] = -1
                degrees[node], leaders[node], stack[height] = 0, indices[entry], node
                height += 1
                node = leaders[node]
                degrees[node] -= 1
        while height:
            height -= 1
            node = stack[height]
            signs[node] *= signs[leaders[node]]
            leaders[node] = leaders[leaders[node]]


@kernel()
def _colour(
    indptr: Ints, indices: NDArray[np.int32], degrees: Ints, colours: NDArray[np.int8]
) -> None:
    """Give each node that is left the first colour that its neighbours lack."""
    for node in range(len(degrees)):
        if degrees[node]:
            taken = colour = 0
            for entry in range(indptr[node], indptr[node + 1]):
                taken |= 1 << colours[indices[entry]]
            while colour < LAST_COLOUR and taken >> colour & 1:
                colour += 1
            colours[node] = colour


@kernel()
def _renumber(
    indptr: Ints,
    indices: NDArray[np.int32],
    weights: Floats,
    kept: Ints,
    rows: Ints,
    new_indices: NDArray[np.int32],
    new_weights: Floats,
) -> None:
    filled = 0
    for node in kept:
        for entry in range(indptr[node], indptr[node + 1]):
            if rows[indices[entry]] >= 0:
                new_indices[filled], new_weights[filled] = rows[indices[entry]], weights[entry]
                filled += 1
