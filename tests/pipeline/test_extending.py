"""Built-in components can be called, wrapped and extended by the documented interface."""

from dataclasses import dataclass
from typing import ClassVar

import networkx as nx
import numpy as np
import polars as pl
import pytest

import stanceframe
from stanceframe import Builder, Context, Graph, InputError, Interactions, Solution, Solver, create
from tests.debates import column, posts, stem

Core = type(create("reducer", "core"))
SelfTrained = type(create("builder", "self-trained"))
KITE = posts("ann bob>1 cy>2 ann>3 dee>1")
RING = Graph.from_networkx(nx.cycle_graph(30))


def test_a_built_in_solves_one_graph():
    graph = Graph.from_networkx(nx.petersen_graph())
    solution = create("solver", "sdp").solve(graph, Context())
    assert solution.objective(graph) == pytest.approx([12.5], rel=1e-4)


def test_the_contexts_seed_decides_for_one_graph():
    solver = create("solver", "random")
    one, again, other = (solver.solve(RING, context=Context(seed)).sides for seed in (1, 1, 2))
    assert one.tolist() == again.tolist() != other.tolist()


def test_the_most_derived_override_serves_at_any_depth():
    class WithLeaves(Core):
        def reduce(self, graph, context):
            return super().reduce(graph, context) | (graph.degrees == 1)

    class WithoutOpeners(WithLeaves):
        def reduce_batch(self, graph, context):
            return super().reduce_batch(graph, context) & (graph.nodes > 0)

    class WithoutBob(WithoutOpeners):
        def reduce(self, graph, context):
            return super().reduce(graph, context) & (graph.nodes != 1)

    reducers = Core, WithLeaves, WithoutOpeners, WithoutBob
    assert [stem(KITE, reducer=each).units["core_size"].item() for each in reducers] == [3, 4, 3, 2]


def test_a_mixins_override_counts():
    class KeepsAll:
        def reduce(self, graph, context):
            return graph.degrees >= 0

    class Mixed(KeepsAll, Core):
        pass

    assert stem(KITE, reducer=Mixed).units["core_size"].item() == 4


def test_a_class_may_write_both_methods_and_be_extended():
    class Both(Solver):
        def solve(self, graph, context):
            return Solution(sides=np.ones(graph.n_nodes))

        def solve_batch(self, graph, context):
            return Solution(sides=-super().solve_batch(graph, context).sides)

    class Wrapped(Both):
        def solve_batch(self, graph, context):
            return Solution(sides=super().solve_batch(graph, context).sides[:2])

    assert Wrapped().solve(RING, Context()).sides.tolist() == [-1, -1]


def test_a_component_with_neither_method_fails():
    with pytest.raises(NotImplementedError):
        type("Empty", (Solver,), {})().solve_batch(RING, Context())


@dataclass(kw_only=True)
class WithFeuds(SelfTrained):
    feud: float = 1.0

    def build(self, corpus, context):
        feuds = pl.DataFrame({"source": [0], "target": [1], "kind": "feud", "weight": self.feud})
        return super().build(corpus, context).with_links(feuds)


def test_a_subclass_adds_links_to_all_that_the_default_builder_learns():
    table = stanceframe.synthetic_debates(600, 3, 20, topics=1)
    plain = stanceframe.compose(table, builder__rounds=1)
    added = stanceframe.compose(table, builder=WithFeuds, builder__rounds=1, builder__feud=-500)
    assert added.interactions.filter(pl.col("kind") != "feud").equals(plain.interactions)
    [feud] = added.interactions.filter(kind="feud").to_dicts()
    assert column(added)[feud["source"]] == column(added)[feud["target"]]
    assert added.scan("evidence").filter(source="feud").collect()["reading"].item() == "support"
    assert added.explain(feud["source"])


def test_a_subclass_gets_the_kinds_of_link_that_its_parent_needs():
    links = pl.DataFrame({"source": [*"abc"], "target": [*"bca"], "kind": "repost"})
    kinds = stanceframe.compose(links, builder=WithFeuds).interactions["kind"]
    assert set(kinds) == {"repost", "feud"}


def network(*kinds):
    return pl.DataFrame({"source": "hub", "target": list(kinds), "kind": list(kinds)})


@pytest.mark.parametrize(
    ("builder", "weighed"),
    [
        ("reply", ["link", "reply"]),
        ("quote", ["quote"]),
        ("reply-quote", ["link", "quote", "reply"]),
    ],
)
def test_a_counting_builder_weighs_only_its_kinds_in_a_network(builder, weighed):
    result = stem(network("reply", "quote", "link", "repost", "mention"), builder=builder)
    assert sorted(result.interactions["kind"]) == weighed
    assert [n for note, n in result.notes.items() if "their kind" in note] == [5 - len(weighed)]


def test_a_network_with_none_of_a_builders_kinds_is_refused():
    with pytest.raises(InputError, match="kind like, repost; use builder=self-trained"):
        stem(network("repost", "like"))


def test_a_builder_never_meets_the_links_that_another_component_asked_for(tmp_path, site):
    seen = []

    class Unaware(Builder):
        def summarize(self, corpus, context):
            seen.extend(corpus.links["kind"])
            return pl.DataFrame()

        def fit(self, sample, context):
            seen.extend(sample.links["kind"])
            return self

        def build(self, corpus, context):
            return Interactions.weigh(corpus, 1.0)

    class Follows(stanceframe.Prior):
        kinds: ClassVar = set()

        def score(self, interactions, beliefs, context):
            self.kinds.update(interactions.corpus.links["kind"])
            return stanceframe.PriorScores(0 * beliefs)

    KITE.write_csv(tmp_path / "posts.csv")
    (tmp_path / "links.csv").write_text("source,target,kind\nann,cy,follow\nbob,dee,link\n")
    stanceframe.register("follows", needs=("links",))(Follows)
    result = stem(sorted(tmp_path.iterdir()), builder=Unaware(), prior="follows")
    assert {*seen, *result.interactions["kind"]} == {"reply"}
    assert Follows.kinds == {"reply", "follow", "link"}
