"""Many small signed graphs in one set of CSR arrays."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array, diags_array

from stanceframe.data.arrays import (
    Floats,
    Ints,
    Mask,
    RandomSeeds,
    Sides,
    Vectors,
    derive_seeds,
    mix_seeds,
    offsets_of,
    read_only,
)
from stanceframe.data.connected import component_labels
from stanceframe.data.kernels import kernel
from stanceframe.data.network import row_sizes, sum_by, summed

if TYPE_CHECKING:
    import networkx as nx

# Weights keep this many bits, so that sums which differ by rounding alone become equal.
_WEIGHT_BITS = 40
_EDGES_AT_ONCE = 1 << 16
# How many edges stand in for each of a node's masses.
_MASS_EDGES = 24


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
    seeds: RandomSeeds
    scales: Floats
    # For each node, its number in the caller's numbering: the row in `corpus.speakers`.
    nodes: Ints
    # Nodes by blocks. Beside the edges, each two nodes are opposed by the dot product of their
    # rows, which keeps allies from all taking one side. Only a component that declares the need
    # "masses" sees them: the others get edges in their place.
    masses: csr_array | None = None

    def __post_init__(self) -> None:
        for array in vars(self).values():
            if isinstance(array, np.ndarray):
                array.setflags(write=False)

    @classmethod
    def from_edges(
        cls,
        n_nodes: int,
        sources: ArrayLike,
        targets: ArrayLike,
        weights: ArrayLike = 1.0,
        *,
        units: ArrayLike | None = None,
        unit_seeds: RandomSeeds | None = None,
    ) -> Self:
        """Sum the edges, drop loops, and renumber the nodes so that each part is connected.

        `units` gives each node's unit, in rising order, and `unit_seeds` each unit's seed.
        """
        matrix = summed(n_nodes, sources, targets, weights)
        return cls.from_matrix(matrix, units=units, unit_seeds=unit_seeds)

    @classmethod
    def from_matrix(
        cls,
        matrix: csr_array,
        *,
        units: ArrayLike | None = None,
        unit_seeds: RandomSeeds | None = None,
        masses: csr_array | None = None,
    ) -> Self:
        """As `from_edges`, from a symmetric matrix. A unit's nodes with mass share a part.

        Nodes past the end of `units` must each have an edge.
        """
        units = np.zeros(matrix.shape[0], np.int64) if units is None else np.asarray(units)
        nodes, offsets = _connected_parts(matrix, units, masses)
        if np.any(nodes[1:] < nodes[:-1]):
            matrix = _induced(matrix, nodes)
        weights, scales = np.empty(matrix.nnz), np.ones(len(offsets) - 1)
        _normalise(matrix.data, matrix.indptr[offsets].astype(np.int64), weights, scales)
        if masses is not None:
            shrink = np.repeat(scales**-0.5, np.diff(offsets))
            masses = csr_array(diags_array(shrink) @ masses[nodes])

        openers = nodes[offsets[:-1]]
        unit_seeds = derive_seeds(0, [""]) if unit_seeds is None else unit_seeds
        place_in_unit = openers - np.searchsorted(units, units[openers])
        seeds = mix_seeds(unit_seeds[units[openers]], place_in_unit)
        return cls(*_csr_arrays(matrix)[:2], weights, offsets, seeds, scales, nodes, masses)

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

    @property
    def strengths(self) -> Floats:
        """The sum of each node's absolute weights."""
        return row_sizes(self.to_scipy())[0]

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
        return sum_by(parts, np.asarray(values), self.n_parts)

    def cut(self, sides: Sides) -> Floats:
        """For each part, the weight of the edges between its two sides."""
        crossing = np.zeros(self.n_nodes)
        _sum_crossing(self.indptr, self.indices, self.weights, np.array(sides, np.int8), crossing)
        return self.sum_by_part(crossing)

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
            None if self.masses is None else self.masses[first:stop],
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
            None if self.masses is None else self.masses[kept],
        )

    def with_masses_as_edges(self) -> Self:
        """A sparse graph that stands in for the masses: a sample of their edges, of equal sum."""
        if self.masses is None or not self.masses.nnz:
            return replace(self, masses=None)
        blocks = self.masses.tocsc()
        sizes, nodes = np.diff(blocks.indptr), blocks.indices
        totals = np.repeat(blocks.sum(axis=0), sizes)
        # Each block has a stretch of length 1, shared among its nodes by their mass.
        marks = np.cumsum(blocks.data / totals)
        places = nodes - self.offsets[self.part_of[nodes]]
        shifts = mix_seeds(self.seeds[self.part_of[nodes]], places) / 2.0**64
        steps = (shifts[:, None] + np.arange(_MASS_EDGES)) / _MASS_EDGES
        stretches = np.repeat(np.cumsum(sizes > 0) - 1, sizes)
        drawn = np.searchsorted(marks, stretches[:, None] + steps)
        first = np.repeat(blocks.indptr[:-1], sizes)[:, None]
        partners = nodes[drawn.clip(first, first + np.repeat(sizes, sizes)[:, None] - 1)].ravel()
        weights = np.repeat(blocks.data * totals / (2 * _MASS_EDGES), _MASS_EDGES)
        added = summed(self.n_nodes, np.repeat(nodes, _MASS_EDGES), partners, weights)
        indptr, indices, both = _csr_arrays(csr_array(self.to_scipy() + added))
        return replace(self, indptr=indptr, indices=indices, weights=both, masses=None)


