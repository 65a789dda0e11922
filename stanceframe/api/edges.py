"""A graph as its user wrote it, and how Python's graphs become one."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import coo_array, csr_array, triu

from stanceframe.data.arrays import Floats, Ints
from stanceframe.data.graph import Graph
from stanceframe.data.source import Source
from stanceframe.errors import InputError

if TYPE_CHECKING:
    import networkx as nx

_MOST_NODES = 20_000_000
# A computed matrix is often symmetric but for rounding.
_SKEW = 1e-6


@dataclass(frozen=True, eq=False)
class EdgeList:
    """Edges between positions in `nodes`, with their weights as given. They may repeat."""

    nodes: Sequence[Hashable]
    sources: NDArray[np.integer[Any]]
    targets: NDArray[np.integer[Any]]
    weights: Floats

    @classmethod
    def from_source(cls, source: Source) -> Self:
        links = source.table.collect()
        ends = [links["source"], links["target"]]
        listed = [] if source.names is None else [source.names.collect()["speaker"]]
        names = pl.concat([each.cast(ends[0].dtype) for each in ends + listed]).unique()
        names = names[name_order(names)]
        order = pl.Enum(names.cast(pl.String))
        sources, targets = (end.cast(pl.String).cast(order).to_physical() for end in ends)
        weights = links["weight"].to_numpy() if "weight" in links else np.ones(links.height)
        return cls(names.to_list(), sources.to_numpy(), targets.to_numpy(), weights)

    @classmethod
    def from_networkx(cls, graph: nx.Graph[Any], weight: str | None) -> Self:
        nodes = list(graph)
        order = name_order(pl.Series([str(node) for node in nodes], dtype=pl.String))
        nodes = [nodes[index] for index in order]
        position = {node: index for index, node in enumerate(nodes)}
        # GraphML files may give an attribute a default.
        defaults = graph.graph.get("edge_default", {})
        edges = list(graph.edges.data())
        names = {name for _, _, data in edges for name in data} | set(defaults)
        if weight is not None and weight not in names:
            known = ", ".join(sorted(map(str, names))) or "none"
            raise InputError(f"no edge of the graph has {weight!r}; their attributes are: {known}")
        key = weight or max((n for n in names if str(n).lower() == "weight"), default="weight")

        weights = np.empty(len(edges))
        for index, (source, target, data) in enumerate(edges):
            value = data.get(key, defaults.get(key, 1))
            try:
                weights[index] = float(value)
            except (TypeError, ValueError, OverflowError):
                weights[index] = np.nan
            if not np.isfinite(weights[index]):
                raise InputError(
                    f"the edge from {source!r} to {target!r} has the weight "
                    f"{value!r}; give it a finite number"
                )
        ends = np.array([(position[u], position[v]) for u, v, _ in edges], np.int64).reshape(-1, 2)
        return cls(nodes, ends[:, 0], ends[:, 1], weights)

    @classmethod
    def from_matrix(cls, matrix: Any) -> Self:
        sources, targets, weights = (each.to_numpy() for each in matrix_links(matrix))
        return cls(range(matrix.shape[0]), sources, targets, weights)

    @classmethod
    def from_graph(cls, graph: Graph) -> Self:
        """The nodes are named by `graph.nodes`."""
        names, positions = np.unique(graph.nodes, return_inverse=True)
        lower, higher, weights = graph.edges()
        weights = weights * graph.scales[graph.part_of[lower]]
        return cls(names.tolist(), positions[lower], positions[higher], weights)


def name_order(names: pl.Series) -> Ints:
    """Whole numbers first, by value, then other names: whatever order they came in."""
    keys = pl.DataFrame({"number": names.cast(pl.Int64, strict=False), "name": names})
    order = keys.select(pl.arg_sort_by("number", "name", nulls_last=True, maintain_order=True))
    return order.to_series().to_numpy().astype(np.int64)


def matrix_links(matrix: Any) -> pl.DataFrame:
    """The `source`, `target` and `weight` of each edge of a SciPy or NumPy adjacency matrix.

    A symmetric matrix holds each edge twice; in any other, each entry is an edge.
    """
    shape = matrix.shape
    if len(shape) != 2 or shape[0] != shape[1] or matrix.dtype.kind not in "biuf":
        raise InputError(
            f"an adjacency matrix is square and real; this one is {matrix.dtype} of {shape}"
        )
    if shape[0] > _MOST_NODES:
        raise InputError(f"the matrix has {shape[0]:,} nodes; the limit is {_MOST_NODES:,}")
    entries = csr_array(matrix.astype(np.float64))
    if not np.isfinite(entries.data).all():
        raise InputError("the matrix has an entry that is not a finite number")
    skew = abs(entries - entries.T) > _SKEW * abs(entries)
    edges = coo_array(entries) if skew.nnz else triu(entries)
    return pl.DataFrame({"source": edges.row, "target": edges.col, "weight": edges.data})
