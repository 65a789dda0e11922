"""What a check is, and what it is given."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any
from unittest import SkipTest

import polars as pl

from stanceframe.config.composition import Choice, Composition, choose, create
from stanceframe.config.recipes import load_recipe
from stanceframe.data.corpus import Corpus
from stanceframe.data.source import Source
from stanceframe.ingest.batch import Batch
from stanceframe.ingest.dataset import EXAMPLE, Dataset, open_dataset
from stanceframe.ingest.partition import partition
from stanceframe.pipeline.splitting import Splitter
from stanceframe.plugin.context import Context
from stanceframe.plugin.descriptor import SOLVING_SLOTS
from stanceframe.plugin.scope import Scope

_MOST_POSTS = 2000
_OTHER_KINDS = ("repost", "reply", "mention", "repost", "link", "quote", "thanks")


@dataclass(frozen=True, eq=False)
class Subject:
    """A component made afresh for one check, with a folder that lasts as long."""

    choice: Choice
    folder: Path
    # The input that the user gave in place of the example.
    sample: Path | None

    @property
    def slot(self) -> str:
        return self.choice.descriptor.slot

    @property
    def component(self) -> Any:
        return self.choice.component

    @property
    def needs(self) -> frozenset[str]:
        return frozenset(self.choice.descriptor.needs)

    @cached_property
    def splitter(self) -> Splitter:
        return Splitter(Composition.resolve(load_recipe("pooled"), {}, slots=SOLVING_SLOTS))

    def context(self, seed: int = 0) -> Context:
        return Context(seed, splitter=self.splitter if "solve" in self.needs else None)

    def source(self) -> Source:
        """The user's input, or else the example."""
        if self.sample is None:
            return Source(pl.read_csv(EXAMPLE, try_parse_dates=True).lazy())
        return open_dataset(self.sample, choose("reader", "auto", {}), Context()).source

    def corpus(
        self, needs: Iterable[str] | None = None, source: Source | None = None
    ) -> tuple[Corpus, pl.DataFrame]:
        """A unit for each thread, with what the component says it needs, and the gold labels."""
        needs = self.needs if needs is None else needs
        return batches_of(source or self.source(), create("scope", "conversation"), needs)[0].load()

    def skip_unless_signed(self) -> None:
        if "positive-weights" in self.needs:
            raise SkipTest("it declares that it needs positive weights")


def batches_of(source: Source, scope: Scope, needs: Iterable[str] = ()) -> list[Batch]:
    context = Context()
    dataset = Dataset(source, "table", source.bots, (), context.scratch)
    return partition(dataset, scope, needs, context, _MOST_POSTS)


def links_among(posts: pl.LazyFrame) -> pl.LazyFrame:
    """Links of several kinds, which stand in no post, between the speakers of each thread."""
    kind = pl.lit(pl.Series(_OTHER_KINDS)).gather(pl.int_range(pl.len()) % len(_OTHER_KINDS))
    thread = [name for name in ["conversation_id"] if name in posts.collect_schema()]
    earlier = pl.col("speaker").shift(2)
    target = earlier.over(thread) if thread else earlier
    return posts.select(*thread, source="speaker", target=target, kind=kind, weight=2).drop_nulls()


@dataclass(frozen=True)
class Check:
    name: str
    slots: tuple[str, ...]
    rule: str
    run: Callable[[Subject], None]


def check(name: str, *slots: str) -> Callable[[Callable[[Subject], None]], Check]:
    """Declare a check for these slots. Its docstring is the rule that users read."""
    return lambda run: Check(name, slots, run.__doc__ or "", run)


def expect(holds: Any, otherwise: str) -> None:
    """An `assert` that also works under `python -O`."""
    if not holds:
        raise AssertionError(otherwise)
