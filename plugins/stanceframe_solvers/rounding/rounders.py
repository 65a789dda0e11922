"""The rounders and their options."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from annotated_types import Interval
from numpy.typing import NDArray

from stanceframe import Context, Graph, Rounder, Sides, Vectors
from stanceframe_solvers.local_search import polish
from stanceframe_solvers.rounding.axis import axis_cuts
from stanceframe_solvers.rounding.hyperplanes import best_cuts


@dataclass(kw_only=True)
class _Polishing(Rounder):
    polish: Annotated[bool, "Whether to improve the cut by local search."] = False

    def _cut(self, graph: Graph, vectors: NDArray[np.float32], context: Context) -> Sides:
        raise NotImplementedError

    def round_batch(self, graph: Graph, vectors: Vectors, context: Context) -> Sides:
        # One array type, so that each kernel is compiled once.
        sides = self._cut(graph, np.require(vectors, np.float32, ("C", "W")), context)
        return polish(graph.with_masses_as_edges(), sides, context) if self.polish else sides


@dataclass
class Hyperplane(_Polishing):
    trials: Annotated[
        int, Interval(ge=1, le=10**7), "How many hyperplanes to try; the STEM paper's text has 1."
    ] = 100

    def _cut(self, graph: Graph, vectors: NDArray[np.float32], context: Context) -> Sides:
        return best_cuts(graph, vectors, self.trials, context)


@dataclass
class PrincipalAxis(_Polishing):
    def _cut(self, graph: Graph, vectors: NDArray[np.float32], context: Context) -> Sides:
        return axis_cuts(graph, vectors, context)


@dataclass
class Cone(Hyperplane):
    diameter: Annotated[
        float,
        Interval(gt=0, le=2),
        "Keep the vectors within this cosine distance of their side's centre; 2 keeps them all.",
    ] = 0.05

    def round_batch(self, graph: Graph, vectors: Vectors, context: Context) -> Sides:
        from stanceframe.toolkit import cone_distances

        sides = super().round_batch(graph, vectors, context)
        widths = cone_distances(vectors, graph.part_of, sides)
        # The propagator needs somewhere to start, so a part keeps at least its tightest vectors.
        tightest = np.minimum.reduceat(widths, graph.offsets[:-1])
        sides[widths > np.maximum(tightest, self.diameter)[graph.part_of]] = 0
        return sides
