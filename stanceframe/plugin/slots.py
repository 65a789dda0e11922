"""One interface for each slot of the stance pipeline.

A component's options are its constructor's parameters, kept as attributes of the same names;
a dataclass does both. The graph slots have one method for one graph, which the base class
loops over a batch. A tuned component overrides the batch method instead.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

if TYPE_CHECKING:
    import polars as pl

    from stanceframe.data.arrays import Floats, Mask, Sides, Vectors
    from stanceframe.data.corpus import Corpus
    from stanceframe.data.graph import Graph
    from stanceframe.data.interactions import Interactions
    from stanceframe.data.outcomes import Assessment, Labels, Solution, Split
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
    """Weighs the replies and quotes between speakers."""

    slot: ClassVar[str] = "builder"

    def build(self, corpus: Corpus, context: Context) -> Interactions:
        raise NotImplementedError


class Prior(Learner):
    """Gives evidence about single speakers."""

    slot: ClassVar[str] = "prior"
    # How often `score` is called. A prior that learns from `beliefs` gains from a second look.
    rounds: ClassVar[int] = 1

    def applies(self, interactions: Interactions) -> bool:
        """Whether it may have a score for anyone here. If no prior has, no belief is worked out."""
        return True

    def score(self, interactions: Interactions, beliefs: Floats, context: Context) -> PriorScores:
        """`beliefs` is each speaker's log-odds of one side, from the evidence so far."""
        raise NotImplementedError


class Reducer(Component):
    """Chooses the nodes that the solver sees."""

    slot: ClassVar[str] = "reducer"

    def reduce(self, graph: Graph, context: Context) -> Mask:
        """Return True for each node to keep."""
        raise NotImplementedError

    def reduce_batch(self, graph: Graph, context: Context) -> Mask:
        return np.hstack([self.reduce(part, own) for part, _, own in _each_part(graph, context)])


class Solver(Component):
    """Gives each node a vector or a side, so that positive edges join opposites."""

    slot: ClassVar[str] = "solver"

    def solve(self, graph: Graph, context: Context) -> Solution:
        raise NotImplementedError

    def solve_batch(self, graph: Graph, context: Context) -> Solution:
        from stanceframe.data.outcomes import Solution

        solutions = [self.solve(part, own) for part, _, own in _each_part(graph, context)]
        return Solution.join(graph, solutions)


class Rounder(Component):
    """Turns vectors into sides."""

    slot: ClassVar[str] = "rounder"

    def round(self, graph: Graph, vectors: Vectors, context: Context) -> Sides:
        """Return +1 or -1 for each node, or 0 to leave it to the propagator."""
        raise NotImplementedError

    def round_batch(self, graph: Graph, vectors: Vectors, context: Context) -> Sides:
        parts = _each_part(graph, context)
        return np.hstack([self.round(part, _unpadded(vectors[at]), own) for part, at, own in parts])


class Propagator(Component):
    """Gives sides to the nodes that have none."""

    slot: ClassVar[str] = "propagator"

    def propagate(self, graph: Graph, sides: Sides, context: Context) -> Sides:
        """Return `sides` with zeros filled in. At least one node of each part has a side."""
        raise NotImplementedError

    def propagate_batch(self, graph: Graph, sides: Sides, context: Context) -> Sides:
        parts = _each_part(graph, context)
        return np.hstack([self.propagate(part, sides[at].copy(), own) for part, at, own in parts])


class Assessor(Learner):
    """Says how far to trust each side."""

    slot: ClassVar[str] = "assessor"

    def assess(self, interactions: Interactions, split: Split, context: Context) -> Assessment:
        raise NotImplementedError

    def conclude(self, units: pl.LazyFrame, context: Context) -> pl.LazyFrame:
        """Return the whole result's units table, with what no one batch shows taken into account."""
        return units


class Labeler(Learner):
    """Says which side is pro, where it has grounds."""

    slot: ClassVar[str] = "labeler"

    def label(
        self, corpus: Corpus, split: Split, assessment: Assessment, context: Context
    ) -> Labels:
        raise NotImplementedError

    def review(self, posts: pl.LazyFrame, context: Context) -> None:
        """Note or refuse what no one batch shows. `posts` is the whole result's, with `topic`."""


def _each_part(graph: Graph, context: Context) -> Iterator[tuple[Graph, slice, Context]]:
    for index in context.track("Graphs", range(graph.n_parts)):
        nodes = slice(*graph.offsets[index : index + 2])
        yield graph.part(index), nodes, replace(context, seed=int(graph.seeds[index]))


def _unpadded(vectors: Vectors) -> Vectors:
    """Drop the zero columns that only the other parts of the batch called for."""
    return vectors[:, : np.flatnonzero(vectors.any(axis=0)).max(initial=0) + 1]
