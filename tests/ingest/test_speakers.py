"""Who is nobody, and who is who, whatever the reader."""

import polars as pl
import pytest

from tests.debates import assert_same, column, edges, posts, stem
from tests.ingest.loading import corpus, spelt
from tests.reading import repair

PLACEHOLDERS = [
    *("u/[deleted]", "DELETED", "[missing]", "Anonymous", "NA", "#NAME?", "Guest", "unknown"),
    *(
        "[deleted user]",
        "Deleted Account",
        "REDACTED",
        "None",
        "<removed>",
        "@anonymous",
        "匿名用户",
    ),
]


def test_placeholders_are_unknown_speakers_wherever_they_are_written():
    count = len(PLACEHOLDERS)
    answers = posts("ann " + "x>1 " * count).with_columns(speaker=pl.Series(["ann", *PLACEHOLDERS]))
    result = stem(answers)
    assert column(result) == {"ann": None}
    assert repair(result, "unknown speakers") == count
    named = posts("ann>9 " * count, reply_to_speaker=PLACEHOLDERS)
    assert edges(stem(named.with_columns(quoted_speakers=pl.concat_list("reply_to_speaker")))) == []


@pytest.mark.parametrize("name", ["Nan", "Na", "guest42", "unknown_soldier", "ghost", "0"])
def test_names_that_only_resemble_placeholders_are_people(name):
    assert edges(stem(posts(f"ann {name}>1"))) == [(name, "ann", "reply")]


def test_a_setting_keeps_a_placeholder_as_one_person():
    result = stem(posts("ann NA>1 Guest>1"), reader__keep="NA")
    assert edges(result) == [("NA", "ann", "reply")]


def test_input_with_no_known_author_says_so():
    assert any("authors were removed" in note for note in stem(posts("REDACTED REDACTED>1")).notes)


@pytest.mark.parametrize(("written", "bot"), [("u/Helper", "helper"), ("Helper", "@helper")])
def test_bots_match_with_any_prefix_and_case(written, bot):
    result = stem(posts(f"ann {written}>1 bo>1"), reader__bots=bot)
    assert edges(result) == [("bo", "ann", "reply")]


def test_spellings_of_a_name_join_the_commonest_in_every_batch():
    table = pl.concat([posts("ann Bob>1 ann>2", "x"), posts("Ann @bob>1 cyd>2 Bob>3", "y")])
    result = stem(table)
    assert set(result.speakers["speaker"]) == {"ann", "Bob", "cyd"}
    assert repair(result, "spellings") == 2
    assert_same(result, stem(table.reverse(), batch_size=1))
    assert "Ann" in column(stem(table, reader__keep="Ann"))


@pytest.mark.parametrize("script", ["a A>1", " ".join(f"aZ{n} Az{n}" for n in range(10, 40))])
def test_case_is_kept_in_letters_and_generated_ids(script):
    assert stem(posts(script)).speakers.height == len(script.split())


@pytest.mark.parametrize(
    ("deleted", "links"), [(["2"], ["c 3>1"]), (["2", "3"], ["c 2>1", "c 3>1"])]
)
def test_the_one_id_of_all_deleted_accounts_is_unknown(deleted, links):
    names = pl.LazyFrame({"speaker": deleted}).with_columns(name=pl.lit("Deleted User"))
    assert spelt(corpus(posts("1 2>1 3>1"), names=names)) == links
