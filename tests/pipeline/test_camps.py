import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import stanceframe
from stanceframe.testing.networks import synthetic_network
from tests.benchmarks.sides import accuracy

THREE = (5, 3, 2)


def planted(sizes=THREE, speakers=300, links=3000, **options):
    return synthetic_network(speakers, links, sizes, **options)


def side_sizes(result):
    return [size for size in result.units.select("^side_.$").row(0) if size]


def with_labels(links, labels, folder, **settings):
    labels.write_csv(folder / "labels.csv")
    return stanceframe.compose(links, labels=folder / "labels.csv", **settings)


def a_few_of_each(gold, count=3):
    return gold.group_by("stance", maintain_order=True).head(count)


def share_named_right(result, gold):
    both = gold.join(result.speakers, on="speaker")
    return both["stance"].eq_missing(both["stance_right"]).mean()


@pytest.fixture(scope="module")
def topics():
    """Units of two, three and four camps, one of them hostile, beside two that are too small."""
    tables = [
        planted((1, 1), seed=1)[0],
        planted(seed=2)[0],
        planted((4, 3, 2, 2), seed=3)[0],
        planted((4, 3, 3), links=9000, hostile=True, strength=0.9)[0],
        planted((1, 1, 1), 9, 14)[0],
        pl.DataFrame({"source": ["a"], "target": ["b"], "kind": ["reply"]}),
    ]
    return pl.concat(
        table.with_columns(pl.col("source", "target") + f"-{at}", topic=pl.lit(f"topic {at}"))
        for at, table in enumerate(tables)
    )


@pytest.mark.parametrize("sizes", [(2, 1), THREE, (4, 3, 2, 1.5), (6, 5, 4, 3, 2)], ids=len)
@pytest.mark.parametrize("hostile", [False, True], ids=["friendly", "hostile"])
def test_auto_finds_planted_camps_and_letters_them_by_size(sizes, hostile):
    links, gold = planted(sizes, 400, 20_000 if hostile else 4000, hostile=hostile, strength=0.9)
    result = stanceframe.compose(links, sides="auto")
    found = side_sizes(result)
    assert len(found) == len(sizes)
    assert accuracy(result.speakers, gold) > 0.95
    assert result.units["camps"][0] == ("two" if len(sizes) == 2 else "several")
    assert len(sizes) == 2 or found == sorted(found, reverse=True)


def test_auto_changes_nothing_where_there_are_two_camps():
    links = planted((2, 1))[0]
    two, auto = (stanceframe.compose(links, sides=sides) for sides in (2, "auto"))
    assert_frame_equal(two.speakers, auto.speakers)
    assert_frame_equal(two.units, auto.units)


def test_two_sides_are_told_of_a_small_third_camp():
    result = stanceframe.compose(planted((4, 4, 1), 400, 6000)[0])
    assert len(side_sizes(result)) == 2
    assert result.units["camps"][0] == "several"


def test_a_group_that_cuts_across_the_divide_is_no_camp():
    """Like a parliament with two chambers, in each of which there are the same two parties."""
    rng = np.random.default_rng(0)
    party, is_upper = np.arange(400) % 2, np.arange(400) < 100
    one, other = rng.integers(400, size=(2, 60_000))
    chances = np.where(party[one] == party[other], 1, np.where(is_upper[one], 0.4, 0.15))
    chances *= np.where(is_upper[one] == is_upper[other], 0.3 + 0.3 * is_upper[one], 0.1)
    links = pl.DataFrame({"source": one, "target": other}).cast(pl.String)
    links = links.filter(rng.random(len(one)) < chances).with_columns(kind=pl.lit("repost"))
    assert len(side_sizes(stanceframe.compose(links, sides="auto"))) == 2
    assert side_sizes(stanceframe.compose(links, sides=3))[2] == pytest.approx(100, abs=5)


def test_links_that_ignore_camps_give_no_confidence():
    links = planted(strength=0)[0]
    assert len(side_sizes(stanceframe.compose(links, sides="auto"))) == 2
    result = stanceframe.compose(links, sides=4)
    assert len(side_sizes(result)) == 4
    assert result.units["camps"][0] == "unclear"
    assert result.units["polarisation_low"][0] <= 0
    assert result.speakers["confidence"].mean() == pytest.approx(1 / 4, abs=0.03)


