"""The solvers that the others are measured against."""

import numpy as np

from stanceframe import Context, Graph, Solution, Solver
from stanceframe.toolkit import mix_seeds
from stanceframe_solvers.propagators import Alternate


class Greedy(Solver):
    """GreedySpeaker (STEM, section 3.2): alternate along the heaviest spanning tree."""

    def solve_batch(self, graph: Graph, context: Context) -> Solution:
        unplaced = np.zeros(graph.n_nodes, np.int8)
        return Solution(sides=Alternate().propagate_batch(graph, unplaced, context))


class Random(Solver):
    def solve_batch(self, graph: Graph, context: Context) -> Solution:
        place_in_part = np.arange(graph.n_nodes) - graph.offsets[graph.part_of]
        draws = mix_seeds(graph.seeds[graph.part_of], place_in_part)
        return Solution(sides=np.where(draws >> np.uint64(63), 1, -1).astype(np.int8))
