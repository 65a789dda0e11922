"""A large network of reposts with two planted camps, beside NetworKit, igraph and SciPy.

python -m tests.benchmarks.networks [LINKS] [--peers networkit,igraph,scipy]

Each row is a whole process that reads the Parquet file and writes each account's side. The peers
need `pip install networkit igraph`. A peer's accuracy gives each community its commonest camp.
"""

import argparse
import json
import tempfile
from pathlib import Path

import polars as pl

from stanceframe.testing.networks import synthetic_network
from tests.benchmarks.harness import command, print_head, print_row, python

_SCRIPT = """
import sys, time, numpy as np, polars as pl
links = pl.read_parquet(sys.argv[1], columns=["source", "target"])
sources, targets = links["source"].to_numpy(), links["target"].to_numpy()
size = int(max(sources.max(), targets.max())) + 1
{prepare}
started = time.perf_counter()
{solve}
print(time.perf_counter() - started)
pl.DataFrame({{"speaker": np.arange(size), "side": sides}}).write_csv(sys.argv[2])
"""
PEERS = {
    "networkit": (
        "NetworKit, PLM",
        "import networkit as nk\n"
        "graph = nk.GraphFromCoo((sources.astype('u8'), targets.astype('u8')), n=size)",
        "sides = nk.community.PLM(graph).run().getPartition().getVector()",
    ),
    "igraph": (
        "igraph, Leiden",
        "import igraph\ngraph = igraph.Graph(size, np.c_[sources, targets])",
        "sides = graph.community_leiden('modularity').membership",
    ),
    "scipy": (
        "SciPy, one eigenvector",
        "from scipy.sparse import coo_array, linalg\n"
        "half = coo_array((np.ones(len(sources)), (sources, targets)), (size, size)).tocsr()\n"
        "graph = half + half.T\n"
        "degrees = graph.sum(axis=1)\n"
        "scale, share = (degrees + degrees.mean()) ** -0.5, degrees / degrees.sum()",
        "product = lambda x: scale * (graph @ (scale * x) - degrees * (share @ (scale * x)))\n"
        "operator = linalg.LinearOperator(graph.shape, product, dtype=float)\n"
        "sides = linalg.eigsh(operator, 1, which='LA', tol=1e-2, ncv=10)[1][:, 0] > 0",
    ),
}
# The links of an account, and the share of them that is aimed at its own camp.
GRAPHS = {"strong split": (10, 0.8), "sparse, weak split": (3, 0.6)}
_SOLVING = ("graph", "reduce", "solve", "round", "propagate")


def accuracy(sides, gold):
    found = pl.read_csv(sides, columns=["speaker", "side"]).join(gold, on="speaker")
    counts = found.drop_nulls().group_by("side", "stance").len()
    return counts.group_by("side").agg(pl.col("len").max())["len"].sum() / found.height


def compare(name, links, peers, folder):
    per_account, strength = GRAPHS[name]
    table, gold = synthetic_network(links // per_account, links, strength=strength)
    table = table.with_columns(pl.col("source", "target").str.slice(1).cast(pl.Int64))
    gold = gold.with_columns(pl.col("speaker").str.slice(1).cast(pl.Int64))
    gold = gold.filter(
        pl.col("speaker").is_in(pl.concat([table["source"], table["target"]]).implode())
    )
    table.write_parquet(path := folder / "links.parquet")
    print_head(f"{links:,} reposts, {name}", "tool", "solve, s", "whole, s", "MB", "accuracy")
    arguments = "compose", path, "--no-report", "--json", "--out", folder / name
    ours = min((command(*arguments) for _ in range(3)), key=lambda run: run.seconds)
    seconds = json.loads(ours.out)["seconds"]
    solving = sum(seconds.get(stage, 0) for stage in _SOLVING)
    right = accuracy(folder / name / "speakers.csv", gold)
    print_row("stanceframe", solving, ours.seconds, ours.megabytes, right)
    for peer in peers:
        title, prepare, solve = PEERS[peer]
        arguments = "-c", _SCRIPT.format(prepare=prepare, solve=solve), path, folder / "sides.csv"
        runs = (python(*arguments) for _ in range(1 if peer == "igraph" else 2))
        run = min(runs, key=lambda run: run.seconds)
        right = accuracy(folder / "sides.csv", gold)
        print_row(title, float(run.out), run.seconds, run.megabytes, right)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("links", nargs="?", type=int, default=10_000_000)
    parser.add_argument("--peers", default=",".join(PEERS))
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name, (per_account, _) in GRAPHS.items():
            # Both graphs have the same number of accounts.
            links = given.links * per_account // max(each for each, _ in GRAPHS.values())
            compare(name, links, list(filter(None, given.peers.split(","))), Path(folder))


if __name__ == "__main__":
    main()
