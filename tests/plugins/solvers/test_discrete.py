"""The propagators, and what all the solvers that give sides have in common."""

import networkx as nx
import numpy as np
import pytest

import stanceframe
from stanceframe import Context, Graph, create
from stanceframe_solvers.local_search import polish
from tests.benchmarks.maxcut_data import forum_cores, references
from tests.graphs import as_one_part

SOLVERS = ["greedy", "random", "local-search", "exact"]


def signed(shape, seed=0):
    weights = np.random.default_rng(seed).choice([-2, -1, 1, 1, 2, 3], len(shape.edges))
    return Graph.from_edges(len(shape), *np.array(shape.edges).T, weights)


@pytest.fixture(scope="module")
def batch():
    shapes = [nx.gnp_random_graph(size, 0.3, seed=size) for size in range(1, 30)]
    return signed(nx.disjoint_union_all([*shapes, nx.gnm_random_graph(130, 330, seed=0)]))


def propagate(name, edges, sides):
    graph = Graph.from_edges(len(sides), *zip(*edges, strict=True))
    given = np.array(sides, np.int8)
    return create("propagator", name).propagate_batch(graph, given, Context()).tolist()


def slowly_propagated(graph, sides, adds_votes):
    """The definition: place the surest node, again and again."""
    matrix, sides = graph.to_scipy().toarray(), sides.copy()
    while not sides.all():
        pulls = -matrix * sides
        heaviest = pulls[np.arange(len(sides)), np.abs(pulls).argmax(axis=1)]
        votes = np.where(sides == 0, pulls.sum(axis=1) if adds_votes else heaviest, 0)
        node = np.abs(votes).argmax()
        sides[node] = np.sign(votes[node])
    return sides


@pytest.mark.parametrize("name", ["alternate", "weighted"])
@pytest.mark.parametrize("seed", range(4))
def test_propagators_follow_their_definitions(name, seed):
    rng, shape = (
        np.random.default_rng(seed),
        nx.connected_watts_strogatz_graph(90, 6, 0.5, seed=seed),
    )
    graph = Graph.from_edges(90, *np.array(shape.edges).T, rng.normal(size=len(shape.edges)))
    given = rng.choice([1, -1, 0], 90, p=[0.05, 0.05, 0.9]).astype(np.int8)
    found = create("propagator", name).propagate_batch(graph, given, Context())
    assert (found == slowly_propagated(graph, given, name == "weighted")).all()
    assert not given.all()


def test_two_light_edges_outvote_a_heavy_one_only_when_weighted():
    edges, sides = [(0, 3, 3), (1, 3, 2), (2, 3, 2)], [1, -1, -1, 0]
    assert propagate("alternate", edges, sides)[3] == -1
    assert propagate("weighted", edges, sides)[3] == 1
    assert propagate("none", edges, sides) == sides


@pytest.mark.parametrize("side", [1, -1])
def test_a_tied_vote_follows_the_heaviest_edge(side):
    edges = [(0, 3, 1), (1, 3, 3), (2, 3, 2)]
    assert propagate("weighted", edges, [side, -side, side, 0])[3] == side


@pytest.mark.parametrize("name", ["alternate", "weighted"])
def test_a_negative_edge_keeps_the_side(name):
    assert propagate(name, [(0, 1, -1), (1, 2, 1)], [-1, 0, 0]) == [-1, -1, 1]


def test_greedy_takes_the_heaviest_edge_first():
    graph = Graph.from_edges(3, [0, 0, 1], [1, 2, 2], [5, 1, 2])
    assert create("solver", "greedy").solve_batch(graph, Context()).sides.tolist() == [1, -1, 1]


def test_random_tosses_a_fair_coin_that_depends_on_the_seed():
    first, second = (stanceframe.cut(nx.path_graph(4000), solver="random", seed=s) for s in (1, 2))
    assert abs(first.signs.mean()) < 0.05 and abs(first.cut - 2000) < 100
    assert abs((first.signs * second.signs).mean()) < 0.05


@pytest.mark.parametrize("name", SOLVERS)
def test_a_part_depends_on_neither_its_batch_nor_the_threads(name, batch):
    solver = create("solver", name)
    alone = np.hstack([solver.solve_batch(part, Context()).sides for part in batch.parts()])
    for threads in (1, 3):
        assert (solver.solve_batch(batch, Context(threads=threads)).sides == alone).all()


@pytest.mark.parametrize("name", SOLVERS)
def test_every_node_of_a_disconnected_part_gets_a_side(name, batch):
    sides = create("solver", name).solve_batch(as_one_part(batch), Context()).sides
    assert sides.dtype == np.int8 and (np.abs(sides) == 1).all()


@pytest.mark.parametrize("effort", [0, 0.01, 1])
def test_polish_keeps_zeros_and_ends_at_a_local_optimum(batch, effort):
    start = np.random.default_rng(0).integers(-1, 2, batch.n_nodes).astype(np.int8)
    polished = polish(batch, start, Context(), effort)
    assert ((polished == 0) == (start == 0)).all()
    assert (batch.cut(polished) >= batch.cut(start)).all()
    assert (polished * (batch.to_scipy() @ polished) < 1e-8).all()


def test_polish_leaves_a_maximum_cut_as_it_is(batch):
    best = create("solver", "exact").solve_batch(batch, Context()).sides
    assert (polish(batch, best, Context()) == best).all()


@pytest.mark.parametrize("name", ["G1", "G22", "G55"])
@pytest.mark.parametrize("settings", [{"solver": "local-search"}, {"rounder__polish": True}])
def test_annealing_comes_within_half_a_percent_on_gset(real_data, name, settings):
    path, best_known = references(real_data)[name]
    assert stanceframe.cut(path, **settings).cut >= 0.995 * best_known


def test_annealing_does_not_freeze_around_the_hubs_of_pooled_debates(real_data):
    cores = forum_cores(real_data, scope="topic")
    cuts = cores.cut(create("solver", "local-search").solve_batch(cores, Context()).sides)
    assert (cuts >= 0.995 * create("solver", "exact").solve_batch(cores, Context()).bound).all()
