"""The checks for reducers, rounders and propagators, and those that solvers share with them."""

from collections.abc import Callable
from copy import copy
from typing import Any

import numpy as np

from stanceframe.data.graph import Graph
from stanceframe.data.outcomes import Solution
from stanceframe.pipeline.contracts import as_sides, of_type, with_rows
from stanceframe.testing import graphs
from stanceframe.testing.comparing import expect_same, snapshot
from stanceframe.testing.subject import Subject, check, expect

SLOTS = ("reducer", "solver", "rounder", "propagator")

_METHODS = {"reducer": "reduce", "solver": "solve", "rounder": "round", "propagator": "propagate"}


def usual_inputs(subject: Subject, graph: Graph | None = None) -> dict[str, Any]:
    graph = graphs.mixed() if graph is None else graph
    beside: dict[str, dict[str, Any]] = {
        "rounder": {"vectors": graphs.scattered(graph)},
        "propagator": {"sides": graphs.openers(graph)},
    }
    return {"graph": graph, **beside.get(subject.slot, {})}


def call(subject: Subject, graph: Graph, vectors: Any = None, sides: Any = None) -> Any:
    """The component's answer, which must have the form that its slot demands."""
    component, context = subject.component, subject.context()
    if subject.slot in ("solver", "rounder") and "masses" not in subject.needs:
        graph = graph.with_masses_as_edges()
    if subject.slot == "reducer":
        kept = np.asarray(with_rows(component.reduce_batch(graph, context), graph.n_nodes))
        expect(kept.dtype == np.bool_ and kept.ndim == 1, "it gave no True or False for each node")
        return kept
    if subject.slot == "rounder":
        return as_sides(component.round_batch(graph, vectors, context), graph.n_nodes)
    if subject.slot == "propagator":
        return as_sides(component.propagate_batch(graph, sides, context), graph.n_nodes)
    solution = of_type(component.solve_batch(graph, context), Solution)
    if solution.vectors is None:
        as_sides(solution.sides, graph.n_nodes)
    else:
        with_rows(solution.vectors, graph.n_nodes)
        is_matrix = np.ndim(solution.vectors) == 2 and np.isfinite(solution.vectors).all()
        expect(is_matrix, "its vectors are no matrix of finite numbers")
    return solution


@check("no-edge", *SLOTS)
def no_edge(subject: Subject) -> None:
    """It answers for a node that has no edge."""
    call(subject, **usual_inputs(subject, graphs.no_edge()))


@check("two-parts", *SLOTS)
def two_parts(subject: Subject) -> None:
    """A part gets the same answer alone as beside others, so batches change no result."""
    _expect_same_by_part(
        subject,
        lambda part, own: call(subject, part, **own),
        "a part's answer depends on the others; use its own seed",
    )


@check("one-graph", *SLOTS)
def one_graph(subject: Subject) -> None:
    """Its method for one graph gives the answer of its batch method."""
    method = getattr(subject.component, _METHODS[subject.slot])
    _expect_same_by_part(
        subject,
        lambda part, own: method(part, *own.values(), subject.context(int(part.seeds[0]))),
        f"{_METHODS[subject.slot]} and its batch method disagree",
    )


@check("subclass", *SLOTS)
def subclass(subject: Subject) -> None:
    """A subclass that overrides the method for one graph is called, and can call `super()`."""
    name, parent, graphs_seen = _METHODS[subject.slot], type(subject.component), []

    def override(self: Any, graph: Graph, *rest: Any) -> Any:
        graphs_seen.append(graph)
        return getattr(super(type(self), self), name)(graph, *rest)

    child = copy(subject.component)
    object.__setattr__(child, "__class__", type("Child", (parent,), {name: override}))
    inputs = usual_inputs(subject)
    getattr(child, f"{name}_batch")(*inputs.values(), subject.context())
    expect(len(graphs_seen) == inputs["graph"].n_parts, f"an override of {name} is passed over")


@check("masses", *SLOTS)
def masses(subject: Subject) -> None:
    """It answers for a graph of allies. If it asks for the masses, they part two cliques."""
    subject.skip_unless_signed()
    graph, cliques = graphs.allies(count=4)
    inputs = usual_inputs(subject, graph)
    if subject.slot == "rounder":
        inputs["vectors"] = np.outer(cliques, [0.6, 0.8])
    answer = _by_node(call(subject, **inputs))
    if "masses" in subject.needs and subject.slot in ("solver", "rounder"):
        cosines = np.sum(answer * answer[graph.offsets[graph.part_of]], axis=1)
        expect((cosines < 0).any(), "it put all allies on one side; count graph.masses in")


def _expect_same_by_part(
    subject: Subject, answer: Callable[[Graph, dict[str, Any]], Any], otherwise: str
) -> None:
    inputs = usual_inputs(subject)
    graph: Graph = inputs.pop("graph")
    together = _by_node(call(subject, graph, **inputs))
    for index, part in enumerate(graph.parts()):
        nodes = slice(*graph.offsets[index : index + 2])
        own = {name: each[nodes].copy() for name, each in inputs.items()}
        alone, beside = _by_node(answer(part, own)), together[nodes]
        # Turning all the vectors, or swapping the sides, changes nothing.
        one, other = [snapshot(each @ each.T) for each in (alone, beside)]
        expect_same(one, other, otherwise, 1e-3)


def _by_node(answer: Any) -> Any:
    if isinstance(answer, Solution):
        answer = answer.sides if answer.vectors is None else answer.vectors
    return np.asarray(answer, np.float64).reshape(len(answer), -1)


@check("signed-weights", "reducer", "rounder")
def takes_signed_weights(subject: Subject) -> None:
    """It answers for a graph with negative weights."""
    subject.skip_unless_signed()
    call(subject, **usual_inputs(subject, graphs.mixed(signed=True)))


@check("opposite-vectors", "rounder")
def opposite_vectors(subject: Subject) -> None:
    """Where all vectors lie at two poles, as a tree's do, the poles are the sides."""
    graph, poles = graphs.planted()
    sides = call(subject, graph, vectors=np.outer(poles, [0.6, 0.8]))
    placed = graph.sum_by_part(sides != 0)
    expect(placed.all(), "it left a whole part without a side")
    expect((np.abs(graph.sum_by_part(sides * poles)) == placed).all(), "it mixed the two poles")


@check("keeps-sides", "propagator")
def keeps_sides(subject: Subject) -> None:
    """A node that has a side keeps it, even against its edges."""
    graph = graphs.mixed()
    given = np.where(np.arange(graph.n_nodes) % 3 > 0, 1, graphs.openers(graph)).astype(np.int8)
    sides = call(subject, graph, sides=given.copy())
    expect((sides == given)[given != 0].all(), "it changed a side that it was given")


@check("follows-edges", "propagator")
def follows_edges(subject: Subject) -> None:
    """Where no edges conflict, a positive one changes the side and a negative one keeps it."""
    for signed in (False, "positive-weights" not in subject.needs):
        graph, planted = graphs.planted(signed)
        sides = call(subject, graph, sides=graphs.openers(graph) * planted)
        kind = "signed" if signed else "positive"
        expect((sides * planted >= 0).all(), f"it placed a node against its {kind} edges")
