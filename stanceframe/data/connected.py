"""Connected components. SciPy's own come with an import of all its linear algebra."""

import numpy as np
from scipy.sparse import csr_array

from stanceframe.data.arrays import Ints, read_only
from stanceframe.data.kernels import kernel


def component_labels(matrix: csr_array) -> Ints:
    """Each node's component, numbered in the order of their first nodes.

    Any stored entry joins its row and column, whatever its value and direction.
    """
    labels = np.arange(matrix.shape[0])
    # One type of index, always read-only, means one compilation.
    indices = read_only(matrix.indices.astype(np.int32, copy=False))
    _label(matrix.indptr.astype(np.int64), indices, labels)
    return labels


@kernel()
def _label(indptr: Ints, indices: Ints, parents: Ints) -> None:
    """Union-find in which a parent is never above its child; then number the roots."""
    for node in range(len(parents)):
        for at in range(indptr[node], indptr[node + 1]):
            one, other = node, indices[at]
            while parents[one] != parents[other]:
                if parents[one] < parents[other]:
                    one, other = other, one
                above, parents[one] = parents[one], parents[other]
                one = above
    count = 0
    for node in range(len(parents)):
        if parents[node] == node:
            parents[node] = count
            count += 1
        else:
            parents[node] = parents[parents[node]]
