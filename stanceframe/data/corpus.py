"""A batch of whole units, repaired and numbered."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import polars as pl

from stanceframe.data.arrays import RandomSeeds, derive_seeds, mix_seeds

# The kinds of link that posts make. Every corpus has them, whatever others it has.
POST_KINDS = ["reply", "quote"]


@dataclass(frozen=True, eq=False)
class Corpus:
    """Four tables that refer to each other by row number. None holds a gold label.

    - `posts`: in order of unit, then time. `post` (the row number), `unit`, `thread` (a number for
      the conversation), `tree` (its root's row), `parent` (a row, or null), `orphan` (its parent is
      not in the input), `node` (null for unknown speakers and bots), `conversation_id`, `id`,
      `speaker`, `timestamp`, `topic`; `text` and metadata columns where a component needs them.
    - `speakers`: a row for each speaker of each unit, in order of unit, then first post; those who
      wrote none come last. `node` (the row number), `unit`, `speaker`, `posts`, `name` (a handle,
      or null).
    - `units`: in order of name. `unit` (the row number), `name`, `topic` and `title` (or null).
    - `links`: each link between two different known speakers of one unit, in order of post; those
      with no post come last, in order of source and target. `post` and `target_post` (rows, or
      null), `source` and `target` (nodes), `kind` (an Enum of this input's kinds, always with reply
      and quote), `count` (above 0), `thread` and `timestamp` (or null), `offset` (where in the
      post's text a quote stood, if known). Beside posts, kinds other than reply and quote come only
      where a component needs "links". A network has links and no posts.
    """

    posts: pl.DataFrame
    speakers: pl.DataFrame
    units: pl.DataFrame
    links: pl.DataFrame
    repairs: Mapping[str, int] = field(default_factory=dict)
    # The id of each `thread`.
    conversation_ids: pl.Series = field(default_factory=lambda: pl.Series(dtype=pl.String))

    def unit_seeds(self, seed: int) -> RandomSeeds:
        """A seed for each unit that depends only on `seed` and the unit's name."""
        return mix_seeds(self._name_hashes, seed)

    @cached_property
    def _name_hashes(self) -> RandomSeeds:
        return derive_seeds(0, self.units["name"].to_list())