def _connected_parts(matrix: csr_array, units: Ints, masses: csr_array | None) -> tuple[Ints, Ints]:
    """The nodes in order of part, with parts in order of their first node, and the offsets."""
    labels = np.arange(matrix.shape[0])
    has_mass = np.zeros(len(labels), np.bool_) if masses is None else np.diff(masses.indptr) > 0
    if np.any(np.diff(matrix.indptr)[~has_mass]):
        labels = component_labels(matrix)
    first_nodes = np.full(len(labels), len(labels))
    np.minimum.at(first_nodes, labels, np.arange(len(labels)))
    if (massive := np.flatnonzero(has_mass)).size:
        joined = np.full(units[-1] + 1, len(labels))
        np.minimum.at(joined, units[massive], first_nodes[labels[massive]])
        first_nodes[labels[massive]] = joined[units[massive]]
    sizes = np.bincount(first_nodes[labels])
    return np.argsort(first_nodes[labels], kind="stable"), offsets_of(sizes[sizes > 0])


def _induced(matrix: csr_array, nodes: Ints) -> csr_array:
    places = np.full(matrix.shape[0], -1, np.int32)
    places[nodes] = np.arange(len(nodes))
    indptr = np.zeros(len(nodes) + 1, np.int32)
    indices, weights = np.empty(matrix.nnz, np.int32), np.empty(matrix.nnz)
    given = read_only(matrix.indptr), read_only(matrix.indices), read_only(matrix.data)
    _copy_rows(*given, nodes, places, indptr, indices, weights)
    induced = csr_array((weights[: indptr[-1]], indices[: indptr[-1]], indptr), (len(nodes),) * 2)
    if np.any(nodes[1:] < nodes[:-1]):
        induced.sort_indices()
    return induced


def _csr_arrays(matrix: csr_array) -> tuple[Ints, NDArray[np.int32], Floats]:
    return (
        matrix.indptr.astype(np.int64),
        matrix.indices.astype(np.int32, copy=False)[:],
        matrix.data,
    )


@kernel()
def _copy_rows(
    indptr: NDArray[np.int32],
    indices: NDArray[np.int32],
    weights: Floats,
    nodes: Ints,
    places: NDArray[np.int32],
    new_indptr: NDArray[np.int32],
    new_indices: NDArray[np.int32],
    new_weights: Floats,
) -> None:
    used = np.uint64(0)
    for row in range(len(nodes)):
        for entry in range(np.uint64(indptr[nodes[row]]), np.uint64(indptr[nodes[row] + 1])):
            place = places[np.uint32(indices[entry])]
            if place >= 0:
                new_indices[used], new_weights[used] = place, weights[entry]
                used += np.uint64(1)
        new_indptr[row + 1] = used


@kernel()
def _normalise(given: Floats, ends: Ints, weights: Floats, scales: Floats) -> None:
    """Divide each part's weights by the largest, and round them to `_WEIGHT_BITS`."""
    for part in range(len(scales)):
        largest = 0.0
        for entry in range(ends[part], ends[part + 1]):
            largest = max(largest, abs(given[entry]))
        if largest:
            scales[part] = largest
        for entry in range(ends[part], ends[part + 1]):
            # Veltkamp's splitting: the sum and the differences round the low bits away.
            weight = given[entry] / largest
            spread = weight * (2.0 ** (53 - _WEIGHT_BITS) + 1)
            weights[entry] = spread - (spread - weight)


@kernel()
def _sum_crossing(
    indptr: Ints, indices: NDArray[np.int32], weights: Floats, sides: Sides, crossing: Floats
) -> None:
    for node in range(len(sides)):
        if sides[node] > 0:
            total = 0.0
            for entry in range(np.uint64(indptr[node]), np.uint64(indptr[node + 1])):
                total += weights[entry] * (sides[np.uint32(indices[entry])] < 0)
            crossing[node] = total
