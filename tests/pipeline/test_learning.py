"""What holds where the default learns: from text, from several kinds of link, and from priors."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl
import pytest

import stanceframe
from stanceframe import Prior, PriorScores
from stanceframe.ingest.sampling import sample
from stanceframe.pipeline import batches
from stanceframe.testing.networks import synthetic_network
from tests.debates import assert_all_same, column, forum, posts, written

SelfTrained = type(stanceframe.create("builder", "self-trained"))
OWN = {
    slot: [each.name for each in stanceframe.installed().in_slot(slot)]
    for slot in ("solver", "rounder")
}
# A coin toss follows no edge.
METHODS = [(slot, name) for slot in OWN for name in OWN[slot] if name != "random"]


def agreement(result, gold):
    """The share of speakers on their planted side, with each unit turned to suit."""
    known = result.speakers.join(gold.select("speaker", truth="stance").unique(), on="speaker")
    same = (pl.col("side") == "A") == (pl.col("truth") == pl.col("truth").first())
    right = known.group_by("unit").agg(right=pl.max_horizontal(same.sum(), (~same).sum()))
    return right["right"].sum() / known.height


@pytest.mark.parametrize(("seed", "batch_size"), [(0, 50), (1, 300), (2, 1000)])
def test_row_order_jobs_batches_and_gold_change_no_table(tmp_path_factory, seed, batch_size):
    table, links = forum(seed)
    one = stanceframe.compose(written(tmp_path_factory.mktemp("one"), table, links), jobs=1)
    mixed = (
        each.sample(fraction=1, shuffle=True, seed=seed) for each in (table.drop("stance"), links)
    )
    paths = written(tmp_path_factory.mktemp("many"), *mixed)
    many = stanceframe.compose(paths, jobs=3, batch_size=batch_size)
    assert len(many.run.batches) > 1
    assert_all_same(one, many)
    # Each way of learning took part.
    sources = set(one.scan("evidence").collect()["source"])
    assert sources >= {"reply", "quote", "repost", "mention", "thanks", "history", "words"}
    assert one.interactions.filter(kind="reply")["weight"].n_unique() > 200
    assert agreement(one, table) > 0.9


def test_batches_with_different_numbers_of_sides_give_the_same_tables():
    networks = (synthetic_network(90, 1500, sizes)[0] for sizes in ((1, 1), (1, 1, 1)))
    links = pl.concat(each.with_columns(topic=pl.lit(f"t{n}")) for n, each in enumerate(networks))
    one, many = (stanceframe.compose(links, sides="auto", batch_size=n) for n in (None, 500))
    assert many.units["side_c"].to_list() == [0, 30]
    assert_all_same(one, many)


class Heavier(SelfTrained):
    def build(self, corpus, context):
        built = super().build(corpus, context)
        return built.with_weights(1000 * built.weights)


@pytest.mark.parametrize("seed", [3, 4])
def test_the_scale_of_the_counts_or_of_the_builders_weights_changes_no_side(tmp_path_factory, seed):
    table, links = forum(seed, posts=500)
    paths = written(
        tmp_path_factory.mktemp("in"), table, links, links.with_columns(pl.col("weight") * 1000)
    )
    one = stanceframe.compose(paths[:2]).speakers
    for other in (stanceframe.compose(paths[::2]), stanceframe.compose(paths[:2], builder=Heavier)):
        assert other.speakers["side"].equals(one["side"])
        assert other.speakers["confidence"].to_list() == pytest.approx(
            one["confidence"].to_list(), abs=1e-3
        )


@dataclass
class Known(Prior):
    signs: dict[str, int]

    def score(self, interactions, beliefs, context):
        names = interactions.corpus.speakers["speaker"]
        values = names.replace_strict(self.signs, default=0).to_numpy()
        return PriorScores(values, fixed=values != 0, is_stance=True)


@pytest.mark.parametrize(("slot", "name"), METHODS)
@pytest.mark.parametrize("sign", [1, -1])
def test_fixed_speakers_stay_and_turn_those_whom_no_link_joins(slot, name, sign):
    table = posts("a b>1 c>2 d>3 a>4 e f>6 g>7 h>8 e>9")
    known = Known({"a": 1, "b": -1, "e": sign, "h": -sign})
    result = stanceframe.compose(
        table, recipe="pooled", prior=known, assessor="cone", **{slot: name}
    )
    pro = {speaker for speaker, stance in column(result, "stance").items() if stance == "pro"}
    assert pro == set("aceg" if sign == 1 else "acfh")


@pytest.mark.parametrize(("slot", "name"), [*METHODS, ("solver", "random")])
def test_fixed_speakers_stay_even_against_their_links(slot, name):
    table, known = posts("a b>1 c>2 d>3 a>4 b>5"), Known({"a": 1, "b": 1, "c": -1})
    result = stanceframe.compose(
        table, recipe="pooled", prior=known, assessor="cone", **{slot: name}
    )
    sides = column(result)
    assert sides["a"] == sides["b"] != sides["c"]


@pytest.mark.parametrize(("slot", "name"), METHODS)
def test_allies_are_parted_into_their_camps(slot, name):
    links, gold = synthetic_network(20, 240, strength=0.9)
    result = stanceframe.compose(links, assessor="cone", **{slot: name})
    assert agreement(result, gold) >= 0.9


def test_a_fit_on_a_sample_serves_the_whole_corpus(monkeypatch):
    monkeypatch.setattr(batches, "sample", partial(sample, size=400))
    table = forum(posts=1500)[0].with_columns(topic="conversation_id")

    @dataclass
    class Witness(Prior):
        topics: int = 0

        def summarize(self, corpus, context):
            return corpus.units

        def gather(self, table, context):
            return replace(self, topics=table["topic"].n_unique())

        def fit(self, sample, context):
            samples.append(
                (self.topics, dict(sample.posts["conversation_id"].value_counts().rows()))
            )
            return self

        def score(self, interactions, beliefs, context):
            return PriorScores(np.zeros(len(beliefs)))

    samples, priors = [], ["history", "majority", "words", Witness]
    one, many = (stanceframe.compose(table, prior=priors, batch_size=size) for size in (None, 400))
    assert_all_same(one, many)
    assert samples[0] == samples[1]
    topics, threads = samples[0]
    assert topics == 12 > len(threads)
    assert threads.items() <= dict(table["conversation_id"].value_counts().rows()).items()
    unseen = one.interactions.filter(~pl.col("conversation_id").is_in(list(threads)))
    assert unseen["weight"].n_unique() > unseen.height / 2
    assert agreement(one, table) > 0.9
