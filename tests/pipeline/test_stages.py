import numpy as np
import polars as pl
import pytest

import stanceframe
from stanceframe import Builder, ComponentError, Interactions, Solution, Solver
from tests.debates import column, posts, stem

TRIANGLE = posts("ann bob>1 cy>2 ann>3")


@pytest.mark.parametrize("recipe", ["default", "stem-4forums", "greedy-speaker"])
@pytest.mark.parametrize(
    ("script", "sides", "cut"),
    [
        ("ann", [None], 0),
        ("ann ann>1", [None], 0),
        ("ann bob", [None, None], 0),
        ("ann bob>1", ["A", "B"], 1),
        ("ann bob>1 cy>2 dee>2", ["A", "B", "A", "A"], 3),
        ("ann bob>1 cy>2 dee>3 ann>4 eve>4", ["A", "B", "A", "B", "A"], 5),
    ],
)
def test_the_smallest_debates(recipe, script, sides, cut):
    result = stanceframe.compose(posts(script), recipe=recipe)
    found = result.speakers["side"]
    if recipe == "default" and found[0] == "B":
        # With priors, A is the side of the best-connected speakers, not of the opener.
        found = found.replace({"A": "B", "B": "A"})
    assert found.to_list() == sides
    weight = 1 if recipe == "default" else 0.02
    assert result.units["cut"].item() == pytest.approx(cut * weight)


def test_each_unit_has_its_own_status():
    threads = posts("ann bob", "x"), posts("ann bob>1", "y"), TRIANGLE
    assert stem(pl.concat(threads)).units["status"].to_list() == ["solved", "no-edges", "no-core"]


def test_a_triangle_has_cut_2_and_relaxation_9_quarters():
    unit = stem(TRIANGLE).units.row(0, named=True)
    assert (unit["cut"], unit["status"], unit["core_size"]) == (2, "solved", 3)
    assert unit["relaxation"] == pytest.approx(2.25, rel=1e-6)
    assert 2.25 <= unit["bound"] < 2.2501


def test_side_a_is_that_of_the_earliest_post():
    table = posts("ann>2 bob", timestamp=["2024-01-02T00:00:00", "2024-01-01T00:00:00"])
    assert column(stem(table)) == {"bob": "A", "ann": "B"}


def test_origins_tell_how_each_speaker_was_placed():
    table = posts("ann bob>1 cy>2 ann>3 dee>1 eve")
    origins = column(stem(table), "origin")
    assert [origins[name] for name in ("cy", "dee", "eve")] == ["core", "propagated", "isolated"]
    assert column(stem(table, propagator="none"), "origin")["dee"] == "unplaced"


def test_the_pieces_of_a_3_core_are_turned_to_suit_the_path_between_them():
    pairs = [(f"{part}{i}", f"{part}{j}") for part in "ab" for i in range(3) for j in range(3, 6)]
    pairs += [("a0", "bridge"), ("bridge", "b3")]
    script = " ".join(f"{u} {v}>{2 * at + 1}" for at, (u, v) in enumerate(pairs))
    assert stem(posts(script), reducer__k=3).units["cut"].item() == len(pairs)


class Friendly(Builder):
    def build(self, corpus, context):
        return Interactions.weigh(corpus, -1.0)


def test_a_negative_edge_keeps_the_side():
    table = posts("ann bob>1 cy>2 ann>3 dee>1")
    assert set(stem(table, builder=Friendly()).speakers["side"]) == {"A"}


def test_no_component_sees_gold_labels():
    seen = []

    class Spy(Builder):
        def build(self, corpus, context):
            seen.extend(corpus.posts.columns)
            return Interactions.weigh(corpus, 1.0)

    stem(posts("ann bob>1", stance="pro", relation="attack", likes=3), builder=Spy())
    assert "likes" in seen
    assert not {"stance", "relation"} & set(seen)


def test_text_is_not_loaded_where_no_component_needs_it():
    result = stem(posts("ann bob>1", text="words"), builder="reply")
    assert "text" not in result.run.batches[0].scan().collect_schema()


@pytest.mark.parametrize(
    ("answer", "complaint"),
    [
        (lambda n: [1] * n, "not Solution"),
        (lambda n: Solution(sides=np.ones(n + 1)), "4 rows where 3"),
        (lambda n: Solution(sides=np.full(n, 2)), "a side must be"),
        (lambda n: 1 / 0, "ZeroDivisionError"),
    ],
)
def test_a_component_that_breaks_its_contract_is_named(answer, complaint):
    class Wrong(Solver):
        def solve_batch(self, graph, context):
            return answer(graph.n_nodes)

    with pytest.raises(ComponentError, match=f"solver 'Wrong' failed.*{complaint}"):
        stem(TRIANGLE, solver=Wrong())


def test_a_scope_that_fails_is_named():
    wrong = type("Wrong", (stanceframe.Scope,), {"group": lambda *_: 1 / 0})
    with pytest.raises(ComponentError, match="scope 'Wrong' failed: ZeroDivisionError"):
        stem(TRIANGLE, scope=wrong)


def test_a_builder_may_give_only_the_five_columns_that_are_required():
    class Bare(Builder):
        def build(self, corpus, context):
            rows = corpus.links.select("post", "source", "target", kind=pl.lit("jab"), weight=2)
            return Interactions(corpus, rows)

    result = stanceframe.compose(builder=Bare())
    assert set(result.interactions["kind"]) == {"jab"}
    assert result.summary().posts and "history" in result.scan("evidence").collect()["source"]


def test_a_learner_is_fitted_once_on_a_sample_and_the_users_instance_is_unchanged():
    class Counting(Builder):
        weight = 1.0

        def fit(self, sample, context):
            fitted = Counting()
            fitted.weight = float(sample.posts.height)
            return fitted

        def build(self, corpus, context):
            return Interactions.weigh(corpus, self.weight)

    builder = Counting()
    table = pl.concat([posts("ann bob>1", name) for name in "wxyz"])
    assert set(stem(table, builder=builder, batch_size=2).interactions["weight"]) == {8}
    assert builder.weight == 1
