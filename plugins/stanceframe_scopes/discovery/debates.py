"""Learn the debates from the largest threads, then place every other thread."""

import polars as pl

from stanceframe import Context
from stanceframe_scopes.discovery import FEWEST_POSTS
from stanceframe_scopes.discovery.clustering import Debates, cluster
from stanceframe_scopes.discovery.keywords import keywords
from stanceframe_scopes.discovery.naming import name_units
from stanceframe_scopes.discovery.profiles import Profiler
from stanceframe_scopes.discovery.reading import read_threads
from stanceframe_scopes.discovery.sparse import NONE


def find_debates(
    conversations: pl.DataFrame,
    posts: pl.LazyFrame,
    taken: pl.Series,
    forum: str,
    resolution: float,
    context: Context,
) -> pl.DataFrame:
    """Each `conversation_id`'s `title`, and its `unit`: null if it is alone, and never `taken`."""
    # Ids that rise with time would make the sample all early threads, unless they are reversed.
    threads = conversations.sort(
        "posts", pl.col("conversation_id").str.reverse(), descending=[True, False]
    )
    threads = threads.select("conversation_id", "posts").with_row_index("thread")
    parts = read_threads(threads, posts, forum, context)
    sample = next(parts)
    profiler = Profiler.learn(sample)
    profiles, attendance = profiler.profiles(sample), profiler.attendance(sample)
    labels = cluster(profiles, attendance, profiler.first_speaker, resolution)
    debates = Debates.of(labels, profiles, attendance)
    words = keywords(sample, labels, debates.profiles[:, : len(profiler.words)], profiler.words)
    placed = [sample.table.with_columns(debate=labels)]
    for part in parts:
        labels = debates.place(profiler.profiles(part), profiler.attendance(part))
        placed.append(part.table.with_columns(debate=labels))
    threads = threads.hstack(pl.concat(placed).drop("thread"))
    is_debate = (pl.col("debate") != NONE) & (pl.col("posts").sum().over("debate") >= FEWEST_POSTS)
    threads = threads.with_columns(pl.when(is_debate).then("debate"))
    alone = threads.filter(pl.col("debate").is_null()).select("conversation_id", "title")
    return pl.concat([name_units(threads, words, taken), alone], how="diagonal")
