"""`cut`: the solvers on a graph that comes from anywhere."""

from __future__ import annotations

import os
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from scipy.sparse import issparse

from stanceframe.api.edges import EdgeList
from stanceframe.config.composition import Composition, create
from stanceframe.config.recipes import load_recipe
from stanceframe.data.arrays import Floats, Sides, Vectors
from stanceframe.data.graph import Graph
from stanceframe.data.sides import SIDE_NAMES
from stanceframe.errors import InputError, UsageError
from stanceframe.ingest.dataset import as_frame, reading
from stanceframe.io.guard import check_output_file, output_file
from stanceframe.io.tables import write_table
from stanceframe.pipeline.execution import Execution, single_threaded_blas
from stanceframe.pipeline.splitting import split_graph
from stanceframe.plugin.context import Context, Progress
from stanceframe.plugin.descriptor import SOLVING_SLOTS

_OUTPUT_SUFFIXES = (".csv", ".parquet", ".txt", "")
# Above the error of weights that keep 40 bits, relative to their sum.
_ROUNDING = 1e-11
_SIDE_NAMES = {1: SIDE_NAMES[0], -1: SIDE_NAMES[1], 0: None}


@dataclass(frozen=True, eq=False)
class Cut:
    """A split of a whole graph, with its figures in the graph's own weights."""

    cut: float
    # The value of the semidefinite relaxation, if the solver gives vectors.
    relaxation: float | None
    # A proven limit on every cut, if the solver has one.
    bound: float | None
    optimal: bool
    n_edges: int
    # These three are in one order. A sign is +1 for side A and -1 for side B.
    nodes: Sequence[Hashable] = field(repr=False)
    signs: Sides = field(repr=False)
    vectors: Vectors | None = field(repr=False)
    settings: dict[str, Any] = field(repr=False)
    seconds: dict[str, float] = field(repr=False)
    notes: dict[str, int] = field(repr=False)
    # The file that the graph came from, if any.
    source: Path | None = field(repr=False)

    @cached_property
    def sides(self) -> dict[Hashable, str | None]:
        """Each node's side: "A", "B", or None where `propagator=none` left it out."""
        return dict(zip(self.nodes, map(_SIDE_NAMES.get, self.signs.tolist()), strict=True))

    @cached_property
    def table(self) -> pl.DataFrame:
        """The columns `node`, as text, and `side`."""
        sides = pl.Series(self.signs).replace_strict(_SIDE_NAMES, return_dtype=pl.String)
        names = pl.Series([str(node) for node in self.nodes], dtype=pl.String)
        return pl.DataFrame({"node": names, "side": sides})

    def summary(self) -> dict[str, Any]:
        """The figures and settings as plain data: what `cut --json` prints."""
        names = "cut", "relaxation", "bound", "optimal", "seconds", "settings", "notes"
        sizes = {"nodes": len(self.nodes), "edges": self.n_edges}
        return sizes | {name: getattr(self, name) for name in names}

    def save(self, path: str | Path, *, force: bool = False) -> None:
        """Write `table` as CSV or Parquet. Only `force` replaces a file of the user's own."""
        inputs = [self.source] if self.source else []
        check_output(path, inputs, force)
        with output_file(path, inputs, force=force) as temporary:
            write_table(self.table, temporary)


