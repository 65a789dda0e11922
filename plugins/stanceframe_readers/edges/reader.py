"""Read a graph file as a table of links, with its weights as they are written."""

import io
import re
import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated
from xml.etree.ElementTree import ParseError

import polars as pl
import polars.selectors as cs

from stanceframe import Context, InputError, Reader, Source, UsageError
from stanceframe.toolkit import matrix_links
from stanceframe_readers.edges.text import OTHER_ENDS, has_attributes, read_edge_list
from stanceframe_readers.encoding import read_text, text_blocks
from stanceframe_readers.files import format_suffix, head
from stanceframe_readers.platforms.tables import text_table
from stanceframe_readers.posts import blank_as_null, counted
from stanceframe_readers.spooling import Spool, is_empty
from stanceframe_readers.table.aliases import key_of
from stanceframe_readers.table.faults import first_fault
from stanceframe_readers.table.filler import without_filler
from stanceframe_readers.table.formats import BINARY_STARTS, Scanner, flat_table
from stanceframe_readers.table.headers import FILE, ROW
from stanceframe_readers.table.identifiers import with_identifiers
from stanceframe_readers.table.numbers import with_numbers
from stanceframe_readers.table.roles import Header

_MOST_NODES = 20_000_000
# In a list this short, the first edge often looks like Gset's counts by chance.
_FEW_EDGES = 4
_SUFFIXES = (".graphml", ".mtx", ".edgelist", ".edges", ".gexf", ".gml")
_OTHER_FORMATS = {
    "GEXF": r"\s*(<\?xml.*?>\s*)?<gexf",
    "Pajek": r"(?i)\s*\*(vertices|network)\b",
    "GML": r"\s*(Creator .*\s+)?(Version .*\s+)?graph\s*\[",
    "DOT": r"\s*(strict )?(di)?graph\b.*\{",
    "JSON": r'\s*(\{\s*"|\[\s*[\[{])',
}
_USUAL_NAMES = ("source", "sourceid", "from", "src", "sender", "node1", "vertex1", "u", "i", "kind")
_ENDS = pl.col("source", "target")


@dataclass(kw_only=True)
class Edges(Reader):
    """Where the format lists the nodes, `Source.names` has them all, with or without an edge."""

    weight: Annotated[str | None, "The column or attribute that holds the weights."] = None

    def recognises(self, path: Path) -> bool:
        return path.is_file() and format_suffix(path) in _SUFFIXES

    def example_input(self, folder: Path) -> Path:
        (folder / "graph.edges").write_text("ann bo 2\nbo cy 1\ncy di 1\n")
        return folder / "graph.edges"

    def read(self, paths: Sequence[Path], context: Context) -> Source:
        if paths[1:] or paths[0].is_dir():
            raise UsageError("this reader takes one graph file; for tables, use reader=table")
        path = paths[0]
        if format_suffix(path) == ".parquet" or head(path, 6).startswith(BINARY_STARTS):
            return self._links(Scanner(context, Spool(context)).scan(path), str(path), context)
        # Zero bytes lie between the letters in UTF-16.
        start = head(path).replace(b"\0", b"").decode("ascii", "ignore")
        for name, pattern in _OTHER_FORMATS.items():
            if re.match(pattern, start):
                raise InputError(f"{path} is in {name}; save it as an edge list or as GraphML")
        if re.match(r"\s*<(\?xml|!--|!DOCTYPE|graphml)", start):
            return self._graphml(path, context)
        if start.startswith("%%MatrixMarket"):
            return _matrix_market(path)
        repairs: Counter[str] = Counter()
        frames, has_header = read_edge_list(path, text_blocks(path, context), self.weight)
        table = Spool(context).keep(without_filler(frames, repairs))
        if self.weight and not has_header and not has_attributes(start):
            raise InputError(f"{path} has no column {self.weight!r}; it has no header")
        if not has_header and (counts := _gset_counts(table, path)):
            return _gset(table, counts, path)
        if is_empty(table):
            raise InputError(f"{path} has a header but no edge")
        source = (self if has_header else Edges())._links(table, str(path), context)
        return replace(source, repairs=counted(repairs))

    def read_frame(self, frame: pl.LazyFrame, context: Context) -> Source:
        return self._links(flat_table(frame), "the data frame", context)

    def _links(self, table: pl.LazyFrame, place: str, context: Context) -> Source:
        header = Header(place, table, last_resort=OTHER_ENDS)
        columns = self._columns(header)
        if "weight" not in columns and header.names[2:]:
            context.note("no column is named weight, so each edge counts 1; --weight names one")
        return Source(_checked(table, columns, place).drop(ROW, FILE), "links")

    def _columns(self, header: Header) -> dict[str, str]:
        """By name, or else by order."""
        weights = (
            header.among([key_of(self.weight)]) if self.weight else header.columns_for("weight")
        )
        listed = f"its columns are {', '.join(header.names)}"
        if self.weight and not weights:
            raise InputError(f"{header.place} has no column {self.weight!r}; {listed}")
        ends = header.columns_for("source")[:1] + header.columns_for("target")[:1]
        # With other names than the usual, as in user1, user2, replies, a third is the weight.
        is_ordered = ends == header.names[:-1] and not header.among(_USUAL_NAMES)
        if len(ends) < 2 or is_ordered:
            # A column with no name holds the row numbers that pandas and R write.
            ends = [n for n in header.names if n not in weights and not re.match(r"column \d+$", n)]
        names = ends + weights[:1]
        if len(ends) < 2 or len(names) > 3:
            raise InputError(f"{header.place} has no columns source and target; {listed}")
        columns = dict(zip(("source", "target", "weight"), names, strict=False))
        return columns | dict(zip(["kind"], header.among(["kind"]), strict=False))

    def _graphml(self, path: Path, context: Context) -> Source:
        import networkx as nx

        text = read_text(path).lstrip()
        if len(re.findall(r"<graph[\s>]", text)) > 1:
            raise InputError(f"{path} holds several graphs, or nested ones; save one flat graph")
        try:
            with warnings.catch_warnings(action="ignore"):
                graph = nx.parse_graphml(text, force_multigraph=True)
        except (ParseError, nx.NetworkXError, ValueError, KeyError) as error:
            raise InputError(f"{path} is not valid GraphML ({error}); export it again") from None
        edges = [(u, v, graph.graph["edge_default"] | data) for u, v, data in graph.edges.data()]
        keys = {key_of(key): key for *_, data in edges for key in data}
        weight = keys.get(key_of(self.weight or "weight"))
        if self.weight and weight is None:
            raise InputError(f"no edge of {path} has {self.weight!r}")
        columns = ["source", "target", "weight", "kind"]
        rows = [(u, v, data.get(weight, 1), data.get("kind")) for u, v, data in edges]
        source = Edges()._links(flat_table(text_table(rows, columns)), str(path), context)
        return replace(source, names=_nodes(pl.Series(list(graph), dtype=pl.String)))


