import polars as pl
import pytest

import stanceframe
from stanceframe import InputError
from tests.debates import column, posts, stem

DEBATE = posts("ann bob>1 cy>2 dee>3 eve fay>5", stance=["con", "pro"] * 3)


def seeded(tmp_path, text, table=DEBATE, **settings):
    (tmp_path / "seeds.csv").write_text(text)
    return stem(table, labeler="seeds", labeler__file=tmp_path / "seeds.csv", **settings)


def stances(result):
    return {name: stance for name, stance in column(result, "stance").items() if stance}


def noted(result, words):
    return sum(count for note, count in result.notes.items() if words in note)


def test_by_default_no_side_is_named():
    assert stances(stem(DEBATE)) == {}


def test_op_names_only_the_openers_group():
    named = stances(stem(DEBATE, labeler="op"))
    assert named == {"ann": "pro", "bob": "con", "cy": "pro", "dee": "con"}


@pytest.mark.parametrize("script", ["ann>99 bob>1", "[deleted] ann>1 bob>2"])
def test_op_abstains_without_an_opener(script):
    result = stem(posts(script), labeler="op")
    assert stances(result) == {}
    assert noted(result, "opening post") == 1


@pytest.mark.parametrize(
    "text",
    [
        "speaker,stance\nbob,pro\n",
        "id,stance\n3,against\n",
        "Speaker;Stance\nbob;PRO\ncy;\n",
        "Author,stance\n bob ,pro\ncy,NA\ndee,?\n",
        'Post ID,unit,stance\n3.0,"",con\n',
    ],
)
def test_one_seed_names_its_group_and_no_other(tmp_path, text):
    result = seeded(tmp_path, text)
    assert stances(result) == {"ann": "con", "bob": "pro", "cy": "con", "dee": "pro"}
    assert noted(result, "no seed is in them") == 1


def test_an_outvoted_seed_keeps_its_stance_and_is_reported(tmp_path):
    result = seeded(tmp_path, "speaker,stance\nbob,pro\ndee,pro\ncy,pro\n")
    assert stances(result) == {"ann": "con", "bob": "pro", "cy": "pro", "dee": "pro"}
    assert noted(result, "conflicting") == 1


def test_seeds_that_tie_name_nobody_else(tmp_path):
    result = seeded(tmp_path, "speaker,stance\nann,pro\nbob,pro\n")
    assert stances(result) == {"ann": "pro", "bob": "pro"}
    assert noted(result, "conflicting") == 1


def test_seeds_are_left_out_of_scores(tmp_path):
    evaluation = stanceframe.evaluate(seeded(tmp_path, "speaker,stance\nbob,pro\neve,con\n"))
    assert set(evaluation.scores["n"]) == {4}
    assert evaluation.accuracy(protocol="as-labelled") == 1


def test_seeds_that_match_nothing_are_named(tmp_path):
    # The first column only numbers the rows: post 1 is not bob's.
    result = seeded(tmp_path, "id,speaker,stance\n1,bob,pro\n,nobody,con\n")
    assert stances(result) == {}
    assert noted(result, "match no post in the input ('1', 'nobody')") == 2


def test_a_seed_in_several_batches_counts_once(tmp_path):
    table = pl.concat([posts("ann bob>1", name) for name in "xyz"])
    result = seeded(tmp_path, "speaker,stance\nann,pro\n", table, batch_size=2)
    assert noted(result, "seeds found") == 1


@pytest.mark.parametrize("batch_size", [2, 100])
def test_a_seed_in_two_topics_must_say_which(tmp_path, batch_size):
    table = pl.concat([posts("ann bob>1", name, topic=name) for name in ("guns", "tax")])
    with pytest.raises(InputError, match="more than one topic"):
        seeded(tmp_path, "speaker,stance\nann,pro\n", table, batch_size=batch_size)
    result = seeded(tmp_path, "speaker,stance,topic\nann,pro,tax\n", table)
    assert result.speakers["stance"].to_list() == [None, None, "pro", "con"]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("speaker,side\nann,A\n", "needs the columns"),
        ("speaker,stance\nann,prro\nbob,con\ncy,pro\n", r"'prro' \(row 2\)"),
        ("speaker,stance\nann,pro\n,con\n", "row 3 .* no speaker"),
        ("speaker,Speaker,stance\nann,bob,pro\n", "could be the speaker"),
        ("one,two\nann,pro\n", "needs the columns"),
        ("speaker,stance\nann,\n", "gives no stance"),
    ],
)
def test_a_wrong_seeds_file_is_explained(tmp_path, text, complaint):
    with pytest.raises(InputError, match=complaint):
        seeded(tmp_path, text)
