import itertools
from unittest import mock

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import stanceframe
from stanceframe import Context, Graph
from stanceframe_solvers.exact import solver
from stanceframe_solvers.exact.blocks import split_blocks
from stanceframe_solvers.exact.branching import BranchAndCut
from stanceframe_solvers.exact.clock import Clock
from stanceframe_solvers.exact.cycles import CycleFinder, right_hand_sides
from stanceframe_solvers.exact.enumeration import enumerate_easy, enumerate_patiently
from stanceframe_solvers.exact.incumbent import Incumbent
from stanceframe_solvers.exact.reductions import reduce
from stanceframe_solvers.exact.solver import Exact
from tests.benchmarks.exact import plain_highs
from tests.benchmarks.maxcut_data import forum_cores, references
from tests.graphs import as_one_part

WEIGHTS = {
    "unit": lambda rng, count: np.ones(count),
    "signs": lambda rng, count: rng.choice([-1.0, 1.0], count),
    "whole": lambda rng, count: rng.integers(-7, 10, count),
    "quotes": lambda rng, count: rng.integers(0, 3, count) + 0.02 * rng.integers(1, 5, count),
    "real": lambda rng, count: rng.normal(size=count),
    "wide": lambda rng, count: rng.normal(size=count) * 10.0 ** rng.integers(-6, 1, count),
}


def weighted(shape, kind="unit", seed=0):
    ends = np.array(shape.edges).reshape(-1, 2).T
    weights = WEIGHTS[kind](np.random.default_rng(seed), len(shape.edges))
    return Graph.from_edges(len(shape), *ends, weights)


@st.composite
def graphs(draw, least=1, most=13):
    """One part, which need not be connected."""
    seed, kind = draw(st.integers(0, 10**6)), draw(st.sampled_from(list(WEIGHTS)))
    rng = np.random.default_rng(seed)
    shape = nx.gnp_random_graph(rng.integers(least, most + 1), rng.uniform(0.15, 1), seed)
    return as_one_part(weighted(shape, kind, seed))


def all_cuts(graph):
    """A row for each cut, with 1 for each edge that crosses it."""
    sides = np.arange(2 ** (graph.n_nodes - 1))[:, None] >> np.arange(graph.n_nodes) & 1
    lower, higher, _ = graph.edges()
    return sides[:, lower] ^ sides[:, higher]


def brute_force(graph):
    return (all_cuts(graph) @ graph.edges()[2]).max()


def close(value):
    return pytest.approx(value, rel=1e-9, abs=1e-9)


def branch_and_cut(graph):
    """Search from the worst start, so that the answer owes nothing to annealing."""
    best = Incumbent(graph, np.ones(graph.n_nodes, np.int8))
    bound = BranchAndCut(graph, best, Clock(60, Context())).run(np.inf)
    assert best.shortfall(bound) == 0
    return graph.cut(best.sides)[0]


@settings(max_examples=200)
@given(graphs(), st.booleans())
def test_equals_brute_force(graph, reduces):
    # Graphs this small reach the reductions only if the first search is cut short.
    with mock.patch.object(solver, "_FIRST_STEPS", 0 if reduces else solver._FIRST_STEPS):
        solution = Exact().solve_batch(graph, Context())
    assert graph.cut(solution.sides)[0] == close(brute_force(graph))
    assert solution.bound[0] == graph.cut(solution.sides)[0]
    assert solution.optimal.all()
    assert solution.sides[0] == 1 and (np.abs(solution.sides) == 1).all()


@settings(max_examples=100)
@given(graphs(least=7))
def test_branch_and_cut_equals_brute_force(graph):
    if graph.n_edges:
        assert branch_and_cut(graph) == close(brute_force(graph))


@pytest.mark.parametrize("kind", WEIGHTS)
def test_the_methods_agree_past_brute_force(kind):
    graph = weighted(nx.gnm_random_graph(30, 150, seed=3), kind)
    enumerated = enumerate_patiently(graph, Clock(60, Context()))
    assert branch_and_cut(graph) == close(graph.cut(enumerated)[0])


def test_enumeration_goes_on_where_it_paused():
    graph = weighted(nx.gnm_random_graph(55, 330, seed=1))
    assert not enumerate_easy(graph, Context())[1].any()
    assert graph.cut(enumerate_patiently(graph, Clock(60, Context())))[0] == branch_and_cut(graph)


@given(graphs(least=4, most=10), st.integers(0, 100))
def test_cycle_inequalities_cut_off_the_point_and_no_cut(graph, seed):
    x = np.random.default_rng(seed).uniform(size=graph.n_edges)
    rows = CycleFinder(graph).broken_by(x, 100)
    assert (rows @ x > right_hand_sides(rows)).all()
    assert (all_cuts(graph) @ rows.T <= right_hand_sides(rows)).all()


