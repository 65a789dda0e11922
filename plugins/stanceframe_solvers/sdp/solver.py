"""The `sdp` solver: its options, its choice of rank, and when it proves a bound."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from annotated_types import Interval

from stanceframe import Context, Floats, Graph, Ints, Mask, Solution, Solver
from stanceframe_solvers.normals import LONGEST_READ
from stanceframe_solvers.sdp.certificate import proven_bounds
from stanceframe_solvers.sdp.masses import solve_with_masses
from stanceframe_solvers.sdp.mixing import Mixing
from stanceframe_solvers.sdp.reduction import Reduction

# The automatic rank stops doubling at this, or when a part's vectors would hold more numbers.
_HIGHEST_RANK = 128
_MOST_NUMBERS = 1 << 25
_GRAM_ROWS = 1 << 15


@dataclass
class Sdp(Solver):
    tolerance: Annotated[
        float, Interval(ge=1e-14, lt=1), "The relative gap to the optimum at which to stop."
    ] = 1e-6
    rank: Annotated[
        Annotated[int, Interval(ge=2, le=LONGEST_READ)] | None,
        "The vectors' dimension. By default it grows until the solution leaves some unused.",
    ] = None
    relaxation: Annotated[
        Annotated[float, Interval(ge=1, lt=2)] | None,
        "The over-relaxation; 1 is the plain Mixing method. By default it follows the convergence.",
    ] = None
    max_sweeps: Annotated[
        int, Interval(ge=1, le=10**9), "The most passes over a graph at each rank."
    ] = 20_000
    certify: Annotated[
        bool | None, "Whether to prove an upper bound. By default, wherever that is cheap."
    ] = None
    quick_above: Annotated[
        Annotated[int, Interval(ge=0)] | None,
        "A graph with more edges gets rank 4 and a loose tolerance: its sides settle long before "
        "its objective does. It has no bound.",
    ] = None

    def solve_batch(self, graph: Graph, context: Context) -> Solution:
        edges = np.diff(graph.indptr[graph.offsets]) // 2
        is_quick = edges > (np.inf if self.quick_above is None else self.quick_above)
        context.note("graphs solved loosely, being above solver.quick_above", is_quick.sum())
        is_whole = is_quick.copy()
        if graph.masses is not None:
            is_whole |= graph.sum_by_part(np.diff(graph.masses.indptr)) > 0
        if not is_whole.any():
            return self._solve_sparse(replace(graph, masses=None), context)
        chosen, goals = is_whole[graph.part_of], (self.rank, self.tolerance, self.max_sweeps)
        whole = solve_with_masses(graph.subgraph(chosen), is_quick[is_whole], *goals, context)
        if is_whole.all():
            return whole
        rest = self._solve_sparse(replace(graph.subgraph(~chosen), masses=None), context)
        return _interleaved(graph, is_whole, whole, rest)

    def _solve_sparse(self, graph: Graph, context: Context) -> Solution:
        with context.stage("compile"):
            Reduction.compile()
        reduction = Reduction.of(graph)
        mixing = Mixing(reduction, self.tolerance, self.relaxation, self.max_sweeps)
        ranks = self._first_ranks(reduction.rest.sizes)
        while (ranks > mixing.ranks).any():
            mixing.solve(ranks, context)
            if self.rank is None:
                ranks = self._next_ranks(mixing, context)
        context.note(
            "graphs reached solver.max_sweeps before solver.tolerance", (~mixing.converged).sum()
        )
        return Solution(
            vectors=reduction.expand(mixing.vectors[:, : ranks.max(initial=0)]),
            value=reduction.objective(mixing.duals),
            bound=self._bounds(reduction, mixing, context),
        )

    def _first_ranks(self, sizes: Ints) -> Ints:
        if self.rank is not None:
            return np.minimum(sizes, self.rank)
        # Some optimum has a rank below sqrt(2n). In practice it is nearer n**0.37.
        enough = np.minimum(np.ceil(np.sqrt(2 * sizes)).astype(np.int64) + 1, sizes)
        usual = np.select([sizes <= 1_000, sizes <= 30_000], [16, 32], 64)
        affordable = np.where(sizes * usual > _MOST_NUMBERS, 32, usual)
        return np.minimum(enough, affordable)

    def _next_ranks(self, mixing: Mixing, context: Context) -> Ints:
        """Double the rank of each part that fills all its dimensions.

        A local optimum that leaves a dimension unused is the global one (Journée et al. 2010).
        """
        graph, ranks = mixing.graph, mixing.ranks.copy()
        for part in np.flatnonzero(mixing.converged & (ranks * (ranks + 1) < 2 * graph.sizes)):
            first, stop = graph.offsets[part : part + 2]
            size, rank = stop - first, ranks[part]
            sample = mixing.vectors[first : stop : size // _GRAM_ROWS + 1, :rank].astype(float)
            least_share = np.linalg.eigvalsh(sample.T @ sample)[0] * rank / len(sample)
            # The gap that a lack of rank leaves is at most about a hundredth of the share squared.
            if least_share**2 / 100 > self.tolerance:
                if rank < _HIGHEST_RANK and 2 * rank * size <= _MOST_NUMBERS:
                    ranks[part] *= 2
                else:
                    context.note(
                        "graphs may be short of solver.tolerance, since their rank was limited "
                        "to save memory; solver.rank raises it",
                        1,
                    )
        return ranks

    def _bounds(self, reduction: Reduction, mixing: Mixing, context: Context) -> Floats | float:
        if self.certify is False or context.auxiliary:
            return np.nan
        with context.stage("certify"):
            bounds = proven_bounds(
                reduction,
                mixing.vectors,
                mixing.duals,
                self.tolerance,
                context,
                thorough=bool(self.certify),
            )
        if self.certify:
            context.note("graphs have no bound, being too large to certify", np.isnan(bounds).sum())
        return bounds


def _interleaved(graph: Graph, is_first: Mask, first: Solution, second: Solution) -> Solution:
    """One solution from those of the parts that `is_first` marks, and of the others."""
    blocks = [np.asarray(each.vectors) for each in (first, second)]
    width = max(block.shape[1] for block in blocks)
    vectors = np.zeros((graph.n_nodes, width), np.result_type(*blocks))
    values, bounds = np.empty((2, graph.n_parts))
    for parts, solution, block in zip((is_first, ~is_first), (first, second), blocks, strict=True):
        vectors[parts[graph.part_of], : block.shape[1]] = block
        values[parts], bounds[parts] = solution.value, solution.bound
    return Solution(vectors=vectors, value=values, bound=bounds)
