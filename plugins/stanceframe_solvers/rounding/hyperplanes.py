"""Cut by random hyperplanes, 64 at a time, with one bit for each node and hyperplane."""

import numpy as np
from numpy.typing import NDArray

from stanceframe import Context, Floats, Graph, Ints, Sides, kernel
from stanceframe.toolkit import mix_seeds
from stanceframe_solvers import normals
from stanceframe_solvers.simd import (
    Rows,
    add_scaled,
    add_where,
    aligned_zeros,
    as_rows,
    load,
    negative_bits,
    store,
    zero,
)

_AT_ONCE = 64
# Cuts that differ by less than this share of the total weight are equal, and the first is kept.
_TIE = 1e-11


def best_cuts(graph: Graph, vectors: NDArray[np.float32], trials: int, context: Context) -> Sides:
    """For each part, the sides of the best of `trials` hyperplanes."""
    sides, words = np.zeros(graph.n_nodes, np.int8), np.empty(graph.n_nodes, np.int64)
    best = np.full(graph.n_parts, -np.inf)
    arrays = graph.indptr, graph.indices, graph.weights, graph.offsets, vectors, normals.table()
    columns = np.arange(vectors.shape[1])

    def work(first: int, stop: int) -> None:
        directions, cuts = (
            aligned_zeros(len(columns), _AT_ONCE, np.float32),
            np.empty((1, _AT_ONCE)),
        )
        scratch = directions, as_rows(directions), cuts, as_rows(cuts), words
        for done in range(0, trials, _AT_ONCE):
            # A column's numbers must not depend on how many columns the batch has.
            seeds = mix_seeds(mix_seeds(graph.seeds[first:stop], done)[:, None], columns)
            count = min(_AT_ONCE, trials - done)
            _improve(*arrays, normals.places(seeds), first, count, *scratch, best, sides)

    with context.stage("compile"):
        work(0, 0)
    context.in_chunks(work, graph.offsets)
    return sides


@kernel()
def _improve(
    indptr: Ints,
    indices: NDArray[np.int32],
    weights: Floats,
    offsets: Ints,
    vectors: NDArray[np.float32],
    table: NDArray[np.float32],
    places: Ints,
    first_part: int,
    count: int,
    directions: NDArray[np.floating],
    direction_rows: Rows,
    cuts: Floats,
    cut_rows: Rows,
    words: Ints,
    best: Floats,
    sides: Sides,
) -> None:
    """Try `count` hyperplanes on each part that has a row in `places`."""
    for index in range(len(places)):
        part = first_part + index
        first, stop = offsets[part], offsets[part + 1]
        for column in range(len(directions)):
            place = places[index, column]
            for trial in range(_AT_ONCE):
                directions[column, trial] = table[np.uint64(place + trial)]
        for node in range(first, stop):
            heights = zero(direction_rows)
            for column in range(len(directions)):
                heights = add_scaled(heights, vectors[node, column], load(direction_rows, column))
            words[node] = negative_bits(heights)

        sums, total = zero(cut_rows), 0.0
        for node in range(first, stop):
            for entry in range(indptr[node], indptr[node + 1]):
                if indices[entry] > node:
                    break
                sums = add_where(sums, words[node] ^ words[indices[entry]], weights[entry])
                total += abs(weights[entry])
        store(cut_rows, 0, sums)

        winner = -1
        for trial in range(count):
            if cuts[0, trial] > best[part] + _TIE * total:
                winner, best[part] = trial, cuts[0, trial]
        if winner >= 0:
            for node in range(first, stop):
                sides[node] = 1 - 2 * ((words[node] ^ words[first]) >> winner & 1)
