"""`inspect` says what was read and repaired, and whether the data suits the method."""

import polars as pl
import pytest

import stanceframe
from tests import nulls
from tests.debates import posts
from tests.reading import write


def test_counts_repairs_and_notes(cli, tmp_path):
    table = pl.concat([posts("zoë bob>1 cy>2 zoë>3 >1", "x"), posts("bob>99", "y")])
    path = write(tmp_path, "posts.csv", table.write_csv().encode("cp1252"))
    facts = cli("inspect", path, "--json").json
    assert (
        facts.items() >= {"reader": "table", "posts": 6, "conversations": 2, "speakers": 3}.items()
    )
    assert facts["repairs"] == {
        "replies to a post that is not in the input": 1,
        "posts by unknown speakers, which make no edge": 1,
    }
    assert facts["thread_sizes"] == {"min": 1, "median": 3, "max": 5}
    assert facts["core_sizes"]["max"] == 3
    shown = cli("inspect", path).out
    for words in ("reader=table", "not in the input: 1", "Windows-1252", "reader.pool"):
        assert words in shown


def test_a_debate_suits_the_method():
    found = stanceframe.inspect(stanceframe.synthetic_debates(2000, 10, topics=1), jobs=1)
    assert found.suitable
    assert found.camps == {"two": 1}


@pytest.mark.parametrize(
    ("script", "advice"),
    [
        ("ann", "few posts answer a known speaker"),
        ("ann>7 bob>8 cy>9", "few posts answer a known speaker"),
        ("ann bob>1 cy>1 dee>1", "few speakers meet more than one other"),
        ("ann bob>1 cy>2 ann>3", "too small to tell"),
    ],
)
def test_data_that_does_not_suit_is_told_why(script, advice):
    found = stanceframe.inspect(posts(script), jobs=1)
    assert not found.suitable
    assert advice in found.advice


@pytest.mark.parametrize(
    ("make", "size"),
    [
        (nulls.shuffled_forum, 100),
        (nulls.star, 20_000),
        (nulls.celebrities, 3000),
        (nulls.questions, 1000),
        (nulls.two_circles, 2000),
        (nulls.subthreads, 400),
    ],
)
def test_structure_without_camps_does_not_suit(make, size):
    found = stanceframe.inspect(make(size), jobs=1)
    assert not found.suitable
    assert "two" not in found.camps
    assert stanceframe.compose(make(size), jobs=1).speakers["confidence"].mean() < 0.55


def test_no_input_is_a_wrong_call(cli):
    ran = cli("inspect")
    assert (ran.code, "name the input" in ran.err) == (2, True)
