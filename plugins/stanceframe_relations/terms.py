"""Count and weigh the terms of texts, with no Python call for a text.

Terms travel as a long table: `row` (the text), `place` (within the text) and `term`.
"""

from dataclasses import dataclass
from typing import Self
from weakref import WeakKeyDictionary

import numpy as np
import polars as pl
from scipy.sparse import csr_array
from sklearn.utils.sparsefuncs_fast import inplace_csr_row_normalize_l2

from stanceframe import Floats, Ints
from stanceframe.relations import TEXT_COLUMNS, Pairs
from stanceframe.toolkit import Words, offsets_of

# Several extractors read the same pairs, and cutting text is the slowest thing that they do.
_TOKENS: WeakKeyDictionary[Pairs, pl.DataFrame] = WeakKeyDictionary()


def tokenised(pairs: Pairs) -> pl.DataFrame:
    """A list of words and marks for each of the `TEXT_COLUMNS`."""
    if pairs not in _TOKENS:
        _TOKENS[pairs] = pairs.table.select(Words.split(pl.col(TEXT_COLUMNS)))
    return _TOKENS[pairs]


def listed(lists: pl.Series) -> pl.DataFrame:
    """The long table of one list of terms a row."""
    sizes = lists.list.len().to_numpy()
    rows = np.repeat(np.arange(len(lists), dtype=np.int32), sizes)
    places = np.arange(len(rows)) - offsets_of(sizes)[rows]
    terms = lists.filter(sizes > 0).explode().head(len(rows))
    return pl.DataFrame({"row": rows, "place": places, "term": terms})


def unit_rows(matrix: csr_array) -> csr_array:
    inplace_csr_row_normalize_l2(matrix)
    return matrix


@dataclass(frozen=True)
class Vocabulary:
    """Known terms, each with a column and an inverse document frequency."""

    # One term a line: a single string is far quicker to save and load than a list.
    lines: str
    idf: Floats

    @classmethod
    def of(cls, terms: pl.Series, idf: Floats | None = None) -> Self:
        return cls("\n".join(terms), np.ones(len(terms)) if idf is None else idf)

    @classmethod
    def learn(cls, terms: pl.DataFrame, n_texts: int, min_texts: int = 1) -> Self:
        counts = terms.group_by("term").agg(texts=pl.col("row").n_unique())
        kept = counts.filter(pl.col("texts") >= min_texts).sort("term")
        return cls.of(kept["term"], 1 + np.log((1 + n_texts) / (1 + kept["texts"].to_numpy())))

    def __len__(self) -> int:
        return len(self.idf)

    @property
    def terms(self) -> list[str]:
        return self.lines.split("\n") if len(self) else []

    def columns(self, terms: pl.Series) -> Ints:
        """Each term's column, or -1."""
        codes = terms.cast(pl.Enum(self.terms), strict=False).to_physical()
        return codes.cast(pl.Int64).fill_null(-1).to_numpy()

    def counts(self, terms: pl.DataFrame, n_texts: int) -> csr_array:
        """How often each text has each term; a `weight` column is summed if there is one."""
        columns = self.columns(terms["term"])
        known = columns >= 0
        weights = terms["weight"].to_numpy() if "weight" in terms else np.ones(len(terms))
        cells = terms["row"].to_numpy()[known], columns[known].astype(np.int32)
        return csr_array((weights[known], cells), shape=(n_texts, len(self)))

    def tf_idf(self, terms: pl.DataFrame, n_texts: int) -> csr_array:
        """Rows of unit length, in which each repeat of a term adds less."""
        matrix = self.counts(terms, n_texts)
        matrix.data = np.log1p(matrix.data) * self.idf[matrix.indices]
        return unit_rows(matrix)


# For `Extractor.trusted_types`.
VOCABULARY = (f"{Vocabulary.__module__}.{Vocabulary.__name__}",)
