"""How many camps `sides=auto` finds, how well it places speakers, and what two sides are told.

python -m tests.benchmarks.sides [real] [planted]
"""

import sys

import numpy as np
import polars as pl
from scipy.optimize import linear_sum_assignment

import stanceframe
from stanceframe.testing.networks import synthetic_network
from tests.benchmarks.harness import print_head, print_row, real_data
from tests.benchmarks.panel import LARGE

_NETWORKS = "politicians-uk", "politicians-us", "polblogs", "twitter-replies"
_SIZES = (3, 1), (5, 3, 2), (6, 3, 1), (4, 3, 2, 1), (6, 5, 4, 3, 2)
# Whether the links are hostile, how many each speaker sends, and the share that follow the camps.
_KINDS = (False, 10, 0.8), (False, 3, 0.8), (True, 40, 0.9), (True, 15, 0.9)
_SPEAKERS, _SEEDS = 1000, 5
_COLUMNS = "accuracy", "mean confidence", "polarisation", "`several` under two sides"


def accuracy(speakers, gold):
    """The share of the speakers in `gold` who are right when each side is matched to one stance."""
    both = gold.join(speakers.select("speaker", "side"), on="speaker").drop_nulls()
    stances, sides = (both[name].rank("dense").to_numpy() - 1 for name in ("stance", "side"))
    counts = np.zeros((stances.max() + 1, sides.max() + 1))
    np.add.at(counts, (stances, sides), 1)
    return counts[linear_sum_assignment(counts, maximize=True)].sum() / gold.height


def measure(links, gold, seed):
    result = stanceframe.compose(links, sides="auto", seed=seed)
    speakers = result.speakers
    scored = gold.join(speakers, on="speaker", how="semi")
    return (
        speakers["side"].drop_nulls().n_unique(),
        accuracy(speakers, scored),
        speakers.join(gold, on="speaker", how="semi")["confidence"].mean(),
        result.units["polarisation"][0],
        stanceframe.compose(links, seed=seed).units["camps"][0] == "several",
    )


def print_runs(runs, *names):
    counts, *figures, several = zip(*runs, strict=True)
    means = (f"{np.mean(each):.3f}" for each in figures)
    print_row(*names, " ".join(map(str, counts)), *means, f"{sum(several)} of {len(runs)}")


def real():
    print_head("Real networks", "input", "camps, by seed", *_COLUMNS)
    for name in _NETWORKS:
        gold = pl.read_csv(real_data() / name / "gold.csv", infer_schema=False)
        links = real_data() / name / "links.csv"
        print_runs([measure(links, gold, seed) for seed in range(_SEEDS)], name)
    print_head("Forums", "input", "topic", "camps", "verdict")
    for name in ("fourforums", "forum.parquet"):
        result = stanceframe.compose(real_data() / name, sides="auto")
        sides = result.speakers.group_by("unit").agg(sides=pl.col("side").drop_nulls().n_unique())
        units = result.units.join(sides, on="unit")
        for row in units.filter(pl.col("topic").is_in(LARGE))["topic", "sides", "camps"].rows():
            print_row(name, *row)
        more = units.filter(pl.col("sides") > 2).height
        print_row(name, f"any of {units.height:,} units", f"{more} with more than two", "")


def planted():
    print_head("Planted camps", "links", "a speaker", "sizes", "camps, by seed", *_COLUMNS)
    for hostile, sent, strength in _KINDS:
        for sizes in _SIZES:
            shape = {"sizes": sizes, "hostile": hostile, "strength": strength}
            runs = [
                measure(*synthetic_network(_SPEAKERS, sent * _SPEAKERS, seed=seed, **shape), seed)
                for seed in range(_SEEDS)
            ]
            kind = f"{'hostile' if hostile else 'friendly'}, {strength}"
            print_runs(runs, kind, sent, ":".join(map(str, sizes)))


if __name__ == "__main__":
    for part in (real, planted):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
