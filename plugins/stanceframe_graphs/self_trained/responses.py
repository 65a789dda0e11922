"""What one post says to one speaker, however many replies and quotes that takes."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from stanceframe import Corpus, Floats, Interactions, Ints, Tokens, offsets_of


@dataclass(frozen=True, eq=False)
class Responses:
    """A row for each post and each speaker whom it answers, in order of post.

    Response r has passages `passages[r]` to `passages[r + 1]`. A passage is the tokens from
    `starts` to `stops`: those that follow a quote of the target or, in a reply, open the post.
    """

    plain: Interactions
    tokens: Tokens
    # The response that each row of `plain` belongs to.
    of_link: Ints
    posts: Ints
    # -1 where the post that is answered is absent.
    target_posts: Ints
    sources: Ints
    targets: Ints
    # One number for all responses between two speakers, whichever way they go.
    pairs: Ints
    # How many responses the pair exchange in this tree of replies.
    duels: Ints
    passages: Ints
    starts: Ints
    stops: Ints

    @classmethod
    def of(cls, plain: Interactions) -> Self:
        corpus = plain.corpus
        posts, target_posts, sources, targets, characters = (
            plain.table[name].cast(pl.Int64).fill_null(-1).to_numpy()
            for name in ("post", "target_post", "source", "target", "offset")
        )
        tokens = Tokens.of(corpus.posts["text"], posts, np.maximum(characters, 0))
        keys = posts * corpus.speakers.height + targets
        order = np.lexsort((target_posts, tokens.marks, keys))
        opens = np.diff(keys[order], prepend=-1) > 0
        of_link = np.empty_like(order)
        of_link[order] = np.cumsum(opens) - 1

        distinct = order[opens | (np.diff(tokens.marks[order], prepend=-1) != 0)]
        starts = tokens.marks[distinct]
        breaks = np.sort(np.r_[starts, len(tokens.hashes) + 1], kind="stable")
        following = breaks[np.searchsorted(breaks, starts, "right")]
        stops = np.minimum(following, tokens.offsets[posts[distinct] + 1])

        firsts = order[opens]
        ends = posts[firsts], target_posts[firsts], sources[firsts], targets[firsts]
        passages = offsets_of(np.bincount(of_link[distinct]))
        return cls(
            plain, tokens, of_link, *ends, *_meetings(corpus, *ends), passages, starts, stops
        )

    def __len__(self) -> int:
        return len(self.posts)

    @property
    def corpus(self) -> Corpus:
        return self.plain.corpus

    def weighing(self, weights: Floats) -> Interactions:
        """The interactions, with each response's weight spread evenly over its links."""
        return self.plain.with_weights((weights / np.bincount(self.of_link))[self.of_link])

    def sum_links(self, values: Floats) -> Floats:
        return np.asarray(np.bincount(self.of_link, values), np.float64)

    def by_speaker(self, as_source: Floats, as_target: Floats) -> Floats:
        """For each speaker, the sum over the responses that they wrote and that they got."""
        speakers = self.corpus.speakers.height
        written = np.bincount(self.sources, as_source, speakers)
        return np.asarray(written + np.bincount(self.targets, as_target, speakers), np.float64)


def _meetings(
    corpus: Corpus, posts: Ints, target_posts: Ints, sources: Ints, targets: Ints
) -> tuple[Ints, Ints]:
    """Number the pairs, and measure their duels. Responses across trees count by thread."""
    trees, threads = (corpus.posts[name].cast(pl.Int64).to_numpy() for name in ("tree", "thread"))
    in_tree = (target_posts >= 0) & (trees[posts] == trees[target_posts])
    places = np.where(in_tree, trees[posts], len(trees) + threads[posts])
    ends = np.minimum(sources, targets) * corpus.speakers.height + np.maximum(sources, targets)
    pairs = np.unique(ends, return_inverse=True)[1]
    _, duels, lengths = np.unique(
        pairs * (places.max() + 1) + places, return_inverse=True, return_counts=True
    )
    return pairs, lengths[duels]
