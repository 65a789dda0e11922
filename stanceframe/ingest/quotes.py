"""Trace the quotes written in posts to the posts that they come from."""

import string
from collections.abc import Iterator

import numpy as np
import polars as pl

from stanceframe.data.arrays import Ints
from stanceframe.data.source import POST_COLUMNS
from stanceframe.ingest.arranging import find_posts
from stanceframe.ingest.quote_markup import split_quotes

UNTRACED = "quotes traced to no post"

# Lengths in bytes of letters. A short quote could be anyone's, so only the parent may claim it.
_LEAST_FOR_ANY_POST = 16
_PROBE = 40
# How far back a search goes, besides the parent and the opening post. Keeps huge threads linear.
_WINDOW = 1 << 20
_MOST_PASSAGES = 3
_NONE = -1

_LOWER = bytes.maketrans(string.ascii_uppercase.encode(), string.ascii_lowercase.encode())
_NOT_LETTERS = (string.punctuation + string.whitespace).encode()
# What copying from a rendered page changes: entities and typographic punctuation.
_RENDERED = (
    r"&(?:amp|lt|gt|quot|#39|nbsp);|[\x00\xa0\u200b\u2013\u2014\u2018\u2019\u201c\u201d\u2026]"
)
_OMISSION = r"\.\.\.|\u2026"

# Some quotes, by number, and the start and end of each one's stretch of letters.
_Stretches = tuple[Ints, Ints, Ints]


def trace_quotes(
    posts: pl.DataFrame, markup: str = "common"
) -> tuple[pl.DataFrame, dict[str, int]]:
    """Give each post's own `text` and its `quote_spans`, in the same order, and repair counts.

    `posts` has `post` (the row number), `thread`, `parent` (a row), `id`, `speaker` and `text`,
    with the earlier posts of a thread first.
    """
    own, quotes = split_quotes(posts)
    posts = posts.with_columns(posts["text"].clone().scatter(own["post"], own["text"]))
    if quotes.is_empty():
        return posts.select("text", quote_spans=pl.lit(None, POST_COLUMNS["quote_spans"])), {}

    quotes = quotes.with_columns(thread=posts["thread"].gather(quotes["post"]))
    named = _named_speakers(posts, quotes)
    cited = find_posts(posts, quotes.select("thread", id="cited"))
    # A forum's own post numbers may not be the table's ids; the name tells.
    is_cited = named.is_null() | named.eq_missing(posts["speaker"].gather(cited))
    source = pl.select(pl.when(is_cited).then(cited)).to_series()
    sought = source.is_null().arg_true()
    if len(sought):
        source.scatter(sought, _Search(posts, quotes.with_columns(named=named)[sought]).sources())

    span = pl.struct(
        post=posts["id"].gather(source),
        speaker=posts["speaker"].gather(source).fill_null(named),
        offset="offset",
    )
    traced = quotes.select("post", quote_spans=span).filter(
        source.is_not_null() | named.is_not_null()
    )
    spans = traced.unique(maintain_order=True).group_by("post").agg("quote_spans")
    joined = posts.select("post", "text").join(spans, on="post", how="left", maintain_order="left")
    untraced = quotes.height - traced.height
    return joined.drop("post"), {UNTRACED: untraced} if untraced else {}


def _named_speakers(posts: pl.DataFrame, quotes: pl.DataFrame) -> pl.Series:
    """The speaker of its thread whom each quote's markup names, in any letter case."""
    wanted = quotes.select("thread", key=pl.col("named").str.to_lowercase())
    speakers = (
        posts.filter(pl.col("thread").is_in(wanted.drop_nulls()["thread"].implode()))
        .group_by("thread", key=pl.col("speaker").str.to_lowercase())
        .agg(pl.col("speaker").first())
    )
    return wanted.join(speakers, on=["thread", "key"], how="left", maintain_order="left")["speaker"]


