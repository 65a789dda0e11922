"""Cut text in any script into hashed tokens, with no word list."""

import unicodedata
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from stanceframe.data.arrays import Ints, offsets_of
from stanceframe.data.kernels import kernel

_SPACE, _LETTER, _SYMBOL, _UNSPACED = range(4)
# Characters past the first two planes are rare ideographs, which count as the last one here.
_CHARACTERS = 0x20001
# Scripts written without spaces: Thai to Myanmar, Khmer, kana to Yi, and more ideographs.
_UNSPACED_BLOCKS = (0xE00, 0x10A0), (0x1780, 0x1800), (0x3040, 0xA4D0), (0xF900, 0xFB00), (-1, None)
# A word's first letters stand for it, which joins its inflections in most languages.
_STEM_LETTERS = 6
_BYTES_AT_ONCE = 1 << 24


@dataclass(frozen=True, eq=False)
class Tokens:
    """Text i has tokens `offsets[i]` to `offsets[i + 1]`; `marks` are places among the tokens.

    A token is a word's stem, a punctuation mark, a symbol or, in a script without spaces, a
    character together with the one before it.
    """

    hashes: NDArray[np.uint32]
    offsets: Ints
    marks: Ints

    @classmethod
    def of(cls, texts: pl.Series, marked: Ints, characters: Ints) -> Self:
        """Tokenise, and find the first token after `characters[i]` of text `marked[i]`."""
        texts = texts.fill_null("")
        ends = offsets_of(texts.str.len_bytes().to_numpy())
        places = offsets_of(texts.str.len_chars().to_numpy())
        wanted = np.r_[places, np.minimum(places[marked] + characters, places[marked + 1])]
        order = np.argsort(wanted, kind="stable")
        stops, found = np.r_[wanted[order], places[-1] + 1], np.zeros(len(wanted), np.int64)
        # Pages that are never written take no memory.
        hashes = np.empty(places[-1] + 1, np.uint32)
        counters = np.zeros(3, np.int64)
        firsts = np.searchsorted(ends, np.arange(0, ends[-1], _BYTES_AT_ONCE))
        for first, stop in pairwise(np.unique(np.r_[firsts, len(texts)])):
            utf8 = np.frombuffer(texts[first:stop].str.join().cast(pl.Binary).item(), np.uint8)
            own_ends = ends[first : stop + 1] - ends[first]
            _tokenise(utf8, own_ends, _alphabet(), stops, found, hashes, counters)
        count, _, passed = counters
        found[passed:] = count
        found[order] = found.copy()
        return cls(hashes[:count], found[: len(places)], found[len(places) :])


@cache
def _alphabet() -> NDArray[np.uint32]:
    """For each character, four times its lower case plus its class."""
    characters = list(map(chr, range(_CHARACTERS)))
    groups = np.array(list(map(unicodedata.category, characters)), "U1")
    classes = np.full(_CHARACTERS, _SYMBOL, np.uint32)
    classes[np.isin(groups, ["L", "M", "N"])] = _LETTER
    for first, stop in _UNSPACED_BLOCKS:
        classes[first:stop] = _UNSPACED
    classes[np.isin(groups, ["Z", "C"])] = _SPACE
    lowered = np.array(list(map(str.lower, characters)), "U1").view(np.uint32)
    return np.asarray(lowered << 2 | classes, np.uint32)


@kernel()
def _tokenise(
    utf8: NDArray[np.uint8],
    ends: Ints,
    alphabet: NDArray[np.uint32],
    stops: Ints,
    found: Ints,
    hashes: NDArray[np.uint32],
    counters: Ints,
) -> None:
    """Go on from `counters`: the tokens written, the characters read and the stops passed."""
    count, place, passed = counters[0], counters[1], counters[2]
    state, letters = np.int64(0), 0
    for text in range(len(ends) - 1):
        at, end, before = ends[text], ends[text + 1], np.int64(_SPACE)
        while at < end:
            code = np.int64(utf8[np.uint64(at)])
            at += 1
            if code >= 0x80:
                more = 1 + (code >= 0xE0) + (code >= 0xF0)
                code &= 0x3F >> more
                for _ in range(more):
                    code = code << 6 | utf8[at] & 0x3F
                    at += 1
                if code >= _CHARACTERS:
                    code = np.int64(_CHARACTERS - 1)
            character = np.int64(alphabet[np.uint64(code)])
            kind = character & 3
            if kind != _SPACE:
                if kind != _LETTER or before & 3 != _LETTER:
                    while stops[passed] <= place:
                        found[passed] = count
                        passed += 1
                    count += 1
                    letters = 0
                    is_paired = kind & before == _UNSPACED
                    state = before * 0x2545F491 if is_paired else np.int64(0x811C9DC5)
                if letters < _STEM_LETTERS:
                    # FNV-1a, a character at a time.
                    state = (state ^ character) * 0x01000193 & 0xFFFFFFFF
                    hashes[np.uint64(count - 1)] = state
                letters += 1
            before = character
            place += 1
    counters[0], counters[1], counters[2] = count, place, passed
