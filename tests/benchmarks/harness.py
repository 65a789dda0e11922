"""Timers and tables for the benchmarks."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

# A child starts with its parent's peak memory, so a small process must be its parent.
_LAUNCHER = """
import os, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(f"\\n{time.perf_counter() - started} {usage.ru_utime + usage.ru_stime} {usage.ru_maxrss}")
sys.exit(os.waitstatus_to_exitcode(status))
"""
_RSS_PER_MEGABYTE = 1e6 if sys.platform == "darwin" else 1e6 / 1024


@dataclass(frozen=True)
class Process:
    seconds: float
    megabytes: float
    out: str
    cpu_seconds: float


def python(*arguments, **environment):
    """Time a whole Python process, with its peak memory."""
    command = [sys.executable, "-S", "-c", _LAUNCHER, sys.executable, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)
    if done.returncode:
        raise RuntimeError(f"{arguments} failed:\n{done.stderr}")
    out, _, usage = done.stdout.rstrip().rpartition("\n")
    seconds, cpu_seconds, peak = map(float, usage.split())
    return Process(seconds, peak / _RSS_PER_MEGABYTE, out, cpu_seconds)


def command(*arguments, **environment):
    """Time a whole `stanceframe` process."""
    return python("-m", "stanceframe", *arguments, **environment)


def timed(work, *arguments, **options):
    """The seconds that a call takes, and what it returns."""
    started = time.perf_counter()
    answer = work(*arguments, **options)
    return time.perf_counter() - started, answer


def real_data():
    if not os.environ.get("STANCEFRAME_DATA"):
        sys.exit("set STANCEFRAME_DATA to the folder of real corpora")
    return Path(os.environ["STANCEFRAME_DATA"]).resolve()


def print_head(title, *names):
    print(f"\n### {title}\n")
    print_row(*names)
    print("|" + "---|" * len(names))


def print_row(*cells):
    """Print a Markdown row, with floats to three significant digits."""
    print("| " + " | ".join(map(_cell, cells)) + " |", flush=True)


def _cell(value):
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:#.3g}"
    return f"{value:,}" if type(value) is int else str(value)
