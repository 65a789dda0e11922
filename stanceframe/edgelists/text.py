"""Read Gset files and edge lists."""

import csv
from pathlib import Path

import numpy as np
import polars as pl

from stanceframe.data.arrays import Floats
from stanceframe.edgelists.edges import EdgeList, check_size
from stanceframe.edgelists.layout import UNWEIGHTED, Layout, find_layout
from stanceframe.errors import InputError
from stanceframe.plugin.context import Context

_SAMPLED_LINES = 200
_LONGEST_SHOWN = 60
# No text file holds this character.
_FIELD_END = "\0"
# In a list this short, the first edge often looks like counts or a header by chance.
_FEW_EDGES = 4
# The attributes that networkx's write_edgelist puts after each edge.
_ATTRIBUTES = r" \{('.*)?\}$"


def read_edge_text(text: str, path: Path, weight: str | None, context: Context) -> EdgeList:
    lines = _content_lines(text)
    if lines.is_empty():
        raise InputError(f"{path} is empty; write an edge on each line: source, target, weight")
    if lines["text"].head(_SAMPLED_LINES).str.contains(_ATTRIBUTES).all():
        lines, weight = _with_attribute(lines, weight, path), None
    try:
        layout = find_layout(lines["text"].head(_SAMPLED_LINES).to_list(), path, weight)
    except csv.Error as error:
        raise InputError(f"{path} is not a list of edges: {error}") from None
    if layout.weight is None and layout.width > 2:
        context.note(UNWEIGHTED)
    body = lines[layout.skip :]
    if layout.counts:
        return _Rows(body, layout, path).numbered(*layout.counts)
    if layout.skip:
        # Files that were joined end to end repeat their header.
        body = body.filter(pl.col("text") != lines["text"][layout.skip - 1])
    if body.is_empty():
        raise InputError(f"{path} has a header but no edge")
    rows = _Rows(body, layout, path)
    if counts := rows.counts():
        return _Rows(body[1:], layout, path).numbered(*counts)
    edges = rows.named()
    if not layout.skip and layout.weight is None and _starts_apart(edges):
        context.note("the first line was read as an edge; if it is a header, name it source,target")
    folded = pl.Series(edges.nodes).str.normalize("NFKC").str.to_lowercase()
    context.note(
        "names differ from another only in case or Unicode form, and stay separate nodes",
        len(folded) - folded.n_unique(),
    )
    return edges


def _starts_apart(edges: EdgeList) -> bool:
    """Whether the first edge joins two names that no other edge has, as a header would."""
    if len(edges.weights) <= _FEW_EDGES:
        return False
    first = [edges.sources[0], edges.targets[0]]
    return not (np.isin(edges.sources[1:], first).any() or np.isin(edges.targets[1:], first).any())


def _content_lines(text: str) -> pl.DataFrame:
    """The `number` and `text` of each line that is neither blank nor a comment."""
    line = pl.col("text")
    ending = "\n" if "\n" in text else "\r"
    lines = pl.DataFrame({"text": [text]}).select(line.str.split(ending).explode())
    lines = lines.with_row_index("number", 1).with_columns(line.str.strip_chars_end("\r\x1a"))
    # Where a second node is a hashtag, a line that starts with one is an edge.
    has_tags = (
        "#" in text and lines["text"].str.contains(r'^[^#%].*[,;\t|"]#\w|^#?\w+[,;\t| ]#\w').any()
    )
    comment = r"%|#(\W|$)" if has_tags else "[#%]"
    return lines.filter(~line.str.contains(rf'^([\s,;|"]*$|\s*({comment})|sep=.$)'))


def _with_attribute(lines: pl.DataFrame, weight: str | None, path: Path) -> pl.DataFrame:
    """Turn `a b {'weight': 2}` into `a b 2`."""
    line = pl.col("text")
    pattern = rf"'{pl.escape_regex(weight or 'weight')}': (?:np\.\w+\()?([^,)}}]+)"
    if weight and not lines["text"].str.contains(pattern).any():
        raise InputError(f"no edge of {path} has the attribute {weight!r}")
    value = line.str.extract(pattern).fill_null("1")
    return lines.with_columns(pl.concat_str(line.str.replace(_ATTRIBUTES, " "), value))


