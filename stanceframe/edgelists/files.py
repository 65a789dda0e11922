"""Open a graph file, and tell its format from what it holds."""

import gzip
import io
import re
import warnings
import zlib
from pathlib import Path
from xml.etree.ElementTree import ParseError

import polars as pl
from polars.exceptions import PolarsError

from stanceframe.edgelists.edges import EdgeList
from stanceframe.edgelists.tables import read_edge_table
from stanceframe.edgelists.text import read_edge_text
from stanceframe.errors import InputError
from stanceframe.io.decoding import encoding_of
from stanceframe.plugin.context import Context

_MOST_BYTES = 1 << 30
_XML = re.compile(r"\s*<(\?xml|!--|!DOCTYPE|graphml)")
_OTHER_FORMATS = {
    "GEXF": re.compile(r"\s*(<\?xml.*?>\s*)?<gexf"),
    "Pajek": re.compile(r"\s*\*(vertices|network)\b", re.IGNORECASE),
    "GML": re.compile(r"\s*(Creator .*\s+)?(Version .*\s+)?graph\s*\["),
    "DOT": re.compile(r"\s*(strict )?(di)?graph\b.*\{"),
    "JSON": re.compile(r'\s*(\{\s*"|\[\s*[\[{])'),
}


def read_graph(path: Path, weight: str | None, context: Context) -> EdgeList:
    """Read Parquet, or a Gset file, edge list, GraphML or Matrix Market, which may be gzipped."""
    if path.suffix.lower() == ".parquet":
        return read_edge_table(_read_parquet(path), str(path), weight, context)
    text = _read_text(path)
    for name, start in _OTHER_FORMATS.items():
        if start.match(text):
            raise InputError(f"{path} is in {name}; save it as an edge list or as GraphML")
    if _XML.match(text):
        return _read_graphml(text, path, weight)
    if text.startswith("%%MatrixMarket"):
        return _read_matrix_market(text, path)
    return read_edge_text(text, path, weight, context)


def _read_parquet(path: Path) -> pl.DataFrame:
    try:
        return pl.read_parquet(path, glob=False)
    except (OSError, PolarsError) as error:
        raise InputError(f"cannot read {path}: {str(error).splitlines()[0]}") from None


def _read_text(path: Path) -> str:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            data = file.read(_MOST_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', '') or error}") from None
    if len(data) > _MOST_BYTES:
        raise InputError(
            f"{path} holds over {_MOST_BYTES >> 30} GiB; pass a SciPy matrix in Python"
        )
    encoding = encoding_of(data)
    if encoding is None or "\0" in (text := data.decode(encoding)):
        raise InputError(f"{path} is not text; save its edges as CSV in UTF-8")
    return text.removeprefix("\ufeff")


def _read_graphml(text: str, path: Path, weight: str | None) -> EdgeList:
    import networkx as nx

    if len(re.findall(r"<graph[\s>]", text)) > 1:
        raise InputError(f"{path} holds several graphs, or nested ones; save one flat graph")
    try:
        with warnings.catch_warnings(action="ignore"):
            graph = nx.parse_graphml(text.lstrip(), force_multigraph=True)
    except (ParseError, nx.NetworkXError, ValueError, KeyError) as error:
        raise InputError(f"{path} is not valid GraphML ({error}); export it again") from None
    return EdgeList.from_networkx(graph, weight, str(path))


def _read_matrix_market(text: str, path: Path) -> EdgeList:
    from scipy.io import mmread

    try:
        matrix = mmread(io.StringIO(text), spmatrix=False)
    except (ValueError, OverflowError) as error:
        raise InputError(f"{path} is not valid Matrix Market ({error}); export it again") from None
    edges = EdgeList.from_matrix(matrix)
    return EdgeList(range(1, len(edges.nodes) + 1), edges.sources, edges.targets, edges.weights)
