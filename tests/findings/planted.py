"""A synthetic debate over two years, in which some active speakers change sides."""

from datetime import datetime, timedelta

import numpy as np
import polars as pl

START, DAYS = datetime(2020, 1, 1), 730
# A speaker with this many posts is active.
ACTIVE = 30


def debate_over_time(
    seed, switching=0.1, posts=8000, speakers=300, thread=25, crossing=0.85, sides=2
):
    """The posts, the active speakers, and the day on which each switcher changes sides."""
    rng = np.random.default_rng(seed)
    chances = 1 / (np.arange(speakers) + 10)
    authors = rng.choice(speakers, posts, p=chances / chances.sum())
    threads = np.arange(posts) // thread
    days = threads * DAYS // (threads[-1] + 1)
    active = np.flatnonzero(np.bincount(authors, minlength=speakers) >= ACTIVE)
    changers = rng.choice(active, round(switching * len(active)), replace=False)
    turns = np.full(speakers, DAYS)
    turns[changers] = rng.integers(DAYS // 4, 3 * DAYS // 4, len(changers))
    camps = (rng.integers(sides, size=speakers)[authors] + (days >= turns[authors])) % sides
    parents = []
    for post, crosses in enumerate(rng.random(posts) < crossing):
        earlier = np.arange(post - post % thread, post)
        fitting = earlier[(camps[earlier] != camps[post]) == crosses]
        parents.append(
            str(rng.choice(fitting if len(fitting) else earlier)) if len(earlier) else None
        )
    table = pl.DataFrame(
        {
            "conversation_id": threads,
            "id": np.arange(posts),
            "reply_to": parents,
            "speaker": [f"s{author}" for author in authors],
            "timestamp": [START + timedelta(int(day), n % thread) for n, day in enumerate(days)],
            "camp": camps,
            "topic": "planted",
        }
    )
    switches = {f"s{each}": START + timedelta(int(turns[each])) for each in changers}
    return table, {f"s{each}" for each in active}, switches
