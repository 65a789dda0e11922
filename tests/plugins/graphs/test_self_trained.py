import numpy as np
import polars as pl
import pytest

import stanceframe
from stanceframe import synthetic_debates
from stanceframe.text.tokens import Tokens
from tests.debates import assert_same

WEAK = synthetic_debates(8000, 24, 40, crossing=0.7)


def compose(table, **settings):
    return stanceframe.compose(table, assessor="cone", jobs=1, **settings)


def accuracy(table, **settings):
    return stanceframe.evaluate(compose(table, **settings)).accuracy()


def tokens(*texts):
    none = np.zeros(0, np.int64)
    found = Tokens.of(pl.Series(texts, dtype=pl.String), none, none)
    return [each.tolist() for each in np.split(found.hashes, found.offsets[1:-1])]


@pytest.mark.parametrize(
    "first_letter", ["a", "\u0430", "\u4e00"], ids=["latin", "cyrillic", "han"]
)
def test_text_in_any_script_beats_structure_alone(first_letter):
    latin = [chr(ord("a") + index) for index in range(26)]
    letters = [chr(ord(first_letter) + index) for index in range(26)]
    table = WEAK.with_columns(pl.col("text").str.replace_many(latin, letters))
    assert accuracy(table) > accuracy(table, recipe="pooled") + 0.03


def test_replies_between_allies_weigh_less_and_some_pull_them_together():
    gold = WEAK.select("conversation_id", "relation", post="id")
    replies = (
        compose(WEAK).interactions.filter(kind="reply").join(gold, on=["conversation_id", "post"])
    )
    allies, rivals = (replies.filter(relation=each)["weight"] for each in ("support", "attack"))
    assert allies.min() < 0 < allies.mean() < 0.8 * rivals.mean()


@pytest.mark.parametrize("text", [None, "", "..."])
def test_without_words_no_text_model_is_trained(text):
    table = WEAK.with_columns(text=pl.lit(text, pl.String))
    result = compose(table)
    assert_same(result, compose(table, **{"builder.rounds": 0}), ["speakers", "units"])


def test_chat_does_not_erase_the_debates_beside_it():
    chat = synthetic_debates(16_000, 48, 40, crossing=None).drop("stance")
    debates = synthetic_debates(4000, 12, 40, crossing=0.75, seed=1).with_columns(
        conversation_id="debate " + pl.col("conversation_id")
    )
    table = pl.concat([debates, chat], how="diagonal")
    assert accuracy(table) > accuracy(table, recipe="pooled") - 0.02


def test_gold_row_order_and_jobs_change_nothing_once_it_learns():
    other = stanceframe.compose(WEAK.drop("stance", "relation").reverse(), assessor="cone", jobs=2)
    assert_same(compose(WEAK), other)


def test_tokens_ignore_case_and_endings_but_keep_punctuation():
    one, other, empty, absent, asked = tokens(
        "ÜBERZEUGT  mich", "überzeugen\nMich", "", None, "a?b"
    )
    assert one == other
    assert (len(set(one)), empty, absent, len(set(asked))) == (2, [], [], 3)


def test_the_default_halves_stems_errors_on_4forums_and_is_below_it_on_no_topic(real_data):
    ours, paper = (
        stanceframe.evaluate(real_data / "fourforums", recipe=recipe, by="topic")
        for recipe in ("default", "stem-4forums")
    )
    assert ours.accuracy("authors") >= 0.88
    assert ours.accuracy("posts") >= 0.95
    assert ours.accuracy("authors", "topic-flip") >= 0.86
    assert ours.accuracy("posts", "topic-flip") >= 0.93
    both = ours.breakdown.join(paper.breakdown, on=["protocol", "level", "subset", "topic"])
    assert both.height == 32
    assert (both["accuracy"] > both["accuracy_right"]).all()


@pytest.mark.parametrize(
    ("name", "floor", "cut"),
    [
        ("fourforums", 0.89, {"builder.rounds": 0}),
        ("congress.parquet", 0.86, {"prior": "majority+words"}),
        ("congress.parquet", 0.86, {"prior": "history+majority"}),
        ("iac2-createdebate", 0.77, {"prior": "history+words"}),
    ],
    ids=["text model", "history", "words", "majority"],
)
def test_real_accuracy_needs_each_part_of_the_default(real_data, name, floor, cut):
    whole, without = (
        stanceframe.evaluate(real_data / name, **settings).accuracy("authors", "topic-flip")
        for settings in ({}, cut)
    )
    assert whole >= floor > without
