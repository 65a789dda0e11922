"""Find the words that say what each debate is about, as its speakers spell them."""

import re
from collections import Counter

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from stanceframe import Ints
from stanceframe.toolkit import Tokens, Words
from stanceframe_scopes.discovery.reading import Threads, word_columns
from stanceframe_scopes.discovery.sparse import NONE, largest, rows_of

_KEYWORDS, _CANDIDATES = 4, 20
_THREADS_READ = 30
# A word is in a title only if it has this weight in the debate's mean profile.
_LEAST_WEIGHT = 0.05
# Words that start alike for this long are taken as forms of one word.
_SAME_START = 3
# In a script without spaces, a character belongs to a word that it adjoins this often.
_PART_OF_WORD, _LONGEST_WORD = 0.7, 10


def keywords(sample: Threads, labels: Ints, sums: csr_array, columns: Ints) -> dict[int, list[str]]:
    """Each debate's strongest words. `sums` are its threads' weights for these word `columns`."""
    best = largest(sums, _CANDIDATES)
    if not best.nnz:
        return {}
    debates = rows_of(best)
    weights = best.data / np.bincount(labels[labels != NONE])[debates]
    wanted = pl.DataFrame({"debate": debates, "column": columns[best.indices], "weight": weights})
    threads = sample.table.select("thread").with_columns(debate=labels)
    threads = threads.filter(
        pl.col("debate") != NONE, pl.int_range(pl.len()).over("debate") < _THREADS_READ
    )
    texts = sample.texts.drop_nulls().join(threads, on="thread", maintain_order="left")
    speakers = sample.speakers.join(threads, on="thread")
    candidates = (
        _spellings(texts)
        .join(
            speakers.select("debate", word=Words.fold(pl.col("speaker"))),
            ["debate", "word"],
            "anti",
        )
        .join(wanted.filter(pl.col("weight") >= _LEAST_WEIGHT), on=["debate", "column"])
        .sort("weight", "uses", "word", descending=[True, True, False])
        .unique(["debate", "column"], keep="first", maintain_order=True)
    )
    joined = dict(texts.group_by("debate").agg(pl.col("text").str.join("\n")).iter_rows())
    return {
        debate: _distinct(words, unspaced, joined[debate])
        for debate, words, unspaced in candidates.group_by("debate").agg("word", "unspaced").rows()
    }


def _spellings(texts: pl.DataFrame) -> pl.DataFrame:
    """How many `uses` each `debate` has of each `word` that can be shown, and its `column`."""
    words = Words.of(texts["text"], readable=True)
    rows, unspaced = words.rows, words.unspaced[words.numbers]
    is_pair = unspaced & np.r_[unspaced[1:] & (rows[1:] == rows[:-1]), False]
    is_word = words.spellings.str.contains(r"^#?\d*\p{L}[^'_]{2,}$").to_numpy()[words.numbers]
    places = np.flatnonzero(is_pair | is_word & ~unspaced)
    uses = pl.DataFrame(
        {
            "debate": texts["debate"].gather(rows[places]),
            "first": words.numbers[places],
            "last": words.numbers[places + is_pair[places]],
            "unspaced": is_pair[places],
        }
    )
    first, last = (pl.lit(words.spellings).gather(end) for end in ("first", "last"))
    found = uses.group_by(uses.columns).len("uses")
    found = found.with_columns(word=pl.when("unspaced").then(first + last).otherwise(first))
    tokens = Tokens.of(found["word"])
    columns = word_columns(tokens.hashes[tokens.offsets[1:] - 1])
    return found.with_columns(column=columns.astype(np.int64))


def _distinct(words: list[str], unspaced: list[bool], text: str) -> list[str]:
    chosen: list[str] = []
    for word, is_pair in zip(words, unspaced, strict=True):
        if len(chosen) < _KEYWORDS and not any(
            word in old or word[:_SAME_START] == old[:_SAME_START] for old in chosen
        ):
            chosen.append(_whole_word(word, text) if is_pair else word)
    return chosen


def _whole_word(word: str, text: str) -> str:
    """Extend two characters of a script without spaces by those that nearly always adjoin them."""
    for pattern in (r"(?={}\w)", r"(?=\w{})"):
        while len(word) < _LONGEST_WORD:
            places = re.finditer(pattern.format(re.escape(word)), text)
            longer = Counter(text[at.start() : at.start() + len(word) + 1] for at in places)
            best, uses = max(longer.items(), key=lambda item: item[1], default=("", 0))
            if uses < max(2, _PART_OF_WORD * text.count(word)):
                break
            word = best
    return word
