"""Drive the Mixing method over a batch: precision, starting vectors, rank and threads."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from stanceframe import Context, Ints, Vectors, kernel
from stanceframe.toolkit import offsets_of
from stanceframe_solvers import normals
from stanceframe_solvers.normals import PERIOD
from stanceframe_solvers.sdp import sweeps
from stanceframe_solvers.sdp.reduction import LAST_COLOUR, Reduction
from stanceframe_solvers.simd import aligned_zeros, as_rows

_NARROWEST = 16
_FLOAT32_TOLERANCE = 1e-8
# The length of the new columns when a solution is widened.
_NUDGE = 0.2
# A part with more entries than this is swept on threads, a block of nodes at a time.
_GIANT_ENTRIES = 1 << 20
_BLOCK_NODES = 1 << 13


class Mixing:
    """The vectors of a reduced graph, improved in place. All parts start at rank 0."""

    def __init__(
        self, reduction: Reduction, tolerance: float, relaxation: float | None, max_sweeps: int
    ) -> None:
        self.graph = graph = reduction.rest
        self._colours, self._strengths = reduction.colours, reduction.strengths
        self._relaxation, self._max_sweeps = float(relaxation or 0), max_sweeps
        self._bases, self._tolerance = reduction.bases, float(tolerance)
        precision = np.float32 if tolerance >= _FLOAT32_TOLERANCE else np.float64
        shares = graph.weights / np.repeat(self._strengths, graph.degrees)
        self._shares: Vectors = shares.astype(precision)
        self._indices = np.concatenate((graph.indices, np.zeros(sweeps.LOOKAHEAD, np.int32)))

        self.vectors = np.zeros((graph.n_nodes, 0), precision)
        self.ranks = np.zeros(graph.n_parts, np.int64)
        self.duals = np.zeros(graph.n_nodes)
        self.converged = np.ones(graph.n_parts, np.bool_)

    def solve(self, ranks: Ints, context: Context) -> None:
        """Widen each part whose rank is below its entry in `ranks`, and iterate on it."""
        growing = ranks > self.ranks
        widths = growing * 2 ** np.ceil(np.log2(np.maximum(ranks, _NARROWEST))).astype(np.int64)
        narrow = self.vectors
        if widths.max() > narrow.shape[1]:
            self.vectors = aligned_zeros(len(narrow), widths.max(), narrow.dtype)
            self.vectors[:, : narrow.shape[1]] = narrow
        self.converged[growing] = False
        for width in np.unique(widths[growing]).tolist():
            self._solve_parts(np.flatnonzero(widths == width), ranks, width, context)
        self.ranks = np.maximum(self.ranks, ranks)

    def _solve_parts(self, parts: Ints, ranks: Ints, width: int, context: Context) -> None:
        graph, offsets = self.graph, self.graph.offsets
        problem = sweeps.Problem(
            graph.indptr.view(np.uint64),
            self._indices,
            self._shares,
            self._strengths,
            as_rows(self.vectors.reshape(-1, width)),
            self.vectors.shape[1] // width,
            100 * float(np.finfo(self.vectors.dtype).eps),
        )
        noise = normals.table(), normals.places(graph.seeds)
        goals = self._bases, self._tolerance, self._relaxation, self._max_sweeps

        def start(chosen: Ints) -> None:
            _widen(self.vectors, chosen, offsets, self.ranks, ranks, *noise)

        def iterate(chosen: Ints) -> None:
            sweeps.converge(problem, chosen, offsets, *goals, self.converged)

        def finish(chosen: Ints) -> None:
            sweeps.measure(problem, chosen, offsets, graph.weights, self.duals)

        def run(chosen: Ints) -> None:
            start(chosen)
            iterate(chosen)
            finish(chosen)

        with context.stage("compile"):
            run(parts[:0])
        entries = np.diff(graph.indptr[offsets])[parts]
        giant = entries > _GIANT_ENTRIES
        ordinary = parts[~giant]
        context.in_chunks(
            lambda first, stop: run(ordinary[first:stop]), offsets_of(entries[~giant])
        )
        start(parts[giant])
        for part in parts[giant]:
            self.converged[part] = self._converge_on_threads(problem, part, context)
        finish(parts[giant])

    def _converge_on_threads(self, problem: sweeps.Problem, part: int, context: Context) -> bool:
        """As `sweeps.converge`. Nodes of one colour are not neighbours, so no update races."""
        classes, size = self._colour_blocks(part), self.graph.sizes[part]
        relaxation, last_motion = self._relaxation or sweeps.FIRST_RELAXATION, 0.0
        for count in range(1, self._max_sweeps + 1):
            context.progress("Sweeps", count, None)
            sums = [_sweep_blocks(problem, each, relaxation, context) for each in classes]
            motion, force = np.concatenate(sums).sum(axis=0)
            gap = sweeps.gap_left(count, relaxation, motion, force, self._bases[part])
            if converged := bool(gap <= self._tolerance):
                break
            if not self._relaxation:
                relaxation = sweeps.faster(relaxation, motion, last_motion, size)
            last_motion = motion
        context.progress("Sweeps", count, count)
        return converged

    def _colour_blocks(self, part: int) -> list[Ints]:
        """For each colour, the bounds of blocks that may be swept at the same time."""
        first, stop = self.graph.offsets[part : part + 2]
        bounds = first + np.searchsorted(self._colours[first:stop], np.arange(LAST_COLOUR + 1))
        classes = [np.r_[low:high:_BLOCK_NODES, high] for low, high in pairwise(bounds)]
        return [each for each in [*classes, np.array([bounds[-1], stop])] if each[-1] > each[0]]


def _sweep_blocks(
    problem: sweeps.Problem, bounds: Ints, relaxation: float, context: Context
) -> NDArray[np.float64]:
    # A sum for each block keeps the total the same on any number of threads.
    sums = np.empty((len(bounds) - 1, 2))

    def work(first: int, stop: int) -> None:
        for block in range(first, stop):
            sums[block] = sweeps.sweep(problem, bounds[block], bounds[block + 1], relaxation)

    context.in_chunks(work, bounds)
    return sums


@kernel()
def _widen(
    vectors: Vectors,
    parts: Ints,
    offsets: Ints,
    old_ranks: Ints,
    ranks: Ints,
    table: NDArray[np.float32],
    places: Ints,
) -> None:
    """Fill the new columns with noise, and bring each row back to unit length."""
    for part in parts:
        old, new, place = old_ranks[part], ranks[part], places[part]
        size = _NUDGE / np.sqrt(new - old)
        for node in range(offsets[part], offsets[part + 1]):
            squared = 1.0 if old else 0.0
            for column in range(old, new):
                vectors[node, column] = size * table[place + column]
                squared += vectors[node, column] * vectors[node, column]
            place = (place + new) % PERIOD
            shrink = 1 / np.sqrt(squared)
            for column in range(new):
                vectors[node, column] *= shrink
