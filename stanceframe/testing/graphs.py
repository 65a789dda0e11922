"""The small graphs that the checks use."""

from dataclasses import replace
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from stanceframe.data.arrays import Floats, Sides, Vectors, offsets_of
from stanceframe.data.graph import Graph

_SIZES = (5, 9, 4, 8, 7, 6)
_CLIQUE = 4


def no_edge() -> Graph:
    """Three speakers who never meet."""
    return Graph.from_edges(3, [], [], [])


def copies(count: int, edges: ArrayLike, weights: ArrayLike = 1.0) -> Graph:
    """One graph many times over, each copy a part with a seed of its own."""
    ends = np.asarray(edges)
    size = int(ends.max()) + 1
    shifted = np.vstack([ends + size * copy for copy in range(count)])
    weights = np.tile(np.broadcast_to(weights, len(ends)), count)
    return Graph.from_edges(size * count, shifted[:, 0], shifted[:, 1], weights)


def mixed(signed: bool = False) -> Graph:
    """Six parts with odd cycles and uneven weights, each small enough to try every cut of."""
    rng = np.random.default_rng(0)
    starts = offsets_of(np.array(_SIZES))
    ends = np.array(
        [
            (one, other)
            for start, size in zip(starts[:-1], _SIZES, strict=True)
            for one, other in combinations(range(start, start + size), 2)
            if other == one + 1 or rng.random() < 0.5
        ]
    )
    weights = rng.uniform(0.1, 1, len(ends))
    if signed:
        weights[rng.random(len(ends)) < 0.35] *= -1
    return Graph.from_edges(starts[-1], ends[:, 0], ends[:, 1], weights)


def planted(signed: bool = False) -> tuple[Graph, Sides]:
    """Those parts, with only the edges that agree with some sides; and those sides."""
    lower, higher, weights = (whole := mixed()).edges()
    sides = np.where(np.arange(whole.n_nodes) % 2, -1, 1).astype(np.int8)
    weights = -weights * sides[lower] * sides[higher]
    graph = Graph.from_edges(len(sides), lower, higher, weights if signed else weights.clip(0))
    return graph, sides[graph.nodes]


def allies(count: int) -> tuple[Graph, Sides]:
    """Copies of two friendly cliques with one edge between, with masses; and the two cliques."""
    pairs = [*combinations(range(_CLIQUE), 2), *combinations(range(_CLIQUE, 2 * _CLIQUE), 2)]
    graph = copies(count, [*pairs, (0, _CLIQUE)], -1.0)
    masses = graph.degrees / np.sqrt(graph.sum_by_part(graph.degrees))[graph.part_of]
    blocks = csr_array((masses, (np.arange(graph.n_nodes), graph.part_of)))
    return replace(graph, masses=blocks), np.tile(
        np.repeat(np.array([1, -1], np.int8), _CLIQUE), count
    )


def scattered(graph: Graph) -> Vectors:
    """Unit vectors in no order."""
    vectors = np.random.default_rng(0).normal(size=(graph.n_nodes, 3))
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


def openers(graph: Graph) -> Sides:
    """A side for the first node of each part, and none for the rest."""
    sides = np.zeros(graph.n_nodes, np.int8)
    sides[graph.offsets[:-1]] = 1
    return sides


def maximum_cuts(graph: Graph) -> Floats:
    """For each part, by trying every cut."""
    best = []
    for part in graph.parts():
        lower, higher, weights = part.edges()
        sides = np.arange(2**part.n_nodes)[:, None] >> np.arange(part.n_nodes) & 1
        best.append(((sides[:, lower] != sides[:, higher]) @ weights).max())
    return np.array(best)
