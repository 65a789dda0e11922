import pytest

import stanceframe
from tests.third_party import site

__all__ = ["site"]

# Greedy, unless its options or its surroundings tell it to fail, to die or to give up.
SPY = """
import os, signal
from dataclasses import dataclass
from pathlib import Path
import numpy as np
from stanceframe import Builder, Interactions, Solution, Solver, create

def log(event):
    with open(os.environ["SPY_LOG"], "a") as stream:
        print(event, file=stream)
    return Path(os.environ["SPY_LOG"]).read_text().split().count(event)

class Build(Builder):
    def build(self, corpus, context):
        log("build")
        return Interactions.weigh(corpus, 1.0)

@dataclass
class Solve(Solver):
    tag: str = ""
    file: Path | None = None

    def solve_batch(self, graph, context):
        is_warm_up = graph.n_nodes <= 4
        if not is_warm_up and str(log("solve")) == os.environ.get("SPY_DIES_AT"):
            os.kill(os.getpid(), signal.SIGKILL)
        if self.tag.startswith("fail"):
            raise ValueError(self.tag)
        if self.file and self.file.read_text() == "give up":
            return Solution(sides=np.ones(graph.n_nodes))
        sides = create("solver", "greedy").solve_batch(graph, context).sides
        noise = create("solver", "random").solve_batch(graph, context).sides
        return Solution(vectors=np.c_[0.8 * sides, 0.6 * noise])
"""
DESCRIPTORS = (
    "Descriptor('builder', 'spy', 'spy.impl:Build'),"
    "Descriptor('solver', 'spy', 'spy.impl:Solve', gives=('vectors',))"
)


@pytest.fixture
def events(site, tmp_path, monkeypatch):
    """Installs the builder and solver `spy`. Gives what they did since the last call."""
    site.install("spy", DESCRIPTORS, SPY)
    log = tmp_path / "log"
    log.touch()
    monkeypatch.setenv("SPY_LOG", str(log))

    def taken():
        logged = log.read_text().split()
        log.write_text("")
        return logged

    return taken


@pytest.fixture(scope="session")
def debates():
    return stanceframe.synthetic_debates(600, 12, 16, topics=2, crossing=0.7, words=6)


@pytest.fixture
def data(debates, tmp_path):
    debates.write_parquet(path := tmp_path / "debates.parquet")
    return path
