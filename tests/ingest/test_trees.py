"""Broken reply trees are mended once, for every reader, and each repair is counted."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stanceframe import InputError
from stanceframe.ingest.trees import NO_PARENT, break_cycles
from tests.debates import column, edges, posts, stem
from tests.reading import repair


@pytest.mark.parametrize("unknown", ["[deleted]", ""])
def test_unknown_speakers_are_never_one_speaker(unknown):
    result = stem(posts(f"ann {unknown}>1 bob>2 {unknown}>3 cy>4 dee>5"))
    assert edges(result) == [("dee", "cy", "reply")]
    assert result.posts.height == 6
    assert column(result) == {"ann": None, "bob": None, "cy": "A", "dee": "B"}
    assert repair(result, "unknown speakers") == 2


def test_named_bots_stay_in_the_tree_but_make_no_edge():
    result = stem(posts("ann helper>1 bob>1 helper>3 cy>4"), reader__bots="helper")
    assert edges(result) == [("bob", "ann", "reply")]
    assert result.posts.height == 5
    assert repair(result, "bots") == 2


def test_a_reply_to_an_absent_post_starts_a_tree_and_invents_no_edge():
    result = stem(posts("ann bob>1 cy>99 dee>3"), scope="tree")
    assert edges(result) == [("bob", "ann", "reply"), ("dee", "cy", "reply")]
    assert result.units["unit"].to_list() == ["c/1", "c/3"]
    assert repair(result, "not in the input") == 1


def test_a_reply_to_an_absent_post_makes_an_edge_to_the_speaker_it_names():
    result = stem(posts("ann bob>99", reply_to_speaker=[None, "ghost"]))
    assert edges(result) == [("bob", "ghost", "reply")]
    assert column(result, "posts")["ghost"] == 0


@pytest.mark.parametrize("script", ["ann>1 bob>1 cy>2", "ann>3 bob>1 cy>2"])
def test_a_cycle_of_parents_loses_one_link(script):
    result = stem(posts(script))
    assert edges(result) == [("bob", "ann", "reply"), ("cy", "bob", "reply")]
    assert repair(result, "cycle") == 1


@given(
    st.integers(1, 40).flatmap(lambda n: st.lists(st.integers(-1, n - 1), min_size=n, max_size=n))
)
def test_only_links_on_cycles_are_dropped_and_every_post_reaches_its_root(parents):
    mended, roots = break_cycles(np.array(parents))
    for post in range(len(parents)):
        at = post
        for _ in parents:
            at = at if mended[at] == NO_PARENT else mended[at]
        assert mended[at] == NO_PARENT
        assert roots[post] == at
        if mended[post] != parents[post]:
            assert roots[parents[post]] == post


def test_a_repeated_post_counts_once():
    table = posts("ann bob>1")
    result = stem(pl.concat([table] + [table[1]] * 49))
    assert result.interactions["weight"].to_list() == [1]
    assert repair(result, "repeated") == 49


def test_two_posts_with_one_id_are_an_error_that_names_both_rows(tmp_path):
    posts("ann bob>1 cy>1", id=["1", "2", "2"]).write_csv(tmp_path / "posts.csv")
    with pytest.raises(InputError, match=r"id '2'.*row 3.*'bob'.*row 4.*'cy'"):
        stem(tmp_path / "posts.csv")


def test_two_posts_that_differ_only_in_text_are_an_error_even_where_no_text_is_needed():
    table = posts("ann bob>1 bob>1", id=["1", "2", "2"], text=["a", "yes", "no"])
    with pytest.raises(InputError, match="text"):
        stem(table, builder="reply")


@pytest.mark.parametrize("mark", ["", "-1", "0", "NA", "None"])
def test_root_marks_are_not_absent_parents(mark):
    assert stem(posts("ann bob>1", reply_to=[mark, "1"])).repairs == {}


def test_a_root_mark_that_is_a_posts_id_is_a_parent():
    result = stem(posts("ann bob", id=["0", "1"], reply_to=[None, "0"]))
    assert edges(result) == [("bob", "ann", "reply")]


def test_a_chain_of_100000_replies():
    table = pl.select(id=pl.int_range(1, 100_001)).with_columns(
        reply_to=pl.col("id") - 1, speaker=pl.format("s{}", pl.col("id") % 1000)
    )
    result = stem(table, solver="greedy")
    assert result.units.select("posts", "cut").row(0) == (100_000, 99_999)


def test_without_conversation_ids_each_tree_is_a_conversation():
    result = stem(posts("ann bob>1 cy dee>3 ann>4").drop("conversation_id"))
    assert result.units.select("unit", "posts").rows() == [("1", 2), ("3", 3)]


def test_ids_may_repeat_across_conversations():
    result = stem(pl.concat([posts("ann bob>1", "x"), posts("cy dee>1", "y")]))
    assert edges(result) == [("bob", "ann", "reply"), ("dee", "cy", "reply")]


def test_self_replies_and_self_quotes_make_no_edge():
    result = stem(posts("ann ann>1 bob>2", quotes=[[], ["1"], ["1", "3"]]))
    assert edges(result) == [("bob", "ann", "quote"), ("bob", "ann", "reply")]


def test_a_quote_given_by_post_and_by_speaker_counts_once():
    table = posts("ann bob", quotes=[[], ["1"]], quoted_speakers=[[], ["ann", "ghost"]])
    assert edges(stem(table)) == [("bob", "ann", "quote"), ("bob", "ghost", "quote")]
