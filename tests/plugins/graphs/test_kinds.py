"""The default learns what each kind of link means."""

import polars as pl
import pytest

import stanceframe
from stanceframe import synthetic_debates
from stanceframe.testing.networks import synthetic_network


def compose(table, **settings):
    return stanceframe.compose(table, jobs=1, **settings)


def accuracy(result, gold=None):
    return stanceframe.evaluate(result, gold=gold).accuracy("authors", "topic-flip")


def evidence(result, column="reading"):
    return dict(
        result.scan("evidence").filter(type="link").select("source", column).collect().rows()
    )


def planted(**kinds):
    """Links among one set of camps. Each kind has its count, and the share of them that cross."""
    total = sum(count for count, _ in kinds.values())
    links, gold = synthetic_network(300, 4 * total, strength=0)
    camp = {
        end: pl.col(end).replace(gold["speaker"], gold["stance"]) for end in ("source", "target")
    }
    across, within = (links.filter((camp["source"] != camp["target"]) == x) for x in (True, False))
    parts, used = [], 0
    for kind, (count, crossing) in kinds.items():
        crossed = round(count * crossing)
        own = across.slice(used, crossed), within.slice(used, count - crossed)
        parts.append(pl.concat(own).with_columns(kind=pl.lit(kind)))
        used += count
    return pl.concat(parts), gold


@pytest.mark.parametrize(("crossing", "reading"), [(0.15, "support"), (0.85, "oppose")])
@pytest.mark.parametrize("size", [(300, 1, 20), (2000, 100, 100), (10_000, 50, 400)], ids=str)
def test_replies_among_allies_or_opponents_need_no_setting(size, crossing, reading):
    result = compose(synthetic_debates(*size, topics=1, crossing=crossing, words=0))
    assert evidence(result)["reply"] == reading
    assert accuracy(result) >= 0.95


def test_debates_of_both_sorts_in_one_file_are_each_read_their_own_way():
    table = pl.concat(
        synthetic_debates(1000, 2, topics=1, crossing=crossing, words=0, seed=seed).with_columns(
            (f"{seed} " + pl.col(name)).alias(name)
            for name in ("conversation_id", "topic", "speaker")
        )
        for seed, crossing in enumerate((0.15, 0.85, 0.85, 0.15))
    )
    result = compose(table)
    replies = result.scan("evidence").filter(source="reply").sort("unit").collect()
    assert replies["reading"].to_list() == ["support", "oppose", "oppose", "support"]
    assert accuracy(result) >= 0.95


@pytest.mark.parametrize(("crossing", "reading"), [(0.15, "support"), (0.85, "oppose")])
def test_reposts_teach_what_replies_too_few_to_tell_mean(crossing, reading):
    links, _ = planted(repost=(2000, 0.05), reply=(120, crossing))
    taught, alone = compose(links), compose(links.filter(kind="reply"))
    assert (evidence(taught)["reply"], evidence(taught, "decided_by")["reply"]) == (reading, "data")
    assert evidence(alone, "decided_by")["reply"] == "default"


@pytest.mark.parametrize("noisy", ["reply", "mention", "like"])
def test_a_noisy_kind_does_not_spoil_a_clean_one(noisy):
    links, gold = planted(repost=(1500, 0.05), **{noisy: (10_000, 0.5)})
    both, clean = compose(links), compose(links.filter(kind="repost"))
    assert accuracy(both, gold) >= accuracy(clean, gold) - 0.02 > 0.9
    assert evidence(both, "weight")[noisy] < 0.1 * evidence(both, "weight")["repost"]


def test_a_clean_kind_of_unknown_meaning_is_not_spoilt_by_noisy_reposts():
    links, gold = planted(repost=(6000, 0.5), reply=(2000, 0.95))
    assert accuracy(compose(links), gold) >= 0.95


def test_a_signed_network_is_read_by_its_signs():
    links, gold = planted(positive=(1200, 0.1), negative=(1200, 0.9))
    signs = pl.when(kind="negative").then(-1).otherwise(1)
    result = compose(links.select("source", "target", sign=signs))
    assert evidence(result) == {"positive": "support", "negative": "oppose"}
    assert accuracy(result, gold) >= 0.95


def test_the_user_overrules_the_data():
    links, _ = planted(repost=(2000, 0.05), reply=(2000, 0.1), like=(500, 0.1))
    result = compose(links, **{"builder.kinds": "reply=oppose,like=ignore"})
    assert evidence(result) == {"repost": "support", "reply": "oppose", "like": "ignored"}
    assert evidence(result, "decided_by")["reply"] == "user"
    with pytest.raises(stanceframe.StanceframeError, match="replay"):
        compose(links, **{"builder.kinds": "replay=oppose"})


def test_the_scale_of_the_weights_changes_nothing():
    links, _ = planted(repost=(1200, 0.1), reply=(1200, 0.8))
    weights = 1 + pl.int_range(pl.len()) % 4
    one, other = (compose(links.with_columns(weight=weights * x)).speakers for x in (1, 1000))
    assert one["side"].equals(other["side"])
    assert (one["confidence"] - other["confidence"]).abs().max() < 1e-3
