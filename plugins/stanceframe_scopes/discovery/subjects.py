"""Weigh each word by how well it tells subjects apart, in any language and with no word list."""

import string

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from stanceframe import Floats, Ints
from stanceframe.toolkit import Tokens
from stanceframe_scopes.discovery.reading import Threads, word_columns
from stanceframe_scopes.discovery.sparse import unit_rows, with_data

# Clumping is counted this many standard errors short.
_CAUTION = 2.0
# With less than this for the mean word, threads are all worded alike.
_LEAST_CLUMPING = 0.005
# Cosines of word counts: of a thread with its language, and of two languages that are one.
_SPEAKS, _SAME_LANGUAGE = 0.3, 0.5
_MOST_LANGUAGES, _RAREST_LANGUAGE, _SHIFTS = 20, 0.005, 3
_IN_EVERY_LANGUAGE = " ".join([*string.punctuation, *string.digits, "http https www com t co"])


def subject_words(sample: Threads) -> tuple[Ints, Floats]:
    """The columns of `sample.words` that mark subjects, and their weights."""
    columns = np.flatnonzero(np.bincount(sample.words.indices) > 0)
    counts, pairs = sample.words[:, columns], sample.word_pairs
    weights = overall = _clumping(counts, pairs)
    languages = _languages(counts, columns)
    if languages.any():
        # Function words clump too, in the threads of their language, so each is judged apart.
        weights, totals = np.zeros(len(columns)), counts.sum(axis=0)
        for language in np.unique(languages):
            own = counts[languages == language]
            within = _clumping(own, pairs[languages == language])
            weights += (within if within.any() else overall) * own.sum(axis=0) / totals
    return columns[weights > 0], weights[weights > 0]


def _clumping(counts: csr_array, pairs: Floats) -> Floats:
    """For each word, the log of how much more often than by chance two speakers of one thread
    both use it. Subjects clump, and function words do not."""
    uses = counts.data.astype(np.float64)
    totals = np.bincount(counts.indices, uses, counts.shape[1])
    seen = np.bincount(counts.indices, uses * (uses - 1) / 2, counts.shape[1])
    expected = pairs.sum() * totals * (totals - 1) / max(totals.sum(), 1) ** 2
    surely = (seen - _CAUTION * np.sqrt(seen)).clip(0)
    weights = np.log((surely + 1) / (expected + 1)).clip(0)
    return np.asarray(weights * (weights @ totals > _LEAST_CLUMPING * totals.sum()))


def _languages(counts: csr_array, columns: Ints) -> Ints:
    """Number the sets of threads that have few frequent words in common, by mean shift."""
    sizes = counts.sum(axis=1)
    if not counts.nnz:
        return np.zeros(len(sizes), np.int64)
    shared = word_columns(Tokens.of(pl.Series([_IN_EVERY_LANGUAGE])).hashes)
    threads = unit_rows(with_data(counts, counts.data * ~np.isin(columns, shared)[counts.indices]))
    centres: list[Floats] = []
    fits, waiting = [], sizes > 0
    for _ in range(_MOST_LANGUAGES):
        if sizes[waiting].sum() < _RAREST_LANGUAGE * sizes.sum():
            break
        members = seed = np.arange(len(sizes)) == np.argmax(sizes * waiting)
        for _ in range(_SHIFTS):
            centre = members.astype(np.float32) @ threads
            centre /= max(np.linalg.norm(centre), 1e-9)
            fit = threads @ centre
            members = seed | (fit >= _SPEAKS)
        is_common = sizes[members].sum() >= _RAREST_LANGUAGE * sizes.sum()
        if not centres or (is_common and max(np.array(centres) @ centre) < _SAME_LANGUAGE):
            centres.append(centre)
            fits.append(fit)
        waiting &= ~members
    return np.asarray(np.argmax(fits, axis=0))
