"""What a builder gives."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from stanceframe.data.arrays import Floats, Ints, Mask, offsets_of
from stanceframe.data.corpus import Corpus
from stanceframe.data.graph import Graph
from stanceframe.data.network import Chance, Network, Numbers, margins, sum_by, summed
from stanceframe.errors import ComponentError

_COLUMNS = ("post", "source", "target", "kind", "weight")
# Links that a conversation shapes: their source chose among those who spoke in it.
_CONVERSATIONAL = ("reply", "quote", "mention")
# A thread with fewer targets than this is mostly a star, and tells only by who takes part in it.
_FEWEST_TARGETS = 5


@dataclass(frozen=True, eq=False)
class Interactions:
    """Rows like those of `corpus.links`, each with a signed `weight`: positive is opposition."""

    corpus: Corpus
    table: pl.DataFrame
    # How the builder read each kind of link in each unit: `unit` (a row), `kind`, `count`, `weight`
    # (0 if ignored) and `decided_by` ("data", "default" or "user"). By default, the mean weights.
    readings: pl.DataFrame | None = None

    def __post_init__(self) -> None:
        if missing := [name for name in _COLUMNS if name not in self.table.columns]:
            raise ComponentError(f"the interactions have no column {', '.join(missing)}")

    @classmethod
    def weigh(cls, corpus: Corpus, weight: pl.Expr | Floats | float) -> Self:
        """Give each of the corpus's links a weight, and drop those that weigh nothing."""
        table = corpus.links.with_columns(weight=weight).cast({"weight": pl.Float64})
        weighs = table["weight"].ne_missing(0)
        return cls(corpus, table if weighs.all() else table.filter(weighs))

    @property
    def weights(self) -> Floats:
        return self.table["weight"].cast(pl.Float64).to_numpy()

    @property
    def sources(self) -> Numbers:
        return self._numbers("source")

    @property
    def targets(self) -> Numbers:
        return self._numbers("target")

    def _numbers(self, column: str) -> Numbers:
        return self.table[column].cast(pl.UInt32).to_numpy().view(np.int32)

    @cached_property
    def units(self) -> Numbers:
        """Each row's unit."""
        if self.corpus.units.height == 1:
            return np.zeros(self.table.height, np.int32)
        units = self.corpus.speakers["unit"].to_numpy().astype(np.int32)
        if np.any((own := units[self.sources]) != units[self.targets]):
            raise ComponentError("an interaction joins speakers of two different units")
        return own

    @cached_property
    def threads(self) -> pl.Series:
        """Each row's thread, or null."""
        if "thread" in self.table.columns:
            return self.table["thread"]
        return self.corpus.posts["thread"].gather(self.table["post"])

    @cached_property
    def kinds(self) -> tuple[list[str], Numbers]:
        """The names of the kinds, and for each row `unit * len(names) + kind`."""
        kinds = self.table["kind"]
        if not isinstance(kinds.dtype, pl.Enum):
            kinds = kinds.cast(pl.String).cast(pl.Enum(kinds.cast(pl.String).unique().sort()))
        names = pl.Enum(kinds.dtype.categories).categories.to_list()  # type: ignore[attr-defined]
        cells = kinds.to_physical().to_numpy().astype(np.int32)
        return names, cells if self.corpus.units.height == 1 else cells + self.units * len(names)

    def total_by_kind(self, values: Floats | None = None) -> Floats:
        """The sum of `values`, or the number of rows: units by kinds."""
        names, cells = self.kinds
        shape = self.corpus.units.height, len(names)
        return sum_by(cells, values, shape[0] * shape[1]).reshape(shape)

    def plain(self) -> Self:
        """With each link of a post at the mean weight of its kind, whatever was said in it."""
        if not self.table["post"].count():
            return self
        in_post = self.table["post"].is_not_null().to_numpy()
        means = self.total_by_kind(self.weights) / self.total_by_kind().clip(1)
        weights = np.where(in_post, means.ravel()[self.kinds[1]], self.weights)
        return self if np.allclose(weights, self.weights, 1e-9, 0) else self.with_weights(weights)

    def with_weights(self, weights: Floats) -> Self:
        weighed = replace(self, table=self.table.with_columns(weight=weights))
        known = vars(self).keys() & {"units", "threads", "kinds", "blocks"}
        # None of these depends on the weights.
        vars(weighed).update({name: vars(self)[name] for name in known})
        return weighed

    def with_links(self, links: pl.DataFrame) -> Self:
        """With more rows: `source` and `target` (nodes), `kind` and `weight`.

        They may have the other columns of `corpus.links`, and kinds that it lacks.
        """
        if missing := [name for name in _COLUMNS if name not in ("post", *links.columns)]:
            raise ComponentError(f"the added links have no column {', '.join(missing)}")
        kinds = dict.fromkeys([*self.kinds[0], *links["kind"].cast(pl.String).unique().sort()])
        schema = pl.Schema({**self.table.schema, "kind": pl.Enum(list(kinds))})
        if "count" not in links.columns:
            links = links.with_columns(count=1)
        tables = (
            each.select(name for name in schema if name in each.columns)
            .cast({"kind": pl.String})
            .cast({name: schema[name] for name in schema if name in each.columns})
            for each in (self.table, links)
        )
        return replace(self, table=pl.concat(tables, how="diagonal"))

    def filter(self, keep: pl.Expr | Mask) -> Self:
        return replace(self, table=self.table.filter(keep))

    def damped(self, power: float) -> Self:
        """Rescale so that the total of each pair in each thread is raised to `power`."""
        if power == 1:
            return self
        threads = self.threads
        pair = pl.min_horizontal("source", "target"), pl.max_horizontal("source", "target")
        total = pl.col("weight").abs().sum().over("thread", *pair)
        factor = self.table.with_columns(threads).select(
            pl.when(total > 0).then(total ** (power - 1)).otherwise(1.0)
        )
        return self.with_weights(self.weights * factor.to_series().to_numpy())

    @cached_property
    def blocks(self) -> Numbers:
        """For each row, a number for the links among which its source chose its target.

        Those are its thread's, for a reply, quote or mention, and else its unit's of that kind.
        """
        names, cells = self.kinds
        if not self.threads.count():
            return cells
        in_thread = (
            self.threads.is_not_null().to_numpy()
            & np.isin(names, _CONVERSATIONAL)[cells % len(names)]
        )
        rows = np.flatnonzero(in_thread)
        threads = self.threads.gather(rows).cast(pl.Int64).to_numpy()
        keys = self.units[rows] * (threads.max(initial=0) + 1) + threads
        if np.any(keys[1:] < keys[:-1]):
            ranks = pl.Series(keys).rank("dense").to_numpy()
        else:
            ranks = np.cumsum(np.diff(keys, prepend=-1) > 0)
        blocks = cells.copy()
        blocks[rows] = ranks + (self.corpus.units.height * len(names) - 1)
        return blocks

    @cached_property
    def masses(self) -> csr_array | None:
        """Where a kind of link is friendly on the whole, the correction for what chance gives.

        Max-cut with it is modularity: allies share a side if they link more than their degrees
        explain. See `Graph.masses`.
        """
        weights, cells = self.weights, self.kinds[1]
        net = self.total_by_kind(weights).ravel()
        if not np.any(net < 0):
            return None
        rows = (
            slice(None) if np.all(net[self.total_by_kind().ravel() > 0] < 0) else (net < 0)[cells]
        )
        sources, targets, weights = self.sources[rows], self.targets[rows], weights[rows]
        blocks, n_nodes = self.blocks[rows], self.corpus.speakers.height
        if self.blocks is not cells:
            received = margins(n_nodes, sources, targets, weights, blocks)[1]
            is_star = (received > 0).sum(axis=0) < _FEWEST_TARGETS
            blocks = np.where(is_star[blocks], cells[rows], blocks)
        chance = Chance.undirected(n_nodes, sources, targets, weights, blocks)
        masses = csr_array(chance.sent[:, chance.signs < 0] * np.sqrt(2))
        return masses if masses.nnz else None

    @cached_property
    def network(self) -> Network:
        """The summed weights, in the order of `corpus.speakers`, with the masses as chance."""
        n_nodes, masses = self.corpus.speakers.height, self.masses
        chance = Chance.of_masses(csr_array((n_nodes, 0)) if masses is None else masses)
        return Network(self._adjacency, unit_offsets(self.corpus), chance)

    def beyond_chance(self, *, by_thread: bool = True) -> Network:
        """The network, less all that is explained by how much each speaker sends and receives."""
        return self._beyond_threads if by_thread else self._beyond(self.kinds[1])

    @cached_property
    def _beyond_threads(self) -> Network:
        return self._beyond(self.blocks)

    def _beyond(self, blocks: Numbers) -> Network:
        links = self.corpus.speakers.height, self.sources, self.targets, self.weights
        return Network(self._adjacency, unit_offsets(self.corpus), Chance.of(*links, blocks))

    @cached_property
    def _adjacency(self) -> csr_array:
        return summed(self.corpus.speakers.height, self.sources, self.targets, self.weights)

    def graph(self, seed: int = 0, priors: Floats | None = None) -> Graph:
        """Sum the weights between speakers. The parts of the graph are the groups.

        With `priors`, in the units of the weights, each unit that has some gets one more node,
        numbered after the speakers. A speaker is tied to that reference node by their prior.
        """
        matrix, units, masses = self.network.adjacency, self.network.units, self.masses
        if priors is not None and (held := np.flatnonzero(priors)).size:
            references = len(units) + np.unique(units[held], return_inverse=True)[1]
            size = references[-1] + 1
            matrix = _padded(matrix, size, size) + summed(size, held, references, -priors[held])
            masses = None if masses is None else _padded(masses, size, masses.shape[1])
        unit_seeds = self.corpus.unit_seeds(seed)
        return Graph.from_matrix(matrix, units=units, unit_seeds=unit_seeds, masses=masses)


def unit_offsets(corpus: Corpus) -> Ints:
    """Where each unit's speakers start in `corpus.speakers`."""
    return offsets_of(np.bincount(corpus.speakers["unit"].to_numpy(), None, corpus.units.height))


def _padded(matrix: csr_array, rows: int, columns: int) -> csr_array:
    indptr = np.pad(matrix.indptr, (0, rows - matrix.shape[0]), "edge")
    return csr_array((matrix.data, matrix.indices, indptr), shape=(rows, columns))
