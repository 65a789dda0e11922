from dataclasses import dataclass
from typing import Annotated

import numpy as np

from stanceframe import Context, Graph, Rounder, Sides, Vectors


@dataclass
class EarlyRounder(Rounder):
    """The sign along the vector of the best-connected speaker."""

    margin: Annotated[float, "A smaller cosine than this is left to the propagator."] = 0.1

    def round(self, graph: Graph, vectors: Vectors, context: Context) -> Sides:
        cosines = vectors @ vectors[graph.degrees.argmax()]
        return np.where(np.abs(cosines) < self.margin, 0, np.sign(cosines)).astype(np.int8)
