"""Gold labels and predictions that come in tables of their own."""

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import stanceframe
from stanceframe import InputError, UsageError
from stanceframe.evaluation.stance_file import StanceFile
from tests.debates import posts, stem

P, C = "pro", "con"
STEM = {"recipe": "stem-4forums"}
TWO_THREADS = pl.concat(
    [
        posts("ann bob>1 cy>1", "x", stance=[P, C, C], topic="t"),
        posts("dee ann>1", "y", stance=[C, P], topic="t"),
    ]
)


def table(header, *rows):
    cells = [[cell or None for cell in row.split(",")] for row in rows]
    return pl.DataFrame(cells, dict.fromkeys(header.split(","), pl.String), orient="row")


def authors(evaluation, protocol="topic-flip"):
    rows = evaluation.scores.filter(protocol=protocol, level="authors", subset="all")
    return rows.row(0, named=True)


@pytest.fixture(scope="module")
def debates():
    return stanceframe.synthetic_debates(300, 10, 12, topics=2, crossing=0.7, words=0)


@pytest.mark.parametrize("keys", [("conversation_id", "id"), ("topic", "speaker")])
def test_a_gold_file_scores_as_the_stance_column_does(debates, keys, tmp_path):
    expected = stanceframe.evaluate(debates, **STEM)
    debates.select(*keys, "stance").unique().write_csv(gold := tmp_path / "gold.csv")
    result = stanceframe.compose(debates.drop("stance"), batch_size=100, **STEM)
    result.save(tmp_path / "run", report=False)
    for each in (result, stanceframe.load(tmp_path / "run")):
        found = stanceframe.evaluate(each, gold=gold)
        assert_frame_equal(found.scores, expected.scores)
    with pytest.raises(UsageError, match="--gold FILE"):
        stanceframe.evaluate(each)


def test_in_a_network_each_gold_speaker_counts_once_and_no_side_is_wrong(cli, tmp_path):
    table("source,target,kind", "a,b,reply", "a,b,reply", "b,c,reply", "d,e,reply").write_csv(
        links := tmp_path / "links.csv"
    )
    table("speaker,stance", "a,left", "b,right", "c,left", "absent,left").write_csv(
        gold := tmp_path / "gold.csv"
    )
    arguments = "evaluate", links, "--recipe", "stem-4forums"
    found = cli(*arguments, "--gold", gold, "--json").json
    assert {row["level"] for row in found["scores"]} == {"authors"}
    assert (found["scores"][0]["n"], found["scores"][0]["accuracy"]) == (3, 1)
    assert found["notes"]["gold rows left out, as they fit no speaker or post of the input"] == 1
    unplaced = cli(*arguments, "--gold", gold, "propagator=none", "--json").json["scores"][0]
    assert (unplaced["n"], unplaced["accuracy"]) == (3, 0)
    assert "is a network; name its gold stances" in cli(*arguments).err


def test_the_narrowest_row_holds_and_a_row_may_give_the_topic():
    gold = table("speaker,conversation_id,stance", "ann,,pro", "ann,y,con", "bob,,con", "dee,,pro")
    assert authors(stanceframe.evaluate(stem(TWO_THREADS), gold=gold))["accuracy"] == 1
    no_topic = stem(TWO_THREADS.drop("topic"))
    gold = TWO_THREADS.select("conversation_id", "id", "topic", "stance")
    assert authors(stanceframe.evaluate(no_topic, gold=gold))["accuracy"] == 3 / 5


def test_a_gold_file_may_be_spelt_loosely():
    result = stem(posts("José bob>1 cy>1", topic="Gun control"))
    rows = "@jose\u0301,gun\xa0control,Pro.", "BOB,Gun control,\uff43\uff4f\uff4e", "cy,,con"
    found = stanceframe.evaluate(result, gold=table("speaker,topic,stance", *rows))
    assert (authors(found)["n"], authors(found)["accuracy"]) == (3, 1)
    mistyped = stanceframe.evaluate(
        result, gold=table("speaker,stance", "José,pro", "bob,con", "cy,cno")
    )
    assert any("3 stances" in note for note in mistyped.notes)


def test_a_gold_file_may_call_speakers_by_their_handles():
    gold = StanceFile.read(table("speaker,stance", "ann,pro", "22,con", "twin,pro"), "gold")
    speakers = "1,c,,11,ann", "2,c,,22,bob", "3,c,,33,twin", "4,c,,44,twin"
    found, lost = gold.match(table("id,conversation_id,topic,speaker,name", *speakers))
    assert (found["value"].to_list(), lost) == ([P, C, None, None], 1)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (("speaker,party", "ann,pro"), "needs the columns `stance`"),
        (("speaker,stance", "ann,pro", ",con"), "has a stance, but no speaker and no id"),
        (("speaker,stance", "zed,pro"), "no row .* speaker 'zed'"),
        (("speaker,stance", "ann,pro", "ann,con"), "both 'pro' and 'con'"),
        (("id,stance", "1,pro"), "several conversations have a post '1'"),
    ],
)
def test_a_bad_gold_file_is_named(rows, cause):
    with pytest.raises(InputError, match=cause):
        stanceframe.evaluate(stem(TWO_THREADS), gold=table(*rows))


def test_predictions_are_scored_under_every_protocol(cli, tmp_path):
    TWO_THREADS.write_csv(data := tmp_path / "posts.csv")
    (file := tmp_path / "model.csv").write_text("speaker;score\nann;-0,9\nbob;0,4\ndee;-0,1\n")
    found = cli("evaluate", data, "--predictions", file, "--json").json
    assert found["notes"] == {"labelled posts or speakers with no prediction, counted as wrong": 1}
    assert {r["protocol"]: (r["accuracy"], r["coverage"]) for r in found["scores"][::2]} == {
        "best-flip": (3 / 5, 4 / 5),
        "topic-flip": (3 / 5, 4 / 5),
        "as-labelled": (1 / 5, 4 / 5),
    }


@pytest.mark.parametrize(
    "predictions",
    [
        table("id,score", "1,1", "2,0.1", "3,0.1", "4,-0.9"),
        table("id,stance", "1,for", "2,against", "3,", "4,for"),
    ],
)
def test_an_author_gets_their_summed_score_or_in_a_tie_their_first_stance(predictions):
    data = posts("ann bob>1 bob>1 bob>1", stance=[P, C, C, C])
    found = stanceframe.evaluate(stem(data), predictions=predictions)
    assert found.accuracy(protocol="as-labelled") == 1


def test_stances_of_any_name_are_scored_as_labelled():
    data = posts("a b>1 c>1 d>1", stance=["Labour", "Tory", "Green", "Labour"])
    predictions = table("speaker,stance", "a,labour", "b,Green", "c,Tory", "d,Labour")
    found = stanceframe.evaluate(stem(data), predictions=predictions)
    named = authors(found, "as-labelled")
    assert (named["accuracy"], named["one_side"], named["coin_toss"]) == (0.5, 0.5, 1 / 3)
    assert authors(found)["accuracy"] == 1
    clusters = predictions.with_columns(stance="cluster " + pl.col("stance"))
    found = stanceframe.evaluate(stem(data), predictions=clusters)
    assert set(found.scores["protocol"]) == {"best-flip", "topic-flip"}


def test_probabilities_are_not_taken_for_signed_scores():
    with pytest.raises(InputError, match=r"subtract 0\.5"):
        stanceframe.evaluate(TWO_THREADS, predictions=table("speaker,score", "ann,0.9", "bob,0.2"))
