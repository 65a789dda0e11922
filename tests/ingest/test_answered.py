"""Who is answered, where `reply_to` does not simply hold the id of that post."""

import polars as pl
import pytest

from stanceframe import InputError
from tests.debates import assert_same, edges, posts, stem
from tests.ingest.loading import corpus, spelt
from tests.reading import repair

CHAIN = [("bo", "ann", "reply"), ("cy", "bo", "reply"), ("di", "cy", "reply")]


def answered(table, **settings):
    """The speaker whom each reply answers, in order of post."""
    return stem(table, builder="reply", **settings).interactions["target"].to_list()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("@bo", "@bo no"),
        ("bo", "\u200b@@Bo, no"),
        ("Bo van Dam", "@Bo van Dam no"),
        ("小波", "回复@小波:不对"),
        ("小波", "回复 小波 :不对"),
        ("小波", "@小波不对"),
        ("77", "[id77|Bo], no"),
    ],
)
@pytest.mark.parametrize("script", ["ann x>1 cy>1", "op ann>1 x>2 cy>2"])
def test_a_leading_name_says_which_reply_under_the_top_comment_is_answered(script, name, text):
    table = posts(script).with_columns(
        pl.col("speaker").replace("x", name), text=pl.when(speaker="cy").then(pl.lit(text))
    )
    assert answered(table)[-2:] == ["ann", name]


@pytest.mark.parametrize("text", ["@bob no", "@bo.b no", "no @bo", "@nobody no", "@cy no"])
def test_other_text_leaves_a_reply_with_its_parent(text):
    assert answered(posts("ann bo>1 cy>1", text=["", "", text])) == ["ann", "ann"]


def test_the_longest_name_and_its_last_reply_are_meant_in_any_row_order():
    texts = ["", "", "", "", "@bo b no", "@cy no", "@ann no"]
    table = posts("ann bo>1 x>1 x>1 cy>1 ann>1 bo>1", text=texts)
    table = table.with_columns(pl.col("speaker").replace("x", "bo b"))
    assert corpus(table).posts["parent"].to_list() == [None, 0, 0, 0, 3, 4, 5]
    assert repair(stem(table), "whom they name") == 3
    assert_same(stem(table), stem(table.reverse()))


def test_a_handle_finds_a_speaker_who_is_known_by_id():
    names = pl.LazyFrame({"speaker": ["2"], "name": ["@Bo"]})
    found = corpus(posts("1 2>1 3>1", text=["", "", "@bo no"]), names=names)
    assert spelt(found) == ["c 2>1", "c 3>2"]


def test_replies_are_linked_though_the_top_comment_is_absent_or_their_order_unknown():
    assert answered(posts("bo>9 cy>9", text=["", "@bo no"])) == ["bo"]
    assert answered(posts("ann cy>1 bo>1", text=["", "@bo no", ""])) == ["bo", "ann"]


def test_a_column_may_name_the_speaker_answered_under_the_top_comment():
    table = posts("ann bo>1 cy>1 di>1", reply_to_speaker=[None, "ann", "bo", "gone"])
    assert answered(table) == ["ann", "bo", "gone"]


def test_names_are_not_read_where_threads_go_deeper():
    shallow = posts("ann bo>1 cy>1", "x", text=["", "", "@bo no"])
    deep = posts("ann bo>1 cy>2 di>3", "y", text=[""] * 4)
    assert answered(pl.concat([shallow, deep]), batch_size=1)[:2] == ["ann", "ann"]


@pytest.mark.parametrize("parents", [["---", "@ann", "@bo", "@cy"], [None, "Ann", "bo", "cy"]])
def test_parents_may_be_names_and_then_the_posts_are_one_conversation(parents):
    result = stem(posts("ann bo cy di", reply_to=parents).drop("conversation_id"))
    assert (edges(result), result.units.height) == (CHAIN, 1)
    assert not repair(result, "not in the input")


@pytest.mark.parametrize(
    ("ids", "parents"), [("chat-{}", "{}"), ("k{}", "t1_k{}"), ("at://x/k{}", "https://x/y/k{}")]
)
def test_ids_and_parents_may_differ_by_a_prefix(ids, parents):
    table = posts("ann bo>1 cy>2 di>3")
    table = table.with_columns(id=pl.format(ids, "id"), reply_to=pl.format(parents, "reply_to"))
    assert edges(stem(table)) == CHAIN


@pytest.mark.parametrize("parents", [["Close it.", "No way", "Why not?"], ["a/b", "c/d", "e/f"]])
def test_parents_unlike_any_id_are_refused(parents):
    with pytest.raises(InputError, match="no parent matches an id"):
        stem(posts("ann bo cy di", reply_to=[None, *parents]))


def test_absent_parents_that_look_like_ids_are_part_of_a_dump():
    assert repair(stem(posts("ann>11 bo>12 cy>13 di>14")), "not in the input") == 4


def test_speakers_answered_by_number_beside_authors_by_name_make_no_second_person():
    table = posts("ann bo>1 cy>1 di>9", reply_to_speaker=[None, "11", "11", "12"])
    assert answered(table) == ["ann", "ann"]
    with pytest.raises(InputError, match="one by number and one by name"):
        stem(table.with_columns(reply_to=None))


def test_conversations_that_part_every_reply_from_its_parent_are_refused():
    table = posts("ann bo>1 cy>2 di>3", conversation_id=list("wxyz"))
    with pytest.raises(InputError, match="conversation_id=none"):
        stem(table)
    assert edges(stem(table, reader__conversation_id="none")) == CHAIN
