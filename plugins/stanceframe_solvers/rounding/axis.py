"""Cut across each part's principal axis."""

import numpy as np
from numpy.typing import NDArray

from stanceframe import Context, Floats, Graph, Ints, Sides, kernel

# Power iteration stops here at the latest. Among axes of equal weight, as symmetric graphs
# have, it then stays near its start and does not follow the solver's rounding errors.
_MOST_STEPS = 200
_STILL = 1e-12
# A cosine below this is within the solver's error of zero.
_ORTHOGONAL = 2e-3


def axis_cuts(graph: Graph, vectors: NDArray[np.float32], context: Context) -> Sides:
    sides, width = np.zeros(graph.n_nodes, np.int8), vectors.shape[1]
    strengths = graph.strengths
    heights = np.empty(graph.n_nodes)

    def work(first: int, stop: int) -> None:
        offsets = graph.offsets[first : stop + 1]
        scratch = np.empty((width, width)), np.empty(width), np.empty(width)
        _project(offsets, vectors, strengths, *scratch, heights)
        _take_sides(graph.indptr, graph.indices, graph.weights, offsets, heights, sides)

    with context.stage("compile"):
        work(0, 0)
    context.in_chunks(work, graph.offsets)
    return sides


@kernel()
def _project(
    offsets: Ints,
    vectors: NDArray[np.float32],
    strengths: Floats,
    moments: Floats,
    axis: Floats,
    image: Floats,
    heights: Floats,
) -> None:
    """Set each node's height along the top eigenvector of sum(strength * v v')."""
    for part in range(len(offsets) - 1):
        first, stop, rank = offsets[part], offsets[part + 1], 0
        for node in range(first, stop):
            for column in range(rank, len(axis)):
                if vectors[node, column]:
                    rank = column + 1
        for row in range(rank):
            axis[row] = image[row] = 0.0
            for column in range(rank):
                moments[row, column] = 0.0

        # Start from the sum of the vectors, each turned towards the sum so far. That does not
        # depend on how the solution happens to be rotated.
        for node in range(first, stop):
            along = squared = 0.0
            for row in range(rank):
                along += image[row] * vectors[node, row]
                squared += image[row] * image[row]
            turn = -1.0 if along < -_ORTHOGONAL * np.sqrt(squared) else 1.0
            for row in range(rank):
                weighted = strengths[node] * vectors[node, row]
                image[row] += turn * weighted
                for column in range(rank):
                    moments[row, column] += weighted * vectors[node, column]

        for _ in range(_MOST_STEPS):
            squared = along = 0.0
            for row in range(rank):
                squared += image[row] * image[row]
                along += image[row] * axis[row]
            length = np.sqrt(squared)
            if along >= (1 - _STILL) * length:
                break
            for row in range(rank):
                axis[row] = image[row] / length
            for row in range(rank):
                along = 0.0
                for column in range(rank):
                    along += moments[row, column] * axis[column]
                image[row] = along

        for node in range(first, stop):
            along = 0.0
            for row in range(rank):
                along += axis[row] * vectors[node, row]
            heights[node] = along


@kernel()
def _take_sides(
    indptr: Ints,
    indices: NDArray[np.int32],
    weights: Floats,
    offsets: Ints,
    heights: Floats,
    sides: Sides,
) -> None:
    """Go by the sign of the height. Nodes on the boundary then choose, in order, by the cut."""
    for node in range(offsets[0], offsets[-1]):
        if abs(heights[node]) > _ORTHOGONAL:
            sides[node] = 1 if heights[node] > 0 else -1
    for node in range(offsets[0], offsets[-1]):
        if sides[node] == 0:
            opposed = 0.0
            for entry in range(indptr[node], indptr[node + 1]):
                opposed += weights[entry] * sides[indices[entry]]
            sides[node] = -1 if opposed > 0 else 1
