"""From a graph to sides: reduce, solve, round, propagate."""

from dataclasses import dataclass, replace

import numpy as np

from stanceframe.config.composition import Choice, Composition
from stanceframe.data.arrays import Floats, Mask, Sides
from stanceframe.data.connected import component_labels
from stanceframe.data.graph import Graph
from stanceframe.data.interactions import Interactions
from stanceframe.data.outcomes import Solution, Split
from stanceframe.errors import InputError
from stanceframe.pipeline.contracts import as_sides, of_type, running, with_rows
from stanceframe.pipeline.pieces import align_pieces
from stanceframe.pipeline.stage_cache import UNSHARED, Stages
from stanceframe.plugin.context import Context


@dataclass(frozen=True)
class Splitter:
    """What `Context.solve` calls."""

    composition: Composition

    def __call__(self, interactions: Interactions, context: Context) -> Split:
        return split_graph(interactions.graph(context.seed), self.composition, context)


def split_graph(
    graph: Graph, composition: Composition, context: Context, stages: Stages = UNSHARED
) -> Split:
    """Give sides to every part of `graph`. The first node with a side in each part gets +1."""
    run = stages.run
    in_core, core = run(
        "reduce", "reducer", composition, context, lambda own: _reduce(graph, composition, own)
    )
    solution = run(
        "solve", "solver", composition, context, lambda own: _solve(core, composition, own)
    )
    placed = np.zeros(graph.n_nodes, np.int8)
    placed[in_core] = run(
        "round",
        "rounder",
        composition,
        context,
        lambda own: _round(core, solution, composition, own),
    )

    def finish(own: Context) -> Split:
        sides = _propagate(graph, _aligned(graph, in_core, core, placed), composition, own)
        return _assemble(graph, in_core, core, solution, placed, sides)

    return run("propagate", "propagator", composition, context, finish)


def _reduce(graph: Graph, composition: Composition, context: Context) -> tuple[Mask, Graph]:
    in_core = graph.degrees > 0
    if in_core.any():
        with running(composition.choices["reducer"]) as reducer:
            kept = with_rows(reducer.reduce_batch(graph, context), graph.n_nodes)
            in_core &= np.asarray(kept, np.bool_)
    return in_core, graph.subgraph(in_core)


def _solve(core: Graph, composition: Composition, context: Context) -> Solution:
    choice = composition.choices["solver"]
    if not core.n_nodes:
        return Solution(sides=np.zeros(0, np.int8))
    limit = choice.descriptor.max_nodes
    if limit is not None and core.sizes.max() > limit:
        raise InputError(
            f"{choice.descriptor} takes at most {limit:,} nodes, but one graph has "
            f"{core.sizes.max():,}; use solver=sdp"
        )
    with running(choice) as solver:
        solution = of_type(solver.solve_batch(_as_seen_by(choice, core), context), Solution)
        if solution.vectors is None:
            return replace(solution, sides=as_sides(solution.sides, core.n_nodes))
        with_rows(solution.vectors, core.n_nodes)
        return solution


def _round(core: Graph, solution: Solution, composition: Composition, context: Context) -> Sides:
    if solution.sides is not None:
        return solution.sides
    choice = composition.choices["rounder"]
    with running(choice) as rounder:
        sides = rounder.round_batch(_as_seen_by(choice, core), solution.vectors, context)
        return as_sides(sides, core.n_nodes)


def _as_seen_by(choice: Choice, graph: Graph) -> Graph:
    return graph if "masses" in choice.descriptor.needs else graph.with_masses_as_edges()


def _aligned(graph: Graph, in_core: Mask, core: Graph, placed: Sides) -> Sides:
    """Where a core falls into pieces, as a 3-core can, turn each to suit the paths between them."""
    # Masses join every node of their part, edges or none.
    by_edges = np.ones(core.n_nodes, np.bool_)
    if core.masses is not None:
        by_edges = core.sum_by_part(np.diff(core.masses.indptr))[core.part_of] == 0
    if not by_edges.any():
        return placed
    joined = core.subgraph(by_edges)
    pieces = component_labels(joined.to_scipy())
    if pieces.max() + 1 == joined.n_parts:
        return placed
    keep = graph.sum_by_part(by_edges, np.flatnonzero(in_core))[graph.part_of] > 0
    aligned = placed.copy()
    aligned[keep] = align_pieces(
        graph.subgraph(keep), np.flatnonzero(in_core[keep]), pieces, placed[keep]
    )
    return aligned


def _propagate(graph: Graph, placed: Sides, composition: Composition, context: Context) -> Sides:
    if not graph.n_edges:
        return placed
    openers = graph.offsets[:-1][graph.sum_by_part(placed != 0) == 0]
    start = placed.copy()
    start[openers] = 1
    with running(composition.choices["propagator"]) as propagator:
        sides = as_sides(propagator.propagate_batch(graph, start, context), graph.n_nodes)
    # An opener whom nothing was placed against has no evidence for a side.
    alone = graph.sum_by_part(sides != 0)[graph.part_of[openers]] == 1
    sides[openers[alone]] = 0
    return sides


def _assemble(
    graph: Graph, in_core: Mask, core: Graph, solution: Solution, placed: Sides, sides: Sides
) -> Split:
    with_side = np.flatnonzero(sides)
    firsts = with_side[np.diff(graph.part_of[with_side], prepend=-1) > 0]
    turns = np.ones(graph.n_parts, np.int8)
    turns[graph.part_of[firsts]] = sides[firsts]
    position = np.empty_like(graph.nodes)
    position[graph.nodes] = np.arange(graph.n_nodes)

    vectors = None
    if solution.vectors is not None:
        vectors = np.zeros((graph.n_nodes, solution.vectors.shape[1]), solution.vectors.dtype)
        vectors[core.nodes] = solution.vectors

    # No cut gains more outside the core than the positive weight there; on trees, one does.
    outer = np.flatnonzero(~in_core)
    edges = graph.to_scipy()[outer].tocoo()
    gains = np.maximum(edges.data, 0) * np.where(in_core[edges.col], 1, 0.5)
    outside = graph.sum_by_part(gains, outer[edges.row])
    solved_parts = np.flatnonzero(graph.sum_by_part(in_core))

    def whole(of_cores: Floats | float) -> Floats:
        values = outside.copy()
        values[solved_parts] += of_cores
        return values * graph.scales

    cut = graph.cut(sides) * graph.scales
    proven = np.ones(graph.n_parts, np.bool_)
    proven[solved_parts] = solution.optimal
    reached = whole(solution.objective(core))
    return Split(
        graph=graph,
        sides=(sides * turns[graph.part_of])[position],
        in_core=in_core[position],
        solved=placed[position] != 0,
        vectors=vectors,
        relaxation=whole(np.nan) if vectors is None else reached,
        bound=whole(solution.bound),
        optimal=proven & np.isclose(cut, reached, rtol=1e-9, atol=0),
    )
