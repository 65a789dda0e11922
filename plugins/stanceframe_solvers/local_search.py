"""Improve a cut by simulated annealing, one node at a time."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le
from numpy.typing import NDArray

from stanceframe import Context, Floats, Graph, Ints, RandomSeeds, Sides, Solution, Solver, kernel
from stanceframe.toolkit import offsets_of
from stanceframe_solvers.baselines import Greedy

# At effort 1, the most moves tried on a part, and the most sweeps of a cooling for each node.
_MOVES = 80_000_000
_SWEEPS_PER_NODE = 10
# Hubs freeze early, and their followers then hold them, so spare moves go to cooling again.
_MOST_COOLINGS, _NODES_PER_COOLING = 8, 32
# About one move in this many is made, and then costs a visit to each neighbour.
_TRIES_PER_MOVE = 10
# Temperatures, as shares of the pull on a hub and on a light node. Spin glasses freeze near 0.5.
_HOT, _COLD = 0.36, 0.06
# Smaller gains are rounding error, as a share of the pull on a hub.
_NOISE = 1e-9
# Quantiles of the exponential distribution: a table is cheaper than a logarithm a move.
_TABLE_BITS = 10
_SETBACKS = -np.log((np.arange(2**_TABLE_BITS) + 0.5) / 2**_TABLE_BITS)


@dataclass
class LocalSearch(Solver):
    """Simulated annealing from the greedy cut."""

    effort: Annotated[
        float, Ge(0), Le(1e6), "Scales the number of moves tried; 0 only climbs to a local optimum."
    ] = 1.0

    def solve_batch(self, graph: Graph, context: Context) -> Solution:
        start = np.asarray(Greedy().solve_batch(graph, context).sides)
        return Solution(sides=polish(graph, start, context, self.effort))


def polish(graph: Graph, sides: Sides, context: Context, effort: float = 1.0) -> Sides:
    """Return sides that cut each part at least as well, and that no single move improves.

    A node without a side stays so. Work is counted in moves, so the result never depends on time.
    """
    best = np.array(sides, np.int8)
    current, pulls = best.copy(), np.empty(graph.n_nodes)
    sweep_costs = graph.sizes + np.diff(graph.indptr[graph.offsets]) / _TRIES_PER_MOVE
    usual_sweeps = np.minimum(_MOVES / sweep_costs, _SWEEPS_PER_NODE * graph.sizes)
    sweeps = (effort * usual_sweeps).astype(np.int64)
    affordable = np.minimum(_MOVES / sweep_costs / usual_sweeps, graph.sizes / _NODES_PER_COOLING)
    coolings = np.clip(affordable, 1, _MOST_COOLINGS).astype(np.int64) * (sweeps > 0)

    def anneal(first: int, stop: int) -> None:
        arrays = graph.indptr, graph.indices, graph.weights, graph.offsets[first : stop + 1]
        plans = graph.seeds[first:stop], coolings[first:stop], sweeps[first:stop]
        _anneal(*arrays, *plans, _SETBACKS, best, current, pulls)

    with context.stage("compile"):
        anneal(0, 0)
    context.in_chunks(anneal, offsets_of(((coolings * sweeps + 1) * sweep_costs).astype(np.int64)))
    return best


@kernel()
def _anneal(
    indptr: Ints,
    indices: NDArray[np.int32],
    weights: Floats,
    offsets: Ints,
    seeds: RandomSeeds,
    coolings: Ints,
    sweeps: Ints,
    setbacks: Floats,
    best: Sides,
    sides: Sides,
    pulls: Floats,
) -> None:
    """Climb, cool from hot to cold, and climb from the best cut seen, which is left in `best`."""
    for part in range(len(seeds)):
        first, stop, state = offsets[part], offsets[part + 1], seeds[part]
        for run in range(coolings[part] + 2 if coolings[part] else 1):
            for each in range(first, stop):
                sides[each] = best[each]
            hub, light = _measure_pulls(indptr, indices, weights, first, stop, sides, pulls)
            noise, length = _NOISE * hub, sweeps[part] if 0 < run <= coolings[part] else 0
            # `lead` is how far the cut in `sides` is above the one in `best`.
            lead, sweep, moved = 0.0, 0, True
            while moved or sweep <= length:
                heat, done = 0.0, sweep / length if length else 1.0
                if done < 1:
                    heat = (_HOT + (_COLD - _HOT) * done) * hub ** (1 - done) * light**done
                sweep += 1
                moved = False
                for node in range(np.uint64(first), np.uint64(stop)):
                    # Knuth's MMIX generator, whose high bits are good.
                    state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
                    side = sides[node]
                    gain = side * pulls[node]
                    if gain > noise - heat * setbacks[state >> np.uint64(64 - _TABLE_BITS)]:
                        sides[node] = -side
                        lead += gain
                        moved = True
                        change = 2.0 * side
                        start, end = indptr[node], indptr[node + np.uint64(1)]
                        for entry in range(np.uint64(start), np.uint64(end)):
                            pulls[np.uint32(indices[entry])] -= change * weights[entry]
                if lead > noise:
                    lead = 0.0
                    for each in range(first, stop):
                        best[each] = sides[each]


@kernel()
def _measure_pulls(
    indptr: Ints,
    indices: NDArray[np.int32],
    weights: Floats,
    first: int,
    stop: int,
    sides: Sides,
    pulls: Floats,
) -> tuple[float, float]:
    """Sum each node's weights times its neighbours' sides.

    Return two means of such a sum's size by chance: one led by the hubs, one by the light nodes.
    """
    cubes = roots = 0.0
    total = 1e-300
    for node in range(first, stop):
        pull = squares = 0.0
        for entry in range(indptr[node], indptr[node + 1]):
            pull += weights[entry] * sides[indices[entry]]
            squares += weights[entry] * weights[entry]
        pulls[node] = pull
        size = np.sqrt(squares)
        cubes, total, roots = cubes + size * squares, total + squares, roots + np.sqrt(size)
    return cubes / total, (roots / (stop - first)) ** 2
