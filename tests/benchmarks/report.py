"""The cost of showing a result: `python -m tests.benchmarks.report [forum] [threads] [network]`.

`forum` and `threads` are forum.parquet with no topics, by discovered debate and by thread.
`network` is a made-up result of 10,000,000 links between 1,000,000 speakers.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
from playwright.sync_api import sync_playwright

import stanceframe
from stanceframe.report.page import report_page
from tests.benchmarks.harness import print_head, print_row, real_data, timed
from tests.report.conftest import CHROMIUM
from tests.report.made_up import study, with_tables

SPEAKERS, LINKS = 1_000_000, 10_000_000


def forum(folder, **settings):
    posts = pl.scan_parquet(real_data() / "forum.parquet").drop("topic")
    posts.sink_parquet(folder / "forum.parquet")
    return stanceframe.compose(folder / "forum.parquet", **settings)


def threads(folder):
    return forum(folder, recipe="stem-4forums")


def network(folder):
    random, small = np.random.default_rng(0), study()

    def like(table, **columns):
        first = small.scan(table).head(1).drop(list(columns)).collect()
        constants = {each.name: pl.lit(each[0], each.dtype) for each in first}
        pl.LazyFrame(columns).with_columns(**constants).sink_parquet(folder / table)
        return pl.scan_parquet(folder / table)

    def heavy_tailed():
        return pl.Series(SPEAKERS * random.random(LINKS) ** 2).cast(int).cast(str)

    sizes = {"speakers": SPEAKERS, "interactions": LINKS, "side_a": SPEAKERS // 2}
    return with_tables(
        small,
        units=small.units.filter(unit="parking").with_columns(**sizes, side_b=SPEAKERS // 2),
        speakers=like(
            "speakers",
            speaker=pl.Series(np.arange(SPEAKERS)).cast(str),
            name=pl.Series([None] * SPEAKERS, dtype=pl.String),
            side=pl.Series(["A", "B"]).gather(np.arange(SPEAKERS) % 2),
            confidence=random.uniform(0.5, 1, SPEAKERS),
        ),
        interactions=like("interactions", source=heavy_tailed(), target=heavy_tailed()),
    )


def cpu_seconds(work):
    started = time.process_time()
    answer = work()
    return time.process_time() - started, answer


def measure(name, folder, tab):
    result = globals()[name](folder)
    # A copy shares no cached work with the original.
    summary, _ = cpu_seconds(with_tables(result).summary)
    report, page = cpu_seconds(lambda: report_page(result))
    (file := folder / "report.html").write_text(page, encoding="utf-8")

    def open_page():
        tab.goto(file.as_uri())
        tab.wait_for_selector("main[aria-busy=false]")

    sizes = result.units.height, int(result.units["speakers"].sum())
    print_row(name, *sizes, summary, report, file.stat().st_size / 1e6, timed(open_page)[0])


if __name__ == "__main__":
    columns = ("units", "speaker rows", "summary, CPU s", "report, CPU s", "MB", "opens in, s")
    print_head("Showing a result", "input", *columns)
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=CHROMIUM).new_page()
        for name in sys.argv[1:] or ("forum", "threads", "network"):
            with tempfile.TemporaryDirectory() as folder:
                measure(name, Path(folder), tab)
