"""Put a batch's posts in one order, whatever order they came in, and repair their trees."""

from collections import Counter

import numpy as np
import polars as pl

from stanceframe.data.arrays import Ints
from stanceframe.ingest.numbering import number_rows, order_of
from stanceframe.ingest.trees import NO_PARENT, break_cycles, renumber
from stanceframe.ingest.units import unit_table
from stanceframe.text.missing import MISSING

ROOT_MARKS = (*MISSING, "-1", "0", "root")
# Null where `reply_to` is null.
NAMES_PARENT = ~pl.col("reply_to").is_in(ROOT_MARKS)
_LAST_SECOND = 2**32 - 1


def find_posts(posts: pl.DataFrame, wanted: pl.DataFrame) -> pl.Series:
    """The row in `posts` of each (`thread`, `id`) in `wanted`, or null."""
    codes, firsts = number_rows(pl.concat(each.select("thread", "id") for each in (posts, wanted)))
    rows = firsts.gather(codes[posts.height :])
    return pl.select(row=pl.when(rows < posts.height).then(rows)).to_series()


def arrange(
    rows: pl.DataFrame, threads: pl.DataFrame, by_tree: bool, repairs: Counter[str]
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return the posts with `post`, `unit`, `parent`, `tree` and `orphan`, and the units."""
    named = threads.drop_nulls("conversation_id").select("conversation_id", "thread")
    thread = rows.select("conversation_id").join(
        named, on="conversation_id", how="left", maintain_order="left"
    )["thread"]
    posts = rows.with_columns(thread, threads["unit"].gather(thread))
    found = find_posts(posts, posts.select("thread", id="reply_to"))
    names_parent = NAMES_PARENT.fill_null(False)
    posts = posts.with_columns(
        orphan=(names_parent | pl.col("reply_to_speaker").is_not_null()) & found.is_null()
    )
    parents = found.cast(pl.Int64).fill_null(NO_PARENT).to_numpy()

    order = _chronological(posts, parents)
    linked = renumber(parents, order)
    parents, roots = break_cycles(linked)
    absent = posts.select((pl.col("orphan") & names_parent).sum()).item()
    repairs["replies to a post that is not in the input"] += absent
    repairs["replies that name a speaker and no post"] += int(posts["orphan"].sum()) - absent
    repairs["parent links dropped to break a cycle"] += int(np.sum(parents != linked))
    if by_tree:
        by_root = np.argsort(roots, kind="stable")
        order, parents, roots = order[by_root], renumber(parents, by_root), renumber(roots, by_root)

    posts = posts[order].with_row_index("post")
    posts = posts.with_columns(
        parent=pl.Series(parents).replace(NO_PARENT, None).cast(pl.UInt32),
        tree=pl.Series(roots, dtype=pl.UInt32),
        topic=threads["topic"].gather(posts["thread"]),
    )
    if not by_tree:
        return posts, unit_table(threads)
    posts = posts.with_columns(unit=pl.col("tree").rle_id())
    return posts, posts.filter(pl.col("parent").is_null()).select(
        "unit",
        name=pl.format("{}/{}", "conversation_id", "id"),
        topic="topic",
        title=pl.lit(None, pl.String),
    )


def _chronological(posts: pl.DataFrame, parents: Ints) -> Ints:
    """By unit and time. Ties go to an opening post, then to the lower id ("9" before "10")."""
    answers = pl.Series((parents != NO_PARENT) & (parents != np.arange(len(parents))))
    answers |= posts["orphan"]
    time = pl.col("timestamp")
    if 0 < posts["timestamp"].null_count() < posts.height:
        time = pl.coalesce(time, pl.when(~answers).then(time.min().over("thread")))
    keys = posts.select(
        undated=time.is_null(),
        time=time,
        answers=answers,
        length=pl.col("id").str.len_bytes(),
        id="id",
        thread="thread",
    )
    # The unit in the high half, and the time, to the second, in the low half.
    seconds = keys["time"].dt.epoch("s").clip(0, _LAST_SECOND).fill_null(_LAST_SECOND)
    rough = posts["unit"].cast(pl.UInt64) * (_LAST_SECOND + 1) + seconds.cast(pl.UInt64)
    return order_of(rough.to_numpy(), keys)