class _Letters:
    """Texts without ASCII case, spaces or punctuation, in one run with a zero byte after each."""

    def __init__(self, texts: pl.Series) -> None:
        joined = texts.fill_null("").str.replace_all(_RENDERED, "").str.join("\0")
        self.data: bytes = joined.cast(pl.Binary).item().translate(_LOWER, _NOT_LETTERS) + b"\0"
        self.ends = np.flatnonzero(np.frombuffer(self.data, np.uint8) == 0)
        self.starts = np.append(0, self.ends[:-1] + 1)


class _Search:
    """Looks for quotes' words in their threads. A place is a post's position among those."""

    def __init__(self, posts: pl.DataFrame, quotes: pl.DataFrame) -> None:
        self._quotes = quotes
        self._posts = posts.filter(pl.col("thread").is_in(quotes["thread"].implode())).sort(
            "thread", "post"
        )
        self._letters = _Letters(self._posts["text"])
        self._places = np.full(posts.height + 1, _NONE)
        self._places[self._posts["post"].to_numpy()] = np.arange(self._posts.height)
        self._found = np.full(quotes.height, _NONE)

        words = pl.col("words").str.replace_all(_OMISSION, "\n").str.split("\n")
        self._passages = quotes.select(words).with_row_index("quote").explode("words")
        self._passage_letters = _Letters(self._passages["words"])

    def sources(self) -> pl.Series:
        """The row of each quote's post: the parent, or else the earliest that has the words."""
        starts, ends = self._letters.starts, self._letters.ends
        own = self._places[self._quotes["post"].to_numpy()]
        parents = self._posts["parent"].cast(pl.Int64).fill_null(_NONE).to_numpy()
        parent = self._places[parents[own]]
        threads = self._posts["thread"].to_numpy()
        opener = np.searchsorted(threads, threads[own])
        near = np.maximum(starts[opener], starts[own] - _WINDOW)

        short, *probes = self._probes()
        for each in (short, *probes):
            self._look(each, starts[parent], np.where(parent == _NONE, 0, ends[parent]))
        for each in probes:
            self._look(each, near, starts[own])
            self._look(each, starts[opener], np.where(near > starts[opener], ends[opener], 0))
        return self._posts["post"].gather(pl.Series(self._found).replace(_NONE, None))

    def _probes(self) -> Iterator[_Stretches]:
        """The quotes that are short throughout; then both ends of the others' longest passages."""
        letters, owners = self._passage_letters, self._passages["quote"].to_numpy()
        order = np.lexsort((letters.starts - letters.ends, owners))
        quotes, starts, ends = owners[order], letters.starts[order], letters.ends[order]
        ranks = np.arange(len(quotes)) - np.searchsorted(quotes, quotes)
        is_long = ends - starts >= _LEAST_FOR_ANY_POST
        rows = (ranks == 0) & ~is_long & (ends > starts)
        yield quotes[rows], starts[rows], ends[rows]
        for rank in range(_MOST_PASSAGES):
            rows = (ranks == rank) & is_long
            yield quotes[rows], starts[rows], np.minimum(ends, starts + _PROBE)[rows]
            rows &= ends - starts > _PROBE
            yield quotes[rows], ends[rows] - _PROBE, ends[rows]

    def _look(self, probes: _Stretches, starts: Ints, ends: Ints) -> None:
        """Give each quote that has no post yet the first one between its start and end."""
        is_open = (self._found[probes[0]] == _NONE) & (starts < ends)[probes[0]]
        quotes, firsts, lasts = (each[is_open] for each in probes)
        data, find = self._passage_letters.data, self._letters.data.find
        words = [data[a:b] for a, b in zip(firsts.tolist(), lasts.tolist(), strict=True)]
        starts = starts[quotes]
        while words:
            spots = np.fromiter(map(find, words, starts.tolist(), ends[quotes].tolist()), np.int64)
            holders = self._letters.ends.searchsorted(spots)
            named = self._quotes["named"].gather(quotes)
            fits = named.is_null() | named.eq_missing(self._posts["speaker"].gather(holders))
            settled = (spots >= 0) & fits.to_numpy()
            self._found[quotes[settled]] = holders[settled]
            # Someone other than the named speaker has these words, so look further on.
            again = np.flatnonzero((spots >= 0) & ~settled)
            quotes, starts = quotes[again], self._letters.ends[holders[again]]
            words = [words[each] for each in again]
