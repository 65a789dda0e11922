"""How many planted switchers are found, and how many switches a forum has with shuffled dates.

python -m tests.benchmarks.switches [planted] [forum]
"""

import os
import sys
from pathlib import Path

import numpy as np
import polars as pl

import stanceframe
from tests.findings.planted import debate_over_time

SEEDS, SHUFFLES = range(10), range(3)


def planted():
    for crossing in (0.85, 0.75):
        for switching in (0.1, 0):
            counts = np.zeros(4, int)
            for seed in SEEDS:
                table, active, switches = debate_over_time(seed, switching, crossing=crossing)
                listed = set(switches_in(table, "month")["speaker"])
                true = listed & switches.keys()
                counts += len(active), len(switches), len(true), len(listed - true)
            report = "{} active, {} switchers, {} found, {} false".format(*counts)
            print(f"{crossing:.0%} of replies cross: {report}", flush=True)


def forum():
    table = pl.read_parquet(Path(os.environ["STANCEFRAME_DATA"]) / "forum.parquet")
    for name, dated in [("real", table), *(("shuffled", shuffled(table, n)) for n in SHUFFLES)]:
        print(f"{name} dates: {switches_in(dated, 'year').height} switches", flush=True)


def shuffled(table, seed):
    """Each thread starts when another of its topic did, and keeps its own pace."""
    starts = table.group_by("conversation_id").agg(
        pl.col("topic").first(), start=pl.min("timestamp")
    )
    shift = pl.col("start").shuffle(seed).over("topic") - pl.col("start")
    shifts = starts.sort("conversation_id").select("conversation_id", shift=shift)
    moved = table.join(shifts, on="conversation_id", maintain_order="left")
    return moved.with_columns(pl.col("timestamp") + pl.col("shift")).drop("shift")


def switches_in(table, every):
    return stanceframe.compose(table, every=every).scan("switches").collect()


if __name__ == "__main__":
    for part in sys.argv[1:] or ("planted", "forum"):
        {"planted": planted, "forum": forum}[part]()
