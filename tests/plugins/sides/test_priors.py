"""The default's priors, on synthetic debates with planted sides."""

import numpy as np
import polars as pl
import pytest

import stanceframe
from stanceframe.testing.networks import synthetic_network


def accuracy(speakers, gold):
    both = speakers.join(gold.select("speaker", gold="stance"), on="speaker")
    share = ((both["side"] == "A") == (both["gold"] == both["gold"].min())).fill_null(False).mean()
    return max(share, 1 - share)


def on_topic(topic, links, seed, names=None):
    """Replies between the same two camps of 200, or with `names` dealt out anew."""
    table, gold = synthetic_network(200, 4000, hostile=True, seed=0)
    table = table.sample(links, seed=seed, shuffle=True).with_columns(topic=pl.lit(topic))
    if names:
        table = table.with_columns(pl.col("source", "target").replace(names))
        gold = gold.with_columns(pl.col("speaker").replace(names))
    return table, gold


def weight_of(result, unit, prior):
    return result.scan("evidence").filter(unit=unit, source=prior).collect()["weight"].item()


def test_a_sparse_debate_borrows_from_others_that_follow_the_same_divide():
    (large, gold), (small, _) = on_topic("large", 3000, 1), on_topic("small", 130, 2)
    table = pl.concat([large, small])
    alone, helped = (stanceframe.compose(table, prior=each) for each in ("none", "history"))
    scores = [accuracy(each.speakers.filter(unit="small"), gold) for each in (alone, helped)]
    assert scores[0] < 0.8 < 0.9 < scores[1]


def test_side_a_is_one_camp_in_all_debates_that_line_up():
    table = pl.concat([on_topic(name, 900, seed)[0] for seed, name in enumerate("abcde")])
    sides = stanceframe.compose(table).speakers.pivot("unit", index="speaker", values="side")
    assert all((sides["a"] == sides[other]).mean() > 0.85 for other in "bcde")


def test_a_debate_with_a_divide_of_its_own_does_not_borrow():
    people = [f"s{number}" for number in range(200)]
    names = dict(zip(people, np.random.default_rng(0).permutation(people).tolist(), strict=True))
    own, gold = on_topic("own", 1200, 3, names)
    table = pl.concat([on_topic("one", 3000, 1)[0], on_topic("two", 3000, 2)[0], own])
    alone, result = (stanceframe.compose(table, prior=each) for each in ("none", "history"))
    assert weight_of(result, "own", "history") < 0.4 < 1.5 < weight_of(result, "one", "history")
    scores = [accuracy(each.speakers.filter(unit="own"), gold) for each in (alone, result)]
    assert scores[1] > scores[0] - 0.02


# Each made-up syllable as one Chinese character, with no spaces.
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstv" for vowel in "aeiou"]
HAN = {syllable: chr(0x4E00 + place) for place, syllable in enumerate(SYLLABLES)} | {" ": ""}


@pytest.mark.parametrize("spell", [pl.col("text"), pl.col("text").str.replace_many(HAN)])
def test_words_place_speakers_who_have_no_link(spell):
    posts = stanceframe.synthetic_debates(1500, 1, 120, topics=1, words=60).with_columns(spell)
    loners = posts["speaker"].unique().sort().gather_every(4).implode()
    ids = posts.filter(pl.col("speaker").is_in(loners))["id"].implode()
    is_cut = pl.col("speaker").is_in(loners) | pl.col("reply_to").is_in(ids)
    posts = posts.drop("quotes").with_columns(reply_to=pl.when(~is_cut).then("reply_to"))
    speakers = stanceframe.compose(posts, prior="words").speakers
    placed = speakers.filter(pl.col("speaker").is_in(loners))
    assert set(placed["origin"]) == {"prior"}
    gold = posts.unique("speaker")
    assert accuracy(placed, gold) > 0.8
    assert accuracy(speakers, gold) > 0.9


@pytest.mark.parametrize("sizes", [(3, 1), (9, 1)])
def test_uneven_camps_of_allies_are_not_evened_out(sizes):
    links, gold = synthetic_network(1000, 5000, sizes)
    plain, default = (stanceframe.compose(links, **each) for each in ({"prior": "none"}, {}))
    assert accuracy(plain.speakers, gold) < 0.93 < accuracy(default.speakers, gold)


def test_the_tables_show_links_as_links_and_priors_as_priors():
    posts = stanceframe.synthetic_debates(1500, 6, 60, topics=2)
    plain, default = (stanceframe.compose(posts, **each) for each in ({"prior": "none"}, {}))
    assert default.interactions.equals(plain.interactions)
    assert plain.scan("priors").collect().is_empty()
    assert {"majority", "words"} <= set(default.scan("priors").collect()["prior"])
