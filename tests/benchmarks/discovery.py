"""How well discovery finds the topics that are taken out of real corpora, and how it scales.

python -m tests.benchmarks.discovery [--posts 10000000]
"""

import argparse
import tempfile
import time
from pathlib import Path

import polars as pl

from stanceframe import Context, create, synthetic_debates
from stanceframe.ingest.conversations import with_conversations
from stanceframe.ingest.units import survey_conversations
from tests.benchmarks.harness import print_head, print_row, python, real_data

_POSTS_A_FILE, _POSTS_A_THREAD, _TOPICS_A_FILE = 250_000, 50, 5
_GROUP = """
import sys, polars as pl
from tests.benchmarks.discovery import figures
print(*figures(pl.scan_parquet(sys.argv[1]))[2:4])
"""


def corpora():
    data = real_data()

    def read(reader, name):
        return create("reader", reader).read([data / name], Context()).table

    forum = read("table", "forum.parquet")
    yield "all of 4Forums", forum
    yield "the same, no sub-forum", forum.drop("forum")
    yield "the same, no text", forum.drop("text")
    yield "the same, speakers only", forum.drop("text", "forum")
    yield "4Forums, labelled threads", read("iac1", "fourforums")
    yield "CreateDebate, one topic", read("iac2", "iac2-createdebate")
    yield "FanChuan", with_conversations(read("table", "fanchuan.parquet"))
    yield "Weibo, a topic a thread", read("table", "weibo.parquet")
    yield "Congress, a bill a thread", read("table", "congress.parquet")
    unrelated = synthetic_debates(20_000, 200).lazy().with_columns(topic="conversation_id")
    yield "synthetic, unrelated threads", unrelated


def figures(posts):
    """Purity and completeness are shares of the posts that have a topic."""
    known = survey_conversations(posts)
    hidden = known.with_columns(topic=pl.lit(None, pl.String))
    started = time.process_time()
    units = create("scope", "discovered").group(hidden, posts.drop("topic"), Context())
    seconds = time.process_time() - started
    threads = known.join(units, on="conversation_id")
    cells = threads.drop_nulls("topic").group_by("unit", "topic").agg(pl.col("posts").sum())
    purity, completeness = (
        cells.group_by(key).agg(pl.col("posts").max())["posts"].sum() / cells["posts"].sum()
        for key in ("unit", "topic")
    )
    alone = threads["unit"].is_unique()
    debates = threads.filter(~alone)["unit"].n_unique()
    return threads.height, debates, purity, completeness, alone.mean(), seconds


def write_forum(folder, posts):
    """Each file has topics of its own, with their own speakers and a word in every third post."""
    for part in range(posts // _POSTS_A_FILE):
        threads = _POSTS_A_FILE // _POSTS_A_THREAD
        table = synthetic_debates(_POSTS_A_FILE, threads, 500, topics=_TOPICS_A_FILE, seed=part)
        names = pl.col("conversation_id", "id", "reply_to", "speaker", "topic")
        word = pl.format(" t{}x{}", pl.lit(part), pl.col("topic").str.tail(1))
        text = pl.col("text") + pl.when(pl.int_range(pl.len()) % 3 == 0).then(word).otherwise(
            pl.lit("")
        )
        table = table.with_columns(names + f".{part}", text=text)
        table.drop("quotes", "stance", "relation").write_parquet(folder / f"{part}.parquet")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--posts", type=int, default=0, help="measure the scale instead")
    largest = parser.parse_args().posts
    if not largest:
        names = "threads", "debates", "purity", "completeness", "alone", "CPU seconds"
        print_head("Discovery with the topics hidden", "corpus", *names)
        for name, posts in corpora():
            print_row(name, *figures(posts))
        return
    print_head(
        "Discovery on a large input", "posts", "seconds", "peak MB", "purity", "completeness"
    )
    for posts in (max(largest // 10, _POSTS_A_FILE), largest):
        with tempfile.TemporaryDirectory() as folder:
            write_forum(Path(folder), posts)
            done = python("-c", _GROUP, folder)
        print_row(posts, done.seconds, done.megabytes, *map(float, done.out.split()))


if __name__ == "__main__":
    main()
