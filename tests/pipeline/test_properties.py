"""What holds for any input."""

import networkx as nx
import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import stanceframe
from tests.debates import assert_same, debates, stem

SCOPES = "tree", "conversation", "topic"

scopes = st.sampled_from(SCOPES)
recipes = st.sampled_from(["default", "pooled", "stem-4forums", "greedy-speaker"])


def with_sides(result):
    sides = result.speakers.select("unit", "speaker", "side")
    return result.interactions.join(
        sides, left_on=["unit", "source"], right_on=["unit", "speaker"]
    ).join(sides, left_on=["unit", "target"], right_on=["unit", "speaker"])


@given(debates(), scopes, st.sampled_from(["sdp", "greedy", "random"]))
def test_the_reported_cut_is_the_recomputed_one(table, scope, solver):
    result = stem(table, scope=scope, solver=solver)
    crossing = with_sides(result).filter(pl.col("side") != pl.col("side_right"))
    for unit, cut, bound in result.units.select("unit", "cut", "bound").rows():
        assert cut == pytest.approx(crossing.filter(unit=unit)["weight"].sum())
        assert bound is None or cut <= bound + 1e-9


@given(debates(), scopes)
def test_every_connected_speaker_has_a_side_and_every_vector_unit_length(table, scope):
    result = stem(table, scope=scope)
    assert with_sides(result).select("side", "side_right").null_count().row(0) == (0, 0)
    assert result.embeddings.height == result.units["core_size"].sum()
    for vector in result.embeddings["vector"]:
        assert np.linalg.norm(vector) == pytest.approx(1, abs=1e-5)


@given(debates(), st.integers(1, 3))
def test_the_core_is_that_of_networkx(table, k):
    result = stem(table, scope="topic", reducer__k=k)
    graph = nx.Graph(result.interactions.select("source", "target").rows())
    assert set(result.speakers.filter(origin="core")["speaker"]) == set(nx.k_core(graph, k))


@settings(max_examples=16)
@given(debates(), scopes, recipes, st.integers(0, 9))
def test_row_order_jobs_and_gold_change_nothing(table, scope, recipe, shuffle):
    one = stanceframe.compose(table, recipe=recipe, scope=scope, jobs=1)
    changed = table.sample(fraction=1, shuffle=True, seed=shuffle).drop("stance")
    assert_same(one, stanceframe.compose(changed, recipe=recipe, scope=scope, jobs=3))


@settings(max_examples=12)
@given(debates(), st.sampled_from([1e-6, 0.3, 1000]), st.sampled_from(["stem-4forums", "pooled"]))
def test_the_scale_of_the_weights_changes_no_side(table, scale, recipe):
    one, other = (
        stanceframe.compose(table, recipe=recipe, builder__alpha=0.1 * by, builder__beta=by)
        for by in (1, scale)
    )
    assert_same(one, other, ["speakers", "posts"])
    assert other.units["cut"].to_list() == pytest.approx(
        (one.units["cut"] * scale ** (0.7 if recipe == "pooled" else 1)).to_list()
    )


@settings(max_examples=10)
@given(debates(), st.sampled_from(["stem-4forums", "pooled"]))
def test_a_unit_does_not_depend_on_the_others(table, recipe):
    name = table["conversation_id"][0]
    together, alone = (
        stanceframe.compose(each, recipe=recipe, scope="conversation")
        for each in (table, table.filter(conversation_id=name))
    )
    assert together.speakers.filter(unit=name).equals(alone.speakers)


@pytest.mark.parametrize("recipe", ["default", "pooled", "stem-4forums", "stem-createdebate"])
@pytest.mark.parametrize("topics", [0, 5])
def test_batches_on_disk_give_the_result_of_one_batch(recipe, topics):
    table = stanceframe.synthetic_debates(1600, 15, 20, topics=topics)
    one = stanceframe.compose(table, recipe=recipe, jobs=1)
    many = stanceframe.compose(table.reverse(), recipe=recipe, batch_size=400, jobs=2)
    assert len(many.run.batches) > 2
    assert_same(one, many)
    assert (one.repairs, one.notes) == (many.repairs, many.notes)


def test_the_seed_decides_every_random_choice():
    table = stanceframe.synthetic_debates(300, words=0)
    one, again, other = (stem(table, solver="random", seed=seed) for seed in (1, 1, 2))
    assert_same(one, again)
    assert not one.speakers.equals(other.speakers)
