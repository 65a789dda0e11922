"""Time every component and command, through the CLI and through Python, at two sizes.

python -m tests.benchmarks.everything [WORD...] [--posts 5000]

Words choose the cases whose names hold them. The CLI's time is the whole process; Python's is the
call alone, in a process that has made it once on other, smaller data.
"""

import argparse
import shlex
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

import stanceframe
from stanceframe.testing.networks import synthetic_network
from tests.benchmarks.harness import command, print_head, print_row, python
from tests.benchmarks.samples import WRITERS

_POSTS_A_THREAD = 50
_WARM_UP_POSTS = 50
# A network has ten links for each post of the other samples, and a speaker for each.
_LINKS_A_POST = 10
_LABELLED_SHARE = 0.1
_DAYS = 120
# Components that users give less data, and by what factor.
_SLOWER = {"sdp-picos": 50, "sdp-cvxpy": 10, "syntactic": 25, "encoder": 50, "nli": 50}
_PLAIN = {"builder": "reply-quote", "scope": "conversation", "prior": "none", "assessor": "cone"}
_OPTIONS = {
    "signed": {"builder.model": "{model}"},
    "scores": {"prior.scores.file": "{scores}"},
    "seeds": {"prior.seeds.file": "{labels}"},
    "metadata": {"features.metadata.columns": "topic"},
}
# The input of components that do not take the plain table of posts.
_INPUTS = {"edges": "graph", "discovered": "untitled"} | {name: name for name in WRITERS}
# It needs a language model, and has a benchmark of its own.
_LEFT_OUT = {"llm"}
_SETTINGS = (
    ("{three_camps}", "sides=3"),
    ("{three_camps}", "sides=auto"),
    ("{posts}", "--labels={labels}"),
    ("{dated}", "--every=month"),
)
_CALL = """
import sys, time, stanceframe
for code in sys.argv[1:]:
    started = time.perf_counter()
    exec(code, {name: getattr(stanceframe, name) for name in stanceframe.__all__ if name in code})
print(time.perf_counter() - started)
"""


@dataclass(frozen=True)
class Case:
    """In `cli` and `call`, a name in braces stands for the path of that sample."""

    name: str
    cli: str
    call: str
    divisor: int = 1


