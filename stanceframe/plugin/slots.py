"""The base of every component, and the slots that see a corpus.

A component's options are its constructor's parameters, kept as attributes of the same names;
a dataclass does both.
"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

if TYPE_CHECKING:
    import polars as pl

    from stanceframe.data.arrays import Floats, Sides
    from stanceframe.data.corpus import Corpus
    from stanceframe.data.interactions import Interactions
    from stanceframe.data.outcomes import Assessment, Labels, Split
    from stanceframe.data.priors import PriorScores
    from stanceframe.plugin.context import Context


class Component:
    """Anything that fills a slot. Batches share one instance, so methods must not change it."""

    slot: ClassVar[str]

    @classmethod
    def example_options(cls, folder: Path) -> dict[str, Any]:
        """Options with which the conformance checks make it. It may write files in `folder`."""
        return {}


class Learner(Component):
    """A component that may learn across the corpus: from all of it in brief, and from a sample."""

    def summarize(self, corpus: Corpus, context: Context) -> pl.DataFrame:
        """Return a table of facts about one batch, such as its topics or a row for each speaker.

        Overriding this declares a pass over all batches, before `fit`.
        """
        raise NotImplementedError

    def gather(self, table: pl.DataFrame, context: Context) -> Self:
        """Return a copy that knows `table`: all that `summarize` gave, in order of unit."""
        return self

    def fit(self, sample: Corpus, context: Context) -> Self:
        """Return a copy that has learnt from a bounded sample of whole conversations.

        Overriding this declares a fit step. On a corpus of one batch, `sample` is that batch.
        """
        return self


class Builder(Learner):
    """Weighs the links between speakers.

    Unless it declares the need "links", it is given only the replies and quotes in posts.
    """

    slot: ClassVar[str] = "builder"
    # Without that need, the kinds that it is also given where they stand in no post.
    network_kinds: ClassVar[tuple[str, ...]] = ()

    def build(self, corpus: Corpus, context: Context) -> Interactions:
        """Return the links with their weights. A positive weight is opposition."""
        raise NotImplementedError


class Prior(Learner):
    """Gives evidence about single speakers."""

    slot: ClassVar[str] = "prior"
    # How often `score` is called. A prior that learns from `beliefs` gains from a second look.
    rounds: ClassVar[int] = 1

    def applies(self, interactions: Interactions, sides: Sides) -> bool:
        """Whether it may have a score for anyone here, given the `sides` by the links alone."""
        return True

    def score(self, interactions: Interactions, beliefs: Floats, context: Context) -> PriorScores:
        """`beliefs` is each speaker's log-odds of one side, from the evidence so far."""
        raise NotImplementedError


class Assessor(Learner):
    """Says how far to trust each side."""

    slot: ClassVar[str] = "assessor"

    def assess(self, interactions: Interactions, split: Split, context: Context) -> Assessment:
        """Return columns for the speakers and the units, such as `confidence`."""
        raise NotImplementedError

    def conclude(self, units: pl.LazyFrame, context: Context) -> pl.LazyFrame:
        """Return the whole result's units table, amended by what no one batch shows."""
        return units


class Labeler(Learner):
    """Says which side is pro, where it has grounds."""

    slot: ClassVar[str] = "labeler"

    def label(
        self, corpus: Corpus, split: Split, assessment: Assessment, context: Context
    ) -> Labels:
        """Return +1 for pro, -1 for con or 0 for each speaker."""
        raise NotImplementedError

    def review(self, posts: pl.LazyFrame, context: Context) -> None:
        """Note or refuse what no one batch shows. `posts` is the whole result's, with `topic`."""
