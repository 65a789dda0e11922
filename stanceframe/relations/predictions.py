"""Predict for an input of any size, and give the result as a table or a graph."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from stanceframe.errors import UsageError
from stanceframe.io.graphml import write_graphml
from stanceframe.io.guard import check_output_file, output_file
from stanceframe.io.tables import write_table
from stanceframe.plugin.context import Context, silent
from stanceframe.relations.argument_graph import argument_graph
from stanceframe.relations.pairs import RELATIONS, Pairs
from stanceframe.relations.reading import ORDER, Chunk, PairReader

if TYPE_CHECKING:
    import networkx as nx

    from stanceframe.data.arrays import Floats
    from stanceframe.pipeline.execution import Execution

_SUFFIXES = (".csv", ".parquet", ".graphml")
_ID_COLUMNS = ("conversation_id", "id", "reply_to")
_DIGITS = 6
# The graph holds every text in memory.
MOST_GRAPH_PAIRS = 1_000_000


@dataclass(frozen=True, eq=False)
class Predictions:
    """A row for each pair, in input order. The rows wait on disk until they are asked for."""

    _rows: pl.LazyFrame
    _reader: PairReader
    _context: Context

    def scan(self) -> pl.LazyFrame:
        """The input's ids, `relation`, its `confidence`, and `p_attack` and the like."""
        return self._rows.drop(ORDER)

    @cached_property
    def table(self) -> pl.DataFrame:
        return self.scan().collect()

    @property
    def counts(self) -> dict[str, int]:
        found = dict(self._rows.group_by("relation").len().collect().iter_rows())
        return {name: found.get(name, 0) for name in RELATIONS}

    @property
    def repairs(self) -> dict[str, int]:
        return dict(+self._reader.repairs)

    @property
    def notes(self) -> dict[str, int]:
        return dict(self._context.notes)

    def to_networkx(self) -> nx.DiGraph[str]:
        """The argument graph: posts are nodes, and each edge runs from a reply to its parent."""
        import networkx as nx

        nodes, edges = self._argument_graph()
        graph: nx.DiGraph[str] = nx.DiGraph()
        for row in nodes.iter_rows(named=True):
            graph.add_node(row.pop("id"), **{name: v for name, v in row.items() if v is not None})
        for row in edges.iter_rows(named=True):
            graph.add_edge(row.pop("source"), row.pop("target"), **row)
        return graph

    def _argument_graph(self) -> tuple[pl.DataFrame, pl.DataFrame]:
        if (size := sum(self.counts.values())) > MOST_GRAPH_PAIRS:
            raise UsageError(
                f"an argument graph holds at most {MOST_GRAPH_PAIRS:,} pairs, not {size:,}; "
                "predict for fewer conversations, or write a table"
            )
        chunks = self._reader.chunks(replace(self._context, progress=silent))
        pairs = pl.concat(each.pairs.table.with_columns(each.beside[ORDER]) for each in chunks)
        return argument_graph(pairs.sort(ORDER).with_columns(self.table["relation", "confidence"]))

    def save(self, path: str | Path, *, force: bool = False) -> None:
        """Write the table as .csv or .parquet, or the argument graph as .graphml."""
        check_destination(Path(path), force=force)
        with output_file(path, self._reader.dataset.paths, force=force) as staged:
            if staged.suffix.lower() == ".graphml":
                write_graphml(staged, *self._argument_graph(), directed=True)
            else:
                write_table(self.scan(), staged)


def check_destination(path: Path, inputs: Iterable[Path] = (), *, force: bool = False) -> None:
    """Fail before the work, rather than after it, if predictions cannot be written to `path`."""
    if path.suffix.lower() not in _SUFFIXES:
        raise UsageError(f"cannot tell what to write to {path}; end it in {', '.join(_SUFFIXES)}")
    check_output_file(path, inputs, force=force)


def predict_all(
    probabilities: Callable[[Pairs, Context], Floats],
    reader: PairReader,
    execution: Execution,
    context: Context,
) -> Predictions:
    """Hold only one chunk for each thread at a time."""

    def predict_chunk(chunk: Chunk, own: Context) -> pl.DataFrame:
        chances = probabilities(chunk.pairs, own)
        table = chunk.pairs.table
        return chunk.beside.select(ORDER).with_columns(
            *(table[name] for name in _ID_COLUMNS if name in table.columns),
            relation=pl.Series(RELATIONS).gather(chances.argmax(axis=1)),
            confidence=chances.max(axis=1).round(_DIGITS),
            **{f"p_{name}": chances[:, at].round(_DIGITS) for at, name in enumerate(RELATIONS)},
        )

    folder, done = context.temporary_folder(), 0
    files: list[Path] = []
    chunks = reader.chunks(context)
    while wave := list(islice(chunks, context.threads)):
        for table in execution.map(predict_chunk, wave, context, "Chunks"):
            files.append(folder / str(len(files)))
            table.write_parquet(files[-1], compression="lz4", statistics=False)
            done += table.height
        context.progress("Pairs", done, None)
    context.progress("Pairs", done, done)
    rows = pl.scan_parquet(files, glob=False, hive_partitioning=False)
    return Predictions(rows if reader.in_input_order else rows.sort(ORDER), reader, context)
