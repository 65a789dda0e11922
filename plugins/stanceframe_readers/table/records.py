"""Read JSON, JSON Lines and XML as a table of text."""

from collections.abc import Collection, Iterator, Sequence
from itertools import chain
from pathlib import Path
from types import NoneType
from typing import Any
from xml.etree import ElementTree

import polars as pl

from stanceframe import Context, InputError
from stanceframe_readers.files import whole
from stanceframe_readers.jsonfiles import batches
from stanceframe_readers.posts import Row, text_series
from stanceframe_readers.table.headers import ROW, distinct_names, known_names
from stanceframe_readers.table.nesting import find_posts, is_table

# Objects within a row become columns down to this depth, unless their keys are data.
FLATTENED_DEPTH = 5
_MOST_FIELDS = 200


def read_json(
    path: Path, named: Collection[str], partial: bool, context: Context
) -> Iterator[pl.DataFrame]:
    for numbers, rows in batches(path, Row, context, partial):
        is_document = list(numbers[:2]) == [1]
        if found := find_posts(rows, numbers, named):
            rows, numbers = found
        elif is_document:
            rows = _unwrapped(rows[0], named)
        yield _frame(rows, range(1, len(rows) + 1) if is_document else numbers)


def read_xml(path: Path, named: Collection[str]) -> pl.DataFrame:
    """A row for each child of the root, with its tag in the column `element`."""
    try:
        root = ElementTree.fromstring(whole(path))
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise InputError(f"{path} is not valid XML ({error}); export it again") from None
    rows = [_fields(each) | {"element": _local(each.tag)} for each in root]
    if known_names(chain.from_iterable(rows), named) < 2:
        raise InputError(
            f"{path} is XML in an unknown format (<{_local(root.tag)}>); "
            "export a table with a row for each post"
        )
    return _frame(rows, range(1, len(rows) + 1))


def _fields(element: ElementTree.Element, depth: int = FLATTENED_DEPTH) -> Row:
    children = {
        _local(each.tag): _fields(each, depth - 1)
        if depth and (len(each) or each.attrib)
        else each.text
        for each in element
    }
    return children | {_local(name): value for name, value in element.attrib.items()}


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _unwrapped(value: Row, named: Collection[str]) -> list[Any]:
    """The rows of an object, in the shapes that pandas and web services write."""
    parts = list(value.values())
    if tables := list(filter(is_table, parts)):
        best: list[Row] = max(tables, key=lambda rows: known_names(rows[0], named))
        return best
    names, rows = value.get("columns"), value.get("data")
    if isinstance(names, list) and isinstance(rows, list) and set(map(type, rows)) == {list}:
        return [dict(zip(map(str, names), row, strict=False)) for row in rows]
    kinds = set(map(type, parts))
    if kinds == {list} and len(set(map(len, parts))) == 1:
        return [dict(zip(value, row, strict=True)) for row in zip(*parts, strict=True)]
    if kinds == {dict} and (all(map(str.isdigit, value)) or known_names(parts[0], named) >= 2):
        return parts
    if kinds == {dict}:
        return [{name: column.get(row) for name, column in value.items()} for row in parts[0]]
    return [value]


def _frame(rows: list[Row], numbers: Sequence[int]) -> pl.DataFrame:
    columns = dict(_columns(rows))
    series = map(text_series, distinct_names(columns), columns.values())
    return pl.DataFrame([pl.Series(ROW, numbers, pl.UInt32), *series])


def _columns(rows: list[Row], path: tuple[str, ...] = ()) -> Iterator[tuple[str, list[Any]]]:
    """An object in a row gives columns such as `user.name`."""
    for name in dict.fromkeys(chain.from_iterable(rows)):
        values = [row.get(name) for row in rows]
        kinds = set(map(type, values)) - {NoneType}
        if kinds == {dict} and len(path) + 1 < FLATTENED_DEPTH:
            objects = [each or {} for each in values]
            if len(set(chain.from_iterable(objects))) <= _MOST_FIELDS:
                yield from _columns(objects, (*path, name))
                continue
        if name == "text" and list in kinds:
            values = list(map(_joined_text, values))
        yield ".".join((*path, name)), values


def _joined_text(text: Any) -> Any:
    """Telegram gives formatted text as a list of strings and of objects that have a `text`."""
    if not isinstance(text, list):
        return text
    return "".join(str(each.get("text", "") if isinstance(each, dict) else each) for each in text)
