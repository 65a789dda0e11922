"""How many planted switchers are found, and how many switches a forum has with shuffled dates.

python -m tests.benchmarks.switches [planted] [forum] [spliced]
"""

import sys

import numpy as np
import polars as pl

import stanceframe
from tests.benchmarks.harness import real_data
from tests.findings.planted import ACTIVE, debate_over_time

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


def read_forum():
    return pl.read_parquet(real_data() / "forum.parquet")


def spliced():
    """Real posts: two opponents exchange their names on a date with enough posts on each side."""
    table = read_forum().drop_nulls("topic")
    sides = stanceframe.compose(table).speakers.filter(pl.col("confidence") > 0.9)
    rng, parts, switchers, active = np.random.default_rng(0), [], set(), 0
    for (topic,), rows in table.sort("topic", maintain_order=True).group_by(
        "topic", maintain_order=True
    ):
        counts = rows["speaker"].value_counts().filter(pl.col("count") >= ACTIVE)
        active += counts.height
        is_late = pl.col("timestamp") > rows["timestamp"].median()
        fewer = rows.group_by("speaker").agg(n=pl.min_horizontal(is_late.sum(), (~is_late).sum()))
        able = sides.filter(unit=topic).join(fewer.filter(pl.col("n") >= ACTIVE / 2), "speaker")
        camps = [rng.permutation(able.filter(side=side)["speaker"].sort()) for side in "AB"]
        pairs = list(zip(*camps, strict=False))[: counts.height // 20]
        names = dict(pairs) | {other: one for one, other in pairs}
        switchers |= {(topic, name) for name in names}
        exchanged = pl.col("speaker").replace(names) if names else pl.col("speaker")
        parts.append(rows.with_columns(pl.when(is_late).then(exchanged).otherwise("speaker")))
    listed = set(switches_in(pl.concat(parts), "year").select("unit", "speaker").rows())
    found, others = len(listed & switchers), len(listed - switchers)
    print(f"spliced: {active} active, {len(switchers)} switchers, {found} found, {others} others")


def forum():
    table = read_forum()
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
    for part in sys.argv[1:] or ("planted", "forum", "spliced"):
        {"planted": planted, "forum": forum, "spliced": spliced}[part]()
