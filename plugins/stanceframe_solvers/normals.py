"""A fixed table of Gaussian numbers, which kernels read from a place that a seed picks."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from stanceframe import Ints, RandomSeeds

# A prime, so that no stride through the table falls into a short cycle.
PERIOD = 65_521
LONGEST_READ = 256


@cache
def table() -> NDArray[np.float32]:
    """Enough numbers to read `LONGEST_READ` in a row from any place below `PERIOD`."""
    # RandomState's stream is the same in every NumPy release.
    return np.random.RandomState(0).standard_normal(PERIOD + LONGEST_READ).astype(np.float32)


def places(seeds: RandomSeeds) -> Ints:
    return (seeds % np.uint64(PERIOD)).astype(np.int64)
