from dataclasses import dataclass
from typing import Annotated

import numpy as np

from stanceframe import Assessment, Assessor, Context, Interactions, Split


@dataclass
class EarlyAssessor(Assessor):
    """The share of a speaker's weight that agrees with their side."""

    doubt: Annotated[float, "Weight counted as undecided, so that one reply proves little."] = 1.0

    def assess(self, interactions: Interactions, split: Split, context: Context) -> Assessment:
        lead = -split.sides * (split.adjacency @ split.sides)
        total = abs(split.adjacency).sum(axis=1) + self.doubt
        confidence = 0.5 + lead / np.where(split.sides == 0, np.nan, 2 * total)
        return Assessment(speakers={"confidence": confidence})
