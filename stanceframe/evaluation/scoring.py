"""Match sides to gold under each protocol, and count what is right."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from math import lgamma

import numpy as np
import polars as pl
import polars.selectors as cs

from stanceframe.evaluation.gold import LEVELS
from stanceframe.evaluation.matching import commonest, matched
from stanceframe.evaluation.numbering import PRO

# What shares one choice of which side has which stance. As labelled, nothing is chosen.
PROTOCOLS = {"best-flip": "discussion", "topic-flip": "pool", "as-labelled": None}

_GOLD, _PREDICTED = pl.col("gold"), pl.col("predicted")


def judge_all(items: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """The judged items of each protocol and level in turn, so that one copy is held at a time.

    Authors and posts are flipped separately, as in the paper.
    """
    for protocol in protocols_for(items):
        for level in LEVELS:
            if (judged := judge(items.filter(level=level), protocol)).height:
                yield judged


def score(items: pl.DataFrame) -> pl.DataFrame:
    """The scores of each protocol and level. There must be an item."""
    return pl.concat(measure(judged, ["protocol", "level"]) for judged in judge_all(items))


def judge(items: pl.DataFrame, protocol: str) -> pl.DataFrame:
    """Add `predicted`, and `one_side` and `coin_toss`: each item's score under those baselines.

    The items must be of one level.
    """
    items = items.with_columns(protocol=pl.lit(protocol, pl.Enum(list(PROTOCOLS))))
    together = PROTOCOLS[protocol]
    if together is None:
        everyone = pl.when("polar").then(PRO).otherwise(commonest("pool"))
        return items.filter("named").with_columns(
            coin_toss=1 / pl.col("choices"), predicted="stance", one_side=everyone == _GOLD
        )
    return items.join(
        _coin_toss(items, together), on=together, how="left", maintain_order="left"
    ).with_columns(predicted=matched(items, together), one_side=commonest(together) == _GOLD)


def protocols_for(items: pl.DataFrame) -> list[str]:
    """The protocols that mean something here: as labelled only where a labeler named a side."""
    labelled = ((items["stance"] != 0) & items["named"]).any()
    return [name for name, together in PROTOCOLS.items() if together or labelled]


def measure(judged: pl.DataFrame, keys: Sequence[str]) -> pl.DataFrame:
    """The scores of each group of judged items. An empty side is wrong."""

    def f1(stance: int) -> pl.Expr:
        due, said = _GOLD.eq(stance), _PREDICTED.eq(stance)
        return (2 * (due & said).sum() / (due.sum() + said.sum())).fill_nan(None)

    stances = {PRO, *judged["gold"].unique(), *judged["predicted"].unique().clip(PRO)}
    coin_toss = pl.col("coin_toss")
    scores = judged.group_by(keys, maintain_order=True).agg(
        n=pl.len(),
        accuracy=(_PREDICTED == _GOLD).mean(),
        macro_f1=pl.mean_horizontal(map(f1, sorted(stances))),
        coverage=(_PREDICTED != 0).mean(),
        coin_toss=pl.when(~coin_toss.has_nulls()).then(coin_toss.mean()),
        one_side=pl.col("one_side").mean(),
    )
    return scores.with_columns((cs.categorical() | cs.enum()).cast(pl.String))


def _coin_toss(items: pl.DataFrame, together: str) -> pl.DataFrame:
    """The expected accuracy, after the flip, of tossing a coin for each author of a discussion.

    A coin has two sides, so a pool of more stances has no row.
    """
    stakes = (
        items.filter(choices=2)
        .select(
            "speaker",
            "discussion",
            group=together,
            sign=(_GOLD.min().over(together) == _GOLD).cast(pl.Int32) * 2 - 1,
        )
        .group_by("group", "discussion", "speaker")
        .agg(stake=pl.col("sign").sum().abs(), items=pl.len())
    )
    groups = stakes.group_by("group").agg(pl.col("stake").sort(), pl.col("items").sum())
    leads = pl.Series(map(_expected_lead, map(tuple, groups["stake"].to_list())), dtype=pl.Float64)
    return groups.select(
        pl.col("group").alias(together), coin_toss=0.5 + leads / pl.col("items") / 2
    )


# Every cell of a study has the same stakes.
@lru_cache(maxsize=2**16)
def _expected_lead(stakes: tuple[int, ...]) -> float:
    """The mean size of the sum of the stakes, each given a random sign."""
    total = sum(stakes)
    if total == 0:
        return 0.0
    if max(stakes) == 1:
        half = (total - 1) // 2
        ways = lgamma(total) - lgamma(half + 1) - lgamma(total - half)
        return float(total * np.exp(ways - (total - 1) * np.log(2)))
    # The distribution of the stakes that come up heads, from its Fourier transform.
    turns = np.exp(-2j * np.pi * np.arange((total + 1) // 2 + 1) / (total + 1))
    spectrum = np.ones_like(turns)
    for stake, repeats in Counter(stakes).items():
        spectrum *= ((1 + turns**stake) / 2) ** repeats
    chances = np.fft.irfft(spectrum, total + 1)
    return float(chances @ np.abs(2 * np.arange(total + 1) - total))
