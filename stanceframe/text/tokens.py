"""Cut text in any script into tokens, with no word list.

A token is a run of letters and digits, or any other one character that is not a space. `Words`
spells tokens out, for people and for stored models. `Tokens` hashes them, many times faster.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from stanceframe.data.arrays import Ints, Mask, offsets_of
from stanceframe.data.kernels import kernel

# These scripts put no space between words, so each of their characters is a token.
_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[\w--[{_SCRIPTS}]]"
# Unicode gives this mark no script, but it continues a word of kana.
_UNSPACED = rf"[{_SCRIPTS}ー]"
_TOKEN, _WORD = rf"{_LETTER}+|\S", rf"{_LETTER}+|\w"
_RUN = rf"[\w--{_UNSPACED}]+"
_READABLE_TOKEN = rf"#?{_RUN}(?:['-]{_RUN})*|\S\p{{M}}*"
_LINK_OR_MENTION = r"https?://\S+|www\.\S+|@[\w.-]+|/?\bu/[\w-]+"

_IS_SPACE, _IS_LETTER, _IS_SYMBOL, _IS_UNSPACED = range(4)
# For each character, four times its lower case plus its class. It is filled a block at a time as
# texts call for it, and 0 means "not yet".
_CHARACTERS = np.zeros(0x110000, np.uint32)
_BLOCK = 0x800
# A word's first letters stand for it, which joins its inflections in most languages.
_STEM_LETTERS = 6
_BYTES_AT_ONCE = 1 << 24
_FNV_START, _FNV_PRIME, _PAIR_FACTOR = 0x811C9DC5, 0x01000193, 0x2545F491
_DONE = -1


@dataclass(frozen=True, eq=False)
class Words:
    """Text i has the tokens `spellings[numbers[offsets[i] : offsets[i + 1]]]`.

    `spellings` are distinct, sorted and folded.
    """

    spellings: pl.Series
    numbers: Ints
    offsets: Ints

    @classmethod
    def of(cls, texts: pl.Series, *, readable: bool = False) -> Self:
        """Tokenise. With `readable`, tokens are fit to show: "don't", "pro-life" and "#tag" stay
        whole, a character keeps its accents, and a link or a mention becomes a full stop."""
        pieces = texts.fill_null("").str.split(" ")
        coded = pieces.explode().drop_nulls().cast(pl.Categorical(pl.Categories.random()))
        # Patterns are slow, so they see each distinct piece once.
        distinct = coded.unique()
        piece = pl.lit(distinct.cast(pl.String))
        if readable:
            piece = piece.str.replace_all(_LINK_OR_MENTION, ".")
        pattern = _READABLE_TOKEN if readable else _TOKEN
        found = pl.select(cls.fold(piece).str.extract_all(pattern)).to_series()
        spellings = found.explode().drop_nulls().unique().sort()
        codes = distinct.to_physical().to_numpy()
        places = np.zeros(codes.max(initial=0) + 1, np.uint32)
        places[codes] = np.arange(len(codes))
        numbered = found.cast(pl.List(pl.Enum(spellings))).to_physical()
        own = numbered.gather(places[coded.to_physical().to_numpy()])
        offsets = offsets_of(own.list.len().to_numpy())[offsets_of(pieces.list.len().to_numpy())]
        return cls(spellings, own.explode().drop_nulls().cast(pl.Int64).to_numpy(), offsets)

    @staticmethod
    def fold(texts: pl.Expr) -> pl.Expr:
        """Lower case, with one way to write each accent and apostrophe."""
        plain = texts.str.replace_all("\N{RIGHT SINGLE QUOTATION MARK}", "'", literal=True)
        return plain.str.normalize("NFC").str.to_lowercase()

    @staticmethod
    def split(texts: pl.Expr, *, punctuation: bool = True) -> pl.Expr:
        """The same tokens as a list for each text, for use inside a query."""
        return Words.fold(texts).str.extract_all(_TOKEN if punctuation else _WORD)

    @property
    def rows(self) -> Ints:
        """The text that each token is in."""
        return np.repeat(np.arange(len(self.offsets) - 1), np.diff(self.offsets))

    @property
    def unspaced(self) -> Mask:
        """For each spelling, whether its script has no spaces, so that it is part of a word."""
        return self.spellings.str.contains(f"^{_UNSPACED}").to_numpy()


@dataclass(frozen=True, eq=False)
class Tokens:
    """Text i has tokens `offsets[i]` to `offsets[i + 1]`; `marks` are places among the tokens.

    A hash is that of a word's stem, of a punctuation mark or symbol or, in a script without
    spaces, of a character together with the one before it.
    """

    hashes: NDArray[np.uint32]
    offsets: Ints
    marks: Ints

    @classmethod
    def of(
        cls, texts: pl.Series, marked: Ints | None = None, characters: Ints | None = None
    ) -> Self:
        """Tokenise, and mark the first token after `characters[i]` of text `marked[i]`."""
        texts = texts.fill_null("")
        ends = offsets_of(texts.str.len_bytes().to_numpy())
        wanted = places = offsets_of(texts.str.len_chars().to_numpy())
        if marked is not None and characters is not None:
            wanted = np.r_[places, np.minimum(places[marked] + characters, places[marked + 1])]
        order = np.argsort(wanted, kind="stable")
        stops, found = np.r_[wanted[order], places[-1] + 1], np.zeros(len(wanted), np.int64)
        # Pages that are never written take no memory.
        hashes = np.empty(places[-1] + 1, np.uint32)
        counters = np.zeros(4, np.int64)
        if not _CHARACTERS[:0x80].all():
            _describe_block(0)
        firsts = np.searchsorted(ends, np.arange(0, ends[-1], _BYTES_AT_ONCE))
        for first, stop in pairwise(np.unique(np.r_[firsts, len(texts)])):
            utf8 = np.frombuffer(texts[first:stop].str.join().cast(pl.Binary).item(), np.uint8)
            own_ends = ends[first : stop + 1] - ends[first]
            counters[3] = 0
            while (
                unknown := _hash_tokens(utf8, own_ends, _CHARACTERS, stops, found, hashes, counters)
            ) != _DONE:
                _describe_block(unknown)
        count, _, passed, _ = counters
        found[passed:] = count
        found[order] = found.copy()
        return cls(hashes[:count], found[: len(places)], found[len(places) :])


def _describe_block(code: int) -> None:
    """Fill in the table of characters around `code`, by the patterns that `Words` uses."""
    first = code - code % _BLOCK
    characters = pl.Series(list(map(chr, range(first, first + _BLOCK))))
    patterns = {_IS_SPACE: r"\s", _IS_UNSPACED: _UNSPACED, _IS_LETTER: _LETTER}
    matches = [characters.str.contains(pattern).to_numpy() for pattern in patterns.values()]
    lowered = np.array(characters.str.to_lowercase().to_list(), "U1").view(np.uint32)
    _CHARACTERS[first : first + _BLOCK] = lowered << 2 | np.select(
        matches, list(patterns), _IS_SYMBOL
    )


@kernel()
def _hash_tokens(
    utf8: NDArray[np.uint8],
    ends: Ints,
    table: NDArray[np.uint32],
    stops: Ints,
    found: Ints,
    hashes: NDArray[np.uint32],
    counters: Ints,
) -> int:
    """Go on from `counters`: the tokens written, and the characters, stops and texts passed.

    Return `_DONE`, or the first character that `table` lacks; its text is then to be read again.
    """
    count, place, passed = counters[0], counters[1], counters[2]
    state, letters = np.int64(0), 0
    for text in range(counters[3], len(ends) - 1):
        at, end, before = ends[text], ends[text + 1], np.int64(_IS_SPACE)
        while at < end:
            code = np.int64(utf8[np.uint64(at)])
            at += 1
            if code >= 0x80:
                more = 1 + (code >= 0xE0) + (code >= 0xF0)
                code &= 0x3F >> more
                for _ in range(more):
                    code = code << 6 | utf8[at] & 0x3F
                    at += 1
                if table[code] == 0:
                    return int(code)
            character = np.int64(table[np.uint64(code)])
            kind = character & 3
            if kind != _IS_SPACE:
                if kind != _IS_LETTER or before & 3 != _IS_LETTER:
                    while stops[passed] <= place:
                        found[passed] = count
                        passed += 1
                    count += 1
                    letters = 0
                    is_paired = kind & before == _IS_UNSPACED
                    state = before * _PAIR_FACTOR if is_paired else np.int64(_FNV_START)
                if letters < _STEM_LETTERS:
                    state = (state ^ character) * _FNV_PRIME & 0xFFFFFFFF
                    hashes[np.uint64(count - 1)] = state
                letters += 1
            before = character
            place += 1
        counters[0], counters[1], counters[2], counters[3] = count, place, passed, text + 1
    return _DONE
