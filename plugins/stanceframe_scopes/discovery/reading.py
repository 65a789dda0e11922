"""Count each thread's words and speakers, a bounded part of the input at a time."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from stanceframe import Context, Floats, Ints, unknown
from stanceframe.toolkit import Tokens, is_missing, offsets_of
from stanceframe_scopes.discovery.sparse import one_hot

_FORUM_COLUMNS = (
    *("subreddit", "subforum", "forum", "forumname", "board", "community", "channel"),
    *("channelname", "category", "section", "forumid", "channelid", "categoryid"),
)
_TITLE_COLUMNS = ("threadtitle", "linktitle", "submissiontitle", "posttitle", "title")
_TITLE_CHARACTERS = 60
_WORD_BITS = 20
# The debates are learnt from this many threads, the largest.
SAMPLE_THREADS = 20_000
# Threads drift from their subject, so only their start is read: more of it in a small input.
_FEWEST_POSTS, _MOST_POSTS, _POSTS_IN_ALL = 20, 100, 100_000
_CHARACTERS = 400
_POSTS_FOR_TITLES = 5
_PART_POSTS, _PART_POSTS_WITHOUT_TEXT = 400_000, 4_000_000
_GOLDEN_RATIO_HASH = np.uint32(0x9E3779B1)


@dataclass(frozen=True, eq=False)
class Threads:
    """What discovery knows of some consecutive threads, which are numbered by `thread`."""

    # A row for each: `thread`, `forum`, and its own `title` or else its first words.
    table: pl.DataFrame
    # How many of each thread's speakers use each word.
    words: csr_array
    # How many pairs of words each thread has that come from two different speakers.
    word_pairs: Floats
    # `thread`, `speaker` and their number of `posts`, sorted.
    speakers: pl.DataFrame
    # `thread` and `text` of the first few posts, in which to find how words are spelt.
    texts: pl.DataFrame

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        return cls(
            pl.concat(part.table for part in parts),
            vstack([part.words for part in parts], format="csr"),
            np.concatenate([part.word_pairs for part in parts]),
            pl.concat(part.speakers for part in parts),
            pl.concat(part.texts for part in parts),
        )

    def rows(self, table: pl.DataFrame) -> Ints:
        """The place among these threads of each `thread` in the table."""
        return np.asarray(table["thread"].cast(pl.Int64) - self.table["thread"][0])


def read_threads(
    threads: pl.DataFrame, posts: pl.LazyFrame, forum: str, context: Context
) -> Iterator[Threads]:
    """The sample, then the other parts. `threads` has `thread`, `conversation_id` and `posts`."""
    posts = posts.select(_columns(posts.collect_schema(), forum))
    has_text = "text" in posts.collect_schema()
    limit = _PART_POSTS if has_text else _PART_POSTS_WITHOUT_TEXT
    sizes = pl.col("posts").cast(pl.Int64)
    part = pl.struct((sizes.cum_sum() - sizes) // limit, pl.col("thread") < SAMPLE_THREADS).rle_id()
    numbers = threads.select("conversation_id", "thread", part=part)
    posts = posts.join(numbers.lazy(), on="conversation_id").drop("conversation_id")
    if threads["posts"].sum() <= limit:
        whole = posts.collect().lazy()
        parts = [whole.filter(part=each) for each in range(numbers["part"][-1] + 1)]
    else:
        folder = context.temporary_folder()
        posts.sink_parquet(
            pl.PartitionBy(folder, key="part", include_key=False),
            compression="lz4",
            statistics=False,
            maintain_order=False,
        )
        paths = (folder / f"part={each}" for each in range(numbers["part"][-1] + 1))
        parts = [pl.scan_parquet(path, glob=False) for path in paths]
    posts_read = int(np.clip(_POSTS_IN_ALL // threads.height, _FEWEST_POSTS, _MOST_POSTS))
    counted = (
        _count(each.collect(), posts_read) for each in context.track("Reading threads", parts)
    )
    yield Threads.join(list(islice(counted, numbers["part"][:SAMPLE_THREADS][-1] + 1)))
    yield from counted


def word_columns(hashes: NDArray[np.uint32]) -> NDArray[np.int32]:
    return (hashes * _GOLDEN_RATIO_HASH >> np.uint32(32 - _WORD_BITS)).view(np.int32)


def _columns(schema: pl.Schema, forum: str) -> list[pl.Expr]:
    if forum not in ("auto", "none", *schema):
        raise unknown("column for scope.forum", forum, schema.names())
    forums = {"auto": _FORUM_COLUMNS, "none": ()}.get(forum, (forum,))
    columns = [
        pl.col("conversation_id", "speaker"),
        _first_of(schema, forums).alias("forum"),
        _first_of(schema, _TITLE_COLUMNS).alias("title"),
    ]
    if "text" in schema:
        columns += [
            pl.col("text").str.head(_CHARACTERS),
            pl.col("timestamp") if "timestamp" in schema else pl.lit(0).alias("timestamp"),
            pl.col("reply_to").is_not_null().alias("is_reply"),
            pl.col("id"),
        ]
    return columns


def _first_of(schema: pl.Schema, names: Sequence[str]) -> pl.Expr:
    """The first of these columns that there is, however its words are joined, or else null."""
    present = {
        re.sub(r"[ _-]", "", name.lower()): name
        for name, kind in schema.items()
        if not (kind.is_nested() or kind.is_object() or kind == pl.Binary)
    }
    for name in names:
        if name := name if name in present.values() else present.get(name, ""):
            return pl.selectors.by_name(name).as_expr().cast(pl.String)
    return pl.lit(None, pl.String)


def _count(posts: pl.DataFrame, posts_read: int) -> Threads:
    table = posts.group_by("thread").agg(pl.col("forum", "title").max()).sort("thread")
    table = table.with_columns(
        forum=pl.when(~is_missing(pl.col("forum"))).then(pl.col("forum").str.strip_chars()),
        title=_headline(pl.col("title")),
    )
    speakers = posts.group_by("thread", "speaker").len("posts").drop_nulls()
    speakers = speakers.sort("thread", "speaker")
    if "text" not in posts:
        no_words = csr_array((table.height, 1 << _WORD_BITS), dtype=np.float32)
        return Threads(table, no_words, np.zeros(table.height), speakers, pl.DataFrame())
    # As one struct, the keys sort faster than side by side. The last one orders a post's edits.
    lengths = pl.col("id", "text").str.len_bytes().name.suffix("_length")
    keys = posts.with_columns(lengths).select(
        pl.struct("thread", "timestamp", "is_reply", "id_length", "id", "text_length").arg_sort()
    )
    posts = posts.select("thread", "id", "speaker", "text")[keys.to_series()]
    is_repeat = (pl.col("id") == pl.col("id").shift()) & (pl.col("thread").diff() == 0)
    row = pl.int_range(pl.len())
    place = row - pl.when(pl.col("thread").is_first_distinct()).then(row).forward_fill()
    posts = posts.filter(~is_repeat.fill_null(False)).with_columns(place=place)
    posts = posts.filter(pl.col("place") < posts_read)
    texts = posts.filter(pl.col("place") < _POSTS_FOR_TITLES).select("thread", "text")
    openings = posts.filter(place=0)["text"]
    table = table.with_columns(pl.col("title").fill_null(_headline(pl.lit(openings))))
    return Threads(table, *_count_words(posts, table.height), speakers, texts)


def _headline(text: pl.Expr) -> pl.Expr:
    """The start of the first line, cut between words where it can be."""
    line = text.str.extract(r"(\S[^\r\n]*)").str.strip_chars()
    start = line.str.head(_TITLE_CHARACTERS).str.replace(r"\s+\S{0,15}$", "")
    return pl.when(line.str.len_chars() > _TITLE_CHARACTERS).then(start + "…").otherwise(line)


def _count_words(posts: pl.DataFrame, threads: int) -> tuple[csr_array, Floats]:
    """A word counts once for each speaker, so that nobody's signature becomes a subject."""
    posts = posts.sort("thread", "speaker")
    tokens = Tokens.of(posts["text"])
    voices = posts.group_by("thread", "speaker", maintain_order=True).len()
    starts = tokens.offsets[offsets_of(voices["len"].to_numpy())].astype(np.int32)
    ones = np.ones(len(tokens.hashes), np.bool_)
    uses = csr_array((ones, word_columns(tokens.hashes), starts), (voices.height, 1 << _WORD_BITS))
    uses.sum_duplicates()
    owners = voices["thread"].rle_id().cast(pl.Int64).to_numpy()
    sizes = np.diff(uses.indptr).astype(np.float64)
    pairs = (np.bincount(owners, sizes) ** 2 - np.bincount(owners, sizes**2)) / 2
    return one_hot(owners, threads).T.tocsr() @ uses, pairs
