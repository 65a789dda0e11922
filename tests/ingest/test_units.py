import gc
from uuid import UUID

import pandas as pd
import polars as pl
import pytest

import stanceframe
from stanceframe import InputError
from tests.debates import assert_same, column, posts, stem
from tests.ingest.loading import batches, corpus
from tests.reading import write

THREADS = pl.concat(
    [
        posts("ann bob>1 cy dee>3", "w", topic="guns"),
        posts("bob cy>1", "x", topic="guns"),
        posts("ann bob>1", "y", topic=[None, None]).cast({"topic": str}),
        posts("ann cy>1", "z", topic=[None, None]).cast({"topic": str}),
    ]
)


@pytest.mark.parametrize(
    ("scope", "units"),
    [
        ("tree", ["w/1", "w/3", "x/1", "y/1", "z/1"]),
        ("conversation", ["w", "x", "y", "z"]),
        ("topic", ["guns", "y", "z"]),
    ],
)
def test_each_scope_has_its_units(scope, units):
    assert stem(THREADS, scope=scope).units["unit"].to_list() == units


def test_a_speaker_is_one_node_across_a_topic():
    result = stem(THREADS.filter(topic="guns"), scope="topic")
    assert column(result) == {"ann": "A", "bob": "B", "cy": "A", "dee": "B"}
    assert set(column(result, "group").values()) == {1}


def test_unconnected_speakers_are_separate_groups_each_with_its_own_side_a():
    result = stem(posts("ann bob>1 cy dee>3 eve"))
    assert column(result, "group") == {"ann": 1, "bob": 1, "cy": 2, "dee": 2, "eve": None}
    assert column(result) == {"ann": "A", "bob": "B", "cy": "A", "dee": "B", "eve": None}


def test_a_thread_named_like_a_topic_stays_out_of_it():
    table = THREADS.with_columns(pl.col("conversation_id").replace("y", "guns"))
    assert stem(table, scope="topic").units["conversations"].to_list() == [1, 2, 1]


def test_a_thread_with_two_topics_is_refused():
    with pytest.raises(InputError, match="two topics, 'a' and 'b'"):
        stem(posts("ann bob>1", topic=["a", "b"]), scope="topic")


def test_a_blank_id_is_refused():
    with pytest.raises(InputError, match="has no id"):
        stem(posts("ann bob>1", id=["1", None]))


def test_posts_with_no_conversation_id_join_their_parents_or_replies_or_stand_alone():
    table = posts("ann bo>1 cy>2 di eve>4 fay gus")
    table = table.with_columns(conversation_id=pl.Series(["x", None, None, None, "7", None, None]))
    assert stem(table).posts["conversation_id"].to_list() == [
        "6", "7", "7", "post 7", "x", "x", "x"
    ]  # fmt: skip


def test_a_blank_conversation_id_is_refused_where_its_parent_could_be_in_two():
    table = pl.concat([posts("ann", "x"), posts("bo cy>1", "y")])
    with pytest.raises(InputError, match="has no conversation_id"):
        stem(table.with_columns(conversation_id=pl.Series(["x", "y", None])))


def test_any_reader_takes_a_metadata_column_as_the_topic(tmp_path):
    thread = {"link_id": "t3_s", "subreddit": "town", "created_utc": 1, "body": "no"}
    lines = [
        thread | {"id": "a", "author": "ann", "parent_id": "t3_s"},
        thread | {"id": "b", "author": "bo", "parent_id": "t1_a"},
    ]
    path = write(tmp_path, "comments.ndjson", lines)
    result = stem(path, scope="topic", reader__topic="subreddit")
    assert result.run.dataset.reader == "reddit"
    assert result.units.select("unit", "interactions").rows() == [("town", 1)]
    with pytest.raises(stanceframe.UsageError, match="did you mean 'subreddit'"):
        stem(path, reader__topic="subredit")


def test_pandas_and_lazy_frames_give_the_same_result():
    table = stanceframe.synthetic_debates(200, 3, 12)
    assert_same(stem(table), stem(table.to_pandas()))
    assert_same(stem(table), stem(table.lazy()))


def test_a_pandas_parent_column_of_floats_matches_integer_ids():
    table = posts("ann bob>1 cy>2").cast({"id": int, "reply_to": int}).to_pandas()
    assert table["reply_to"].dtype == float
    assert column(stem(table.set_index("id"))) == {"ann": "A", "bob": "B", "cy": "A"}


def test_a_pandas_frame_with_objects_bytes_and_a_repeated_column_is_read_and_saved(tmp_path):
    class Subclass(pd.DataFrame):
        pass

    first, second = UUID(int=1), UUID(int=2)
    rows = [[first, "ann", None, b"\xff", pd.Period("2024-01")], [second, "bob", first, b"", None]]
    result = stem(Subclass(rows, columns=["id", "speaker", "reply_to", "extra", "extra"]))
    assert column(result) == {"ann": "A", "bob": "B"}
    assert "run.toml" in result.save(tmp_path, report=False)
    with pytest.raises(stanceframe.UsageError, match="data frame"):
        stem(pd.Series(["ann"]))


def test_a_lazy_table_outlives_its_result_and_then_leaves_nothing(tmp_path):
    table = stem(THREADS, batch_size=2, scratch=tmp_path).scan("posts")
    gc.collect()
    assert table.collect().height == THREADS.height
    del table
    gc.collect()
    assert not list(tmp_path.iterdir())


def test_without_thread_ids_the_replies_to_one_absent_post_are_one_conversation():
    table = posts("ann>90 bob>90 cy>1 dee>91 eve>0 fay>0 gus>root hal>root").drop("conversation_id")
    assert stem(table).units["posts"].to_list() == [3, 1, 1, 1, 1, 1]


def test_copies_of_a_post_complete_each_other_in_any_order():
    table = posts("ann bob>1 cy>9")
    table = table.vstack(table[2]).with_columns(
        quotes=pl.Series([None, None, ["1"], []]),
        reply_to_speaker=pl.Series([None, None, None, "bob"]),
    )
    assert stem(table).interactions.height == 3
    assert_same(stem(table), stem(table.reverse()))


def test_long_texts_make_smaller_batches_where_text_is_read():
    table = THREADS.with_columns(text=pl.lit("word " * 1000))
    with_text, without = (
        batches(table, scope="conversation", needs=needs, size=20) for needs in (["text"], [])
    )
    assert (len(with_text), len(without)) == (4, 1)


def test_a_scope_sees_no_gold_and_no_bot_and_gives_titles():
    class Together(stanceframe.Scope):
        def group(self, conversations, posts, context):
            seen = posts.collect()
            assert "stance" not in seen.columns
            assert set(seen["speaker"]) == {"ann", "bob", "cy", None}
            return conversations.select("conversation_id", unit=pl.lit("u"), title=pl.lit("Both"))

    found = corpus(THREADS.with_columns(stance=pl.lit("pro")), scope=Together, bots=["dee"])
    assert found.units.rows() == [(0, "u", None, "Both")]
    assert set(found.posts["topic"]) == {"guns", None}


def test_a_scope_that_leaves_a_conversation_out_is_refused():
    class Forgetful(stanceframe.Scope):
        def group(self, conversations, posts, context):
            return conversations.with_columns(unit="conversation_id")[1:]

    with pytest.raises(stanceframe.ComponentError, match="Forgetful must give each"):
        corpus(THREADS, scope=Forgetful)
