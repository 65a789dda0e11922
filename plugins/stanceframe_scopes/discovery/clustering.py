"""Cluster the profiles of threads into debates, and place any thread in one or in none."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
from graspologic_native import leiden_csr
from scipy.sparse import csr_array, vstack

from stanceframe import Floats, Ints
from stanceframe_scopes.discovery.sparse import (
    NONE,
    largest,
    one_hot,
    only,
    rows_of,
    squared_lengths,
    unit_rows,
    with_data,
)

_NEIGHBOURS = 10
# A thread is found as a neighbour only through the features in which it is among this many of
# the strongest. That keeps the search linear.
_THREADS_A_FEATURE = 50
_FEATURES_OF_A_CLUSTER = 200
# Cosines: the least for two neighbours; for two clusters to merge; for a thread to join a debate;
# and to join one with which it has no speaker in common.
_NEAR, _MERGES, _JOINS, _JOINS_AS_STRANGER = 0.15, 0.3, 0.25, 0.6
# A cosine below this counts as 0.
_SLIGHT = 0.1
# The same people debate many questions, so speakers count for less in merging than words do.
_SPEAKERS_IN_MERGING = 0.5
# Of splitting, of merging and of placing.
_ROUNDS = 2
_ROWS_AT_ONCE = 1000


@dataclass(frozen=True, eq=False)
class Debates:
    """For each debate, the sum of its threads' `profiles`, and of their `attendance`."""

    profiles: csr_array
    attendance: csr_array

    @classmethod
    def of(cls, labels: Ints, profiles: csr_array, attendance: csr_array) -> Self:
        members = _members(labels)
        return cls(members @ profiles, members @ attendance)

    def place(self, profiles: csr_array, attendance: csr_array, own: Ints | None = None) -> Ints:
        """Each thread's debate, or `NONE`. A thread is left out of the sums of its `own`."""
        own = np.full(profiles.shape[0], NONE) if own is None else own
        labels, lengths = np.full(len(own), NONE), squared_lengths(self.profiles)
        features, speakers = self.profiles.T.tocsr(), self.attendance.T.tocsr()
        for block in _blocks(len(own)):
            products = profiles[block] @ features
            rows = rows_of(products)
            itself = (products.indices == own[block][rows]) * squared_lengths(profiles[block])[rows]
            rest = lengths[products.indices] - np.sign(itself) * (2 * products.data - itself)
            cosines = with_data(products, (products.data - itself) / np.sqrt(rest.clip(_SLIGHT**2)))
            best = largest(only(cosines, cosines.data >= _JOINS), 1)
            if not best.nnz:
                continue
            rows, debates = rows_of(best), best.indices
            shared = (attendance[block] @ speakers)[rows, debates]
            shared -= np.diff(attendance[block].indptr)[rows] * (own[block][rows] == debates)
            joins = (shared > 0) | (best.data >= _JOINS_AS_STRANGER)
            labels[block][rows[joins]] = debates[joins]
        return labels


def cluster(
    profiles: csr_array, attendance: csr_array, first_speaker: int, resolution: float
) -> Ints:
    """Each thread's debate, or `NONE`: split too finely, merge what is alike, and place anew."""
    neighbours = _neighbours(profiles, _NEAR, _NEIGHBOURS)
    labels = np.where(np.diff(neighbours.indptr) > 0, 0, NONE)
    for _ in range(_ROUNDS):
        labels = _split(labels, neighbours, resolution)
    for _ in range(_ROUNDS):
        labels = _merge(labels, profiles, first_speaker, resolution * _MERGES)
    for _ in range(_ROUNDS):
        labels = _without_singletons(labels)
        labels = Debates.of(labels, profiles, attendance).place(profiles, attendance, labels)
    return _without_singletons(labels)


def _split(labels: Ints, graph: csr_array, resolution: float) -> Ints:
    """Cluster each cluster by itself, as modularity overlooks what is small beside the whole."""
    members, finer, count = _members(labels), labels.copy(), 0
    for start, stop in pairwise(members.indptr):
        nodes = members.indices[start:stop]
        finer[nodes] = count + _leiden(graph[nodes][:, nodes], resolution, modularity=True)
        count = finer[nodes].max() + 1
    return finer


def _merge(labels: Ints, profiles: csr_array, first_speaker: int, least: float) -> Ints:
    """Join clusters whose centres are, on average, `least` alike or more."""
    centres = unit_rows(largest(_members(labels) @ profiles, _FEATURES_OF_A_CLUSTER))
    factors: Floats = np.where(centres.indices < first_speaker, 1, _SPEAKERS_IN_MERGING**0.5)
    alike = _neighbours(with_data(centres, centres.data * factors), _SLIGHT, _THREADS_A_FEATURE)
    return np.asarray(np.r_[_leiden(alike, least, modularity=False), NONE][labels])


def _neighbours(vectors: csr_array, least: float, count: int) -> csr_array:
    """A graph that joins each row to the `count` most like it, of those `least` alike or more."""
    index, found = largest(vectors.T.tocsr(), _THREADS_A_FEATURE), []
    for block in _blocks(vectors.shape[0]):
        cosines = vectors[block] @ index
        cosines = only(cosines, cosines.data >= least)
        found.append(
            largest(only(cosines, cosines.indices != rows_of(cosines) + block.start), count)
        )
    graph = vstack(found, format="csr")
    return graph.maximum(graph.T)


def _leiden(graph: csr_array, resolution: float, *, modularity: bool) -> Ints:
    """By modularity, or else into clusters whose mean weight is above the `resolution`."""
    nodes = graph.shape[0]
    if not graph.nnz:
        return np.arange(nodes)
    graph.sort_indices()
    arrays = graph.indptr.astype(np.int64), graph.indices.astype(np.int32), graph.data.astype(float)
    # The seed is fixed, so that runs with different seeds have the same units.
    _, found = leiden_csr(
        *arrays, nodes, resolution, iterations=2, use_modularity=modularity, seed=0
    )
    return np.array([found[node] for node in range(nodes)])


def _without_singletons(labels: Ints) -> Ints:
    """Number from 0 the clusters that have several members, and dissolve the rest."""
    kept = np.bincount(labels[labels != NONE]) > 1
    return np.asarray(np.r_[np.where(kept, np.cumsum(kept) - 1, NONE), NONE][labels])


def _members(labels: Ints) -> csr_array:
    return one_hot(labels, labels.max() + 1).T.tocsr()


def _blocks(rows: int) -> list[slice]:
    return [slice(start, start + _ROWS_AT_ONCE) for start in range(0, max(rows, 1), _ROWS_AT_ONCE)]
