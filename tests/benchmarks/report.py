"""The cost of showing a result: `python -m tests.benchmarks.report [forum] [threads] [network]`.

`forum` and `threads` are forum.parquet with no topics, by discovered debate and by thread.
`network` is a synthetic one of 10,000,000 links between 1,000,000 speakers.
"""

import sys
import tempfile
import time
from pathlib import Path

import polars as pl
from playwright.sync_api import sync_playwright

import stanceframe
from stanceframe.report.page import report_page
from stanceframe.testing.networks import synthetic_network
from tests.benchmarks.harness import print_head, print_row, real_data, timed
from tests.report.conftest import CHROMIUM
from tests.report.made_up import with_tables

SPEAKERS, LINKS = 1_000_000, 10_000_000


def forum(folder, **settings):
    posts = pl.scan_parquet(real_data() / "forum.parquet").drop("topic")
    posts.sink_parquet(folder / "forum.parquet")
    return stanceframe.compose(folder / "forum.parquet", **settings)


def threads(folder):
    return forum(folder, recipe="stem-4forums")


def network(folder):
    synthetic_network(SPEAKERS, LINKS)[0].write_parquet(folder / "links.parquet")
    return stanceframe.compose(folder / "links.parquet")


INPUTS = {"forum": forum, "threads": threads, "network": network}


def cpu_seconds(work):
    started = time.process_time()
    answer = work()
    return time.process_time() - started, answer


def measure(name, folder, tab):
    result = INPUTS[name](folder)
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
        for name in sys.argv[1:] or INPUTS:
            with tempfile.TemporaryDirectory() as folder:
                measure(name, Path(folder), tab)
