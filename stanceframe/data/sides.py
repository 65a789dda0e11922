"""The letters that name the sides."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from stanceframe.data.arrays import Sides

SIDE_NAMES = tuple("ABCDEFGHIJKL")
NO_CAMP = -1

# Each speaker's side as a place in `SIDE_NAMES`, or `NO_CAMP`.
Camps = NDArray[np.int8]


def camps_of(sides: Sides) -> Camps:
    """+1 is the first camp, and -1 the second."""
    return np.array([1, NO_CAMP, 0], np.int8)[sides + 1]


def side_letters(camps: Camps) -> pl.Series:
    return pl.Series([None, *SIDE_NAMES]).gather(camps + 1)
