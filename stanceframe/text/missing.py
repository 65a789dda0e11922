"""The one list of words that stand for a value that is not there."""

import polars as pl

# As R, pandas, Stata, MySQL and JSON write it, and the errors of a spreadsheet's formulas.
MISSING = (
    *("", "-", "--", "---", ".", "?", "\\N", "NA", "N/A", "n/a", "<NA>"),
    *("NaN", "nan", "NaT", "None", "none", "null", "NULL"),
    *("#N/A", "#NAME?", "#REF!", "#VALUE!", "#DIV/0!", "#NUM!", "#NULL!"),
)
_LOWER_CASE = sorted({word.lower() for word in MISSING})


def is_missing(text: pl.Expr, *, any_case: bool = False) -> pl.Expr:
    """Whether a cell is null, blank or one of `MISSING`.

    `any_case` suits labels and numbers. It does not suit names and ids, where `Nan` is a value.
    """
    word = text.str.strip_chars()
    found = word.str.to_lowercase().is_in(_LOWER_CASE) if any_case else word.is_in(MISSING)
    return found.fill_null(True)
