"""The time and peak memory of `evaluate`, beside those of `compose`, on labelled posts.

python -m tests.benchmarks.scoring [--posts 1000000] [SETTING]...
"""

import argparse
import tempfile
from pathlib import Path

from stanceframe import synthetic_debates
from tests.benchmarks.harness import command, print_head, print_row

_POSTS_A_THREAD = 100


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--posts", type=int, default=1_000_000)
    given, settings = parser.parse_known_args()
    table = synthetic_debates(given.posts, given.posts // _POSTS_A_THREAD)
    print_head(
        f"{given.posts:,} labelled posts", "command", "seconds", "peak MB", "times compose's"
    )
    with tempfile.TemporaryDirectory() as folder:
        table.write_parquet(posts := Path(folder) / "posts.parquet")
        table.select("conversation_id", "id", "stance").write_csv(file := Path(folder) / "own.csv")
        composed = command("compose", posts, *settings)
        print_row("`compose`", composed.seconds, composed.megabytes, "")
        for flag in ("", "--gold", "--predictions"):
            run = command("evaluate", posts, *settings, *(flag, file) * bool(flag))
            name = f"evaluate {flag}".strip()
            print_row(f"`{name}`", run.seconds, run.megabytes, run.megabytes / composed.megabytes)


if __name__ == "__main__":
    main()
