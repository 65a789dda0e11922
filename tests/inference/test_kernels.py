"""The compiled statistics against dense NumPy."""

from itertools import product

import numpy as np
import pytest
from scipy.sparse import csr_array

from stanceframe import Context
from stanceframe.inference import (
    BeliefModel,
    Chance,
    Network,
    agreement_with,
    find_axes,
    held_out_agreement,
    summed,
)
from stanceframe.inference.residuals import FOLDS

NODES, LINKS = 120, 1500
SEEDS = np.array([7], np.uint64)
CAMPS = np.resize([1.0, -1.0], NODES)


@pytest.fixture(scope="module")
def links():
    """In three blocks. Most links across the camps are hostile, and most others friendly."""
    rng = np.random.default_rng(0)
    sources = rng.integers(NODES, size=LINKS)
    targets = (sources + rng.integers(1, NODES, LINKS)) % NODES
    signs = -CAMPS[sources] * CAMPS[targets] * rng.choice([1, -1], LINKS, p=[0.8, 0.2])
    return sources, targets, signs * rng.uniform(0.5, 2, LINKS), rng.integers(3, size=LINKS)


@pytest.fixture(scope="module")
def network(links):
    return Network(summed(NODES, *links[:3]), np.array([0, NODES]), Chance.of(NODES, *links))


def expected(chance):
    """What each node is expected to send to each other."""
    sent = (chance.sent.toarray() * chance.signs) @ chance.received.toarray().T
    return sent - np.diag(np.diag(sent))


def residuals(network):
    return network.adjacency.toarray() - expected(network.chance) - expected(network.chance).T


def leading_axis(network, pairs):
    strengths = np.abs(network.adjacency.toarray() * pairs).sum(axis=1)
    scales = (strengths + strengths.mean()) ** -0.5
    return scales * np.linalg.eigh(scales[:, None] * residuals(network) * pairs * scales)[1][:, 0]


def test_chance_keeps_what_each_speaker_sent_and_received(links, network):
    sources, targets, weights, _ = links
    for axis, ends in ((1, sources), (0, targets)):
        found = expected(network.chance).sum(axis=axis)
        np.testing.assert_allclose(found, np.bincount(ends, weights), atol=0.02)


def test_the_first_axis_is_the_dense_eigenvector(network):
    found, dense = find_axes(network, SEEDS, Context())[:, 0], leading_axis(network, 1)
    assert abs(np.corrcoef(found, dense)[0, 1]) > 0.9999


def test_agreement_is_the_share_of_weight_that_follows_the_sides(network):
    sides = CAMPS * (np.arange(NODES) % 5 > 0)
    tested = np.abs(sides) @ np.abs(network.adjacency.toarray()) @ np.abs(sides)
    dense = -sides @ residuals(network) @ sides / tested
    assert agreement_with(network, sides).value == pytest.approx(dense, rel=1e-4)


def test_each_pair_is_scored_once_by_sides_that_did_not_see_it(network):
    folds, agreeing, times = [], 0, 0
    [found] = held_out_agreement(network, network, SEEDS, Context(), folds=folds)
    for fold in folds:
        held = np.add.outer(fold.colours, fold.colours) % FOLDS == fold.number
        assert abs(np.corrcoef(fold.axes[0], leading_axis(network, ~held))[0, 1]) > 0.999
        sides = np.sign(fold.axes[0])
        agreeing, times = agreeing - sides @ (residuals(network) * held) @ sides, times + held
    assert np.all(times == 1)
    assert found.value == pytest.approx(agreeing / abs(network.adjacency).sum(), rel=1e-3)


def test_beliefs_on_a_tree_are_the_exact_marginals():
    rng, nodes, strength = np.random.default_rng(1), 9, 0.8
    children = np.arange(1, nodes)
    adjacency = summed(nodes, children, rng.integers(children), rng.normal(size=nodes - 1))
    tree = Network(adjacency, np.array([0, nodes]), Chance.of_masses(csr_array((nodes, 0))))
    priors = rng.normal(size=nodes)
    states = np.array(list(product([1, -1], repeat=nodes)))
    couplings = -strength * adjacency.toarray() / tree.typical_weights[0]
    odds = np.exp(states @ priors / 2 + (states @ couplings * states).sum(axis=1) / 4)
    exact = np.log(odds @ (states > 0) / (odds @ (states < 0)))
    found = BeliefModel.of(tree, np.array([strength])).beliefs(priors, 0 * priors, Context())
    np.testing.assert_allclose(found, exact, atol=0.02)