class _Rows:
    """The fields of the lines that hold edges."""

    def __init__(self, lines: pl.DataFrame, layout: Layout, path: Path) -> None:
        self._lines, self._layout, self._path = lines, layout, path
        fields = self._split()
        self._refuse(fields[:, -1].is_not_null(), f"has more than {layout.width} fields")
        self._ends = fields[:, layout.source], fields[:, layout.target]
        self._refuse(self._ends[0].is_null() | self._ends[1].is_null(), "does not name two nodes")
        self._weights = np.ones(len(lines))
        if layout.weight is not None:
            self._weights = self._numbers(fields[:, layout.weight])

    def numbered(self, n_nodes: int, n_edges: int) -> EdgeList:
        check_size(n_nodes, str(self._path))
        if len(self._lines) != n_edges:
            raise InputError(
                f"{self._path} starts as a Gset file of {n_edges:,} edges, but has "
                f"{len(self._lines):,}; if it is whole, correct or remove its first line"
            )
        ends = [each.cast(pl.Float64, strict=False) for each in self._ends]
        known = [each.is_between(1, n_nodes) & (each % 1 == 0) for each in ends]
        self._refuse(~(known[0] & known[1]), f"has a node that is not from 1 to {n_nodes}")
        sources, targets = (each.cast(pl.Int32).to_numpy() - 1 for each in ends)
        return EdgeList(range(1, n_nodes + 1), sources, targets, self._weights)

    def named(self) -> EdgeList:
        sources, targets = self._ends
        # pandas writes 12 as 12.0 in a column that once had a blank.
        if all(each.str.contains(r"^-?\d+(\.0+)?$").all() for each in self._ends):
            sources, targets = (each.str.replace(r"\.0+$", "") for each in self._ends)
        return EdgeList.from_names(sources, targets, self._weights)

    def counts(self) -> tuple[int, int] | None:
        """The numbers of nodes and edges, if the first line holds those and not an edge."""
        if self._layout.skip or self._layout.width > 2 or len(self._lines) <= _FEW_EDGES:
            return None
        sources, targets = (each.cast(pl.Int64, strict=False) for each in self._ends)
        n_nodes, n_edges = sources[0], targets[0]
        ends = pl.concat([sources[1:], targets[1:]])
        if n_edges != len(self._lines) - 1 or not n_nodes or ends.has_nulls():
            return None
        if not ends.is_between(0, n_nodes).all():
            return None
        self._refuse(
            pl.int_range(len(self._lines), eager=True).eq(0) & (n_edges <= n_nodes or 0 in ends),
            "may count the nodes and edges, or be an edge; remove it, or put the header "
            "source target above it",
        )
        return n_nodes, n_edges

    def _split(self) -> pl.DataFrame:
        """A column for each field and one for all that is left over. Empty fields are null."""
        separator, text = self._layout.separator, self._lines["text"]
        if separator == " ":
            text = text.str.strip_chars().str.replace_all(r"\s{2,}|[^\S ]", " ")
        width = self._layout.width
        if text.str.contains('"', literal=True).any():
            text, separator = self._without_quotes(text), _FIELD_END
        parts = text.str.split(separator)
        surplus = parts.list.slice(width).list.join("")
        columns = [*(parts.list.get(place, null_on_oob=True) for place in range(width)), surplus]
        return pl.DataFrame(
            [
                each.str.strip_chars().replace("", None).alias(str(place))
                for place, each in enumerate(columns)
            ]
        )

    def _without_quotes(self, text: pl.Series) -> pl.Series:
        """Put `_FIELD_END` between the fields. Only quotes that matter need the slow parser."""
        separator = pl.escape_regex(self._layout.separator)
        field = f'("[^"{separator}]*"|[^"{separator}]*)'
        hard = (~text.str.contains(f"^{field}({separator}{field})*$")).arg_true()
        parsed = map(self._parsed, text[hard], self._lines["number"][hard])
        plain = text.str.replace_many(['"', self._layout.separator], ["", _FIELD_END])
        return plain.scatter(hard, pl.Series(map(_FIELD_END.join, parsed), dtype=pl.String))

    def _parsed(self, line: str, number: int) -> list[str]:
        line, separator = line.rstrip(" "), self._layout.separator
        try:
            return next(csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True))
        except csv.Error:
            fault = "has a quotation mark out of place, or a line break inside quotes"
            raise self._error(number, line, fault) from None

    def _numbers(self, text: pl.Series) -> Floats:
        self._refuse(text.is_null(), "has no weight, as other lines do")
        numbers = text.cast(pl.Float64, strict=False)
        if numbers.has_nulls():
            text = text.str.replace("\u2212", "-", literal=True)
            if not text.str.contains(r"^[-+]?(0,\d+|\d+,(\d\d?|\d{4,}))$").any():
                self._refuse(
                    text.str.contains(r"^[-+]?[1-9]\d{0,2},\d{3}$"),
                    "has a comma that may mark decimals or thousands; write the weight without it",
                )
            if text.str.contains(".", literal=True).any():
                self._refuse(
                    text.str.contains(",", literal=True),
                    "has a comma, where the weights also use points; keep one mark, for decimals",
                )
            numbers = text.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
        self._refuse(~numbers.is_finite(), "has a weight that is not a plain, finite number")
        return numbers.to_numpy()

    def _refuse(self, faulty: pl.Series, fault: str) -> None:
        """Report the first line that is faulty, or of which that cannot be told."""
        found = self._lines.filter(faulty.fill_null(True))
        if len(found):
            raise self._error(found["number"][0], found["text"][0], fault)

    def _error(self, number: int, line: str, fault: str) -> InputError:
        return InputError(f"{self._path}, line {number} ({line[:_LONGEST_SHOWN]!r}) {fault}")
