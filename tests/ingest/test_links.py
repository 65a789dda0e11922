"""Links of any kind, alone or beside posts, become one table between numbered speakers."""

from collections import Counter

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from stanceframe import InputError
from stanceframe.ingest.sampling import sample, with_text
from tests.debates import posts
from tests.ingest.loading import batches, corpus, spelt
from tests.reading import repair


def links(script, **columns):
    """Each word of `script` is `source>target`."""
    pairs = [word.split(">") for word in script.split()]
    return pl.DataFrame(pairs, ["source", "target"], orient="row").hstack(pl.DataFrame(columns))


def test_a_table_of_links_is_one_unit_with_the_columns_of_any_corpus():
    network, thread = corpus(links("bo>ann ann>cy")), corpus(posts("ann bo>1"))
    assert spelt(network, "kind", "count") == ["all bo>ann link 1.0", "all ann>cy link 1.0"]
    assert network.posts.is_empty()
    assert network.units.rows() == [(0, "all", None, None)]
    for name in ("posts", "speakers", "units"):
        assert dict(getattr(network, name).schema) == dict(getattr(thread, name).schema)
    assert network.links.drop("kind").schema == thread.links.drop("kind").schema


def test_kinds_are_folded_and_unknown_ones_stay_apart():
    kinds = ["Retweet", " boost", "FAVORITE", "Replies to", None, "Blocks"]
    found = corpus(links("a>b a>c a>d a>e a>f a>g", kind=kinds))
    assert found.links["kind"].to_list() == ["repost", "repost", "like", "reply", "link", "blocks"]


def test_a_column_of_free_text_is_no_kind():
    with pytest.raises(InputError, match="101 kinds"):
        corpus(links("a>b " * 101, kind=[f"k{each}" for each in range(101)]))


def test_odd_weights_and_ends_are_counted():
    table = links(
        "a>b a>c a>d a>e f>f a>[deleted] Guest>b @Helper>b",
        weight=[2.5, 0, None, float("nan"), 1, 1, 1, 1],
    )
    found = corpus(table, bots=("helper",))
    assert spelt(found, "count") == ["all a>b 2.5", "all a>d 1.0", "all a>e 1.0"]
    counts = {"weight 0": 1, "no weight": 2, "themselves": 1, "unknown": 2, "bot": 1}
    assert {words: repair(found, words) for words in counts} == counts
    with pytest.raises(InputError, match="infinite"):
        corpus(links("a>b", weight=[float("inf")]))


def test_negative_weights_make_a_signed_network():
    found = corpus(links("a>b a>c a>d", weight=[3, -2, None], kind=["like"] * 3))
    assert spelt(found, "kind", "count") == ["all a>b positive 3.0", "all a>c negative 2.0"]
    assert repair(found, "signed") == 1


@pytest.mark.parametrize("scale", [1, -7, 10**15])
def test_integer_ids_give_what_their_digits_give(scale):
    table = pl.DataFrame({"source": [10, 9, 100, 9, None], "target": [9, 2, 9, 10, 1]}) * scale
    numbers, digits = corpus(table), corpus(table.cast(pl.String))
    assert_frame_equal(numbers.speakers, digits.speakers)
    assert_frame_equal(numbers.links, digits.links)
    assert numbers.links.height == 4


@pytest.mark.parametrize(
    ("columns", "scope", "units"),
    [
        ({"topic": ["x", "y", None]}, "topic", ["all", "x", "y"]),
        ({"conversation_id": ["1", "2", "2"]}, "topic", ["all"]),
        ({"conversation_id": ["1", "2", "2"]}, "conversation", ["1", "2"]),
        ({"conversation_id": ["1", "2", "2"]}, "tree", ["1", "2"]),
        ({"conversation_id": ["1", "2", None], "topic": ["x", "y", "y"]}, "topic", ["x", "y"]),
    ],
)
def test_links_follow_their_topics_and_conversations(columns, scope, units):
    found = corpus(links("a>b a>b b>c", **columns), scope=scope)
    assert found.units["name"].to_list() == units
    assert found.links.height == 3


THREADS = pl.concat(
    [
        posts("ann bo>1 cy>2", "p", topic="guns"),
        posts("ann bo>11 di>12", "q", topic="tax").with_columns(id=pl.Series(["11", "12", "13"])),
    ]
)
BESIDE = links(
    "eve>ann eve>bo fay>di bo>ann cy>di gus>hal ann>cy",
    kind=["like", "repost", "like", "follow", "follow", "repost", "quote"],
    conversation_id=["p", "gone", None, None, None, None, None],
    target_post=["1", "12", None, None, None, None, None],
    post=[None, "90", None, None, None, None, "1"],
    topic=[None, None, "tax", None, None, "art", None],
)


