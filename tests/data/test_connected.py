import numpy as np
import pytest
from scipy.sparse import random_array
from scipy.sparse.csgraph import connected_components

from stanceframe.toolkit import component_labels


@pytest.mark.parametrize("degree", [0, 0.3, 0.6, 1, 3])
def test_components_are_those_of_scipy(degree):
    for seed in range(20):
        matrix = random_array((200, 200), density=degree / 200, rng=seed, format="csr")
        expected = connected_components(matrix, directed=False)[1]
        assert np.array_equal(component_labels(matrix), expected)
