from dataclasses import dataclass
from typing import Annotated

import numpy as np

from stanceframe import Context, Graph, Solution, Solver


@dataclass
class EarlySolver(Solver):
    """Moves one node at a time to the side that cuts more."""

    moves: Annotated[int, "The most moves, for each node."] = 10

    def solve(self, graph: Graph, context: Context) -> Solution:
        weights = graph.to_scipy()  # Positive is opposition.
        sides = context.rng().choice(np.array([1, -1], np.int8), graph.n_nodes)
        for _ in range(self.moves * graph.n_nodes):
            gains = sides * (weights @ sides)
            if gains.max() <= 0:
                break
            sides[gains.argmax()] *= -1
        return Solution(sides=sides)
