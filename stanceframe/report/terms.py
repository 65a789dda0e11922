"""Find the words and phrases that tell a side from the rest, in any script, with no word list."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from stanceframe.data.arrays import Floats, Ints, Mask
from stanceframe.text.tokens import Words

READ_CHARACTERS = 600
# About as many as an excerpt shows.
_EARLY_TOKENS = 60
# A term must be in two posts, and in one of this many.
_POSTS_A_USE = 500
# A speaker's weight is this power of how much they wrote.
_VOLUME_POWER = 0.6
# A term is reused when another speaker has it within this many posts.
_REUSE_POSTS = 3
_USUAL_REUSE, _FUNCTION_WORD_REUSE = 0.4, 0.25
_COMMON_SHARE, _FULL_WORD_BYTES, _FEW_USES = 0.03, 7, 8
# The least that a term's score is multiplied by for looking like a function word.
_LEAST_CONTENT = 0.1
# Both sides' rates of a term gain this share of its overall rate, so that no ratio is infinite.
_SMOOTHING = 0.05
# A side's term is at least `_LEAST_RATIO` times as frequent there. No common function word is
# as one-sided as `_SLOGAN_RATIO`.
_LEAST_RATIO, _SLOGAN_RATIO = 1.5, 3
# Beside the side's best term, one with a smaller share of its lean is filler.
_WEAKEST = 0.35
# Words that start alike for this long, and up to the shorter one's ending, are forms of one word.
_STEM_LETTERS = 4


@dataclass(frozen=True, eq=False)
class Terms:
    """The words and two-word phrases of some posts, less the rare ones.

    Use i is of term `numbers[i]` in post `rows[i]`, in that order, and may be `early` in the post.
    Term t is the words `firsts[t]` and `lasts[t]`, which are the same for a single word.
    """

    numbers: Ints
    rows: Ints
    early: Mask
    firsts: Ints
    lasts: Ints
    spellings: pl.Series
    unspaced: Mask

    @classmethod
    def of(cls, texts: pl.Series, names: pl.Series) -> Self:
        """The terms of the start of each text, less speakers' `names`."""
        words = Words.of(texts.str.head(READ_CHARACTERS), readable=True)
        spellings, tokens, rows = words.spellings, words.numbers, words.rows
        unspaced, least = words.unspaced, max(2, len(texts) // _POSTS_A_USE)
        # What has an underscore is a handle or a forum's code for a smiley.
        is_name = spellings.is_in(names.str.to_lowercase().implode())
        is_word = (spellings.str.contains(r"^#?\d*\p{L}[^_]*$") & ~is_name).to_numpy()
        is_word = is_word & (np.bincount(tokens, minlength=len(spellings)) >= least)
        stands_alone = is_word & ~unspaced & (spellings.str.len_chars() > 1).to_numpy()
        # A phrase joins two words that both have spaces round them, or two characters that do not.
        kinds = (is_word * (1 + unspaced.astype(np.int8)))[tokens]
        joined = (kinds[1:] == kinds[:-1]) & (rows[1:] == rows[:-1]) & (tokens[1:] != tokens[:-1])
        alone, pairs = (
            np.flatnonzero(stands_alone[tokens]),
            np.flatnonzero(joined & (kinds[1:] > 0)),
        )
        starts, ends = np.r_[alone, pairs], np.r_[alone, pairs + 1]

        # One sort of a packed key orders by term, then post, and puts an early use first.
        is_late = starts - words.offsets[rows[starts]] > _EARLY_TOKENS
        codes = tokens[starts] * len(spellings) + tokens[ends]
        keys = np.sort(2 * (codes * len(texts) + rows[starts]) + is_late)
        keys = keys[np.diff(keys // 2, prepend=-1) != 0]
        codes, rows = np.divmod(keys // 2, max(1, len(texts)))
        counts = np.diff(np.flatnonzero(np.diff(codes, prepend=-1, append=-1)))
        kept, counts = np.repeat(counts >= least, counts), counts[counts >= least]
        firsts, lasts = np.divmod(codes[kept][np.cumsum(counts) - 1], max(1, len(spellings)))
        numbers = np.repeat(np.arange(len(counts)), counts)
        return cls(numbers, rows[kept], keys[kept] % 2 == 0, firsts, lasts, spellings, unspaced)

    def spell(self, term: int) -> list[str]:
        """The term's one or two words. In a script without spaces, two characters are one word."""
        first, last = int(self.firsts[term]), int(self.lasts[term])
        spelt = [self.spellings[first], self.spellings[last]][: 1 + (first != last)]
        return ["".join(spelt)] if self.unspaced[first] else spelt


def leanings(terms: Terms, writers: Ints, on_side: Mask) -> tuple[Floats, Floats]:
    """How far each term leans to a side, and the log of its rate there over the others' rate.

    The lean is a t statistic, less for a term that is rare, or manner rather than matter, and 0
    unless two speakers share it. `writers` number the speakers of posts in conversations' order.
    """
    speakers, members = writers[terms.rows], np.bincount(writers, on_side) > 0
    if len(np.unique(members[np.flatnonzero(np.bincount(speakers))])) < 2:
        return np.zeros(len(terms.firsts)), np.zeros(len(terms.firsts))
    ratios, t_values, users = _contrast(terms.numbers, speakers, members)
    uses = np.bincount(terms.numbers)
    shares = uses / len(writers)
    # Few uses say little about reuse, so there the word's length has to say more.
    rarity = _FEW_USES / (_FEW_USES + uses)
    reuse = _reuse(terms, speakers, shares)
    # A side's slogan is a subject even though the other side never takes it up.
    reuse[(shares > _COMMON_SHARE) & (np.abs(ratios) > np.log(_SLOGAN_RATIO))] = 1
    content = _content(terms, shares, reuse) ** (0.5 + 1.5 * rarity)
    content *= ((1 - rarity) * reuse + rarity * _USUAL_REUSE).clip(_LEAST_CONTENT, 1)
    frequency = (shares / _COMMON_SHARE).clip(0, 1) ** 0.25
    return (t_values * content * frequency * (users > 1)).round(6), ratios.round(6)


def distinctive(terms: Terms, leans: Floats, ratios: Floats, count: int) -> dict[int, str]:
    """The terms that lean most to the side, with their spellings. None repeats a word."""
    leans = leans * (ratios > np.log(_LEAST_RATIO))
    candidates = np.flatnonzero(leans > _WEAKEST * leans.max(initial=0))
    chosen: dict[int, str] = {}
    used: list[str] = []
    for term in candidates[np.argsort(-leans[candidates], kind="stable")].tolist():
        words = terms.spell(term)
        if not any(_alike(new, old) for new in words for old in used):
            chosen[term] = " ".join(words)
            used += words
        if len(chosen) == count:
            break
    return chosen


def _contrast(numbers: Ints, speakers: Ints, members: Mask) -> tuple[Floats, Floats, Floats]:
    """Each term's log-ratio of the side's rate to the rest's, its t value, and its users where
    the rate is higher.

    The variance is between speakers, so that one person's catchphrase does not stand for a side.
    """
    volumes = np.bincount(speakers, minlength=len(members)).astype(np.float64)
    weights = volumes.clip(1) ** (_VOLUME_POWER - 1)
    masses, sides = volumes * weights, members.astype(np.int64)
    keys, repeats = np.unique(numbers * len(members) + speakers, return_counts=True)
    terms, users = np.divmod(keys, len(members))
    cells, uses = 2 * terms + sides[users], repeats * weights[users]

    def by_side(values: Floats | None) -> Floats:
        return np.bincount(cells, values, 2 * (numbers[-1] + 1)).reshape(-1, 2).astype(np.float64)

    totals = np.bincount(sides, masses)
    rates = by_side(uses) / totals
    pooled = rates @ totals / totals.sum()
    between = (
        by_side(uses**2)
        - 2 * rates * by_side(uses * masses[users])
        + rates**2 * np.bincount(sides, masses**2)
    )
    # Half of the variance of chance keeps a term that a few use alike from looking certain.
    chance = pooled[:, None] * np.bincount(sides, masses * weights) / 2
    gaps = rates[:, 1] - rates[:, 0]
    rest, side = (rates + _SMOOTHING * pooled[:, None]).T
    counts = by_side(None)
    return (
        np.log(side / rest),
        gaps / np.sqrt((between + chance) @ totals**-2),
        np.where(gaps > 0, counts[:, 1], counts[:, 0]),
    )


def _reuse(terms: Terms, speakers: Ints, shares: Floats) -> Floats:
    """The log of how much more than by chance others take each term up, as they do a subject."""
    numbers = terms.numbers
    turns = (np.diff(numbers, prepend=-1) == 0) & (np.diff(speakers, prepend=-1) != 0)
    soon = turns & (np.diff(terms.rows, prepend=0) <= _REUSE_POSTS)
    chance = np.bincount(numbers, turns) * (1 - (1 - shares) ** _REUSE_POSTS)
    return np.asarray(np.log((np.bincount(numbers, soon) + 1) / (chance + 1)))


def _content(terms: Terms, shares: Floats, reuse: Floats) -> Floats:
    """Less than 1 for function words, which are short, or common and not reused."""
    content = (terms.spellings.str.len_bytes().to_numpy() / _FULL_WORD_BYTES).clip(0, 1)
    is_function = (shares > _COMMON_SHARE) & (reuse < _FUNCTION_WORD_REUSE)
    content[terms.firsts[is_function & (terms.firsts == terms.lasts)]] *= _LEAST_CONTENT
    return np.asarray(np.sqrt(content[terms.firsts] * content[terms.lasts]))


def _alike(one: str, other: str) -> bool:
    stem = max(_STEM_LETTERS, min(len(one), len(other)) - 2)
    return one[:stem] == other[:stem]
