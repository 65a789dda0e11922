"""What solvers, the splitting stages, assessors and labelers give."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

from stanceframe.data.arrays import Floats, Ints, Mask, Sides, Vectors
from stanceframe.data.graph import Graph
from stanceframe.data.priors import FittedPrior
from stanceframe.data.sides import CampEvidence, Camps, camps_of
from stanceframe.errors import ComponentError

if TYPE_CHECKING:
    import polars as pl

    from stanceframe.data.corpus import Corpus


@dataclass(frozen=True, eq=False)
class Solution:
    """Either `vectors` or `sides`, a row for each node of the solved graph.

    The other fields hold one number for each part (or one for all), in the graph's weights.
    """

    # Parts of lower rank end in columns of zeros.
    vectors: Vectors | None = None
    sides: Sides | None = None
    # The objective reached. Left as None, it is computed from the vectors or sides.
    value: Floats | float | None = None
    # A proven upper bound on every cut, or NaN.
    bound: Floats | float = np.nan
    # Whether `sides` is proven to be a maximum cut.
    optimal: Mask | bool = False

    def __post_init__(self) -> None:
        if (self.vectors is None) == (self.sides is None):
            raise ComponentError("a Solution holds either vectors or sides")

    def objective(self, graph: Graph) -> Floats:
        """The objective of each part."""
        if self.value is not None:
            return np.broadcast_to(self.value, graph.n_parts).astype(np.float64)
        if self.vectors is not None:
            return graph.relaxation(self.vectors)
        return graph.cut(np.asarray(self.sides))

    @classmethod
    def join(cls, graph: Graph, solutions: Sequence[Solution]) -> Self:
        """Put together one solution for each part of `graph`."""
        facts: dict[str, Any] = {
            "bound": np.hstack([each.bound for each in solutions]),
            "optimal": np.hstack([each.optimal for each in solutions]),
        }
        if values := [each.value for each in solutions if each.value is not None]:
            facts["value"] = np.hstack(values) if len(values) == len(solutions) else None
        blocks = [np.asarray(each.vectors) for each in solutions if each.vectors is not None]
        if not blocks:
            return cls(sides=np.hstack([np.asarray(each.sides) for each in solutions]), **facts)
        rank = max(block.shape[1] for block in blocks)
        padded = [np.pad(block, ((0, 0), (0, rank - block.shape[1]))) for block in blocks]
        return cls(vectors=np.vstack(padded), **facts)


@dataclass(frozen=True, eq=False)
class Split:
    """The sides of a whole batch.

    `sides`, `in_core`, `vectors`, `groups` and `adjacency` have a row for each speaker, in the
    order of `corpus.speakers`. The rest have one number for each group (each part of `graph`),
    in the builder's units, and cover the whole group, not only its core.
    """

    graph: Graph
    sides: Sides
    # Whether the solver saw the speaker, and whether the solver or rounder gave the side.
    in_core: Mask
    solved: Mask
    # Zeros outside the core; None if the solver gives sides.
    vectors: Vectors | None
    relaxation: Floats
    bound: Floats
    optimal: Mask
    priors: tuple[FittedPrior, ...] = ()
    # Each speaker's side where there are more than two. `sides` is then the strongest divide.
    more_camps: Camps | None = None
    camp_evidence: CampEvidence | None = None

    @property
    def camps(self) -> Camps:
        """Each speaker's side as a place in `SIDE_NAMES`, or -1."""
        return camps_of(self.sides) if self.more_camps is None else self.more_camps

    @property
    def fixed(self) -> Mask:
        """For each speaker, whether a prior holds their side fixed."""
        nobody = np.zeros(len(self.sides), np.bool_)
        return np.asarray(np.any([nobody, *(each.fixed for each in self.priors)], axis=0))

    @property
    def is_two_way(self) -> Mask:
        """For each speaker, whether their unit has no more than two sides."""
        if self.camp_evidence is None:
            return np.ones(len(self.sides), np.bool_)
        return np.isnan(self.camp_evidence.probabilities)

    @cached_property
    def cut(self) -> Floats:
        return self.graph.cut(self.sides[self.graph.nodes]) * self.graph.scales

    @cached_property
    def groups(self) -> Ints:
        """Each speaker's part of `graph`: those whom edges, priors or masses make comparable."""
        return self.by_speaker(self.graph.part_of)

    @cached_property
    def adjacency(self) -> csr_array:
        """The summed weights between speakers, scaled as in `graph`."""
        position = self.by_speaker(np.arange(self.graph.n_nodes))
        return self.graph.to_scipy()[position][:, position]

    def main_groups(self, corpus: Corpus) -> Ints:
        """For each speaker, the largest group of their unit; of equals, the first."""
        units, count = corpus.speakers["unit"].to_numpy(), self.graph.n_parts
        ranks = np.zeros(corpus.units.height, np.int64)
        np.maximum.at(ranks, units, self.graph.sizes[self.groups] * count - self.groups)
        return np.asarray(-ranks[units] % count)

    def by_speaker(self, values: ArrayLike) -> NDArray[Any]:
        """Reorder one value for each node of `graph` into one for each speaker."""
        values = np.asarray(values)
        ordered = np.empty_like(values)
        ordered[self.graph.nodes] = values
        return ordered


@dataclass(frozen=True, eq=False)
class Assessment:
    """Columns to add to the output: a value for each speaker, and for each unit.

    The usual ones are `confidence` and `cone_distance`, and `camps` and `cone_diameter`.
    NaN is written as empty.
    """

    speakers: dict[str, NDArray[Any] | pl.Series] = field(default_factory=dict)
    units: dict[str, NDArray[Any] | pl.Series] = field(default_factory=dict)
    # More output tables, by name.
    tables: dict[str, pl.DataFrame] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Labels:
    """For each speaker, +1 for pro, -1 for con or 0, and whether the user supplied it."""

    stances: Sides
    # Speakers whose stance was given are left out of scores.
    given: Mask | None = None
    # Each speaker's stance in the user's own words, to show in place of pro and con.
    names: pl.Series | None = None
    # More output tables, by name.
    tables: dict[str, pl.DataFrame] = field(default_factory=dict)
