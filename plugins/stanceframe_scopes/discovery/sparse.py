"""Operations on each row of a sparse matrix."""

import numpy as np
from scipy.sparse import csr_array

from stanceframe import Floats, Ints, Mask
from stanceframe.toolkit import offsets_of

NONE = -1


def rows_of(matrix: csr_array) -> Ints:
    """The row of each entry."""
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))


def with_data(matrix: csr_array, data: Floats) -> csr_array:
    return csr_array((data.astype(np.float32), matrix.indices, matrix.indptr), shape=matrix.shape)


def only(matrix: csr_array, kept: Mask) -> csr_array:
    """The entries that are `kept`."""
    places = np.flatnonzero(kept)
    entries = matrix.data[places], matrix.indices[places], np.searchsorted(places, matrix.indptr)
    return csr_array(entries, shape=matrix.shape)


def squared_lengths(matrix: csr_array) -> Floats:
    return np.bincount(rows_of(matrix), matrix.data**2, matrix.shape[0]).astype(np.float64)


def scaled(matrix: csr_array, factors: Floats) -> csr_array:
    return with_data(matrix, matrix.data * factors[rows_of(matrix)])


def unit_rows(matrix: csr_array, shrinkage: float = 1e-12) -> csr_array:
    """Rows of length 1, or less where their squared length is small beside `shrinkage`."""
    return scaled(matrix, (squared_lengths(matrix) + shrinkage) ** -0.5)


def largest(matrix: csr_array, count: int) -> csr_array:
    """Each row's `count` largest entries, which must be positive. Of equal ones, the first."""
    rows = rows_of(matrix)
    # Positive floats sort as their bits do, so one sort of integers orders every row.
    keys = rows << 32 | ~matrix.data.astype(np.float32, copy=False).view(np.uint32)
    last = np.minimum(matrix.indptr[:-1] + count, matrix.indptr[1:]) - 1
    cutoffs = np.sort(keys)[last[rows]]
    places = np.flatnonzero(keys <= cutoffs)
    places = places[np.argsort(keys[places], kind="stable")]
    starts = np.searchsorted(rows[places], np.arange(matrix.shape[0]))
    kept = np.zeros(matrix.nnz, np.bool_)
    kept[places[np.arange(len(places)) - starts[rows[places]] < count]] = True
    return only(matrix, kept)


def one_hot(labels: Ints, width: int) -> csr_array:
    """A row for each label, which is empty for `NONE`."""
    has = labels != NONE
    entries = np.ones(has.sum(), np.float32), labels[has], offsets_of(has.astype(np.int64))
    return csr_array(entries, shape=(len(labels), width))
