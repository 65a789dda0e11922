"""Find the post that has a quote's words, in time that grows linearly with the text."""

import string

import numpy as np
import polars as pl
from numpy.typing import NDArray

from stanceframe.data.arrays import Ints

# Lengths in bytes of letters. A short quote could be anyone's, so only the parent may claim it.
_LEAST_FOR_ANY_POST = 16
_PROBE = 40
# How far back a search goes, besides the parent and the opening post.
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

_WORD_BYTES = 8
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_HALF_A_HASH = np.uint64(32)
_BUCKETS_A_PROBE = 8
_POSITIONS_AT_ONCE = 1 << 16


class _Letters:
    """Texts without ASCII case, spaces or punctuation, in one run with a zero byte after each."""

    def __init__(self, texts: pl.Series) -> None:
        joined = texts.fill_null("").str.replace_all(_RENDERED, "").str.join("\0")
        letters: bytes = joined.cast(pl.Binary).item().translate(_LOWER, _NOT_LETTERS)
        # The padding lets a hash start at any position.
        self.data = letters + bytes(_PROBE + 1)
        self.ends = np.flatnonzero(np.frombuffer(self.data, np.uint8, len(letters) + 1) == 0)
        self.starts = np.append(0, self.ends[:-1] + 1)
        self._words = np.ndarray(len(self.data) - _WORD_BYTES + 1, "<u8", self.data, strides=(1,))

    def hashes(self, starts: Ints, length: int) -> NDArray[np.uint64]:
        """A hash of the `length` bytes from each start."""
        hashes = np.full(len(starts), length, np.uint64)
        for offset in (*range(0, length - _WORD_BYTES, _WORD_BYTES), length - _WORD_BYTES):
            hashes ^= self._words[starts + offset]
            hashes *= _HASH_MULTIPLIER
            hashes ^= hashes >> _HALF_A_HASH
        return hashes


def search_threads(posts: pl.DataFrame, quotes: pl.DataFrame) -> pl.Series:
    """The row of each quote's post: the parent, or else the earliest that has the words.

    Where a quote has `named` a speaker, only that speaker's posts count.
    """
    quotes = quotes.with_row_index("quote").with_columns(
        parent=posts["parent"].gather(quotes["post"])
    )
    words = pl.col("words").str.replace_all(_OMISSION, "\n").str.split("\n")
    passages = quotes.select("quote", words).explode("words")
    letters = _Letters(passages["words"])
    probes = _probes(passages["quote"], letters).join(quotes.drop("words"), on="quote")

    found = _in_parents(posts, probes, letters)
    rest = probes.join(found, on="quote", how="anti").filter(pl.col("size") >= _LEAST_FOR_ANY_POST)
    if rest.height:
        found = pl.concat([found, _in_threads(posts, rest, letters)])
    return quotes.join(found, on="quote", how="left", maintain_order="left")["source"]


def _probes(quotes: pl.Series, letters: _Letters) -> pl.DataFrame:
    """The stretches of letters to look for: both ends of a quote's longest passages, by `turn`."""
    size, rank = pl.col("size"), pl.col("rank")
    passages = (
        pl.DataFrame({"quote": quotes, "start": letters.starts})
        .with_columns(size=pl.Series(letters.ends - letters.starts))
        .sort("quote", -size, "start")
        .with_columns(
            rank=pl.int_range(pl.len()) - pl.col("quote").search_sorted(pl.col("quote"), "left")
        )
        .filter(rank < pl.when(size < _LEAST_FOR_ANY_POST).then(1).otherwise(_MOST_PASSAGES))
        .filter(size > 0)
    )
    heads = passages.with_columns(turn=2 * rank)
    tails = passages.filter(size > _PROBE).with_columns(
        start=pl.col("start") + size - _PROBE, turn=2 * rank + 1
    )
    return pl.concat([heads, tails]).select("quote", "turn", "start", size.clip(None, _PROBE))


