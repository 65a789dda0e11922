from itertools import permutations, product

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import f1_score

import stanceframe
from stanceframe import InputError, UsageError
from stanceframe.evaluation.calibration import calibration_table
from stanceframe.evaluation.matching import matched
from tests.debates import posts, stem

P, C = "pro", "con"


def scores(table, protocol="best-flip", level="authors", **settings):
    found = stanceframe.evaluate(stem(table, **settings)).scores
    rows = found.filter(protocol=protocol, level=level, subset="all", average="micro")
    return rows.row(0, named=True)


def test_best_flip_turns_each_conversation_and_topic_flip_turns_them_together():
    table = pl.concat(
        [
            posts("ann bob>1 cy>1", "x", stance=[P, C, C], topic="t"),
            posts("dee eve>1", "y", stance=[C, P], topic="t"),
        ]
    )
    assert scores(table)["accuracy"] == 1
    assert scores(table, "topic-flip")["accuracy"] == 3 / 5
    assert scores(table, "as-labelled", labeler="op")["accuracy"] == 3 / 5


def test_as_labelled_is_scored_only_where_a_side_is_named():
    evaluation = stanceframe.evaluate(stem(posts("ann bob>1", stance=[P, C])))
    with pytest.raises(UsageError, match="as-labelled"):
        evaluation.accuracy(protocol="as-labelled")


def test_an_empty_side_is_wrong_and_a_one_speaker_conversation_is_left_out():
    table = pl.concat(
        [posts("ann bob>1 cy", "x", stance=[P, C, C]), posts("dee dee>1", "y", stance=P)]
    )
    found = scores(table)
    assert (found["n"], found["accuracy"], found["coverage"]) == (3, 2 / 3, 2 / 3)


def test_an_authors_gold_is_the_majority_of_their_posts_and_a_tie_is_none():
    table = posts("ann bob>1 bob>1 bob>1 cy>1 cy>1", stance=[P, C, C, P, P, C])
    authors, of_posts = scores(table), scores(table, level="posts")
    assert (authors["n"], authors["accuracy"]) == (2, 1)
    assert (of_posts["n"], of_posts["accuracy"]) == (6, 4 / 6)


def test_macro_f1_and_both_baselines():
    gold = [P, C, C, P, C]
    table = posts("ann bob>1 cy>1 dee>1 cy>1", stance=gold)
    found = scores(table, level="posts")
    assert found["macro_f1"] == pytest.approx(f1_score(gold, [P, C, C, C, C], average="macro"))
    assert found["one_side"] == 3 / 5
    right = [
        sum(each == label for each, label in zip([*toss, toss[2]], gold, strict=True))
        for toss in product([P, C], repeat=4)
    ]
    assert found["coin_toss"] == pytest.approx(sum(max(n, 5 - n) for n in right) / 16 / 5)


def test_the_macro_average_counts_each_topic_once():
    table = pl.concat(
        [
            posts("ann bob>1 cy>1 dee>1", "x", stance=[P, C, C, C], topic="large"),
            posts("ann bob>1", "y", stance=[P, P], topic="small"),
        ]
    )
    evaluation = stanceframe.evaluate(stem(table), by="topic")
    rows = {"protocol": "best-flip", "level": "authors", "subset": "all"}
    assert evaluation.scores.filter(**rows)["accuracy"].to_list() == [5 / 6, 3 / 4]
    assert evaluation.breakdown.filter(**rows)["accuracy"].to_list() == [1, 1 / 2]


def test_the_population_is_the_same_at_every_scope():
    table = stanceframe.synthetic_debates(300, 10, 12, topics=2, words=0)
    assert len({scores(table, scope=each)["n"] for each in ("tree", "conversation", "topic")}) == 1


@pytest.mark.parametrize(
    "labels",
    [["FOR", " against", None], ["1", "0", "?"], ["1", "-1", "0"], ["left", "right", "neutral"]],
)
def test_other_words_for_the_stances(labels):
    found = scores(posts("ann bob>1 cy>1", stance=labels))
    assert (found["n"], found["accuracy"]) == (2, 1)


def test_no_gold_stance_is_a_clear_error():
    with pytest.raises(InputError, match="no gold stance"):
        scores(posts("ann bob>1"))


def test_two_sides_take_two_of_three_stances():
    found = scores(posts("ann bob>1 cy>1 dee>1", stance=["red", "green", "green", "blue"]))
    assert (found["accuracy"], found["one_side"], found["coin_toss"]) == (3 / 4, 1 / 2, None)


def test_labels_that_differ_from_thread_to_thread_hold_within_each():
    table = pl.concat(
        [
            posts("ann bob>1", "x", stance=["cats", "dogs"], topic="t"),
            posts("ann bob>1", "y", stance=["tea", "coffee"], topic="t"),
        ]
    )
    assert scores(table, "topic-flip")["accuracy"] == 1


def test_three_parties_hold_across_threads_in_which_two_meet():
    pairs = {"x": ["red", "green"], "y": ["green", "blue"], "z": ["blue", "red"]}
    table = pl.concat(posts("a b>1", at, stance=pair, topic="t") for at, pair in pairs.items())
    assert scores(table, "topic-flip")["accuracy"] == 2 / 6


@pytest.mark.parametrize(("sides", "stances"), [(2, 2), (2, 3), (4, 3), (4, 4)])
def test_sides_are_matched_to_stances_as_well_as_can_be(sides, stances):
    rng = np.random.default_rng(0)
    items = pl.DataFrame(
        {
            "group": rng.integers(20, size=300),
            "side": rng.integers(sides + 1, size=300),
            "gold": rng.integers(stances, size=300) + 1,
        }
    )
    for own in items.with_columns(predicted=matched(items, "group")).partition_by("group"):
        side, gold, predicted = own["side", "gold", "predicted"].to_numpy().T
        orders = permutations(range(1, max(sides, stances) + 1))
        best = max(np.sum(np.array([0, *order])[side] == gold) for order in orders)
        assert np.sum(predicted == gold) == best
        assert np.array_equal(predicted == 0, side == 0)


def test_topic_flip_pools_by_each_conversations_own_topic():
    class Together(stanceframe.Scope):
        def group(self, conversations, posts, context):
            return conversations.select("conversation_id", unit=pl.lit("all"))

    table = pl.concat(
        [
            posts("ann bob>1", "x", stance=[P, C], topic="t"),
            posts("ann bob>1", "y", stance=[C, P], topic="u"),
        ]
    )
    assert scores(table, "topic-flip", scope=Together)["accuracy"] == 1
    gold = table.select("speaker", "topic", "stance")
    by_file = stanceframe.evaluate(stem(table.drop("stance"), scope=Together), gold=gold)
    assert by_file.accuracy(protocol="topic-flip") == 1


def test_with_every_speaker_given_nobody_is_left_to_score(tmp_path):
    (file := tmp_path / "labels.csv").write_text("speaker,stance\nann,pro\nbob,con\n")
    with pytest.raises(InputError, match="also given as a label"):
        scores(posts("ann bob>1", stance=[P, C]), labeler="seeds", labeler__file=file)


def test_calibration_error_is_the_mean_gap_over_bins():
    judged = pl.DataFrame(
        {"confidence": [0.95, 0.95, 0.55, 0.55], "predicted": [1, 1, 1, -1], "gold": 1}
    )
    found = calibration_table(judged.with_columns(protocol=pl.lit("p"))).row(0, named=True)
    assert found["calibration_error"] == pytest.approx(0.05)
    assert (found["surer_half"], found["sure"], found["sure_accuracy"]) == (1, 0.5, 1)
