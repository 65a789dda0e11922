"""Whole `compose` processes on large unsorted Parquet files, beside plain Polars.

python -m tests.benchmarks.scale [structure] [default] [--posts 10000000]
"""

import argparse
import tempfile
from pathlib import Path

import polars as pl

from stanceframe import synthetic_debates
from tests.benchmarks.harness import command, print_head, print_row, python

_POSTS_A_THREAD = 100
_STRUCTURE = ("builder=reply-quote", "solver=sdp", "scope=conversation", "prior=none")
# Each run's settings, and the words in a post.
_RUNS = {"structure": (_STRUCTURE, 0), "default": ((), 20)}
_POLARS = """
import sys, polars as pl
posts = pl.read_parquet(sys.argv[1], columns=["conversation_id", "id", "reply_to", "speaker", "timestamp", "quotes"])
parents = posts.select("conversation_id", reply_to="id", parent_speaker="speaker")
posts.join(parents, on=["conversation_id", "reply_to"], how="left").write_parquet(sys.argv[2])
"""  # noqa: E501


def write_posts(path, posts, words):
    table = synthetic_debates(posts, posts // _POSTS_A_THREAD, words=words)
    table.drop("stance", "relation", "topic", strict=False).write_parquet(path)


def measure(folder, posts, settings, words):
    path = folder / f"{posts}-{words}.parquet"
    if not path.exists():
        write_posts(path, posts, words)
    ours = command("compose", path, *settings, "--out", folder / "run", "--format", "parquet")
    assert pl.scan_parquet(folder / "run/posts.parquet").select(pl.len()).collect().item() == posts
    return ours, python("-c", _POLARS, path, folder / "joined.parquet")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="*", default=list(_RUNS), help=" or ".join(_RUNS))
    parser.add_argument("--posts", type=int, default=10_000_000)
    options = parser.parse_args()
    names = "posts", "seconds", "peak MB", "Polars, seconds", "ratio", "growth"
    print_head("Large input", "composition", *names)
    with tempfile.TemporaryDirectory() as name:
        for settings, words in map(_RUNS.__getitem__, options.runs):
            # The first run compiles the kernels.
            measure(Path(name), 10_000, settings, words)
            earlier = None
            for posts in (options.posts // 10, options.posts):
                ours, polars = measure(Path(name), posts, settings, words)
                print_row(
                    f"`{' '.join(settings)}`" if settings else "default, with text and no topics",
                    posts,
                    ours.seconds,
                    ours.megabytes,
                    polars.seconds,
                    ours.seconds / polars.seconds,
                    ours.seconds / earlier if earlier else "",
                )
                earlier = ours.seconds


if __name__ == "__main__":
    main()
