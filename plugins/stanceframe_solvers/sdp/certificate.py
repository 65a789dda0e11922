"""Prove an upper bound on the relaxation, and so on every cut.

If W + Diag(z) is positive semidefinite, no cut exceeds (sum(W) + sum(z)) / 4. The solver's dual
values nearly make it so. Each is raised by a shift times its node's strength, on a rising ladder
of shifts, until a Cholesky factorisation runs to its end: a proof, as no eigenvalue estimate is.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array

from stanceframe import Context, Floats, Ints, Mask, Vectors, kernel
from stanceframe.toolkit import mix_seeds, offsets_of
from stanceframe_solvers.sdp.reduction import Reduction

# The most nodes, and the largest dense factor, of a proof.
_CHEAP_PROOF = 25_000, 3_000
_LARGEST_PROOF = 500_000, 12_000
# Parts up to this size are factorised in one compiled loop.
_SMALL = 200
_RUNG = 4.0
# The shift that a proof needs is seldom this many times the estimate.
_MARGIN = 1.5
# Any shift above 2 makes the matrix diagonally dominant.
_LAST_SHIFT = 2 * _RUNG
# Sparse elimination stops at this size or density, where LAPACK is faster.
_DENSE_ENOUGH = 1500
_DENSITY = 0.05
# `Graph` rounds each weight by less than this share.
_WEIGHT_ERROR = 2.0**-40


class _TooDenseError(Exception):
    """Elimination would leave a larger dense matrix than is allowed."""


def proven_bounds(
    reduction: Reduction,
    vectors: Vectors,
    duals: Floats,
    first_shift: float,
    context: Context,
    *,
    thorough: bool,
) -> Floats:
    """For each part, a bound, or NaN where the proof would cost too much.

    `vectors` and `duals` have a row for each node of `reduction.rest`.
    """
    most_nodes, dense_limit = _LARGEST_PROOF if thorough else _CHEAP_PROOF
    graph, strengths = reduction.rest, reduction.strengths
    shifts = np.full(graph.n_parts, np.nan)
    small = np.flatnonzero(graph.sizes <= _SMALL)

    def prove_small(first: int, stop: int) -> None:
        arrays = graph.indptr, graph.indices, graph.weights, graph.offsets, duals, strengths
        _least_shifts(*arrays, small[first:stop], first_shift, np.empty(_SMALL**2), shifts)

    with context.stage("compile"):
        prove_small(0, 0)
    context.in_chunks(prove_small, offsets_of(graph.sizes[small] ** 2))
    for part in np.flatnonzero((graph.sizes > _SMALL) & (graph.sizes <= most_nodes)).tolist():
        nodes = slice(*graph.offsets[part : part + 2])
        matrix = graph.part(part).to_scipy().sorted_indices() + diags_array(duals[nodes])
        guess = _MARGIN * _likely_shift(matrix, strengths[nodes], vectors[nodes])
        shifts[part] = _least_shift(matrix, strengths[nodes], max(guess, first_shift), dense_limit)

    # A factorisation that ends in floating point is exact for a matrix whose entries differ by at
    # most about (n + 1) u sqrt(a_ii a_jj) (Demmel 1989), which a shift of n times that covers.
    unit_error = np.finfo(np.float64).eps
    shifts += (1 + shifts) * (graph.sizes + 2) ** 2 * unit_error + 2 * _WEIGHT_ERROR
    settled_error = _WEIGHT_ERROR + reduction.settled_edges * unit_error
    gaps: Floats = shifts * graph.sum_by_part(strengths) / 4 + reduction.settled * settled_error
    return reduction.objective(duals) + gaps


@kernel()
def _least_shifts(
    indptr: Ints,
    indices: NDArray[np.int32],
    weights: Floats,
    offsets: Ints,
    duals: Floats,
    strengths: Floats,
    parts: Ints,
    first_shift: float,
    matrix: Floats,
    shifts: Floats,
) -> None:
    for part in parts:
        first, size = offsets[part], offsets[part + 1] - offsets[part]
        shift = first_shift
        while shift <= _LAST_SHIFT:
            for cell in range(size * size):
                matrix[cell] = 0.0
            for row in range(size):
                node = first + row
                matrix[row * size + row] = duals[node] + shift * strengths[node]
                for entry in range(indptr[node], indptr[node + 1]):
                    matrix[row * size + indices[entry] - first] = weights[entry]
            if _factorises(matrix, size):
                shifts[part] = shift
                break
            shift *= _RUNG


@kernel()
def _factorises(matrix: Floats, size: int) -> bool:
    """Run Cholesky on the upper triangle of a flat matrix, skipping zeros."""
    for pivot in range(size):
        top = pivot * size
        if not matrix[top + pivot] > 0:
            return False
        root = np.sqrt(matrix[top + pivot])
        # From the right, so that each row finds the entries it needs already divided.
        for row in range(size - 1, pivot, -1):
            if matrix[top + row]:
                factor = matrix[top + row] = matrix[top + row] / root
                for column in range(row, size):
                    below, above = np.uint64(row * size + column), np.uint64(top + column)
                    matrix[below] -= factor * matrix[above]
    return True


def _likely_shift(matrix: csr_array, strengths: Floats, vectors: Vectors) -> float:
    """The shift that the span of the solution's columns needs. No smaller one can succeed."""
    roots = np.sqrt(strengths)[:, None]
    basis = np.linalg.qr(vectors[:, vectors.any(axis=0)] * roots)[0] / roots
    return -float(np.linalg.eigvalsh(basis.T @ (matrix @ basis))[0])


def _least_shift(matrix: csr_array, strengths: Floats, shift: float, dense_limit: int) -> float:
    try:
        while shift <= _LAST_SHIFT:
            if _is_positive_definite(matrix + diags_array(shift * strengths), dense_limit):
                return shift
            shift *= _RUNG
    except _TooDenseError:
        pass
    return np.nan


def _is_positive_definite(matrix: csr_array, dense_limit: int) -> bool:
    """Cholesky by multiple minimum degree: sparse rounds, then LAPACK on what is left."""
    while (size := matrix.shape[0]) > min(_DENSE_ENOUGH, dense_limit):
        if matrix.nnz > _DENSITY * min(size, dense_limit) ** 2:
            break
        diagonal = matrix.diagonal()
        if not (diagonal > 0).all():
            return False
        pivots = _sparse_pivots(matrix)
        others = matrix[~pivots]
        factor = others[:, pivots] @ diags_array(1 / np.sqrt(diagonal[pivots]))
        matrix = others[:, ~pivots] - factor @ factor.T
    if size > dense_limit:
        raise _TooDenseError
    if size == 0:
        return True
    from scipy.linalg.lapack import dpotrf

    factor, failed = dpotrf(matrix.toarray().T, lower=True, clean=False, overwrite_a=True)
    return not failed and bool(np.isfinite(factor.diagonal()).all())


def _sparse_pivots(matrix: csr_array) -> Mask:
    """Rows with few entries, no two of them neighbours. Each row must hold its diagonal."""
    counts = np.diff(matrix.indptr)
    size = len(counts)
    # Ties go by a shuffle: in a grid's own order, only a corner would be a local minimum.
    order = np.lexsort((mix_seeds(np.zeros(1, np.uint64), np.arange(size)), counts))
    priorities = np.argsort(order)
    least_nearby = np.minimum.reduceat(priorities[matrix.indices], matrix.indptr[:-1])
    pivots: Mask = (priorities == least_nearby) & (counts <= np.median(counts))
    return pivots
