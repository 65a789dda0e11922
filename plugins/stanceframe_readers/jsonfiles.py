"""Parse JSON documents and JSON Lines into typed records, with errors that name the place."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np

from stanceframe import Context, InputError
from stanceframe_readers.files import (
    MAX_LINE_BYTES,
    format_suffix,
    head,
    line_blocks,
    opened,
    whole,
)

Batch = tuple[Sequence[int], list[Any]]
Partial = Annotated[bool, "Leave out a last line of JSON Lines that is cut short."]

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")

_FAULTS = (msgspec.MsgspecError, UnicodeDecodeError, RecursionError)
# Half of an emoji, as left where a platform cut a text short. Whole pairs and escaped
# backslashes are matched too, so that they are stepped over.
_SURROGATES = re.compile(
    rb"(\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2})|\\ud[89a-f][0-9a-f]{2}", re.IGNORECASE
)
# Python's json writes NaN for a missing number. Strings are matched so as to be stepped over.
_NOT_NUMBERS = re.compile(rb'("(?:[^"\\]++|\\.)*+"?)|NaN|-?Infinity')


def json_start(path: Path) -> bytes:
    """The start of a file if it starts as JSON does, and otherwise nothing."""
    start = head(path).removeprefix(BOM_UTF8).lstrip()
    return start if start.startswith((b"{", b"[")) else b""


def has_keys(start: bytes, keys: str) -> bool:
    """Whether the JSON has each of the space-separated keys; "a|b" is either."""
    return all(re.search(rf'"(?:{key})"\s*:'.encode(), start) for key in keys.split())


def read_document(path: Path, kind: Any) -> Any:
    """The file's one JSON value, as the msgspec type `kind`."""
    values = _decode(whole(path).removeprefix(BOM_UTF8), kind, path)
    if len(values) != 1:
        raise InputError(f"{path} should hold one JSON value, but holds {len(values)}")
    return values[0]


def batches(path: Path, kind: Any, context: Context, partial: bool = False) -> Iterator[Batch]:
    """The records of a file that holds one, a list of them, or one a line, with their numbers.

    With `partial`, a last line that is cut short is left out.
    """
    for numbers, values in _values(path, kind | list[kind], context, partial):
        if list in set(map(type, values)):
            lists = [value if isinstance(value, list) else [value] for value in values]
            values = [record for each in lists for record in each]
            lines = [number for number, each in zip(numbers, lists, strict=True) for _ in each]
            numbers = range(1, len(values) + 1) if list(numbers) == [1] else lines
        if values:
            yield numbers, values


def _values(path: Path, kind: Any, context: Context, partial: bool) -> Iterator[Batch]:
    if not _is_json_lines(path):
        values = _decode(whole(path).removeprefix(BOM_UTF8), kind, path)
        yield range(1, len(values) + 1), values
        return
    first = 1
    for block in line_blocks(path, context):
        block = block.removeprefix(BOM_UTF8)
        count = _line_count(block)
        try:
            values = _decoder(kind).decode_lines(block)
        except _FAULTS:
            values = []
        if len(values) == count:
            yield range(first, first + count), values
        else:
            # A blank line or a fault: go line by line to learn the numbers.
            lines = list(enumerate(block.split(b"\n"), first))
            if _is_cut_short(lines[-1][1]):
                if not partial:
                    raise InputError(
                        f"{path}, line {lines[-1][0]} is cut short; export the file again or, to "
                        "read the lines before it, set reader.partial=true"
                    )
                context.note("last lines left out, as they are cut short", 1)
                lines.pop()
            found = [(n, each) for n, line in lines for each in _decode(line, kind, path, n)]
            yield [number for number, _ in found], [value for _, value in found]
        first += count


def _is_cut_short(line: bytes) -> bool:
    try:
        msgspec.json.decode(line, type=msgspec.Raw)
    except _FAULTS as error:
        return bool(line.strip()) and "truncated" in str(error)
    return False


def _line_count(block: bytes) -> int:
    """NumPy counts several times faster than `bytes.count`, and frees the GIL."""
    ends = np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n"))
    return int(ends) + (not block.endswith(b"\n"))


def _is_json_lines(path: Path) -> bool:
    """Whether the file's second line starts a value of its own, whatever its name says."""
    with opened(path) as (content, _):
        lines = (
            line for line in iter(lambda: content.readline(MAX_LINE_BYTES), b"") if line.strip()
        )
        first = next(lines, b"")
        if len(first) == MAX_LINE_BYTES:
            return format_suffix(path) != ".json"
        first, second = first.removeprefix(BOM_UTF8).strip(), next(lines, b"")
    if first.endswith((b"}", b"]")):
        return second.lstrip().startswith((b"{", b"["))
    return first.startswith(b'{"') and second.startswith(b'{"') and not first.endswith((b"[", b","))


@cache
def _decoder(kind: Any) -> Any:
    return msgspec.json.Decoder(kind)


def _decode(data: bytes, kind: Any, path: Path, line: int | None = None) -> list[Any]:
    """The values that follow each other in `data`."""
    try:
        try:
            values: list[Any] = _decoder(kind).decode_lines(data)
        except msgspec.DecodeError:
            mended = _SURROGATES.sub(lambda match: match[1] or rb"\ufffd", data)
            mended = _NOT_NUMBERS.sub(lambda match: match[1] or b"null", mended)
            values = _decoder(kind).decode_lines(mended.lstrip(b"\0"))
        return values
    except msgspec.ValidationError as error:
        fault = f"is not in this reader's format: {error}"
    except RecursionError:
        fault = "nests deeper than the limit of about 900 levels"
    except UnicodeDecodeError:
        fault = "is not UTF-8, as JSON must be; save it as UTF-8"
    except msgspec.DecodeError as error:
        mend = "save it as UTF-8" if b"\0" in data[:4] else "mend it, or export it again"
        fault = f"is not valid JSON ({error}); {mend}"
    raise InputError(f"{path}, line {line} {fault}" if line else f"{path} {fault}")
