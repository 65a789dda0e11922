"""Read the table in a spreadsheet."""

import io
import logging
import re
import zipfile
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import fastexcel
import polars as pl

from stanceframe import InputError, unknown
from stanceframe_readers.files import check_whole, whole
from stanceframe_readers.table.headers import HEADER_ROWS, ROW, distinct_names, find_header

# It warns of each empty column.
logging.getLogger("fastexcel").setLevel(logging.ERROR)


def read_workbook(path: Path, sheet: str | None, named: Collection[str]) -> pl.DataFrame:
    """The named sheet, or the one that has a header of posts or pairs."""
    data = whole(path)
    with suppress(zipfile.BadZipFile):
        check_whole(
            path, sum(each.file_size for each in zipfile.ZipFile(io.BytesIO(data)).filelist)
        )
    try:
        book = fastexcel.read_excel(data)
        if sheet is not None and sheet not in book.sheet_names:
            raise unknown("sheet", sheet, book.sheet_names)
        tops = {name: _top(book, name) for name in ([sheet] if sheet else book.sheet_names)}
        headers = {name: find_header(rows, named) for name, rows in tops.items() if rows}
        if not headers:
            raise InputError(f"{path} is empty")
        best = max(score for _, score in headers.values())
        chosen, *rivals = (name for name, (_, score) in headers.items() if score == best)
        if rivals and best:
            raise InputError(
                f"{path}: the sheets {chosen!r} and {rivals[0]!r} both hold a table; "
                f"choose one, as in reader.sheet={chosen}"
            )
        place = headers[chosen][0]
        frame = _body(book, chosen, place + 1)
    except fastexcel.FastExcelError as error:
        reason = str(error).partition("\n")[0]
        raise InputError(f"{path} is not a workbook that can be read: {reason}") from None
    names = distinct_names(tops[chosen][place])
    if frame.is_empty():
        frame = pl.DataFrame(schema=dict.fromkeys(names, pl.String))
    frame.columns = names
    return frame.with_row_index(ROW, place + 2)


def _body(book: fastexcel.ExcelReader, name: str, first_row: int) -> pl.DataFrame:
    """Cells keep their types, since an id stored as a number may have lost digits.

    A column with an error such as #NAME? has no type. As text, it has an empty cell there.
    """
    as_text: fastexcel.DTypeMap = {}
    while True:
        try:
            return book.load_sheet(
                name, header_row=None, skip_rows=first_row, schema_sample_rows=None, dtypes=as_text
            ).to_polars()
        except fastexcel.CalamineCellError as error:
            column = re.search(r"__UNNAMED__\d+", str(error))
            if column is None or column[0] in as_text:
                raise
            as_text[column[0]] = "string"


def _top(book: fastexcel.ExcelReader, name: str) -> list[tuple[str, ...]]:
    sheet = book.load_sheet(name, header_row=None, skip_rows=0, n_rows=HEADER_ROWS, dtypes="string")
    return sheet.to_polars().fill_null("").rows()
