"""Leave out the rows of a saved table that hold no data."""

import re
from collections import Counter
from collections.abc import Iterator

import polars as pl

from stanceframe.toolkit import MISSING
from stanceframe_readers.table.headers import ROW

_TOTAL = (
    r"(?i)^(?:(?:grand |sub-?)?total(?:s|e|es)?|sum|summe|gesamt|totaal|итого|合计|总计|合計)"
    r"(?: rows| posts)?:?$"
)
_NUMBER = r"^[-+]?[\d.,\s%]*$"


def without_filler(frames: Iterator[pl.DataFrame], repairs: Counter[str]) -> Iterator[pl.DataFrame]:
    last = None
    for frame in map(_without_blanks, frames):
        if last is not None and frame.is_empty():
            continue
        if last is not None:
            yield last
        last = frame
    if last is not None:
        ends_in_totals = last.height > 1 and _is_totals(last.row(-1)[1:])
        repairs["rows of totals left out"] += ends_in_totals
        yield last[:-1] if ends_in_totals else last


def _without_blanks(frame: pl.DataFrame) -> pl.DataFrame:
    """Drop blank rows, a code fence's end, and the header where files were joined end to end."""
    blank = header = frame
    for name in frame.columns[1:]:
        text = pl.nth(frame.get_column_index(name)).cast(pl.String).str.strip_chars()
        if blank.height:
            blank = blank.filter(text.fill_null("").is_in([*MISSING, "```"]))
        if header.height:
            header = header.filter(text.fill_null(name) == name)
    if not blank.height and not header.height:
        return frame
    return frame.filter(~pl.col(ROW).is_in(pl.concat([blank[ROW], header[ROW]]).implode()))


def _is_totals(row: tuple[object, ...]) -> bool:
    """A word for a sum in the first cell that is filled, and only numbers after it."""
    cells = [text for cell in row if cell is not None and (text := str(cell).strip())]
    is_labelled = any(re.match(_TOTAL, text) for text in cells[:1])
    return is_labelled and all(re.match(_NUMBER, text) for text in cells[1:])
