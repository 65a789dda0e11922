"""Read CSV and its kin as text, a block at a time."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path

import polars as pl

from stanceframe import InputError
from stanceframe_readers.files import MAX_LINE_BYTES, format_suffix
from stanceframe_readers.table.headers import (
    HEADER_ROWS,
    ROW,
    distinct_names,
    find_header,
    known_names,
)

_TABLE_SUFFIXES = (".csv", ".tsv", ".tab")
_SEPARATORS = ",\t;|"
SAMPLE_CHARACTERS = 1 << 18
_LENIENT_ROWS = 50_000
# A noncharacter stands for a carriage return in a text, where the csv module would end the row.
_RETURN = "\ufdd0"
# A field that opens with a quotation mark, but is not a quoted field on one line.
_LOOSE_QUOTE = re.compile(r'(?<![^\t\n])"(?!(?:[^"\t\n]++|"")*+"(?![^\t\n]))')


@dataclass(frozen=True)
class Dialect:
    separator: str
    # A space follows each separator.
    padded: bool = False
    quoted: bool = True

    def rows(self, lines: Iterable[str], strict: bool = False) -> Iterator[list[str]]:
        csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
        return csv.reader(
            lines,
            delimiter=self.separator,
            skipinitialspace=self.padded,
            quoting=csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE,
            strict=strict,
        )


def read_delimited(
    path: Path, blocks: Iterator[str], named: Collection[str]
) -> Iterator[pl.DataFrame]:
    """Frames with the header's names and `ROW`, which counts as a spreadsheet does."""
    text = next(blocks, "")
    if not text.strip():
        raise InputError(f"{path} is empty")
    if "\0" in text[:100].partition("\n")[0]:
        raise InputError(
            f"{path} is in an unknown format, or is UTF-16 with no byte order mark; "
            "for that, set reader.encoding=utf-16-le"
        )
    sample = text[:SAMPLE_CHARACTERS].replace("\r", " ")
    dialect, place, header = find_dialect(sample, named)
    if format_suffix(path) not in _TABLE_SUFFIXES and not _is_table(sample, dialect, header, named):
        raise InputError(f"{path} is in an unknown format; export a table with a row for each post")
    stream = io.StringIO(sample)
    list(islice(dialect.rows(stream), place + 1))
    body = text[stream.tell() :]
    if dialect.separator == "\t" and _is_unquoted(body, len(header)):
        dialect = replace(dialect, quoted=False)

    if _has_row_names(body, dialect, len(header)):
        header = ["", *header]

    yield from read_rows(path, chain([body], blocks), dialect, distinct_names(header), place + 2)


def read_rows(
    path: Path, blocks: Iterator[str], dialect: Dialect, names: list[str], row: int
) -> Iterator[pl.DataFrame]:
    """The rows of a text that has no header, numbered from `row`."""
    yield pl.DataFrame(schema=dict.fromkeys(names, pl.String)).with_row_index(ROW)
    rest = ""
    for block in blocks:
        text = rest + block
        end = _last_row_end(text) if dialect.quoted else len(text)
        frame = _strictly(text[:end], dialect, names)
        if frame is None:
            rest = text
            break
        yield frame.with_row_index(ROW, row)
        row, rest = row + frame.height, text[end:]
    yield from _leniently(path, chain([rest], blocks), dialect, names, row)


def find_dialect(sample: str, named: Collection[str]) -> tuple[Dialect, int, list[str]]:
    """The dialect that shows most of a header, the header's place among the rows, and its cells."""
    layouts = []
    for separator in _SEPARATORS:
        dialect = Dialect(separator)
        rows = list(islice(dialect.rows(io.StringIO(sample)), HEADER_ROWS))
        place, score = find_header(rows, named)
        header = rows[place]
        padded = len(header) > 1 and all(cell.startswith(" ") for cell in header[1:])
        if padded:
            dialect = replace(dialect, padded=True)
            header = next(islice(dialect.rows(io.StringIO(sample)), place, None), header)
        fitting = sum(len(row) == len(header) > 1 for row in rows)
        layouts.append(((score, fitting, len(header)), (dialect, place, header)))
    return max(layouts, key=lambda each: each[0])[1]


def _is_table(sample: str, dialect: Dialect, header: list[str], named: Collection[str]) -> bool:
    """Whether the text has the names of columns, or else nearly all its rows have one width."""
    widths = [len(row) for row in islice(dialect.rows(io.StringIO(sample)), HEADER_ROWS) if row]
    is_regular = len(header) > 1 and widths.count(len(header)) >= 0.9 * len(widths)
    return is_regular or known_names(header, named) >= 2


def _has_row_names(body: str, dialect: Dialect, width: int) -> bool:
    """R's write.table numbers the rows, in a column that has no cell in the header."""
    sample = io.StringIO(body[:SAMPLE_CHARACTERS].replace("\r", " "))
    rows = list(islice(dialect.rows(sample), 2))
    return body.startswith('"1"') and all(len(row) == width + 1 and row[-1] for row in rows)


def _is_unquoted(body: str, width: int) -> bool:
    """Whether this is plain TSV: a row a line, in which a quotation mark is only text."""
    if '"' not in body or not _LOOSE_QUOTE.search(body):
        return False
    return all(line.count("\t") == width - 1 for line in body.split("\n") if line.strip())


def _last_row_end(text: str) -> int:
    """The end of the last line that is outside quotes."""
    end, quotes = len(text), text.count('"')
    while quotes % 2:
        start = text.rfind("\n", 0, text.rfind('"', 0, end)) + 1
        end, quotes = start, quotes - text.count('"', start, end)
    return end


def _strictly(text: str, dialect: Dialect, names: list[str]) -> pl.DataFrame | None:
    """Polars is fast, but takes only well-formed rows."""
    if text and not dialect.padded:
        with suppress(pl.exceptions.PolarsError):
            header = dialect.separator.join(map(str, range(len(names))))
            frame = pl.read_csv(
                f"{header}\n{text}".encode(),
                separator=dialect.separator,
                quote_char='"' if dialect.quoted else None,
                infer_schema=False,
            )
            frame.columns = names
            return frame
    return None


def _leniently(
    path: Path, blocks: Iterable[str], dialect: Dialect, names: list[str], first: int
) -> Iterator[pl.DataFrame]:
    """The csv module takes what people type, such as 5" in a field, and can say where it fails."""
    streams = (io.StringIO(block.replace("\r", _RETURN)) for block in blocks)
    rows = _checked(path, chain.from_iterable(streams), dialect, len(names), first)
    cells = pl.all().str.replace_all(f"{_RETURN}$", "").str.replace_all(_RETURN, "\r")
    while batch := list(islice(rows, _LENIENT_ROWS)):
        columns = dict(zip(names, zip(*batch, strict=True), strict=True))
        frame = pl.DataFrame(columns, dict.fromkeys(names, pl.String))
        yield frame.select(cells.replace("", None)).with_row_index(ROW, first)
        first += len(batch)


def _checked(
    path: Path, lines: Iterable[str], dialect: Dialect, width: int, number: int
) -> Iterator[list[str]]:
    try:
        for row in dialect.rows(lines, strict=True):
            if any(cell.strip() for cell in row[width:]):
                raise InputError(
                    f"{path}, row {number} has {len(row)} fields, but the header has {width}; "
                    f"put quotation marks around a text that holds {dialect.separator!r}"
                )
            yield row[:width] + [""] * (width - len(row))
            number += 1
    except csv.Error as error:
        raise InputError(
            f"{path}, row {number}: a quoted field does not close properly ({error}); "
            'if the file is not cut short, write each " inside a quoted field as ""'
        ) from None
