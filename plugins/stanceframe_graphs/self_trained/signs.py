"""A hashed logistic model of whether a response crosses sides, one copy for each fold."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from stanceframe import Context, Floats, Ints, kernel
from stanceframe_graphs.self_trained.cues import FOLDS, Cues

Singles = NDArray[np.float32]

_BITS = 18
# How many passages of a response are read, how many tokens of each, and how many are its opening.
_PASSAGES, _TOKENS, _OPENING = 8, 100, 4
_MOST_TRAITS = 64
_MOST_FEATURES = 2 * _PASSAGES * (_TOKENS + _OPENING) + _MOST_TRAITS
# The length of the opening's features, beside 1 for those of all the words; a trait's value.
_OPENING_SCALE, _TRAIT_SCALE = 0.7, 0.2
# Added to the number of words before scaling, so that a word or two do not count as a whole post.
_SHORT = 5
# AdaGrad: the passes, the step, and where each feature's sum of squares starts.
_EPOCHS, _RATE, _FIRST_SQUARES = 2, 0.5, 2.0
_BIGRAM_FACTOR, _GOLDEN_RATIO, _TRAIT_KEYS = 0x2545F491, 0x61C8864680B583EB, 1 << 40


@dataclass(frozen=True, eq=False)
class SignModel:
    """Column f of `weights` has seen no label from a speaker of fold f."""

    bias: float
    weights: Singles

    @classmethod
    def learn(cls, cues: Cues, crosses: Floats, counts: Floats, context: Context) -> Self:
        """Fit labels of 0 and 1, each of which counts as `counts` says."""
        rows = np.flatnonzero(counts)
        counts = counts / counts[rows].mean()
        bias = math.log((counts @ crosses + 1) / (counts @ (1 - crosses) + 1))
        weights = np.zeros((1 << _BITS, FOLDS), np.float32)
        squares = np.full(len(weights), _FIRST_SQUARES, np.float32)
        order = np.tile(context.rng().permutation(rows), _EPOCHS)
        _train(cues, order, crosses, counts, bias, weights, squares, *_room())
        return cls(bias, weights)

    def log_odds(self, cues: Cues, context: Context) -> Floats:
        """Each response's log-odds of crossing, by the copy that did not learn from its speaker."""
        answers = np.empty(len(cues.folds))

        def predict(first: int, stop: int) -> None:
            _predict(cues, first, stop, self.weights, *_room()[:2], answers)

        context.in_chunks(predict, cues.passages)
        return answers + self.bias


def _room() -> tuple[Ints, Singles, Singles]:
    """For one response's buckets and values, and its score in each fold."""
    values = np.empty(_MOST_FEATURES, np.float32)
    return np.empty(_MOST_FEATURES, np.int64), values, np.empty(FOLDS, np.float32)


@kernel()
def _features(cues: Cues, row: int, buckets: Ints, values: Singles) -> int:
    """Write a response's traits, words and bigrams, and those of its opening; return how many."""
    hashes, passages, starts, stops, traits, _ = cues
    size: int = traits.shape[1]
    for trait in range(size):
        buckets[trait] = traits[row, trait] * _MOST_TRAITS + trait + _TRAIT_KEYS
        values[trait] = _TRAIT_SCALE
    last = passages[row] + min(passages[row + 1] - passages[row], _PASSAGES)
    for is_opening in range(2):
        first = size
        for passage in range(passages[row], last):
            previous, start = np.int64(1), starts[passage]
            for at in range(min(stops[passage] - start, _OPENING if is_opening else _TOKENS)):
                token = np.int64(hashes[start + at])
                buckets[size] = token + is_opening
                buckets[size + 1] = token + is_opening + previous * _BIGRAM_FACTOR
                size += 2
                previous = token
        value = (_OPENING_SCALE if is_opening else 1.0) / math.sqrt(size - first + _SHORT)
        for at in range(first, size):
            values[at] = value
    for at in range(size):
        # Fibonacci hashing: the top bits of the product.
        buckets[at] = ((buckets[at] * _GOLDEN_RATIO) >> (64 - _BITS)) & ((1 << _BITS) - 1)
    return size


@kernel()
def _predict(
    cues: Cues, first: int, stop: int, weights: Singles, buckets: Ints, values: Singles, out: Floats
) -> None:
    for row in range(first, stop):
        score, fold = np.float32(0), cues.folds[row]
        for at in range(_features(cues, row, buckets, values)):
            score += weights[np.uint64(buckets[at]), fold] * values[at]
        out[row] = score


@kernel()
def _train(
    cues: Cues,
    rows: Ints,
    labels: Floats,
    counts: Floats,
    bias: float,
    weights: Singles,
    squares: Singles,
    buckets: Ints,
    values: Singles,
    scores: Singles,
) -> None:
    """Take a step on each row, in the folds that it is not in."""
    # A loop of constant length would be unrolled, and then not vectorised.
    folds = len(scores)
    for row in rows:
        size = _features(cues, row, buckets, values)
        for fold in range(folds):
            scores[fold] = bias
        for at in range(size):
            bucket, value = np.uint64(buckets[at]), values[at]
            for fold in range(folds):
                scores[fold] += weights[bucket, fold] * value
        for fold in range(folds):
            scores[fold] = _RATE * counts[row] * (labels[row] - 1 / (1 + math.exp(-scores[fold])))
        scores[cues.folds[row]] = 0
        for at in range(size):
            bucket = np.uint64(buckets[at])
            squares[bucket] += values[at] * values[at] * counts[row]
            step = values[at] / math.sqrt(squares[bucket])
            for fold in range(folds):
                weights[bucket, fold] += scores[fold] * step
