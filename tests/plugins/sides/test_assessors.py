import numpy as np
import polars as pl
import pytest

from stanceframe import compose, evaluate, synthetic_debates
from stanceframe.testing.networks import synthetic_network
from tests import nulls
from tests.benchmarks.honesty import changes, planted_score
from tests.debates import column, posts, stem


@pytest.fixture(scope="module")
def threads():
    """Forty threads of about 500 posts, by how often their replies cross sides."""
    return {
        crossing: compose(synthetic_debates(20_000, 40, 40, crossing=crossing, words=0))
        for crossing in (0.85, None)
    }


@pytest.fixture(scope="module")
def fourforums(real_data):
    return compose(real_data / "fourforums")


def test_a_square_has_two_points_for_cones_and_a_triangle_does_not():
    square, triangle = stem(posts("a b>1 c>2 d>3 a>4 e>5")), stem(posts("a b>1 c>2 a>3"))
    assert square.units["cone_diameter"].item() == pytest.approx(0, abs=1e-4)
    # Two vectors 120 degrees apart are each 60 degrees from their mean.
    assert triangle.units["cone_diameter"].item() == pytest.approx(0.5, abs=1e-2)
    assert column(square, "cone_distance")["e"] is None
    assert set(column(square, "confidence").values()) == {None}


def test_debates_have_two_camps_and_chat_does_not(threads):
    debates, chat = ((threads[each].units["camps"] == "two").mean() for each in (0.85, None))
    assert debates >= 0.75
    assert chat <= 0.05


def test_confidence_falls_without_camps(threads):
    debates, chat = (threads[each].speakers["confidence"].mean() for each in (0.85, None))
    assert 0.5 <= chat < 0.55 < 0.85 < debates < 1


def test_a_shuffled_forum_has_no_camps_and_its_intervals_cover_0():
    result = compose(nulls.shuffled_forum(600))
    assert (result.units["camps"] == "unclear").sum() > 400
    assert not result.units["camps"].is_in(["two", "several"]).any()
    assert (result.units["polarisation_low"] <= 0).mean() >= 0.9
    assert (result.speakers["confidence"] >= 0.8).mean() < 0.01


@pytest.mark.parametrize("hostile", [False, True])
def test_polarisation_follows_the_planted_strength_whatever_the_size(hostile):
    strengths = [0.4, 0.6, 0.8]
    small, large = (
        [planted_score(speakers, each, hostile, draws) for each in strengths]
        for speakers, draws in ((200, 3), (2000, 1))
    )
    np.testing.assert_allclose(small, large, atol=0.05)
    np.testing.assert_allclose(large, strengths, atol=0.05)


def test_two_divides_of_equal_strength_are_several_and_lower_the_confidence():
    links = pl.concat(synthetic_network(400, 6000, seed=seed)[0] for seed in (0, 1))
    result = compose(links)
    assert result.units["camps"].to_list() == ["several"]
    assert result.speakers["confidence"].max() < 0.65


@pytest.mark.parametrize("crossing", [0.15, 0.85])
def test_letters_and_sure_speakers_stay_across_seeds_and_renamings(crossing):
    found = changes(synthetic_debates(4000, 20, 150, topics=2, crossing=crossing, words=0), 3)
    assert found["is_two"].all()
    assert not found["swapped"].any()
    assert found["moved"].sum() < 0.01 * found["sure"].sum()


def test_a_few_replies_are_too_few_for_a_verdict():
    assert compose(posts("ann bob>1 cy>2 ann>3")).units["camps"].to_list() == ["too-small"]


@pytest.mark.parametrize("solver", ["sdp", "greedy"])
def test_everyone_with_a_side_has_a_confidence_and_nobody_else(solver):
    speakers = compose(posts("ann bob>1 cy>2 ann>3 dee>4 eve"), solver=solver).speakers
    assert speakers.filter(pl.col("confidence").is_null())["speaker"].to_list() == ["eve"]
    assert speakers["confidence"].is_between(0.5, 1).all()


def test_a_small_group_apart_from_the_rest_is_near_a_coin_toss():
    aside = posts("x y>1 x>2 y>3", "aside", topic="topic 0")
    table = synthetic_debates(topics=1, words=0).select(aside.columns)
    assert column(compose(pl.concat([table, aside])), "confidence")["y"] < 0.55


def test_4forums_topics_have_two_camps_and_calibrated_confidence(fourforums):
    assert fourforums.units.filter(pl.col("topic").is_not_null())["camps"].to_list() == ["two"] * 4
    found = evaluate(fourforums).calibration.filter(protocol="topic-flip").row(0, named=True)
    assert found["calibration_error"] <= 0.05
    assert found["surer_half"] >= 0.95


@pytest.mark.parametrize("name", ["dast-da.csv", "fanchuan.parquet"])
def test_real_chat_has_no_camps_and_little_confidence(real_data, name):
    result = compose(real_data / name)
    assert "two" not in result.units["camps"]
    assert result.speakers["confidence"].mean() < 0.58
