"""Verdicts and confidence without camps, answers across seeds, and polarisation by size.

python -m tests.benchmarks.honesty [nulls] [seeds] [polarisation]

Confidence against accuracy is in `tests.benchmarks.panel`.
"""

import sys
from itertools import product

import numpy as np
import polars as pl

from stanceframe import compose
from stanceframe.testing.networks import synthetic_network
from tests import nulls
from tests.benchmarks.harness import print_head, print_row, real_data
from tests.benchmarks.panel import LARGE

_SEEDS, _DRAWS, _SURE = 5, 5, 0.8
_NAMED = "speaker", "reply_to_speaker", "source", "target"


def forum(*conditions):
    return pl.read_parquet(real_data() / "forum.parquet").filter(*conditions)


def without_camps():
    draws = range(_DRAWS)
    topics = forum(pl.col("topic").is_not_null()).drop("text", "stance")
    inputs = {
        "synthetic threads, authors shuffled": [nulls.shuffled_forum(2000)],
        "4Forums topics, authors shuffled": (nulls.shuffled(topics, seed) for seed in draws),
        "a star of 20,000 replies": [nulls.star(20_000)],
        "a crowd and 30 celebrities": (nulls.celebrities(5000, seed=seed) for seed in draws),
        "questions and answers": (nulls.questions(2000, seed) for seed in draws),
        "two circles in their own threads": (nulls.two_circles(3000, seed=seed) for seed in draws),
        "two circles in turn in one thread": (nulls.subthreads(400, seed) for seed in draws),
        "DAST": [real_data() / "dast-da.csv"],
    }
    columns = "units tested", "`two`", "mean confidence", "at 0.8+", "interval covers 0"
    print_head("Without camps", "input", *columns)
    for name, tables in inputs.items():
        results = [compose(each) for each in tables]
        tested = pl.concat(each.units.select("camps", "polarisation_low") for each in results)
        confidence = pl.concat(each.speakers["confidence"] for each in results)
        two, lows = (tested["camps"] == "two").sum(), tested["polarisation_low"].drop_nulls()
        covered = f"{(lows <= 0).mean():.0%}" if len(lows) else ""
        sure = f"{(confidence >= _SURE).mean():.1%}"
        print_row(name, len(lows), two, f"{confidence.mean():.2f}", sure, covered)


def renamed(table, seed):
    """The table under other names, which sort in another order, and how to undo that."""
    columns = [name for name in _NAMED if name in table.columns]
    old = pl.concat(table[name] for name in columns).drop_nulls().unique().sort()
    new = "n" + pl.Series(np.random.default_rng(seed).permutation(len(old))).cast(pl.String)
    quoted = pl.col("^quoted_speakers$").str.split(" ").list.eval(pl.element().replace(old, new))
    other = table.with_columns(pl.col(columns).replace(old, new), quoted.list.join(" "))
    return other, pl.col("speaker").replace(new, old)


def changes(table, seeds=_SEEDS):
    """Against a run at seed 0, for each other seed and renaming: how each unit differs."""
    first, rows = compose(table), []
    for seed in range(1, seeds):
        other, back = renamed(table, seed)
        again = compose(other, seed=seed)
        both = first.speakers.drop_nulls("side").join(
            again.speakers.with_columns(back), on=["unit", "speaker"]
        )
        moved, sure = pl.col("side") != pl.col("side_right"), pl.col("confidence") >= _SURE
        is_swapped = moved.mean() > 0.5
        found = both.group_by("unit").agg(
            swapped=is_swapped, sure=sure.sum(), moved=(sure & (moved != is_swapped)).sum()
        )
        for name, result in (("was_two", first), ("is_two", again)):
            verdicts = result.units.select("unit", (pl.col("camps") == "two").alias(name))
            found = found.join(verdicts, on="unit")
        rows.append(found)
    return pl.concat(rows)


def across_seeds():
    data, has_gold = real_data(), pl.col("stance").is_not_null().any().over("conversation_id")
    large = pl.col("topic").is_in(LARGE)
    evolution = forum(pl.col("forum").str.starts_with("Creation"))
    inputs = {
        "4Forums": forum(large, has_gold),
        "its Creation vs Evolution forum": evolution.with_columns(topic="forum"),
        "Congress": pl.read_parquet(data / "congress.parquet"),
        "Political blogs": pl.read_csv(data / "polblogs/links.csv", infer_schema=False),
    }
    columns = "`two` in both runs", "in one", "letters swapped", "at 0.8+ who move"
    print_head("Units across seeds and renamings", "input", *columns)
    for name, table in inputs.items():
        found = changes(table)
        two, moved = found.filter("was_two", "is_two"), found["moved"].sum() / found["sure"].sum()
        wavering = (found["was_two"] != found["is_two"]).sum()
        print_row(name, two.height, wavering, two["swapped"].sum(), f"{moved:.2%}")


def planted_score(speakers, strength, hostile, draws=_DRAWS):
    """The mean polarisation of networks with ten links a speaker."""
    networks = (
        synthetic_network(speakers, 10 * speakers, hostile=hostile, strength=strength, seed=seed)
        for seed in range(draws)
    )
    return np.mean([compose(links).units["polarisation"].item() for links, _ in networks])


def by_size():
    strengths = (0, 0.2, 0.4, 0.6, 0.8, 1)
    print_head("Polarisation by planted strength", "links", "speakers", *map(str, strengths))
    for hostile, speakers in product((False, True), (300, 3000)):
        scores = (f"{planted_score(speakers, each, hostile):.2f}" for each in strengths)
        print_row("replies" if hostile else "reposts", speakers, *scores)


if __name__ == "__main__":
    parts = {"nulls": without_camps, "seeds": across_seeds, "polarisation": by_size}
    for part in sys.argv[1:] or parts:
        parts[part]()
