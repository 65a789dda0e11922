"""What one post says to one speaker, however many replies and quotes that takes."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from stanceframe import Context, Corpus, Floats, Interactions, Ints, Mask
from stanceframe.toolkit import Tokens, offsets_of


@dataclass(frozen=True, eq=False)
class Responses:
    """A row for each post and each speaker whom it answers, in order of post.

    Response r has passages `passages[r]` to `passages[r + 1]`. A passage is the tokens from
    `starts` to `stops`: those that follow a quote of the target or, in a reply, open the post.
    """

    links: Interactions
    tokens: Tokens
    # The rows of `links` that are replies and quotes, and the response that each belongs to.
    rows: Ints
    of_link: Ints
    posts: Ints
    # -1 where the post that is answered is absent.
    target_posts: Ints
    sources: Ints
    targets: Ints
    # How many responses the pair exchange in this tree of replies.
    duels: Ints
    passages: Ints
    starts: Ints
    stops: Ints

    @classmethod
    def of(cls, links: Interactions, chosen: Mask) -> Self:
        corpus, rows = links.corpus, np.flatnonzero(chosen)
        posts, target_posts, sources, targets, characters = (
            links.table[name].cast(pl.Int64).fill_null(-1).to_numpy()[rows]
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
            links, tokens, rows, of_link, *ends, _duels(corpus, *ends), passages, starts, stops
        )

    def __len__(self) -> int:
        return len(self.posts)

    @property
    def corpus(self) -> Corpus:
        return self.links.corpus

    @cached_property
    def speaker_keys(self) -> Ints:
        """For each speaker, a number for their name in their unit, the same in every batch."""
        speakers = self.corpus.speakers
        names = Context().seeds_for(speakers["speaker"].to_list())
        units = self.corpus.unit_seeds(0)[speakers["unit"].to_numpy()]
        return np.asarray(names ^ units).view(np.int64)

    def shares(self, power: float) -> Floats:
        """What each response counts for, so that a duel of n counts as n to this `power`."""
        return np.asarray(self.duels ** (power - 1.0))

    def sum_links(self, values: Floats) -> Floats:
        return np.asarray(np.bincount(self.of_link, values), np.float64)


def is_response(links: Interactions) -> Mask:
    table = links.table
    return (table["post"].is_not_null() & table["kind"].is_in(["reply", "quote"])).to_numpy()


def _duels(corpus: Corpus, posts: Ints, target_posts: Ints, sources: Ints, targets: Ints) -> Ints:
    """How many responses each one's pair exchange in its tree or, across trees, in its thread."""
    trees, threads = (corpus.posts[name].cast(pl.Int64).to_numpy() for name in ("tree", "thread"))
    in_tree = (target_posts >= 0) & (trees[posts] == trees[target_posts])
    places = np.where(in_tree, trees[posts], len(trees) + threads[posts])
    ends = np.minimum(sources, targets) * corpus.speakers.height + np.maximum(sources, targets)
    duels = pl.DataFrame({"pair": ends, "place": places}).select(pl.len().over("pair", "place"))
    return duels.to_series().cast(pl.Int64).to_numpy()
