"""Many small signed graphs in one set of CSR arrays."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import connected_components

from stanceframe.data.arrays import (
    Floats,
    Ints,
    Mask,
    Seeds,
    Sides,
    Vectors,
    derive_seeds,
    mix_seeds,
    offsets_of,
)
from stanceframe.errors import InputError

if TYPE_CHECKING:
    import networkx as nx

# Weights keep this many bits, so that sums which differ by rounding alone become equal.
_WEIGHT_BITS = 40
_EDGES_AT_ONCE = 1 << 16


@dataclass(frozen=True, eq=False)
class Graph:
    """Undirected graphs, called parts, side by side. Positive weight is opposition.

    Part p holds nodes `offsets[p]` to `offsets[p + 1]`, its opener first. Each edge is stored
    in both directions, each row's `indices` are sorted, and all arrays are read-only.
    """

    indptr: Ints
    indices: NDArray[np.int32]
    # At most 1 in size; times its part's `scales` entry, a weight is in the builder's units.
    weights: Floats
    offsets: Ints
    # For each part, a seed that does not depend on the other units.
    seeds: Seeds
    scales: Floats
    # For each node, its number in the caller's numbering: the row in `corpus.speakers`.
    nodes: Ints

    def __post_init__(self) -> None:
        for array in fields(self):
            getattr(self, array.name).setflags(write=False)

    @classmethod
    def from_edges(
        cls,
        n_nodes: int,
        sources: ArrayLike,
        targets: ArrayLike,
        weights: ArrayLike = 1.0,
        *,
        units: ArrayLike | None = None,
        unit_seeds: Seeds | None = None,
    ) -> Self:
        """Sum the edges, drop loops, and renumber the nodes so that each part is connected.

        `units` gives each node's unit, in rising order, and `unit_seeds` each unit's seed.
        """
        matrix = _summed(n_nodes, sources, targets, weights)
        nodes, offsets = _connected_parts(matrix)
        matrix = _induced(matrix, nodes)
        part_ends = matrix.indptr[offsets]
        scales = _largest_weights(matrix.data, part_ends)
        matrix.data /= np.repeat(scales, np.diff(part_ends))
        mantissas, exponents = np.frexp(matrix.data)
        matrix.data = np.ldexp(np.rint(mantissas * 2.0**_WEIGHT_BITS), exponents - _WEIGHT_BITS)

        openers = nodes[offsets[:-1]]
        units = np.zeros(n_nodes, np.int64) if units is None else np.asarray(units)
        unit_seeds = derive_seeds(0, [""]) if unit_seeds is None else unit_seeds
        place_in_unit = openers - np.searchsorted(units, units[openers])
        seeds = mix_seeds(unit_seeds[units[openers]], place_in_unit)
        return cls(*_csr_arrays(matrix), offsets, seeds, scales, nodes)

    @classmethod
    def from_networkx(cls, graph: nx.Graph[Any], weight: str = "weight") -> Self:
        """Convert; `nodes` then holds each node's position in `list(graph)`."""
        number = {node: position for position, node in enumerate(graph)}
        edges = [(number[u], number[v], data.get(weight, 1)) for u, v, data in graph.edges.data()]
        return cls.from_edges(len(number), *np.array(edges, np.float64).reshape(-1, 3).T)

    def to_networkx(self) -> nx.Graph[int]:
        """Convert, with nodes 0 to `n_nodes - 1` and the edge attribute `weight`."""
        import networkx as nx

        graph: nx.Graph[int] = nx.empty_graph(self.n_nodes)
        graph.add_weighted_edges_from(zip(*(each.tolist() for each in self.edges()), strict=True))
        return graph

    def to_scipy(self) -> csr_array:
        """The weighted adjacency matrix, sharing this graph's read-only weights."""
        indptr = self.indptr.astype(np.int32)
        return csr_array((self.weights, self.indices, indptr), shape=(self.n_nodes,) * 2)

    @property
    def n_nodes(self) -> int:
        return len(self.indptr) - 1

    @property
    def n_edges(self) -> int:
        return len(self.indices) // 2

    @property
    def n_parts(self) -> int:
        return len(self.offsets) - 1

    @property
    def sizes(self) -> Ints:
        return np.diff(self.offsets)

    @property
    def degrees(self) -> Ints:
        return np.diff(self.indptr)

    @cached_property
    def part_of(self) -> Ints:
        """Each node's part."""
        return np.repeat(np.arange(self.n_parts), self.sizes)

    def edges(self) -> tuple[NDArray[np.int32], NDArray[np.int32], Floats]:
        """Each edge once: its lower node, its higher node and its weight."""
        rows = np.repeat(np.arange(self.n_nodes, dtype=np.int32), self.degrees)
        once = rows < self.indices
        return rows[once], self.indices[once], self.weights[once]

    def sum_by_part(self, values: ArrayLike, nodes: NDArray[Any] | None = None) -> Floats:
        """Add up `values`, which belong to `nodes` (by default, one to each node)."""
        parts = self.part_of if nodes is None else self.part_of[nodes]
        return np.bincount(parts, np.asarray(values), self.n_parts).astype(np.float64)

    def cut(self, sides: Sides) -> Floats:
        """For each part, the weight of the edges between its two sides."""
        lower, higher, weights = self.edges()
        return self.sum_by_part(weights * (sides[lower] * sides[higher] < 0), lower)

    def relaxation(self, vectors: Vectors) -> Floats:
        """For each part, the SDP objective: the sum of w * (1 - cosine) / 2 over its edges."""
        lower, higher, weights = self.edges()
        for start in range(0, len(weights), _EDGES_AT_ONCE):
            run = slice(start, start + _EDGES_AT_ONCE)
            cosines = np.einsum("ij,ij->i", vectors[lower[run]], vectors[higher[run]], dtype=float)
            weights[run] *= (1 - cosines) / 2
        return self.sum_by_part(weights, lower)

    def part(self, index: int) -> Self:
        """One part as a graph of its own, with nodes from 0."""
        first, stop = self.offsets[index : index + 2]
        entries = slice(self.indptr[first], self.indptr[stop])
        return type(self)(
            self.indptr[first : stop + 1] - entries.start,
            self.indices[entries] - np.int32(first),
            self.weights[entries],
            np.array([0, stop - first]),
            self.seeds[index : index + 1],
            self.scales[index : index + 1],
            self.nodes[first:stop],
        )

    def parts(self) -> Iterator[Self]:
        return map(self.part, range(self.n_parts))

    def subgraph(self, keep: Mask) -> Self:
        """The kept nodes, in the same order. Parts that keep no node go."""
        if keep.all():
            return self
        kept = np.flatnonzero(keep)
        sizes = np.bincount(self.part_of[kept], minlength=self.n_parts)
        left = sizes > 0
        return type(self)(
            *_csr_arrays(_induced(self.to_scipy(), kept)),
            offsets_of(sizes[left]),
            self.seeds[left],
            self.scales[left],
            self.nodes[kept],
        )

    def merged(self) -> Self:
        """All the nodes as one part, connected or not, with the weights as they stand."""
        offsets = np.array([0, self.n_nodes])
        return replace(self, offsets=offsets, seeds=self.seeds[:1], scales=np.ones(1))