@pytest.mark.parametrize(
    "shape", [nx.path_graph(50_000), nx.wheel_graph(2_000), nx.ladder_graph(500)]
)
def test_reductions_leave_nothing_of_thin_graphs(shape):
    assert reduce(weighted(shape, "real"), Context()).graph.n_nodes == 0


def test_a_dominating_edge_merges_its_ends():
    shape = nx.complete_graph(7)
    shape.add_edge(0, 1, weight=-5)
    assert reduce(Graph.from_networkx(shape), Context()).graph.n_nodes == 6


@pytest.mark.parametrize("seed", range(5))
def test_blocks_equal_those_of_networkx(seed):
    shape = nx.gnm_random_graph(80, 90, seed)
    expected = sorted(map(len, nx.biconnected_components(shape)))
    assert sorted(split_blocks(weighted(shape)).graph.sizes) == expected


def test_blocks_that_share_nodes_are_joined_again():
    shape = nx.Graph()
    for start in range(0, 60, 6):
        shape.add_edges_from(itertools.combinations(range(start, start + 7), 2))
    graph = weighted(shape, "whole")
    blocks = [graph.subgraph(np.isin(graph.nodes, range(at, at + 7))) for at in range(0, 60, 6)]
    assert Exact().solve_batch(graph, Context()).value[0] == close(sum(map(brute_force, blocks)))


def test_a_tight_relaxation_is_a_proof():
    result = stanceframe.cut(nx.complete_graph(100), solver="exact", solver__time_limit=5)
    assert (result.cut, result.optimal) == (2500, True)


@pytest.mark.parametrize("scale", [1e-9, 0.3, 7e12])
def test_the_scale_of_the_weights_changes_nothing(scale):
    matrix = nx.to_scipy_sparse_array(nx.grid_2d_graph(11, 11, periodic=True))
    plain, scaled = (stanceframe.cut(each, solver="exact") for each in (matrix, matrix * scale))
    assert plain.optimal and scaled.optimal and plain.cut == 220
    assert plain.sides == scaled.sides


@pytest.mark.parametrize("shape", [(60, 900), (120, 1500)])
def test_the_time_limit_gives_a_cut_a_bound_and_a_note(shape):
    graph, context = weighted(nx.gnm_random_graph(*shape, seed=0)), Context()
    solution = Exact(time_limit=0.1).solve_batch(graph, context)
    assert not solution.optimal.any()
    assert graph.n_edges * 0.58 < solution.value[0] < solution.bound[0] < 1.05 * solution.value[0]
    assert ["time_limit" in note for note in context.notes] == [True]


def test_only_the_largest_block_gets_work_after_the_time_limit():
    shape = nx.disjoint_union_all(
        nx.gnm_random_graph(size, 600, seed=0) for size in (100, 110, 105)
    )
    shape.add_edges_from([(0, 100), (101, 210)])
    graph = weighted(shape)
    with mock.patch.object(solver, "Sdp", wraps=solver.Sdp) as relaxation:
        solver._compile()
        relaxation.reset_mock()
        solution = Exact(time_limit=1e-9).solve_batch(graph, Context())
    assert relaxation.call_count == 1 and not solution.optimal.any()
    assert 0.6 * graph.n_edges < solution.value[0] < solution.bound[0] < graph.n_edges


@pytest.mark.parametrize("seconds", [1e-9, 0.01, 0.03])
def test_the_bound_holds_when_time_runs_out_on_a_poor_cut(seconds, monkeypatch):
    graph = weighted(nx.gnm_random_graph(110, 330, seed=2), "whole")
    optimum = Exact().solve_batch(graph, Context()).value[0]
    monkeypatch.setattr(
        solver, "LocalSearch", lambda effort: stanceframe.create("solver", "random")
    )
    solution = Exact(seconds).solve_batch(graph, Context())
    assert solution.bound[0] >= optimum - 1e-9
    assert not solution.optimal[0] or solution.value[0] == close(optimum)


@pytest.mark.parametrize("name", ["pm1s_80.0", "pm1s_80.1", "G11", "G48"])
def test_proves_published_optima(real_data, name):
    path, best_known = references(real_data)[name]
    result = stanceframe.cut(path, solver="exact")
    assert (result.cut, result.bound, result.optimal) == (best_known, best_known, True)


@pytest.mark.parametrize("name", ["g05_60.0", "pw01_100.1", "G14"])
def test_bounds_are_at_least_the_best_known_cuts(real_data, name):
    path, best_known = references(real_data)[name]
    result = stanceframe.cut(path, solver="exact", solver__time_limit=0.2)
    assert result.bound >= best_known
    assert not result.optimal or result.cut == best_known


def test_proves_the_4forums_cores(real_data):
    cores = forum_cores(real_data)
    solution = Exact().solve_batch(cores, Context())
    assert cores.n_parts == 201 and solution.optimal.all()
    for part in range(0, 201, 20):
        assert solution.value[part] == pytest.approx(plain_highs(cores.part(part)), rel=1e-6)
