"""Read ids and names as text, undoing what pandas and spreadsheets do to them."""

from collections.abc import Mapping

import polars as pl

from stanceframe import MISSING, Context, InputError
from stanceframe_readers.posts import blank_as_null
from stanceframe_readers.table.faults import first_fault

_POSTS = ("id", "reply_to", "conversation_id")
_NAMES = ("speaker", "reply_to_speaker", "parent_speaker", "topic", "source", "target", "kind")

# One pass with this finds the columns that need more. Most need nothing.
_ODD = r"^$|^\s|\s$|\.0$|[eE]\+|\p{M}"
_ODD_NAME = rf"{_ODD}|^(?:{'|'.join(map(pl.escape_regex, MISSING))})$"
_ROUNDED = r"^\d(?:[.,]\d+)?[eE]\+\d+$"
# R writes 100000 as 1e+05, with all its digits, where that is shorter.
_SHORTENED = r"^\d(?:\.\d+)?e\+(?:0\d|10)$"
_LISTED = r"""[^\s,;|\[\]"']+"""
# A spreadsheet keeps 15 digits.
_EXACT_BELOW = {pl.Float64: 1e15, pl.Float32: 2.0**24}


def with_identifiers(
    table: pl.LazyFrame, headers: Mapping[str, str], context: Context
) -> pl.LazyFrame:
    """`headers` has the name in the file of each role's column."""
    schema = table.collect_schema()
    roles = [role for role in (*_POSTS, *_NAMES) if role in headers]
    for role in roles:
        if schema[role].is_nested():
            raise InputError(
                f"column {headers[role]!r} holds lists or records, but a {role} is one value; "
                f"name another column with reader.{role}=COLUMN"
            )
        if schema[role].is_float():
            limit = _EXACT_BELOW.get(schema[role].base_type(), 2.0**11)  # type: ignore[arg-type]
            table = table.with_columns(pl.col(role).fill_nan(None))
            _refuse_rounded(table, role, pl.col(role).abs() >= limit, headers)
    written = [role for role in roles if not schema[role].is_integer()]
    # Links may be many millions, and the core numbers integers much faster than text.
    numbered = {"source", "target"} if not {"source", "target"} & set(written) else set()
    table = table.cast({role: pl.String for role in roles if role not in numbered})
    screened = table.select(
        pl.col(role).str.contains(_ODD_NAME if role in _NAMES else _ODD).any() for role in written
    ).collect()
    if odd := [column.name for column in screened if column.item()]:
        table = _mended(table.with_columns(_trimmed(pl.col(role)) for role in odd), odd, headers)
        table = _without_missing_names(table, odd, context)
    if "reply_to_speaker" in headers:
        _note_strangers(table, context)
    if "quotes" in headers:
        table = _with_quotes(table, headers)
    if "quoted_speakers" in headers:
        table = table.with_columns(quoted_speakers=_quoted_speakers(table))
    return table


def _trimmed(text: pl.Expr) -> pl.Expr:
    return blank_as_null(text).str.normalize("NFC")


def _mended(table: pl.LazyFrame, odd: list[str], headers: Mapping[str, str]) -> pl.LazyFrame:
    def found(role: str, pattern: str) -> bool:
        return bool(table.select(pl.col(role).str.contains(pattern).any()).collect().item())

    # Ids such as 1.0, 1.1 and 1.2 are an outline, not floats.
    outline = "id" in headers and found("id", r"^\d+\.\d*[1-9]")
    table = table.with_columns(_in_full(pl.col(role)) for role in odd)
    mended = []
    for role in odd:
        column = pl.col(role)
        # Among names, a number is one more name. Pairs are not joined by their ids.
        is_key = role in _POSTS and "parent_text" not in headers
        if is_key or not found(role, r"[^\d.,eE+-]"):
            _refuse_rounded(table, role, column.str.contains(_ROUNDED), headers)
        if not (outline if role in _POSTS else found(role, r"[^\d.-]|\.\d*[1-9]")):
            column = _whole(column)
        mended.append(column)
    return table.with_columns(mended)


