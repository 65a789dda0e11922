"""The interface of the reader slot, with the options that every reader has."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, ClassVar

from stanceframe.errors import UsageError
from stanceframe.plugin.slots import Component

if TYPE_CHECKING:
    import polars as pl

    from stanceframe.data.source import Rows, Source
    from stanceframe.plugin.context import Context


@dataclass(kw_only=True)
class Reader(Component):
    """Turns files into a lazy table of posts, links or pairs. The core applies these options."""

    slot: ClassVar[str] = "reader"
    # `auto` asks readers in falling order of this, so a general format comes last.
    priority: ClassVar[int] = 0

    bots: Annotated[tuple[str, ...], "More speakers to leave out of the graph."] = ()
    keep: Annotated[
        tuple[str, ...], "Names such as Anonymous or NA that are one person each, not unknown."
    ] = ()
    topic: Annotated[
        str | None, "The column that names the question under debate, such as subreddit."
    ] = None
    pool: Annotated[str | None, "Give every thread this topic: all debate one question."] = None

    def recognises(self, path: Path) -> bool:
        """Whether a quick look says that this file or folder is in the reader's format."""
        return False

    def recognises_frame(self, frame: pl.LazyFrame) -> bool:
        """Whether a data frame has this format's columns. Any other goes to the reader `table`."""
        return False

    def read(self, paths: Sequence[Path], context: Context) -> Source:
        """Return the files as lazy tables, with no repairs."""
        raise NotImplementedError

    def read_frame(self, frame: pl.LazyFrame, context: Context) -> Source:
        raise UsageError("this reader takes files, not a data frame; use reader=table")

    def read_rows(self, data: Sequence[Path] | pl.LazyFrame, context: Context) -> Rows | None:
        """The input's own rows, for `Result.join`. With None, the posts that `read` gives serve."""
        return None

    def read_columns(
        self, data: Path | pl.LazyFrame, columns: Sequence[str], numbers: Sequence[str] = ()
    ) -> pl.DataFrame:
        """Those columns of a small table, such as labels. `read_table` asks the reader `table`."""
        raise NotImplementedError

    def example_input(self, folder: Path) -> Path | None:
        """A small input in this format, for the conformance checks. It may be in `folder`."""
        return None
