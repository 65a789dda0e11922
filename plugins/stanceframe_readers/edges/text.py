"""Read Gset files and edge lists, which may have comments, spaces for commas, and no header."""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import polars as pl

from stanceframe import InputError
from stanceframe_readers.table.aliases import key_of, keys_of
from stanceframe_readers.table.delimited import SAMPLE_CHARACTERS, Dialect, find_dialect, read_rows
from stanceframe_readers.table.headers import distinct_names

# Names for the two ends that would mean something else in a table of posts.
OTHER_ENDS = {"source": ["u", "i", "parent"], "target": ["v", "j", "child"]}

_SAMPLED_ROWS = 200
_NUMBER = re.compile(r"[-+\u2212(]?\.?\d[\d.,eE+\-)]*|[-+]?(nan|inf)", re.IGNORECASE)
_NUMBERED = re.compile(r"\s*\d+\s+\d+(\s+[-+\d.,eE]+)?\s*")
# What networkx's write_edgelist puts after each edge.
_ATTRIBUTES = r"(?m) \{('.*)?\}$"

Rows = Sequence[list[str]]


def read_edge_list(
    path: Path, blocks: Iterator[str], weight: str | None
) -> tuple[Iterator[pl.DataFrame], bool]:
    """The rows, and whether a header names their columns. Else they are source, target, weight."""
    first = next(blocks, "")
    if "\0" in first:
        raise InputError(f"{path} is not text; save its edges as CSV in UTF-8")
    text = _without_comments(first[:SAMPLE_CHARACTERS], weight, path)
    start = _edited(first, text)
    lines = [line for line in start[:SAMPLE_CHARACTERS].split("\n") if line.strip()]
    if not lines:
        raise InputError(f"{path} is empty; write an edge on each line: source, target, weight")
    dialect = _dialect(lines[:_SAMPLED_ROWS])
    if dialect.separator == " ":
        text = text.str.replace_all(r"[ \t]{2,}|\t", " ").str.replace_all(r"(?m)^ | $", "")
        start = _edited(first, text)
    stream = io.StringIO(start[:SAMPLE_CHARACTERS].replace("\r", " "))
    rows = [[cell.strip() for cell in row] for row in islice(dialect.rows(stream), _SAMPLED_ROWS)]
    skipped = _header_rows(rows, path)
    stream.seek(0)
    list(islice(dialect.rows(stream), skipped))
    names = distinct_names(rows[skipped - 1]) if skipped else _unnamed_columns(rows, path)
    body = chain([start[stream.tell() :]], (_edited(block, text) for block in blocks))
    return read_rows(path, body, dialect, names, skipped + 1), bool(skipped)


def has_attributes(sample: str) -> bool:
    return bool(re.search(_ATTRIBUTES, sample))


def _edited(block: str, text: pl.Expr) -> str:
    return str(pl.DataFrame({"text": [block]}).select(text).item())


def _without_comments(sample: str, weight: str | None, path: Path) -> pl.Expr:
    """Comments become blank lines, which keeps the numbers of the others."""
    # Where a second node is a hashtag, a line that starts with one is an edge.
    has_tags = re.search(r'(?m)^[^#%\n].*[,;\t|"]#\w|^#?\w+[,;\t| ]#\w', sample)
    comment = r"%|#([^\w\n]|$)" if has_tags else "[#%]"
    text = pl.col("text").str.replace_all(rf"(?m)^[ \t]*({comment}).*|^sep=.$|\x1a", "")
    if not has_attributes(sample):
        return text
    if weight and f"'{weight}':" not in sample:
        raise InputError(f"no edge of {path} has the attribute {weight!r}")
    value = rf"(?m) \{{.*'{pl.escape_regex(weight or 'weight')}': (?:np\.\w+\()?([^,)}}]+).*"
    return text.str.replace_all(value, " ${1}").str.replace_all(_ATTRIBUTES, " 1")


def _dialect(lines: list[str]) -> Dialect:
    """Spaces part the fields where nothing else does, or where all fields are numbers."""
    dialect, _, _ = find_dialect("\n".join(lines), ())
    edges = lines if _NUMBERED.fullmatch(lines[0]) else lines[1:]
    are_numbered = all(map(_NUMBERED.fullmatch, edges)) and any(" " in line for line in edges)
    split = sum(len(row) > 1 for row in dialect.rows(line.replace("\r", " ") for line in lines))
    return (
        replace(dialect, separator=" ", padded=False)
        if are_numbered or 2 * split <= len(lines) - 1 or not split
        else dialect
    )


def _header_rows(rows: Rows, path: Path) -> int:
    """How many rows the header and any title take. Nodes may have a header's names, but recur."""
    ends = [keys_of(role) | set(names) for role, names in OTHER_ENDS.items()]
    for place, row in enumerate(rows):
        has_ends = all(not keys.isdisjoint(map(key_of, row)) for keys in ends)
        if has_ends and not any(map(_NUMBER.fullmatch, row)) and not _recurs(row, rows):
            return place + 1
    # A title has one cell.
    place = next((place for place, row in enumerate(rows) if sum(map(bool, row)) > 1), 0)
    row, below = rows[place], [each for each in rows[place + 1 :] if any(each)]
    if _is_matrix(row, below):
        raise InputError(
            f"{path} is an adjacency matrix; write an edge on each line (source, target, weight), "
            "or save it as Matrix Market"
        )
    if not below or any(map(_NUMBER.fullmatch, row)):
        return 0
    for column, name in enumerate(row):
        if name and all(_NUMBER.fullmatch(each[column]) for each in below if each[column:]):
            return place + 1
    if not _recurs(row, rows) and 2 * sum(_recurs(each, below) for each in below) > len(below):
        raise InputError(
            f"{path}, row {place + 1}: {' and '.join(map(repr, row[:2]))} are in no other row, so "
            "this could be a header or an edge; make the first line source,target"
        )
    return 0


def _is_matrix(top: list[str], below: Rows) -> bool:
    """Whether the rows are labelled as the columns are. R leaves out the corner's cell."""
    labels = [row[0] for row in below]
    return len(labels) > 1 and len(below[0]) > len(labels) and labels in (top, top[1:])


def _recurs(row: list[str], rows: Rows) -> bool:
    names = set(row) - {""}
    return any(each != row and not names.isdisjoint(each[:2]) for each in rows)


def _unnamed_columns(rows: Rows, path: Path) -> list[str]:
    width = max((place for row in rows for place, cell in enumerate(row, 1) if cell), default=0)
    if width > 3:
        raise InputError(
            f"{path} has rows of {width} fields; give it a header with source, target and "
            "weight, and put quotes around a name that holds the separator"
        )
    return ["source", "target", "weight"][: max(width, 2)]
