"""How many camps `sides=auto` finds, how well it places speakers, and what two sides are told.

python -m tests.benchmarks.sides [real] [planted] [cost]
"""

import sys
import time
from itertools import product
from unittest.mock import patch

import numpy as np
import polars as pl
from scipy.optimize import linear_sum_assignment

import stanceframe
from stanceframe.inference import has_third_camp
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
    print_head("The four large forum topics", "input", "sides", "called `two`", "units with more")
    for name, sides in product(("fourforums", "forum.parquet"), (2, "auto")):
        units = stanceframe.compose(real_data() / name, sides=sides).units
        two = units.filter(pl.col("topic").is_in(LARGE), camps="two").height
        more = units.get_column("side_c", default=pl.Series([0])).gt(0).sum()
        print_row(name, sides, f"{two} of {len(LARGE)}", f"{more} of {units.height:,}")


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


def cost():
    print_head("Looking for a third camp under two sides", "input", "CPU seconds")
    spent = []

    def timed_check(*arguments):
        started = time.thread_time()
        answer = has_third_camp(*arguments)
        spent.append(time.thread_time() - started)
        return answer

    inputs = {"forum.parquet": lambda: real_data() / "forum.parquet"}
    for sizes in ((1, 1), (5, 3, 2)):
        name = f"10,000,000 links, {len(sizes)} camps"
        inputs[name] = lambda sizes=sizes: synthetic_network(10**6, 10**7, sizes)[0]
    with patch("stanceframe_sides.verdict.has_third_camp", timed_check):
        for name, data in inputs.items():
            spent.clear()
            stanceframe.compose(data(), jobs=1)
            print_row(name, sum(spent))


if __name__ == "__main__":
    for part in (real, planted, cost):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