def cut(
    graph: Any,
    *,
    weight: str | None = None,
    recipe: str | Path = "max-cut",
    registry: str | Path | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> Cut:
    """Split a graph in two, with as much weight as can be found between the sides.

    `graph` is a path, a data frame of edges, a networkx graph, a SciPy or NumPy adjacency matrix,
    or a `Graph`. `weight` names the weights' column or attribute. Settings are as for `compose`.
    """
    composition = Composition.resolve(load_recipe(recipe, registry), settings, seed, SOLVING_SLOTS)
    context = Execution(jobs, progress=progress).context(composition.seed)
    source = Path(graph).expanduser() if isinstance(graph, str | os.PathLike) else None
    with context.stage("read"), reading(str(source or "the data frame")):
        edges = _edges_of(source or graph, weight, context)
    with context.stage("build"):
        built = _build(edges, context)
    with single_threaded_blas():
        split = split_graph(built, composition, context)

    # A cut is a partition, so a node without an edge has a side too.
    signs = np.where(split.by_speaker(built.degrees) == 0, np.int8(1), split.sides)
    # From the weights as given, since the solvers' are rounded.
    value = float(edges.weights[signs[edges.sources] * signs[edges.targets] < 0].sum())
    gaps = np.where(split.optimal, 0, np.maximum(split.bound - split.cut, 0))
    bound = _total(gaps, value)
    ceiling = None if bound is None else _heaviest_within(bound, edges.weights)
    if split.vectors is None and built.n_edges and any(k.startswith("rounder") for k in settings):
        context.note("the rounder's settings had no effect, since the solver gave no vectors")
    return Cut(
        cut=value,
        relaxation=_total(split.relaxation),
        # An SDP solver's bound limits the relaxation too, so it is not rounded down.
        bound=ceiling if split.vectors is None else bound,
        optimal=ceiling is not None and ceiling <= value + _ROUNDING * abs(value),
        n_edges=built.n_edges,
        nodes=edges.nodes,
        signs=signs,
        vectors=split.vectors,
        settings={slot: each.record() for slot, each in composition.choices.items()}
        | {"seed": composition.seed},
        seconds=dict(context.seconds),
        notes=dict(context.notes),
        source=source and source.absolute(),
    )


def check_output(path: str | Path, inputs: Sequence[Path], force: bool) -> None:
    check_output_file(path, inputs, force=force)
    if Path(path).suffix.lower() not in _OUTPUT_SUFFIXES:
        raise UsageError(f"{path}: sides are written as CSV or Parquet; end in .csv or .parquet")


def _edges_of(graph: Any, weight: str | None, context: Context) -> EdgeList:
    if isinstance(graph, Graph):
        return EdgeList.from_graph(graph)
    if issparse(graph) or isinstance(graph, np.ndarray):
        return EdgeList.from_matrix(graph)
    if (frame := as_frame(graph)) is not None or isinstance(graph, Path):
        reader = create("reader", "edges", weight=weight)
        links = (
            reader.read([graph], context) if frame is None else reader.read_frame(frame, context)
        )
        context.absorb(links.repairs, {})
        return EdgeList.from_source(links)
    import networkx as nx

    if isinstance(graph, nx.Graph):
        return EdgeList.from_networkx(graph, weight)
    raise UsageError(
        "cut takes a path, a data frame of edges, a networkx graph or an adjacency matrix, "
        f"not a {type(graph).__name__}"
    )


def _build(edges: EdgeList, context: Context) -> Graph:
    if not edges.nodes:
        raise InputError("the graph has no node")
    with np.errstate(over="ignore"):
        if not np.isfinite(np.abs(edges.weights).sum()):
            raise InputError("the weights are too large to add up; divide them all by one number")
    ends = edges.sources, edges.targets
    graph = Graph.from_edges(
        len(edges.nodes), *ends, edges.weights, unit_seeds=context.seeds_for([""])
    )
    if isinstance(edges.nodes[0], str):
        folded = pl.Series(map(str, edges.nodes)).str.normalize("NFKC").str.to_lowercase()
        context.note(
            "names differ from another only in case or Unicode form, and stay separate nodes",
            len(folded) - folded.n_unique(),
        )
    loops = edges.sources == edges.targets
    context.note("edges from a node to itself were left out", loops.sum())
    repeats = int(np.count_nonzero(edges.weights[~loops])) - graph.n_edges
    context.note("edges repeat a pair of nodes, in either direction, and were added up", repeats)
    return graph


def _heaviest_within(bound: float, weights: Floats) -> float:
    """The most that a cut can weigh under `bound`: a whole number, if the weights all are."""
    if (weights % 1).any():
        return bound
    return min(bound, float(np.floor(bound * (1 + _ROUNDING))))


def _total(by_part: Floats, start: float = 0.0) -> float | None:
    return None if np.isnan(by_part).any() else start + float(by_part.sum())
