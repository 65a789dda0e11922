"""Time quote tracing in one thread, at two sizes, and on text with no markup.

python -m tests.benchmarks.quotes [--posts 40000]
"""

import argparse

import numpy as np
import polars as pl

import stanceframe
from stanceframe.ingest.quotes import trace_quotes
from tests.benchmarks.harness import print_head, print_row, timed

_QUOTES_A_POST = 3
_QUOTE_CHARACTERS = 60


def thread(size, quotes):
    """Each post quotes the start of `quotes` earlier ones, picked at random."""
    posts = stanceframe.synthetic_debates(size, 1, words=30).select("id", "speaker", "text")
    random = np.random.default_rng(0)
    earlier = [pl.Series(random.integers(0, np.arange(size).clip(1))) for _ in range(quotes + 1)]
    quoted = [
        "> " + pl.col("text").gather(rows).str.head(_QUOTE_CHARACTERS) for rows in earlier[1:]
    ]
    return posts.with_row_index("post").with_columns(
        text=pl.concat_str(*quoted, "text", separator="\n\n"),
        parent=earlier[0].cast(pl.UInt32),
        thread=pl.lit(0, pl.UInt32),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--posts", type=int, default=40_000)
    size = parser.parse_args().posts
    print_head("Tracing quotes in one thread", "Posts", "Quotes a post", "Seconds")
    for posts in (size, 10 * size):
        for quotes in (0, _QUOTES_A_POST):
            print_row(f"{posts:,}", quotes, timed(trace_quotes, thread(posts, quotes))[0])


if __name__ == "__main__":
    main()