def _in_parents(posts: pl.DataFrame, probes: pl.DataFrame, letters: _Letters) -> pl.DataFrame:
    named, author = pl.col("named"), posts["speaker"].gather(probes["parent"])
    probes = probes.filter(pl.col("parent").is_not_null(), named.is_null() | (named == author))
    parents = probes["parent"].unique().sort()
    text = _Letters(posts["text"].gather(parents))
    places = parents.search_sorted(probes["parent"]).to_numpy()
    words = (letters.data[at : at + size] for at, size in probes.select("start", "size").rows())
    spots = map(text.data.find, words, text.starts[places].tolist(), text.ends[places].tolist())
    is_there = np.fromiter(spots, np.int64) != _NONE
    return probes.filter(is_there).select("quote", source="parent").unique()


def _in_threads(posts: pl.DataFrame, probes: pl.DataFrame, letters: _Letters) -> pl.DataFrame:
    """For each quote, the first post with its first probe that is found before the quote."""
    posts = posts.filter(pl.col("thread").is_in(probes["thread"].implode())).sort("thread", "post")
    text = _Letters(posts["text"])
    probes = pl.concat(
        part.with_columns(hash=letters.hashes(part["start"].to_numpy(), part["size"][0]))
        for part in probes.partition_by("size")
    )
    occurrences = _occurrences(text, probes, letters)
    holders = text.ends.searchsorted(occurrences["position"].to_numpy())
    occurrences = occurrences.hstack(posts.select(source="post", named="speaker")[holders])

    posts = posts.with_columns(own=text.starts, end=text.ends)
    openings = posts.group_by("thread").agg(first=pl.min("own"), first_end=pl.min("end"))
    probes = probes.join(posts.select("post", "own"), on="post").join(openings, on="thread")
    near = pl.max_horizontal("first", pl.col("own") - _WINDOW)
    ranges = pl.concat(
        [
            probes.with_columns(since=near, until="own"),
            probes.filter(near > pl.col("first")).with_columns(since="first", until="first_end"),
        ]
    ).sort("since")

    def next_occurrence(wanted: pl.DataFrame, *same: str) -> pl.DataFrame:
        return wanted.join_asof(
            occurrences.select("position", "source", *same),
            left_on="since",
            right_on="position",
            by=same,
            strategy="forward",
            check_sortedness=False,
        )

    is_named = pl.col("named").is_not_null()
    by_anyone = next_occurrence(ranges.filter(~is_named), "hash")
    by_the_named = next_occurrence(ranges.filter(is_named), "hash", "named")
    return (
        pl.concat([by_anyone, by_the_named])
        .filter(pl.col("position") < pl.col("until"))
        .sort("turn", -pl.col("since"))
        .unique("quote", keep="first")
        .select("quote", "source")
    )


def _occurrences(text: _Letters, probes: pl.DataFrame, letters: _Letters) -> pl.DataFrame:
    """Each `position` in the text at which a probe stands, in order, with the probe's `hash`."""
    # For a hash of the first letters, a bit for each size of probe that starts so.
    bits = np.uint64(1) << probes["size"].to_numpy().astype(np.uint64)
    sizes_by_start = np.zeros(1 << (_BUCKETS_A_PROBE * probes.height).bit_length(), np.uint64)
    mask = np.uint64(len(sizes_by_start) - 1)
    beginnings = letters.hashes(probes["start"].to_numpy(), _LEAST_FOR_ANY_POST)
    np.bitwise_or.at(sizes_by_start, beginnings & mask, bits)

    wanted, sizes = probes["hash"].unique().sort().to_numpy(), probes["size"].unique().to_list()
    found = []
    for first in range(0, text.ends[-1] + 1, _POSITIONS_AT_ONCE):
        positions = np.arange(first, min(first + _POSITIONS_AT_ONCE, text.ends[-1] + 1))
        possible = sizes_by_start[text.hashes(positions, _LEAST_FOR_ANY_POST) & mask]
        positions, possible = positions[possible != 0], possible[possible != 0]
        for size in sizes:
            starts = positions[possible & np.uint64(1 << size) != 0]
            hashes = text.hashes(starts, size)
            is_probe = wanted.take(wanted.searchsorted(hashes), mode="clip") == hashes
            found.append((starts[is_probe], hashes[is_probe]))
    columns = [np.concatenate(each) for each in zip(*found, strict=True)]
    return pl.DataFrame(columns, ["position", "hash"], orient="col").sort("position")
