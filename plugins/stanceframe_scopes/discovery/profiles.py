"""Describe each thread by a vector of its subject words, its speakers and its sub-forum."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl
from scipy.sparse import csr_array, hstack

from stanceframe import Floats, Ints
from stanceframe.toolkit import offsets_of
from stanceframe_scopes.discovery.reading import Threads
from stanceframe_scopes.discovery.sparse import (
    NONE,
    largest,
    one_hot,
    only,
    scaled,
    squared_lengths,
    unit_rows,
    with_data,
)
from stanceframe_scopes.discovery.subjects import subject_words

# The most words, and the most speakers, that describe a thread.
_FEATURES = 40
# Each further speaker who uses a word adds less, as does each further post of a speaker.
_DAMPING = 0.7
# Words whose weights have this sum of squares make half of a profile, and speakers the rest.
_FEW_WORDS = 2.0
_SPEAKERS_BESIDE_WORDS = 0.1


@dataclass(frozen=True, eq=False)
class Profiler:
    """The weights of words, sub-forums and speakers, whose columns come in that order."""

    # The columns of `Threads.words` that tell subjects apart, and how well.
    words: Ints
    word_weights: Floats
    # `speaker`, `column` and `weight`; a `stranger` is one whom the sample lacks.
    speakers: pl.DataFrame
    stranger: float
    forums: pl.Series
    forum_weights: Floats

    @classmethod
    def learn(cls, sample: Threads) -> Self:
        (words, weights), threads = subject_words(sample), sample.table.height
        speakers = sample.speakers.group_by("speaker").len().sort("speaker")
        speakers = speakers.select("speaker", weight=(threads / pl.col("len")).log1p())
        speakers = speakers.with_row_index("column")
        forums = sample.table["forum"].drop_nulls().unique().sort()
        blind = cls(words, weights, speakers, np.log1p(threads), forums, np.zeros(len(forums)))
        if not len(words) or not len(forums):
            return replace(blind, forum_weights=np.full(len(forums), float(len(forums) > 1)))
        # Beside words, a sub-forum weighs as much as its threads are alike: "General" little.
        members, profiles = blind._forums(sample).T.tocsr(), blind.profiles(sample)
        sizes = members.sum(axis=1)
        likeness = squared_lengths(members @ profiles) - members @ squared_lengths(profiles)
        likeness /= np.maximum(sizes * (sizes - 1), 1)
        return replace(blind, forum_weights=np.sqrt(likeness.clip(0)))

    @property
    def first_speaker(self) -> int:
        return len(self.words) + len(self.forums)

    def profiles(self, threads: Threads) -> csr_array:
        """A row of length 1 for each thread. Speakers count as far as its words say nothing."""
        words = threads.words[:, self.words]
        words = with_data(words, words.data**_DAMPING * self.word_weights[words.indices])
        words = unit_rows(largest(words, _FEATURES), _FEW_WORDS)
        rest = np.sqrt(1 + _SPEAKERS_BESIDE_WORDS - squared_lengths(words))
        speakers = scaled(unit_rows(largest(self._speakers(threads), _FEATURES)), rest)
        forums = self._forums(threads)
        forums = with_data(forums, self.forum_weights[forums.indices])
        profiles = unit_rows(hstack([words, forums, speakers], format="csr"))
        return only(profiles, profiles.data > 0)[:, :-1]

    def attendance(self, threads: Threads) -> csr_array:
        """Which of the sample's speakers write in each thread."""
        return self._speakers(threads)[:, : self.speakers.height].sign()

    def _speakers(self, threads: Threads) -> csr_array:
        """Strangers all share one more column, which serves only to lengthen the rows."""
        found = threads.speakers.join(self.speakers, "speaker", "left", maintain_order="left")
        columns = found["column"].fill_null(self.speakers.height).cast(pl.Int64).to_numpy()
        starts = offsets_of(np.bincount(threads.rows(found), minlength=threads.table.height))
        weights = found["weight"].fill_null(self.stranger) * found["posts"] ** _DAMPING
        entries = weights.cast(pl.Float32).to_numpy(writable=True), columns, starts
        return csr_array(entries, (len(starts) - 1, self.speakers.height + 1))

    def _forums(self, threads: Threads) -> csr_array:
        codes = threads.table["forum"].cast(pl.Enum(self.forums), strict=False).to_physical()
        return one_hot(codes.cast(pl.Int64).fill_null(NONE).to_numpy(), len(self.forums))