def _summed(n_nodes: int, sources: ArrayLike, targets: ArrayLike, weights: ArrayLike) -> csr_array:
    sources, targets = np.asarray(sources, np.int32), np.asarray(targets, np.int32)
    weights = np.where(sources == targets, 0.0, np.asarray(weights, np.float64))
    if not np.isfinite(weights).all():
        raise InputError("an edge's weight is missing or not a finite number")
    ends = np.minimum(sources, targets), np.maximum(sources, targets)
    upper = coo_array((weights, ends), shape=(n_nodes, n_nodes)).tocsr()
    # The sum also drops the pairs whose weights cancel.
    return csr_array(upper + upper.T)


def _connected_parts(matrix: csr_array) -> tuple[Ints, Ints]:
    """The nodes in order of part, with parts in order of their first node, and the offsets."""
    count, labels = connected_components(matrix, connection="strong")
    first_nodes = np.full(count, len(labels))
    np.minimum.at(first_nodes, labels, np.arange(len(labels)))
    nodes = np.argsort(first_nodes[labels], kind="stable")
    return nodes, offsets_of(np.bincount(labels, minlength=count)[np.argsort(first_nodes)])


def _induced(matrix: csr_array, nodes: Ints) -> csr_array:
    induced = matrix[nodes][:, nodes]
    induced.sort_indices()
    return induced


def _largest_weights(weights: Floats, ends: NDArray[Any]) -> Floats:
    largest = np.ones(len(ends) - 1)
    filled = np.diff(ends) > 0
    largest[filled] = np.maximum.reduceat(np.abs(weights), ends[:-1][filled])
    return largest


def _csr_arrays(matrix: csr_array) -> tuple[Ints, NDArray[np.int32], Floats]:
    return matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32, copy=False), matrix.data
