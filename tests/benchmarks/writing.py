"""Time saving, anonymizing and exporting a large network's result, each in a process of its own.

python -m tests.benchmarks.writing [LINKS] [SPEAKERS]
"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

import stanceframe

STEPS = {
    "save": lambda result, to: result.save(to, report=False, suggest=0),
    "anonymize": lambda result, to: result.anonymized().save(to, report=False),
    "graphml": lambda result, to: result.export(to.with_suffix(".graphml")),
}


def make_run(folder, links, speakers):
    """The bundled example's result, with its speakers and links multiplied."""
    small, random = stanceframe.compose(recipe="pooled"), np.random.default_rng(0)
    names = "account" + pl.int_range(speakers, eager=True).cast(pl.String)
    unit = pl.lit(small.units["unit"][0])
    ends = {
        end: names.gather(random.integers(speakers, size=links)) for end in ("source", "target")
    }
    nothing = pl.lit(None, pl.String)
    tables = {name: small.scan(name) for name in small.tables}
    tables["speakers"] = (
        small.speakers.sample(speakers, with_replacement=True, seed=0)
        .with_columns(unit=unit, speaker=names, confidence=random.uniform(0.5, 1, speakers))
        .lazy()
    )
    tables["interactions"] = pl.LazyFrame(ends).with_columns(
        unit=unit, conversation_id=nothing, post=nothing, kind=pl.lit("repost"), weight=-1.0
    )
    STEPS["save"](stanceframe.Result(tables, small.record), folder / "run")


def measure(step, folder):
    result = stanceframe.load(folder / "run")
    if step == "save":
        held = {name: result.scan(name).collect().lazy() for name in result.tables}
        result = stanceframe.Result(held, result.record)
    wall, cpu = time.perf_counter(), time.process_time()
    STEPS[step](result, folder / step)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(f"{step:<10}{wall:6.1f} s {cpu:6.1f} s of CPU {peak:6.2f} GB")


if __name__ == "__main__":
    given = sys.argv[1:]
    if given and given[0] in STEPS:
        measure(given[0], Path(given[1]))
    elif given and given[0] == "make":
        make_run(Path(given[1]), *map(int, given[2:]))
    else:
        sizes = given + ["10000000", "1000000"][len(given) :]
        with tempfile.TemporaryDirectory() as folder:
            for words in (["make", folder, *sizes], *([step, folder] for step in STEPS)):
                subprocess.run([sys.executable, "-m", __spec__.name, *words], check=True)
