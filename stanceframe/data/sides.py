"""The letters that name the sides, and the evidence for more than two."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from stanceframe.data.arrays import Floats, Ints, Mask, Sides

SIDE_NAMES = tuple("ABCDEFGHIJKL")
# The column that counts each side's speakers.
SIDE_SIZES = {side: f"side_{side.lower()}" for side in SIDE_NAMES}
NO_CAMP = -1

# Each speaker's side as a place in `SIDE_NAMES`, or `NO_CAMP`.
Camps = NDArray[np.int8]


@dataclass(frozen=True, eq=False)
class CampEvidence:
    """What stands behind the camps of the units that have more than two."""

    # For each unit, its number of camps. The rest means nothing where that is 2.
    counts: Ints
    # For each speaker, the chance that their camp is right, leaving out any label of their own.
    # It is NaN in a unit of two.
    probabilities: Floats
    # For each unit, from held-out links: whether even its two closest camps are clearly apart,
    are_apart: Mask
    # and three rows: how far links follow the camps, with its error and degrees of freedom.
    agreement: Floats


def camps_of(sides: Sides) -> Camps:
    """+1 is the first camp, and -1 the second."""
    return np.array([1, NO_CAMP, 0], np.int8)[sides + 1]


def side_letters(camps: Camps) -> pl.Series:
    return pl.Series([None, *SIDE_NAMES]).gather(camps + 1)