class Samples:
    """Synthetic inputs of one size, each written on first use."""

    def __init__(self, parent, posts):
        self.folder = Path(tempfile.mkdtemp(dir=parent))
        threads = max(1, posts // _POSTS_A_THREAD)
        self.posts = stanceframe.synthetic_debates(
            posts, threads, 100, topics=max(1, threads // 20), seed=posts
        )
        self.written = {"speaker": self.posts["speaker"][0]}

    def __getitem__(self, name):
        if name == "out":
            return Path(tempfile.mkdtemp(dir=self.folder)) / "out"
        if name not in self.written:
            self.written[name] = self._write(name, self.folder / name)
        return self.written[name]

    def _write(self, name, path):
        if name in WRITERS:
            path.mkdir()
            return WRITERS[name](self.posts, path)
        if name == "run":
            stanceframe.compose(self["posts"]).save(path, report=False)
        elif name == "model":
            stanceframe.relations.train(self.posts, language="en").save(path)
        elif name == "graph":
            edges = stanceframe.compose(self.posts, recipe="pooled").interactions
            edges.select("source", "target", "weight").write_csv(path := path.with_suffix(".csv"))
        else:
            self._table(name).write_parquet(path := path.with_suffix(".parquet"))
        return path

    def _table(self, name):
        size, time = self.posts.height, pl.col("timestamp")
        gold = self.posts.select("topic", "speaker", "stance").unique(maintain_order=True)
        match name:
            case "posts":
                return self.posts
            case "untitled":
                return self.posts.drop("topic")
            case "dated":
                days = (time.rank("ordinal") * _DAYS // size).cast(int)
                return self.posts.with_columns(time + pl.duration(days=days))
            case "links" | "three_camps":
                camps = (1, 1) if name == "links" else (1, 1, 1)
                return synthetic_network(size, _LINKS_A_POST * size, camps, seed=size)[0]
            case "gold":
                return gold
            case "labels":
                return gold.sample(fraction=_LABELLED_SHARE, seed=size)
            case "scores":
                noise = np.random.default_rng(size).normal(size=gold.height)
                signs = pl.when(stance="pro").then(1).otherwise(-1)
                return gold.select("topic", "speaker", score=signs + pl.Series(noise))
        raise KeyError(name)


def _component_case(slot, name):
    settings = {slot: name} | _OPTIONS.get(name, {})
    source = f"{{{_INPUTS.get(name, 'posts')}}}"
    if slot == "features":
        settings["language"] = "en"
        cli, call = "relations train --out {out}", "relations.train"
    else:
        # Priors and scopes are timed within the default, and the rest with little around them.
        settings = settings if slot in ("prior", "scope") else _PLAIN | settings
        cli, call = "compose", "compose"
    typed = " ".join(f"{key}={value}" for key, value in settings.items())
    given = ", ".join(f"{key.replace('.', '__')}='{value}'" for key, value in settings.items())
    return Case(
        f"{slot}={name}",
        f"{cli} {source} {typed}",
        f"{call}('{source}', {given})",
        _SLOWER.get(name, 1),
    )


def cases():
    for slot in ("reader", "scope", "builder", "prior", "solver", "rounder", "features"):
        for descriptor in stanceframe.installed().in_slot(slot):
            if descriptor.name not in _LEFT_OUT:
                yield _component_case(slot, descriptor.name)
    for source, typed in _SETTINGS:
        key, value = typed.removeprefix("--").split("=")
        yield Case(typed, f"compose {source} {typed}", f"compose('{source}', {key}='{value}')")
    yield from (
        Case(
            "compose --no-report",
            "compose {posts} --out {out} --no-report",
            "compose('{posts}').save('{out}', report=False)",
        ),
        Case(
            "compose with report", "compose {posts} --out {out}", "compose('{posts}').save('{out}')"
        ),
        Case("compose links", "compose {links}", "compose('{links}')"),
        Case("join", "join {run} {out}.parquet", "load('{run}').join().write_parquet('{out}')"),
        Case("evaluate", "evaluate {posts}", "evaluate('{posts}')"),
        Case(
            "evaluate --gold",
            "evaluate {posts} --gold {gold}",
            "evaluate('{posts}', gold='{gold}')",
        ),
        Case("inspect", "inspect {posts}", "inspect('{posts}')"),
        Case(
            "ablate",
            "ablate {posts} builder=reply,reply-quote solver=sdp,greedy --out {out}",
            "ablate('{posts}', builder=['reply', 'reply-quote'], solver=['sdp', 'greedy'])",
        ),
        Case("cut", "cut {graph}", "cut('{graph}')"),
        Case("explain", "explain {run} {speaker}", "load('{run}').explain('{speaker}')"),
        Case("export", "export {run} {out}.graphml", "load('{run}').export('{out}.graphml')"),
        Case(
            "relations train",
            "relations train {posts} --out {out}",
            "relations.train('{posts}').save('{out}')",
        ),
        Case(
            "relations predict",
            "relations predict {model} {posts} --out {out}.csv",
            "relations.predict('{model}', '{posts}').save('{out}.csv')",
        ),
        Case(
            "relations evaluate", "relations evaluate {posts}", "relations.evaluate('{posts}')", 5
        ),
        Case("relations ablate", "relations ablate {posts}", "relations.ablate('{posts}')", 5),
        Case("list", "list", "installed().descriptors"),
        Case("describe", "describe sdp", "options_of(installed().find('solver', 'sdp').load())"),
    )


def measure(case, samples, usual):
    warm_up = case.call.format_map(samples(max(_WARM_UP_POSTS, usual // 10)))
    for size in (usual, 10 * usual):
        call = python("-c", _CALL, warm_up, case.call.format_map(samples(size)))
        whole = command(*(word.format_map(samples(size)) for word in shlex.split(case.cli)))
        yield from (whole.seconds, float(call.out.split()[-1]))
    yield from (whole.megabytes, call.megabytes)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", default=[""])
    parser.add_argument("--posts", type=int, default=5000)
    arguments = parser.parse_args()
    columns = "CLI", "Python", "CLI at 10x", "Python at 10x", "CLI, MB", "Python, MB"
    print_head("Seconds, and peak memory at ten times the size", "case", "posts", *columns)
    failed = []
    with tempfile.TemporaryDirectory() as folder:
        samples = cache(lambda size: Samples(folder, size))
        for case in cases():
            if any(word in case.name for word in arguments.words):
                usual = max(2 * _WARM_UP_POSTS, arguments.posts // case.divisor)
                try:
                    print_row(f"`{case.name}`", usual, *measure(case, samples, usual))
                except RuntimeError as error:
                    print_row(f"`{case.name}`", usual, str(error).strip().splitlines()[-1])
                    failed.append(case.name)
    if failed:
        raise SystemExit(f"failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
