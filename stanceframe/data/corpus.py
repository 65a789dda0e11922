"""A batch of whole units, repaired and numbered."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import polars as pl

from stanceframe.data.arrays import Seeds, derive_seeds, mix_seeds

LINK_KIND = pl.Enum(["reply", "quote"])


@dataclass(frozen=True, eq=False)
class Corpus:
    """Four tables that refer to each other by row number. None holds a gold label.

    posts: in order of unit, then time. `post` (the row number), `unit`, `thread` (a number for
        the conversation), `tree` (its root's row), `parent` (a row, or null), `orphan` (its
        parent is not in the input), `node` (null for unknown speakers and bots),
        `conversation_id`, `id`, `speaker`, `timestamp`, `topic`; `text` and metadata columns
        where a component needs them.
    speakers: a row for each speaker of each unit, in order of unit, then first post.
        `node` (the row number), `unit`, `speaker`, `posts`.
    units: in order of name. `unit` (the row number), `name`, `topic`.
    links: each reply to, or quote of, another known speaker, in order of post. `post`,
        `target_post` (null if absent), `source` and `target` (nodes), `kind` (reply or quote),
        `offset` (where in the post's text a quote stood, if known).
    """

    posts: pl.DataFrame
    speakers: pl.DataFrame
    units: pl.DataFrame
    links: pl.DataFrame
    repairs: Mapping[str, int] = field(default_factory=dict)

    def unit_seeds(self, seed: int) -> Seeds:
        """A seed for each unit that depends only on `seed` and the unit's name."""
        return mix_seeds(self._name_hashes, seed)

    @cached_property
    def _name_hashes(self) -> Seeds:
        return derive_seeds(0, self.units["name"].to_list())