def test_a_link_beside_posts_serves_its_own_unit_or_each_in_which_both_ends_speak():
    found = corpus(THREADS, pl.concat([BESIDE, BESIDE[1]]))
    assert [each for each in spelt(found, "kind") if "reply" not in each] == [
        "guns ann>cy quote",
        "art gus>hal repost",
        "guns bo>ann follow",
        "guns eve>ann like",
        "tax bo>ann follow",
        "tax eve>bo repost",
        "tax fay>di like",
    ]
    repost = found.links.drop_nulls("thread").filter(kind="repost")
    assert found.posts["id"].gather(repost["target_post"]).to_list() == ["12"]
    assert found.conversation_ids.gather(repost["thread"]).to_list() == ["q"]
    assert found.units["topic"].to_list() == ["art", "guns", "tax"]
    assert repair(found, "share no unit") == repair(found, "repeated") == 1


def test_other_kinds_are_loaded_only_on_demand():
    found = corpus(THREADS, BESIDE, needs=())
    assert Counter(found.links["kind"]) == {"reply": 4, "quote": 1}
    assert found.speakers.height == 6


def test_a_link_serves_the_tree_of_its_post_or_those_with_both_its_ends():
    beside = links("eve>cy bo>ann ann>cy", target_post=["3", None, None])
    found = corpus(posts("ann bo>1 cy di>3"), beside, scope="tree")
    assert spelt(found)[2:] == ["c/1 bo>ann", "c/3 eve>cy"]
    assert repair(found, "share no unit") == 1


def test_reposts_of_lone_posts_with_no_topic_are_one_network():
    lone = posts("ann bo cy").with_columns(conversation_id="id")
    reposts = links("di>ann di>bo eve>gone", target_post=["1", "2", "77"])
    assert spelt(corpus(lone, reposts)) == ["all di>ann", "all di>bo", "all eve>gone"]


@pytest.mark.parametrize("scope", ["topic", "conversation", "tree"])
def test_neither_row_order_nor_batch_size_matters(scope):
    beside = pl.concat([BESIDE, BESIDE.drop_nulls("topic")]).with_columns(weight=pl.row_index() + 1)
    whole = corpus(THREADS, beside, scope=scope)
    turned = corpus(THREADS.reverse(), beside.reverse(), scope=scope)
    assert_frame_equal(whole.links, turned.links)
    assert_frame_equal(whole.speakers, turned.speakers)
    parts = [batch.load()[0] for batch in batches(THREADS, beside, scope=scope, size=1)]
    assert len(parts) > 1
    found = [each for part in parts for each in spelt(part, "kind", "count")]
    assert sorted(found) == sorted(spelt(whole, "kind", "count"))
    assert sum((Counter(part.repairs) for part in parts), Counter()) == whole.repairs


def test_a_sample_is_whole_conversations_with_their_links():
    table = links("a>b b>c c>a " * 20, topic=[f"t{each // 3}" for each in range(60)])
    picked = sample(batches(table, size=7), size=10).load()[0]
    assert (picked.units.height, picked.links.height) == (4, 12)
    assert spelt(picked) == spelt(sample(batches(table), size=10).load()[0])
    [network] = batches(table.drop("topic"))
    assert sample([network], size=10) is network
    assert with_text([network], []).load()[0].links.is_empty()


def test_speakers_known_by_id_have_their_handles_by_which_bots_are_found():
    names = pl.LazyFrame({"speaker": ["1", "1", "2"], "name": ["zed", "ann", "Helper"]})
    found = corpus(links("1>3 2>3 3>@zed"), names=names, bots=("@helper",))
    assert found.speakers.select("speaker", "name").rows() == [("1", "ann"), ("3", None)]
    assert spelt(found) == ["all 1>3", "all 3>1"]


@pytest.mark.parametrize(("kind", "units"), [("repost", ["all"]), ("like", ["p", "q"])])
def test_whole_threads_with_no_topic_are_one_network_only_if_reposts_outnumber_posts(kind, units):
    threads = pl.concat([posts("ann bo>1 cy>2", "p"), posts("di eve>1 fay>2", "q")])
    found = corpus(threads, links("gus>ann " * 7, kind=[kind] * 7, conversation_id=["p"] * 7))
    assert found.units["name"].to_list() == units


@pytest.mark.parametrize("columns", [{}, {"topic": ["t"]}, {"conversation_id": ["c"]}])
def test_a_network_may_lose_all_its_links(columns):
    found = corpus(links("Guest>[deleted]", **columns))
    assert (found.links.height, found.speakers.height, repair(found, "unknown")) == (0, 0, 1)


@pytest.mark.parametrize("extra", [["kind"], ["weight"], ["kind", "weight"], ["kind", "timestamp"]])
def test_links_keep_their_values_and_come_in_one_order(extra):
    names = ["source", "target", "kind", "weight", "timestamp"]
    table = pl.DataFrame(np.random.default_rng(0).integers(1, 5, (200, 5)), names)
    table = table.cast({"kind": pl.String}).select("source", "target", *extra)
    found = corpus(table).links.with_columns(
        pl.col("source", "target") + 1, pl.col("kind").cast(pl.String), weight="count"
    )
    expected = table.filter(pl.col("source") != pl.col("target")).sort(table.columns)
    assert_frame_equal(found.select(table.columns).cast(table.schema), expected)