def _in_full(text: pl.Expr) -> pl.Expr:
    number = pl.when(text.str.contains(_SHORTENED)).then(text).cast(pl.Float64)
    digits = number.cast(pl.Int64).cast(pl.String)
    is_shortened = digits.str.len_bytes() > text.str.len_bytes()
    return pl.when(is_shortened).then(digits).otherwise(text).name.keep()


def _without_missing_names(table: pl.LazyFrame, odd: list[str], context: Context) -> pl.LazyFrame:
    """NA may be a speaker's name. As a topic, or as whom an opening post answers, it is none."""
    authors: list[str] = []
    if "speaker" in odd:
        marks = table.select("speaker").filter(pl.col("speaker").is_in(MISSING)).unique()
        authors = sorted(marks.collect().to_series())
    for name in authors:
        context.note(
            f"{name} is read as one speaker's name; if it means unknown, set reader.bots={name}"
        )
    table = table.with_columns(pl.col({"topic", "kind"} & set(odd)).replace(MISSING, None))
    if "reply_to_speaker" in odd:
        answered, parent = pl.col("reply_to_speaker"), pl.col("reply_to")
        is_author = answered.is_in(authors) & ~parent.is_in(MISSING).fill_null(True)
        table = table.with_columns(pl.when(~answered.is_in(MISSING) | is_author).then(answered))
    return table


def _note_strangers(table: pl.LazyFrame, context: Context) -> None:
    """Account ids in one column and names in the other would make each person two."""
    answered = pl.col("reply_to_speaker").drop_nulls()
    share = table.select(answered.is_in(pl.col("speaker").implode()).mean()).collect().item()
    if share == 0:
        context.note(
            "nobody in the column for reply_to_speaker wrote a post; if it holds ids where the "
            "speakers have names, or the reverse, set reader.reply_to_speaker=COLUMN"
        )


def _whole(text: pl.Expr) -> pl.Expr:
    return text.str.replace(r"^(-?\d+)\.0$", "${1}")


def _refuse_rounded(
    table: pl.LazyFrame, role: str, is_rounded: pl.Expr, headers: Mapping[str, str]
) -> None:
    if fault := first_fault(table, role, is_rounded, headers):
        raise InputError(
            f"{fault} is an id that was stored as a number and has lost digits; "
            "export the table again with this column as text"
        )


def _with_quotes(table: pl.LazyFrame, headers: Mapping[str, str]) -> pl.LazyFrame:
    kind, quotes = table.collect_schema()["quotes"], pl.col("quotes")
    if isinstance(kind, pl.List) and not kind.inner.is_float():
        return table.with_columns(quotes.cast(pl.List(pl.String)))
    if kind.is_nested():
        quotes = quotes.cast(pl.List(pl.String)).list.join(" ")
    table = table.with_columns(quotes.cast(pl.String))
    quotes = pl.col("quotes")
    _refuse_rounded(table, "quotes", quotes.str.contains(r"\d[eE]\+\d"), headers)
    listed = quotes.replace(MISSING, None).str.replace_all(r"\b(\d+)\.0\b", "${1}")
    return table.with_columns(listed.str.extract_all(_LISTED))


def _quoted_speakers(table: pl.LazyFrame) -> pl.Expr:
    """Spaces part names, unless the cell is one speaker's name or has other separators."""
    column = pl.col("quoted_speakers")
    if table.collect_schema()["quoted_speakers"].is_nested():
        return column.cast(pl.List(pl.String))
    text = _whole(_trimmed(column.cast(pl.String))).replace(MISSING, None)
    speakers = table.select(pl.col("speaker").unique()).collect().to_series()
    items = text.str.replace(r"^\[(.*)\]$", "${1}").str.extract_all(r"[^,;|]+")
    return (
        pl.when(text.is_in(speakers.implode()))
        .then(pl.concat_list(text))
        .when(text.str.contains(r"[,;|]|^\["))
        .then(items.list.eval(pl.element().str.strip_chars(" \"'")))
        .otherwise(text.str.extract_all(r"\S+"))
    )
