"""`prior=words`: which side's words a speaker's resemble, judged by the unit's other speakers."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, ClassVar
from weakref import WeakKeyDictionary

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from stanceframe import Context, Floats, Interactions, Ints, Prior, PriorScores, Sides, kernel
from stanceframe.inference import Network
from stanceframe.toolkit import Tokens, offsets_of

_BITS = 18
_GOLDEN_RATIO = 0x9E3779B1
# A unit with fewer speakers has too few to learn words from.
_FEWEST_SPEAKERS = 12
# Only each speaker's first posts are read, up to this many bytes.
_MOST_BYTES = 20_000
# Partners share words whatever their sides, which flatters the fit, so the weight is held near 0.
_SPREAD = 0.35
# With nothing to learn from, the main axis of the words is found in this many steps.
_AXIS_STEPS = 60
# A belief nearer to 0 than this is rounding error.
_FAINT = 1e-4
# The words of the batches at hand, for the second round.
_counted: WeakKeyDictionary[Interactions, csr_array] = WeakKeyDictionary()


@dataclass(kw_only=True)
class Words(Prior):
    """A nearest-centroid classifier on TF-IDF, with each speaker left out of the centroids."""

    rounds: ClassVar[int] = 2

    alone: Annotated[
        bool, "Trust the words without links, and split by them a unit that nothing else divides."
    ] = False

    def applies(self, interactions: Interactions, sides: Sides) -> bool:
        return bool(interactions.corpus.posts["text"].count())

    def score(self, interactions: Interactions, beliefs: Floats, context: Context) -> PriorScores:
        if interactions not in _counted:
            _counted[interactions] = _words_of(interactions)
        network, words = interactions.network, _counted[interactions]
        has_words = np.diff(words.indptr) > 0

        def likeness(values: Floats) -> Floats:
            """For each speaker, the sum of the others' `values`, each times their cosine."""
            summed = words @ (words.T @ values.astype(np.float32))
            return np.asarray(summed - has_words * values)

        def centred(values: Floats) -> Floats:
            means = network.total(values * has_words) / network.total(has_words).clip(1)
            return np.asarray((values - means[network.units]) * has_words)

        sides = np.tanh(beliefs / 2) * has_words
        lead = _of_others(network, sides) / _of_others(network, np.abs(sides)).clip(1e-6)
        scores = centred(likeness(sides) - lead * likeness(np.abs(sides)))
        if self.alone:
            is_divided = (network.total(sides > _FAINT) > 0) & (network.total(sides < -_FAINT) > 0)
            # Each speaker's likeness to themselves is put back, so that no eigenvalue is negative.
            axis = _main_axis(network, lambda values: centred(likeness(values) + values))
            scores = np.where(is_divided[network.units], scores, axis)
            return PriorScores(scores.round(5), weight=1.0, spread=_SPREAD)
        # Those who write most resemble everyone, which says nothing of their side.
        wordy = centred(likeness(np.ones(len(sides))))
        slopes = network.total(scores * wordy) / network.total(wordy**2).clip(1e-12)
        return PriorScores((scores - slopes[network.units] * wordy).round(5), spread=_SPREAD)


def _main_axis(network: Network, product: Callable[[Floats], Floats]) -> Floats:
    """Each unit's leading eigenvector, by power iteration from a start that no batch changes."""
    axis = np.cos(np.arange(network.n_nodes) - network.offsets[network.units])
    for _ in range(_AXIS_STEPS):
        axis = product(axis)
        axis /= np.sqrt(network.total(axis**2)).clip(1e-12)[network.units]
    return np.asarray(axis)


def _of_others(network: Network, values: Floats) -> Floats:
    return np.asarray(network.total(values)[network.units] - values)


def _words_of(interactions: Interactions) -> csr_array:
    """Speakers by the words that two or more in their unit use. A row has length 1 or is empty."""
    corpus, network = interactions.corpus, interactions.network
    is_large = pl.Series(np.diff(network.offsets) >= _FEWEST_SPEAKERS).gather(corpus.posts["unit"])
    size = pl.col("text").str.len_bytes()
    posts = (
        corpus.posts.select("node", "text")
        .filter(is_large)
        .drop_nulls()
        .sort("node", maintain_order=True)
        .filter((size.cum_sum() - size).over("node") < _MOST_BYTES)
    )
    tokens = Tokens.of(posts["text"])
    starts = tokens.offsets[
        offsets_of(np.bincount(posts["node"].to_numpy(), None, network.n_nodes))
    ]
    buckets = np.asarray((tokens.hashes * np.uint32(_GOLDEN_RATIO)) >> (32 - _BITS), np.uint32)
    indptr, indices = np.zeros(len(starts), np.int64), np.empty(len(buckets), np.int32)
    values, (counts, users, places) = (
        np.empty(len(buckets), np.float32),
        np.zeros((3, 1 << _BITS), np.int32),
    )
    columns = _tf_idf(
        buckets, starts, network.offsets, counts, users, places, indptr, indices, values
    )
    entries = values[: indptr[-1]], indices[: indptr[-1]], indptr
    return csr_array(entries, shape=(network.n_nodes, columns))


@kernel()
def _tf_idf(
    buckets: NDArray[np.uint32],
    starts: Ints,
    offsets: Ints,
    counts: NDArray[np.int32],
    users: NDArray[np.int32],
    columns: NDArray[np.int32],
    indptr: Ints,
    indices: NDArray[np.int32],
    values: NDArray[np.float32],
) -> int:
    """Each unit's words get columns of their own, from 1. Return the number of columns."""
    used, width = 0, 1
    for unit in range(len(offsets) - 1):
        first, stop = offsets[unit], offsets[unit + 1]
        for node in range(first, stop):
            for at in range(starts[node], starts[node + 1]):
                users[buckets[at]] += counts[buckets[at]] == 0
                counts[buckets[at]] = 1
            for at in range(starts[node], starts[node + 1]):
                counts[buckets[at]] = 0
        for node in range(first, stop):
            squares = 0.0
            for at in range(starts[node], starts[node + 1]):
                counts[buckets[at]] += 1
            for at in range(starts[node], starts[node + 1]):
                bucket = buckets[at]
                if counts[bucket] and users[bucket] > 1:
                    if not columns[bucket]:
                        columns[bucket] = width
                        width += 1
                    rarity = np.log(np.float32((stop - first + 1) / users[bucket]))
                    indices[used] = columns[bucket]
                    values[used] = np.log(np.float32(1 + counts[bucket])) * rarity
                    squares += values[used] ** 2
                    used += 1
                counts[bucket] = 0
            for entry in range(indptr[node], used):
                values[entry] /= np.sqrt(squares)
            indptr[node + 1] = used
        for at in range(starts[first], starts[stop]):
            users[buckets[at]] = columns[buckets[at]] = 0
    return width
