"""Names for the arrays that components exchange."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import xxhash
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]
RandomSeeds = NDArray[np.uint64]
# +1 for side A, -1 for side B, 0 for no side.
Sides = NDArray[np.int8]
# One row of unit length a node, float32 or float64.
Vectors = NDArray[np.floating[Any]]


def offsets_of(sizes: NDArray[np.integer[Any]]) -> Ints:
    """Where each of several consecutive runs starts, and where the last one stops."""
    return np.concatenate(([0], np.cumsum(sizes, dtype=np.int64)))


def first_largest(values: NDArray[np.number], units: Ints, n_units: int) -> Ints:
    """Where each unit first has its largest value. `units` ascend, and no value is negative."""
    largest = np.zeros(n_units, values.dtype)
    np.maximum.at(largest, units, values)
    places = np.flatnonzero(values == largest[units])
    return places[np.diff(units[places], prepend=-1) > 0]


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """A view that cannot be written. Numba compiles a kernel again for each kind of array."""
    view = np.ascontiguousarray(array).view()
    view.setflags(write=False)
    return view


def derive_seeds(seed: int, names: Iterable[str]) -> RandomSeeds:
    """One seed for each name, the same on every machine and whatever the other names are."""
    return np.array([xxhash.xxh3_64_intdigest(name.encode(), seed) for name in names], np.uint64)


def mix_seeds(seeds: RandomSeeds, counters: NDArray[np.integer[Any]] | int) -> RandomSeeds:
    """Draw number `counters` from the SplitMix64 stream of each seed."""
    steps = np.atleast_1d(counters).astype(np.uint64) + np.uint64(1)
    state = seeds + steps * np.uint64(0x9E3779B97F4A7C15)
    state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    mixed: RandomSeeds = state ^ (state >> np.uint64(31))
    return mixed
