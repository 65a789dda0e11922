"""What a newcomer waits for, and whole runs beside the paper's solver.

python -m tests.benchmarks.startup [example] [forum] [peers] [--older CHECKOUT]

`example` and `forum` run `compose --out`, in turns with the older checkout if one is named.
"""

import argparse
import json
import os
import tempfile
from pathlib import Path
from statistics import median

from tests.benchmarks.harness import command, print_head, print_row, python, real_data

_THIS = Path(__file__).parents[2]
_MEASURES = ("seconds", "cpu_seconds", "megabytes")
_BARE_TYPER = "import typer; typer.run(lambda name: None)"


def seconds(run, *arguments, repeats=5):
    run(*arguments)
    return median(run(*arguments).seconds for _ in range(repeats))


def compose_with(checkout, *inputs, **environment):
    """Run a checkout's code, whichever is installed and wherever this is started."""
    paths = os.pathsep.join(str(each.resolve()) for each in (checkout, checkout / "plugins"))
    # As after an install, the bytecode is kept.
    environment |= {"PYTHONPATH": paths, "PYTHONSAFEPATH": "1", "PYTHONDONTWRITEBYTECODE": ""}
    with tempfile.TemporaryDirectory() as out:
        return command("compose", *inputs, "--out", out, **environment)


def in_turns(title, inputs, older, repeats):
    checkouts = {"this checkout": _THIS} | ({"the older one": older} if older else {})
    # The first turn compiles.
    _, *turns = (
        [compose_with(each, *inputs) for each in checkouts.values()] for _ in range(1 + repeats)
    )
    medians = [
        [median(getattr(run, name) for run in runs) for name in _MEASURES]
        for runs in zip(*turns, strict=True)
    ]
    print_head(f"{title}: median of {repeats}", "run", "seconds", "CPU seconds", "peak MB")
    for name, row in zip(checkouts, medians, strict=True):
        print_row(name, *row)
    if older:
        print_row("ratio", *(new / old for new, old in zip(*medians, strict=True)))


def example(older):
    in_turns("The example, with its report", [], older, repeats=9)
    with tempfile.TemporaryDirectory() as cache:
        first = compose_with(_THIS, NUMBA_CACHE_DIR=cache)
    print_row("this checkout's first run", *(getattr(first, name) for name in _MEASURES))


def forum(older):
    in_turns("forum.parquet, with its report", [real_data() / "forum.parquet"], older, repeats=3)


def peers(older):
    forums = real_data() / "fourforums"
    print_head("Whole processes", "process", "seconds", "beside", "seconds", "ratio")

    def compare(name, ours, peer, theirs):
        print_row(name, ours, peer, theirs, theirs / ours)

    bare = seconds(python, "-c", _BARE_TYPER, "--help", repeats=15)
    compare("`--help`", seconds(command, "--help", repeats=15), "a bare Typer program", bare)

    stem = ("compose", forums, "--recipe", "stem-4forums", "--no-report")
    with tempfile.TemporaryDirectory() as out:
        picos = command(*stem, "solver=sdp-picos", "--out", out, "--json")
        ours = seconds(command, *stem, "--out", out)
    compare("`stem-4forums` on 4Forums", ours, "with `solver=sdp-picos`", picos.seconds)
    solving = json.loads(picos.out)["seconds"]["solve"]
    compare("default on 4Forums", seconds(command, "compose", forums), "its SDPs alone", solving)


def main():
    parts = {each.__name__: each for each in (example, forum, peers)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    parser.add_argument("--older", type=Path, help="the folder of an older checkout")
    options = parser.parse_args()
    if options.older and not (options.older / "stanceframe").is_dir():
        parser.error(f"{options.older} is not a checkout")
    for name in options.parts:
        parts[name](options.older)


if __name__ == "__main__":
    main()
