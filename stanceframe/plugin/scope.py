"""The interface of the scope slot."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from stanceframe.plugin.slots import Component

if TYPE_CHECKING:
    import polars as pl

    from stanceframe.plugin.context import Context


class Scope(Component):
    """Says which conversations debate one question, and so form one unit."""

    slot: ClassVar[str] = "scope"
    # Whether the core then makes a unit of each reply tree.
    by_tree: ClassVar[bool] = False

    def group(
        self, conversations: pl.DataFrame, posts: pl.LazyFrame, context: Context
    ) -> pl.DataFrame:
        """Return each `conversation_id` with its `unit` (a name), and optionally a `title`.

        `conversations` has `conversation_id`, `posts` (a count), `topic`, and `other_topic`, which
        is null unless its posts name two topics. It is in order of id. `posts` is the whole input,
        in any order and not yet repaired, with text and metadata but no gold label.
        """
        raise NotImplementedError
