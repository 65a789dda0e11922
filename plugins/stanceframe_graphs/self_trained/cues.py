"""What the sign model sees of each response. No cue depends on a language or on the sides."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from stanceframe import Context, Ints
from stanceframe_graphs.self_trained.responses import Responses

FOLDS = 8


class Cues(NamedTuple):
    hashes: NDArray[np.uint32]
    # The response's own words, as `Responses` holds them.
    passages: Ints
    starts: Ints
    stops: Ints
    # A column for each trait; each value is a category.
    traits: Ints
    # All that one speaker writes is in one fold, in every unit.
    folds: Ints

    @classmethod
    def of(cls, responses: Responses, context: Context, *, words: bool, traits: bool) -> Self:
        corpus = responses.corpus
        names = context.seeds_for(corpus.speakers["speaker"].to_list()).view(np.int64)
        return cls(
            responses.tokens.hashes,
            responses.passages,
            responses.starts,
            responses.stops if words else responses.starts,
            _traits(responses) if traits else np.empty((len(responses), 0), np.int64),
            names[responses.sources] % FOLDS,
        )


def _traits(responses: Responses) -> Ints:
    target_posts = responses.target_posts
    lengths = np.r_[np.diff(responses.tokens.offsets), 0]
    is_quote = (responses.links.table["kind"] == "quote").to_numpy()[responses.rows]
    quotes, replies = responses.sum_links(is_quote), responses.sum_links(~is_quote)
    answers = np.bincount(target_posts + 1)[target_posts + 1] * (target_posts >= 0)
    columns = (
        2 * _octaves(quotes) + (replies > 0),
        _octaves(lengths[responses.posts]),
        _octaves(lengths[target_posts]),
        _octaves(answers),
        # Some speakers draw praise, and others only fire.
        responses.speaker_keys[responses.targets],
    )
    return np.column_stack(columns).astype(np.int64, copy=False)


def _octaves(counts: NDArray[np.number]) -> Ints:
    """The number of binary digits: 0 for none, 1 for one, 2 for two or three, and so on."""
    return np.asarray(np.frexp(counts)[1], np.int64)
