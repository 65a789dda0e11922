"""Read word vectors in word2vec's text and binary formats, or GloVe's."""

import gzip
import zlib
from codecs import BOM_UTF8
from collections.abc import Iterator
from functools import lru_cache
from io import BufferedIOBase
from itertools import islice
from pathlib import Path

import numpy as np
import polars as pl

from stanceframe import InputError, Vectors
from stanceframe.toolkit import Words
from stanceframe_relations.features.spaces import Space
from stanceframe_relations.terms import Vocabulary

_MAX_DIMENSIONS = 10_000


@lru_cache(maxsize=1)
def read_word2vec(path: Path, max_words: int, stamp: tuple[int, int]) -> Space:
    """The first `max_words` vectors. Of words that differ only in case, the first is kept."""
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            count, dimensions = _counts(file)
            entries = _binary(file, dimensions) if ".bin" in path.suffixes else _text(file)
            found = list(islice(entries, min(count or max_words, max_words)))
            if not found or len(found) < min(count, max_words):
                raise ValueError(f"it ends after {len(found):,} of its {count:,} vectors")
            if any(len(vector) != dimensions for _, vector in found):
                raise ValueError(f"not every word has {dimensions} numbers")
            vectors = np.array([vector for _, vector in found])
            if not np.isfinite(vectors).all():
                raise ValueError("a number is not finite")
    except (ValueError, OSError, EOFError, zlib.error) as error:
        raise InputError(
            f"cannot read {path} as word2vec vectors: {error}. A text file has a word and its "
            "numbers on each line, and a binary file's name must end in .bin"
        ) from None
    words = pl.Series([word.strip().decode(errors="replace") for word, _ in found])
    words = pl.select(Words.fold(pl.lit(words))).to_series()
    kept = words.is_first_distinct() & ~words.str.contains(r"\s")
    return Vocabulary.of(words.filter(kept)), vectors[kept.to_numpy()]


def _counts(file: BufferedIOBase) -> tuple[int, int]:
    """The numbers of words and of dimensions. GloVe's files start at once, with 0 words told."""
    start = len(BOM_UTF8) if file.read(len(BOM_UTF8)) == BOM_UTF8 else 0
    file.seek(start)
    first = file.readline(30 * _MAX_DIMENSIONS).split()
    if len(first) == 2 and all(each.isdigit() for each in first):
        count, dimensions = map(int, first)
        if not count:
            raise ValueError("it has no words")
    else:
        count, dimensions = 0, len(first) - 1
        file.seek(start)
    if not 0 < dimensions <= _MAX_DIMENSIONS:
        raise ValueError(f"its first line gives no dimensions from 1 to {_MAX_DIMENSIONS:,}")
    return count, dimensions


def _text(file: BufferedIOBase) -> Iterator[tuple[bytes, Vectors]]:
    for word, *numbers in filter(None, map(bytes.split, file)):
        yield word, np.array(numbers, np.float32)


def _binary(file: BufferedIOBase, dimensions: int) -> Iterator[tuple[bytes, Vectors]]:
    while True:
        word = bytearray()
        while (byte := file.read(1)) not in (b" ", b""):
            word += byte
        if not byte:
            return
        yield bytes(word), np.frombuffer(file.read(4 * dimensions), "<f4")