def _checked(table: pl.LazyFrame, columns: dict[str, str], place: str) -> pl.LazyFrame:
    renamed = (cs.by_name(name).alias(role) for role, name in columns.items())
    table = with_identifiers(table.select(ROW, pl.lit(place).alias(FILE), *renamed), columns)
    table = table.with_columns(
        blank_as_null(cs.by_name("source", "target") & cs.string()).name.keep()
    )
    if "weight" in columns:
        table = with_numbers(table, "weight", columns)
    table = table.collect().lazy()
    for role in columns.keys() - {"kind"}:
        if fault := first_fault(table, role, pl.col(role).is_null(), columns):
            raise InputError(f"{fault.rpartition(':')[0]} is empty; give the edge its {role}")
    return table


def _gset_counts(table: pl.LazyFrame, path: Path) -> tuple[int, int] | None:
    """The numbers of nodes and edges, if the first row holds those and not an edge."""
    numbers = table.select(_ENDS.cast(pl.Int64, strict=False), pl.col("^weight$")).collect()
    first, edges = numbers[:1].to_dicts(), numbers[1:]
    if not first or None in (counts := (first[0]["source"], first[0]["target"])):
        return None
    if "weight" in numbers:
        return counts if first[0]["weight"] is None and edges["weight"].count() else None
    ends = pl.concat([edges["source"], edges["target"]])
    if counts[1] != edges.height or 0 < edges.height < _FEW_EDGES or ends.has_nulls():
        return None
    if not ends.is_between(0, counts[0]).all():
        return None
    if edges.height and (counts[1] <= counts[0] or 0 in ends):
        raise InputError(
            f"{path}: the first row may count the nodes and edges, or be an edge; "
            "remove it, or put the header source target above it"
        )
    return counts


def _gset(table: pl.LazyFrame, counts: tuple[int, int], path: Path) -> Source:
    nodes, n_edges = _numbered_nodes(counts[0], path), counts[1]
    columns = {name: name for name in table.collect_schema() if name != ROW}
    table = _checked(table.slice(1), columns, str(path))
    if (found := table.select(pl.len()).collect().item()) != n_edges:
        raise InputError(
            f"{path} starts as a Gset file of {n_edges:,} edges, but has {found:,}; "
            "if it is whole, correct or remove its first line"
        )
    for end in ("source", "target"):
        is_node = pl.col(end).cast(pl.Int64, strict=False).is_between(1, counts[0])
        if fault := first_fault(table, end, ~is_node.fill_null(False), columns):
            raise InputError(f"{fault} is not from 1 to {counts[0]}")
    return Source(table.drop(ROW, FILE).with_columns(_ENDS.cast(pl.Int64)), "links", names=nodes)


def _matrix_market(path: Path) -> Source:
    from scipy.io import mmread

    try:
        matrix = mmread(io.StringIO(read_text(path)), spmatrix=False)
    except (ValueError, OverflowError) as error:
        raise InputError(f"{path} is not valid Matrix Market ({error}); export it again") from None
    nodes = _numbered_nodes(matrix.shape[0], path)
    return Source(matrix_links(matrix).lazy().with_columns(_ENDS + 1), "links", names=nodes)


def _numbered_nodes(count: int, path: Path) -> pl.LazyFrame:
    if count > _MOST_NODES:
        raise InputError(f"{path} has {count:,} nodes; the limit is {_MOST_NODES:,}")
    return _nodes(pl.int_range(1, count + 1, eager=True))


def _nodes(nodes: pl.Series) -> pl.LazyFrame:
    return pl.LazyFrame({"speaker": nodes}).with_columns(name=pl.lit(None, pl.String))
