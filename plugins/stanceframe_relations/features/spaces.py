"""The base of the extractors that place each text in a space learnt from unlabelled text."""

from codecs import BOM_UTF16_LE
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import polars as pl
from annotated_types import Ge
from scipy.sparse import csr_array
from sklearn.utils.extmath import randomized_svd

from stanceframe import Context, InputError, Vectors
from stanceframe.relations import TEXT_COLUMNS, Extractor, Matrix, Pairs
from stanceframe.toolkit import Words, encoding_of
from stanceframe_relations.terms import VOCABULARY, Vocabulary, listed

# The known words, and a vector for each.
Space = tuple[Vocabulary, Vectors]


@dataclass(kw_only=True)
class WordSpace(Extractor):
    """A text is the sum of its words' vectors, weighed by TF-IDF and scaled to unit length."""

    trusted_types = VOCABULARY

    background: Annotated[
        Path | None, "A file, one text a line, to learn from in place of the training pairs."
    ] = None
    background_lines: Annotated[int, Ge(1), "How many of its lines to read."] = 200_000

    def learn_space(self, texts: pl.Series, seed: int) -> Space:
        """Learn from a list of words for each text."""
        raise NotImplementedError

    def extract(self, pairs: Pairs, context: Context) -> pl.DataFrame:
        return pairs.table.select(Words.split(pl.col(TEXT_COLUMNS), punctuation=False))

    def learn(self, extracted: pl.DataFrame, context: Context) -> None:
        if self.background:
            options = tuple(self.get_params().items())
            kind: Any = type(self)
            space = _background_space(kind, options, context.seed, stamp(self.background))
        else:
            # A parent counts once, however many replies it has.
            texts = pl.concat([extracted[side] for side in TEXT_COLUMNS]).unique(
                maintain_order=True
            )
            space = self.learn_space(texts, context.seed)
        self.vocabulary_, self.vectors_ = space

    def encode(self, extracted: pl.DataFrame, context: Context) -> Matrix:
        return np.hstack([self._place(extracted[side]) for side in TEXT_COLUMNS])

    def _place(self, texts: pl.Series) -> Matrix:
        weights = self.vocabulary_.tf_idf(listed(texts), len(texts)).astype(np.float32)
        sums = weights @ self.vectors_
        sums /= np.linalg.norm(sums, axis=1, keepdims=True).clip(1e-12)
        return sums


def leading_directions(matrix: csr_array, dimensions: int, seed: int) -> tuple[Vectors, Vectors]:
    """A vector for each column, and the singular values. Dimensions past the rank hold zeros."""
    vectors = np.zeros((matrix.shape[1], dimensions), np.float32)
    values = np.zeros(dimensions, np.float32)
    if matrix.nnz:
        _, found, directions = randomized_svd(
            matrix.astype(np.float32), dimensions, n_iter=3, random_state=seed % 2**32
        )
        rank = np.count_nonzero(found > 1e-5 * found[0])
        vectors[:, :rank], values[:rank] = directions[:rank].T, found[:rank]
    return vectors, values


def stamp(path: Path) -> tuple[int, int]:
    """What tells a cache that the file has changed."""
    if not path.is_file():
        raise InputError(f"cannot read {path}: there is no such file")
    status = path.stat()
    return status.st_mtime_ns, status.st_size


@lru_cache(maxsize=2)
def _background_space(
    kind: type[WordSpace], options: tuple[tuple[str, Any], ...], seed: int, stamp: tuple[int, int]
) -> Space:
    """Every fold has the same background, so it is learnt once."""
    learner = kind(**dict(options))
    assert learner.background
    lines = _first_lines(learner.background, learner.background_lines)
    words = Words.split(pl.lit(pl.Series(lines, dtype=pl.String)), punctuation=False)
    space = learner.learn_space(pl.select(words).to_series(), seed)
    if not len(space[0]):
        raise InputError(f"no word of {learner.background} is frequent enough to learn from")
    return space


def _first_lines(path: Path, count: int) -> list[str]:
    with path.open("rb") as file:
        start = b"".join(islice(file, count))
        if start.startswith(BOM_UTF16_LE):
            # There, a line break has a second byte.
            start += file.read(len(start) % 2)
    if (encoding := encoding_of(start)) is None:
        raise InputError(f"{path} is not text in a known encoding; save it as UTF-8")
    return start.decode(encoding).split("\n")