@pytest.mark.parametrize("seed", range(3))
def test_a_side_too_many_is_left_empty_or_doubted(seed):
    links, gold = planted((2, 1), seed=seed)
    result = stanceframe.compose(links, sides=3)
    assert (len(side_sizes(result)), result.units["camps"][0]) in [(2, "two"), (3, "unclear")]
    assert result.speakers["confidence"].mean() < accuracy(result.speakers, gold) + 0.05


def test_confidence_and_polarisation_match_the_planted_camps():
    links, gold = planted(speakers=2000, links=7000, strength=0.7)
    result = stanceframe.compose(links, sides=3)
    right = accuracy(result.speakers, gold.join(result.speakers, on="speaker", how="semi"))
    assert 0.8 < right < 0.97
    assert result.speakers["confidence"].mean() == pytest.approx(right, abs=0.05)
    assert result.units["polarisation"][0] == pytest.approx(0.7, abs=0.08)


@pytest.mark.parametrize("sides", [3, "auto"])
def test_a_unit_is_split_alike_in_any_batch(topics, sides, tmp_path):
    labels = pl.DataFrame({"speaker": ["s1-0", "s1-1"], "stance": ["red", "red"]})
    together = with_labels(topics, labels, tmp_path, sides=sides, jobs=2)
    apart = with_labels(topics, labels, tmp_path, sides=sides, jobs=1, batch_size=100)
    assert_frame_equal(together.speakers, apart.speakers)
    if sides == "auto":
        counts = together.speakers.group_by("unit").agg(pl.col("side").n_unique()).sort("unit")
        assert counts["side"].to_list() == [2, 3, 4, 3, 2, 2]


@pytest.mark.parametrize("sides", [3, "auto"])
def test_labels_name_three_camps_and_stay_fixed(sides, tmp_path):
    links, gold = planted()
    labels = a_few_of_each(gold)
    wrong = gold.filter(stance="camp 0").join(labels, on="speaker", how="anti")
    busiest = links.join(wrong, left_on="source", right_on="speaker")["source"].mode().min()
    labels = pl.concat([labels, pl.DataFrame({"stance": ["camp 2"], "speaker": [busiest]})])
    result = with_labels(links, labels, tmp_path, sides=sides)
    assert share_named_right(result, gold) > 0.95
    given = labels.join(result.speakers, on="speaker")
    assert given["given"].all() and (given["confidence"] == 1).all()
    assert given.n_unique(["stance", "side"]) == given["side"].n_unique() == 3
    assert result.scan("conflicts").collect()["speaker"].to_list() == [busiest]


def test_labels_choose_which_camps_to_join(tmp_path):
    links, gold = planted((4, 4, 2, 2), 400, 6000)
    gold = gold.with_columns(pl.col("stance").replace("camp 1", "camp 0"))
    labels = gold.gather_every(20)
    assert share_named_right(with_labels(links, labels, tmp_path, sides=3), gold) > 0.95


def test_a_camp_with_no_label_has_no_name(tmp_path):
    links, gold = planted()
    names = {"camp 0": "pro", "camp 1": "con"}
    gold = gold.with_columns(pl.col("stance").replace_strict(names, default=None))
    result = with_labels(links, a_few_of_each(gold.drop_nulls()), tmp_path, sides=3)
    assert share_named_right(result, gold) > 0.95


def test_three_small_cliques_are_three_sides():
    pairs = [(f"{c}{i}", f"{c}{j}") for c in "xyz" for i in range(4) for j in range(i)]
    links = pl.DataFrame([*pairs, ("x0", "y0")], ["source", "target"], orient="row")
    result = stanceframe.compose(links.with_columns(kind=pl.lit("repost")), sides=3)
    clique = result.speakers.select("side", pl.col("speaker").str.head(1))
    assert clique.n_unique() == clique["side"].n_unique() == 3
    assert result.units["camps"][0] == "too-small"


@pytest.mark.parametrize("sides", [3, 12])
def test_the_example_runs_with_every_prior_and_period(sides, tmp_path):
    result = stanceframe.compose(sides=sides, every="month", labeler="op")
    placed = result.speakers.drop_nulls("side")
    assert placed["confidence"].is_between(1 / sides - 1e-4, 1).all()
    result.save(tmp_path / "run")
    assert_frame_equal(stanceframe.load(tmp_path / "run").units, result.units)
