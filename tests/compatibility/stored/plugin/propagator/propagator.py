from dataclasses import dataclass
from typing import Annotated

import numpy as np

from stanceframe import Context, Graph, Propagator, Sides


@dataclass
class EarlyPropagator(Propagator):
    """Spreads sides outwards, one ring of neighbours at a time."""

    rings: Annotated[int, "How many steps from a placed speaker a side may spread."] = 100

    def propagate(self, graph: Graph, sides: Sides, context: Context) -> Sides:
        weights = graph.to_scipy()  # Positive is opposition.
        for _ in range(self.rings):
            wider = np.where(sides == 0, -np.sign(weights @ sides), sides).astype(np.int8)
            if np.array_equal(wider, sides):
                break
            sides = wider
        return sides
