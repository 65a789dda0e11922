"""Graphs with masses, against the same graphs with the dense term written out."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array

from stanceframe import Context, Graph, create


@pytest.fixture(params=range(3))
def allies(request):
    rng = np.random.default_rng(request.param)
    ring = np.arange(24)
    ends = np.hstack([rng.integers(24, size=(2, 60)), [ring, np.roll(ring, 1)]])
    graph = Graph.from_edges(24, *ends, -rng.random(84))
    blocks = rng.random((24, 2)) < 0.7
    return replace(graph, masses=csr_array(blocks * graph.strengths[:, None] / 8))


def written_out(graph):
    dense = graph.to_scipy().toarray() + (graph.masses @ graph.masses.T).toarray()
    return dense - np.diag(np.diag(dense))


def test_sdp_reaches_the_optimum_of_the_dense_graph(allies):
    dense, solver = written_out(allies), create("solver", "sdp")
    lower, higher = np.triu_indices(24, 1)
    whole = Graph.from_edges(24, lower, higher, dense[lower, higher])
    best = solver.solve(whole, Context()).objective(whole)
    assert whole.relaxation(solver.solve(allies, Context()).vectors) == pytest.approx(best, 1e-3)


def test_the_edges_that_stand_in_for_masses_have_their_effect(allies):
    sampled, dense = allies.with_masses_as_edges().to_scipy().toarray(), written_out(allies)
    added = dense - allies.to_scipy().toarray()
    assert np.abs((sampled - dense).sum(axis=1)).max() < 0.15 * added.sum(axis=1).max()
    assert sampled.sum() - dense.sum() == pytest.approx(0, abs=0.03 * added.sum())


def test_a_large_graph_is_solved_loosely_beside_a_small_one_that_keeps_its_bound():
    sources = np.arange(400)
    large = np.hstack([[sources, (sources + step) % 400] for step in (1, 3, 7)])
    graph = Graph.from_edges(403, *np.hstack([large, [[400, 401, 402], [401, 402, 400]]]))
    context = Context()
    solution = create("solver", "sdp", quick_above=1000).solve_batch(graph, context)
    assert graph.relaxation(solution.vectors) == pytest.approx([1200, 2.25], 0.02)
    assert np.isnan(solution.bound).tolist() == [True, False]
    assert sum(context.notes.values()) == 1
