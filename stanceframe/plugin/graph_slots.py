"""The four slots that work on a graph. Each has a method for one graph and one for a batch.

A component writes either, and gets the other. A subclass may override either, and the most derived
override serves both.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar
from weakref import WeakSet

import numpy as np

from stanceframe.data.arrays import mix_seeds
from stanceframe.plugin.slots import Component

if TYPE_CHECKING:
    from stanceframe.data.arrays import Mask, Sides, Vectors
    from stanceframe.data.graph import Graph
    from stanceframe.data.outcomes import Solution
    from stanceframe.plugin.context import Context

Method = Callable[..., Any]

# The methods that were made from their twins, not written by an author.
_derived: WeakSet[Method] = WeakSet()


class GraphComponent(Component):
    # The name of the method for one graph.
    _graph_method: ClassVar[str]

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        one, batch = cls._graph_method, f"{cls._graph_method}_batch"
        author = next(each for each in cls.__mro__ if _writes(each, one) or _writes(each, batch))
        if not _writes(author, batch):
            _derive(cls, batch, cls._part_by_part, author)
        elif not _writes(author, one):
            _derive(cls, one, cls._as_a_batch, author)

    def _part_by_part(self, author: type, *args: Any, **named: Any) -> Any:
        """Answer for a batch, by calling the one-graph method of `author` on each part."""
        raise NotImplementedError

    def _as_a_batch(self, author: type, graph: Graph, *args: Any, **named: Any) -> Any:
        """Answer for one graph, whose seed is the context's, by the batch method of `author`."""
        seeds = np.full(graph.n_parts, (named.get("context") or args[-1]).seed, np.uint64)
        seeds[1:] = mix_seeds(seeds, np.arange(graph.n_parts))[1:]
        batch = self._written_by(author, "_batch")
        return batch(replace(graph, seeds=seeds), *args, **named)

    def _written_by(self, author: type, suffix: str = "") -> Any:
        """The method as `author` wrote it, whatever overrides it."""
        return vars(author)[self._graph_method + suffix].__get__(self, type(self))

    def _first_author(self) -> type:
        """The class whose one-graph method the slot's own batch method loops over.

        A later override has its own loop, and may have come here by way of `super()`.
        """
        authors = [each for each in type(self).__mro__ if _writes(each, self._graph_method)]
        # The last is the slot's class, whose method only raises.
        return authors[-2:][0]


def _writes(cls: type, name: str) -> bool:
    return name in vars(cls) and vars(cls)[name] not in _derived


def _derive(cls: type, name: str, adapter: Method, author: type) -> None:
    def method(self: GraphComponent, *args: Any, **named: Any) -> Any:
        return adapter(self, author, *args, **named)

    _derived.add(method)
    setattr(cls, name, method)


class Reducer(GraphComponent):
    """Chooses the nodes that the solver sees."""

    slot: ClassVar[str] = "reducer"
    _graph_method: ClassVar[str] = "reduce"

    def reduce(self, graph: Graph, context: Context) -> Mask:
        """Return True for each node to keep."""
        raise NotImplementedError

    def reduce_batch(self, graph: Graph, context: Context) -> Mask:
        return self._part_by_part(self._first_author(), graph, context)

    def _part_by_part(self, author: type, graph: Graph, context: Context) -> Mask:
        one, parts = self._written_by(author), _each_part(graph, context)
        return np.hstack([one(part, own) for part, _, own in parts])


class Solver(GraphComponent):
    """Gives each node a vector or a side, so that positive edges join opposites."""

    slot: ClassVar[str] = "solver"
    _graph_method: ClassVar[str] = "solve"

    def solve(self, graph: Graph, context: Context) -> Solution:
        """Return a unit vector or a side for each node. Sides skip the rounder."""
        raise NotImplementedError

    def solve_batch(self, graph: Graph, context: Context) -> Solution:
        return self._part_by_part(self._first_author(), graph, context)

    def _part_by_part(self, author: type, graph: Graph, context: Context) -> Solution:
        from stanceframe.data.outcomes import Solution

        one, parts = self._written_by(author), _each_part(graph, context)
        return Solution.join(graph, [one(part, own) for part, _, own in parts])


class Rounder(GraphComponent):
    """Turns vectors into sides."""

    slot: ClassVar[str] = "rounder"
    _graph_method: ClassVar[str] = "round"

    def round(self, graph: Graph, vectors: Vectors, context: Context) -> Sides:
        """Return +1 or -1 for each node, or 0 to leave it to the propagator."""
        raise NotImplementedError

    def round_batch(self, graph: Graph, vectors: Vectors, context: Context) -> Sides:
        return self._part_by_part(self._first_author(), graph, vectors, context)

    def _part_by_part(
        self, author: type, graph: Graph, vectors: Vectors, context: Context
    ) -> Sides:
        one, parts = self._written_by(author), _each_part(graph, context)
        return np.hstack([one(part, _unpadded(vectors[at]), own) for part, at, own in parts])


class Propagator(GraphComponent):
    """Gives sides to the nodes that have none."""

    slot: ClassVar[str] = "propagator"
    _graph_method: ClassVar[str] = "propagate"

    def propagate(self, graph: Graph, sides: Sides, context: Context) -> Sides:
        """Return `sides` with zeros filled in. At least one node of each part has a side."""
        raise NotImplementedError

    def propagate_batch(self, graph: Graph, sides: Sides, context: Context) -> Sides:
        return self._part_by_part(self._first_author(), graph, sides, context)

    def _part_by_part(self, author: type, graph: Graph, sides: Sides, context: Context) -> Sides:
        one, parts = self._written_by(author), _each_part(graph, context)
        return np.hstack([one(part, sides[at].copy(), own) for part, at, own in parts])


def _each_part(graph: Graph, context: Context) -> Iterator[tuple[Graph, slice, Context]]:
    for index in context.track("Graphs", range(graph.n_parts)):
        nodes = slice(*graph.offsets[index : index + 2])
        yield graph.part(index), nodes, replace(context, seed=int(graph.seeds[index]))


def _unpadded(vectors: Vectors) -> Vectors:
    """Drop the zero columns that only the other parts of the batch called for."""
    return vectors[:, : np.flatnonzero(vectors.any(axis=0)).max(initial=0) + 1]
