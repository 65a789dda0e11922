import json
from pathlib import Path

import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import stanceframe
from stanceframe import InputError, UsageError
from tests.debates import column, posts, stem

CASES = Path(__file__).parents[1] / "cases"
ADDED = ["unit", "group", "side", "stance", "confidence"]
DEBATE = "ann bob>1 cyd>2 dan>3 ann>4 dan>1 bob>3"


def reddit_dump():
    """Bare ids and prefixed parents, with the submission's number also a comment's."""
    opener = {"id": "1", "author": "ann", "title": "Why?", "selftext": "", "created_utc": 1}
    comments = [
        {
            "id": str(int(post["id"]) - 1),
            "author": post["speaker"],
            "link_id": "t3_1",
            "parent_id": "t3_1" if post["reply_to"] == "1" else f"t1_{int(post['reply_to']) - 1}",
            "body": "No.",
            "gilded": 7,
            "created_utc": int(post["id"]),
        }
        for post in posts(DEBATE)[1:].to_dicts()
    ]
    return [*reversed(comments), opener, comments[0]]


def test_the_table_keeps_its_rows_order_and_columns_whatever_was_mended():
    table = posts(DEBATE, note="mine", stance="pro").with_columns(
        id=" " + pl.col("id"), speaker=pl.Series(["ann", "bob", "cyd", "dan", "Ann ", "dan", "BOB"])
    )
    table = pl.concat([table, table[2:3]]).reverse().rename({"speaker": "Author"})
    result = stem(table)
    joined = result.join(table)
    assert_frame_equal(joined[:, : table.width], table)
    assert joined.columns[table.width :] == [*ADDED[:3], "stance_inferred", "confidence"]
    sides = {name.lower(): side for name, side in column(result).items()}
    assert joined["side"].to_list() == [sides[name.strip().lower()] for name in table["Author"]]
    assert set(joined["side"]) == {"A", "B"}


def test_a_reddit_dump_joins_from_its_file_a_saved_run_and_pandas(tmp_path):
    path, rows = tmp_path / "dump.ndjson", reddit_dump()
    path.write_text("\n".join(map(json.dumps, rows)))
    result = stem(path)
    expected = [column(result)[row["author"]] for row in rows]
    result.save(tmp_path / "run", report=False)
    for each in (result, stanceframe.load(tmp_path / "run")):
        joined = each.join()
        assert joined["side"].to_list() == expected
        assert joined["id"].to_list() == [row["id"] for row in rows]
        assert "gilded" in joined.columns
    frame = pd.DataFrame(rows, index=[9] * len(rows))
    joined = result.join(frame)
    pd.testing.assert_frame_equal(joined[frame.columns], frame)
    assert joined["side"].to_list() == expected


def test_pandas_may_hold_a_dumps_numeric_parents_as_floats():
    rows = [
        {"id": "a", "author": "ann", "link_id": "t3_z", "parent_id": None, "body": "Yes."},
        {"id": "b", "author": "bob", "link_id": "t3_z", "parent_id": 10, "body": "No."},
    ]
    frame = pd.DataFrame(rows)
    assert sorted(stem(frame).join(frame)["side"]) == ["A", "B"]


def test_a_part_of_the_table_gets_its_own_threads_results():
    table = pl.concat([posts(DEBATE, "one"), posts("bob ann>1 cyd>1 dan>2 dan>3", "two")])
    result = stem(table)
    stranger = posts("eve", "three")
    joined = result.join(pl.concat([table[7:9], stranger, table[:1]]))
    assert joined["unit"].to_list() == ["two", "two", None, "one"]
    with pytest.raises(InputError, match="no row of the data frame is in this run"):
        result.join(stranger)


def test_links_get_the_sides_of_both_ends_in_their_own_topic():
    square = [("ann", "bob"), ("bob", "cyd"), ("cyd", "dan"), ("dan", "ann")]
    crossed = [("ann", "cyd"), ("cyd", "bob"), ("bob", "dan"), ("dan", "ann")]
    rows = [(*ends, "x") for ends in square] + [(*ends, "y") for ends in crossed]
    rows += [("@Ann", "bob ", "x"), ("ann", "[deleted]", "y")]
    table = pl.DataFrame(rows, ["from", "to", "topic"], orient="row").with_columns(
        kind=pl.lit("reply")
    )
    result = stem(table, scope="topic")
    joined = result.join(table)
    assert joined["unit"].to_list() == table["topic"].to_list()
    assert (joined["source_side"] != joined["target_side"])[:-1].to_list() == [True] * 9
    assert joined["source_side"][-1] == joined["source_side"][4]
    assert joined["target_side"][-1] is None


@pytest.mark.parametrize(
    "case",
    [
        *("two-forums", "two-corpora", "telegram-two-chats", "reddit-posts-body", "list.mbox"),
        *("x-new-names.jsonl", "bluesky-posts.jsonl", "twarc-csv.csv", "github-issue.json"),
    ],
)
def test_every_post_of_an_export_is_found_once(case):
    result = stem(CASES / case)
    joined = result.join().drop_nulls("unit")
    expected = result.posts.select("unit", "side").sort(pl.all())
    assert_frame_equal(joined.select("unit", "side").sort(pl.all()), expected)


def test_a_repost_among_posts_gets_the_side_of_who_reposted():
    table = posts(DEBATE, text="Words.").rename({"id": "tweet_id"})
    repost = table[1:2].with_columns(
        tweet_id=pl.lit("8"), reply_to=pl.lit(None, pl.String), text=pl.lit("RT @dan: Words.")
    )
    table = pl.concat([table, repost])
    result = stem(table)
    assert result.posts.height == 7
    assert result.join(table)["side"][-1] == column(result)["bob"]


def test_the_command_writes_the_table_and_never_over_the_input(cli, tmp_path):
    table = posts(DEBATE, score="-0.5").with_columns(tags=pl.lit(["a", "b"]))
    table.write_parquet(source := tmp_path / "in.parquet")
    stem(source).save(run := tmp_path / "run", report=False)
    assert "Wrote 7 rows" in cli("join", run, tmp_path / "out.csv").out
    written = pl.read_csv(tmp_path / "out.csv")
    assert written.columns == [*table.columns, *ADDED]
    assert written.select("score", "tags").row(0) == (-0.5, '["a","b"]')
    for taken in (source, run / "speakers.csv"):
        assert "is an input" in cli("join", run, taken, "--force").err
    source.rename(moved := tmp_path / "moved.parquet")
    assert "no longer there" in cli("join", run, tmp_path / "out.jsonl").err
    assert cli("join", run, tmp_path / "out.jsonl", "--table", moved).code == 0


def test_an_anonymized_run_is_not_joined_to_names(cli, tmp_path):
    posts(DEBATE).write_csv(source := tmp_path / "in.csv")
    hidden = stem(source).anonymized()
    with pytest.raises(UsageError, match="anonymized"):
        hidden.join(source)
    hidden.save(tmp_path / "run", report=False)
    assert (
        "anonymized" in cli("join", tmp_path / "run", tmp_path / "out.csv", "--table", source).err
    )
    assert not (tmp_path / "out.csv").exists()
