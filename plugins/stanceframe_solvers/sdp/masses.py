"""The Mixing method on graphs with masses, whose dense term is kept as one sum for each block.

Every node then feels every other, so none can be eliminated, and no bound is proved. A large
graph that is solved loosely comes here too, since eliminating would cost more than its few sweeps.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from stanceframe import Context, Floats, Graph, Ints, Mask, Solution, kernel
from stanceframe.toolkit import mix_seeds
from stanceframe_solvers.sdp.sweeps import LOOKAHEAD
from stanceframe_solvers.simd import (
    Rows,
    add_scaled,
    aligned_zeros,
    as_rows,
    dot,
    load,
    prefetch,
    scaled,
    store,
    zero,
)

# Camps of allies take few dimensions, and each one more costs memory traffic.
_RANK = 8
_QUICK_RANK, _QUICK_TOLERANCE = 4, 2e-3
_LEAST_TOLERANCE = 1e-7


class _Problem(NamedTuple):
    indptr: NDArray[np.uint64]
    indices: NDArray[np.int32]
    weights: Floats
    mass_indptr: Ints
    blocks: Ints
    masses: NDArray[np.float32]
    vectors: Rows
    # For each block, the sum of its nodes' vectors, each times its mass.
    sums: Rows


def solve_with_masses(
    graph: Graph,
    is_quick: Mask,
    rank: int | None,
    tolerance: float,
    max_sweeps: int,
    context: Context,
) -> Solution:
    masses = csr_array((graph.n_nodes, 1)) if graph.masses is None else graph.masses
    ranks = np.where(is_quick, _QUICK_RANK, _RANK) if rank is None else np.full(graph.n_parts, rank)
    tolerances = np.maximum(tolerance, np.where(is_quick, _QUICK_TOLERANCE, _LEAST_TOLERANCE))
    width = max(1 << int(ranks.max() - 1).bit_length(), _QUICK_RANK)
    vectors, sums = (aligned_zeros(rows, width, np.dtype(np.float32)) for rows in masses.shape)
    _start(graph, ranks, vectors)
    sums[:] = masses.T @ vectors
    problem = _Problem(
        graph.indptr.view(np.uint64),
        np.concatenate((graph.indices, np.zeros(LOOKAHEAD, np.int32))),
        graph.weights,
        masses.indptr.astype(np.int64),
        masses.indices.astype(np.int64),
        masses.data.astype(np.float32),
        as_rows(vectors),
        as_rows(sums),
    )
    values = np.empty(graph.n_parts)

    def work(first: int, stop: int) -> None:
        parts = slice(first, stop)
        _converge(
            problem, graph.offsets[first : stop + 1], tolerances[parts], max_sweeps, values[parts]
        )

    with context.stage("compile"):
        work(0, 0)
    context.in_chunks(work, graph.offsets)
    return Solution(vectors=vectors[:, : ranks.max()], value=values)


def _start(graph: Graph, ranks: Ints, vectors: NDArray[np.float32]) -> None:
    places = np.arange(graph.n_nodes) - graph.offsets[graph.part_of]
    draws = mix_seeds(graph.seeds[graph.part_of], places)
    for first in range(0, ranks.max(), 4):
        noise = mix_seeds(draws, first).view(np.int16).reshape(-1, 4)
        vectors[:, first : first + 4] = noise + np.float32(0.5)
    vectors *= np.arange(vectors.shape[1]) < ranks[graph.part_of, None]
    vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]


@kernel()
def _converge(
    problem: _Problem, offsets: Ints, tolerances: Floats, max_sweeps: int, values: Floats
) -> None:
    """Sweep each part until its gains are small and falling. `values` are of the edges alone."""
    indptr, indices, weights, mass_indptr, blocks, masses, vectors, sums = problem
    for part in range(len(values)):
        last_gain = 0.0
        for _ in range(max_sweeps):
            gain = force = value = 0.0
            for node in range(offsets[part], offsets[part + 1]):
                push, old = zero(vectors), load(vectors, node)
                for entry in range(indptr[node], indptr[node + 1]):
                    prefetch(vectors, indices[entry + np.uint64(LOOKAHEAD)])
                    push = add_scaled(push, weights[entry], load(vectors, indices[entry]))
                    value += weights[entry]
                value -= dot(push, old)
                for entry in range(mass_indptr[node], mass_indptr[node + 1]):
                    others = add_scaled(load(sums, blocks[entry]), -masses[entry], old)
                    push = add_scaled(push, masses[entry], others)
                length = np.sqrt(dot(push, push))
                if length > 0:
                    new = scaled(np.float32(-1) / length, push)
                    store(vectors, node, new)
                    step = add_scaled(new, -1, old)
                    for entry in range(mass_indptr[node], mass_indptr[node + 1]):
                        moved = add_scaled(load(sums, blocks[entry]), masses[entry], step)
                        store(sums, blocks[entry], moved)
                    gain += length * dot(step, step) / 2
                    force += length
            values[part] = value / 4
            if gain <= tolerances[part] * force and gain <= last_gain:
                break
            last_gain = gain
