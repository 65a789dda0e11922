"""Read ids and names as text, undoing what pandas and spreadsheets do to them."""

from collections.abc import Mapping

import polars as pl

from stanceframe import InputError
from stanceframe.toolkit import MISSING
from stanceframe_readers.posts import blank_as_null
from stanceframe_readers.table.faults import first_fault

_POSTS = ("id", "reply_to", "conversation_id", "reposted_post", "post", "target_post")
_ENDS = ("source", "target")
_PEOPLE = ("speaker", "reply_to_speaker", "parent_speaker", "reposted_speaker", *_ENDS)
_WORDS = ("topic", "kind", "speaker_name", "reply_to_speaker_name", "reposted_speaker_name")

# One pass with this finds the columns that need more. Most need nothing.
_ODD = r"^$|^\s|\s$|\.0$|[eE]\+|[\p{M}\xa0\uff10-\uff19]"
_ROUNDED = r"^-?\d(?:[.,]\d+)?[eE]\+\d+$"
_SCIENTIFIC = r"^\d(?:\.\d+)?[eE]\+(?:0\d|10)$"
_LISTED = r"""[^\s,;|\[\]"']+"""
# A spreadsheet keeps 15 digits.
_EXACT_BELOW = {pl.Float64: 1e15, pl.Float32: 2.0**24}
_LONG = r"^\d{16,}$"
# A spreadsheet writes zeros after 15 digits, and JavaScript after 17.
_ZEROS = r"^(?:\d{15}0+|\d{17}00+)$"
_SURE_DIGITS = 14
# As many ids seldom all end in two zeros by chance.
_FEWEST_ZEROED = 3
# What saving does to ids shows throughout a column, so the first rows can speak for millions.
_ROWS_TO_SCREEN = 100_000


def with_identifiers(table: pl.LazyFrame, headers: Mapping[str, str]) -> pl.LazyFrame:
    """`headers` has the name in the file of each role's column."""
    schema = table.collect_schema()
    roles = [role for role in (*_POSTS, *_PEOPLE, *_WORDS) if role in headers]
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
    # The core numbers the ends of links much faster from integers than from text.
    are_numbers = all(role in headers and schema[role].is_integer() for role in _ENDS)
    table = table.cast({role: pl.String for role in roles if not (are_numbers and role in _ENDS)})
    screened = table.head(_ROWS_TO_SCREEN) if "source" in headers else table
    _refuse_zeros(table, [role for role in roles if role not in _WORDS], headers)
    written = [role for role in roles if not schema[role].is_integer()]
    found = screened.select(pl.col(role).str.contains(_ODD).any() for role in written).collect()
    if odd := [column.name for column in found if column.item()]:
        table = _mended(table.with_columns(_trimmed(pl.col(role)) for role in odd), odd, headers)
    table = table.with_columns(pl.col({"topic", "kind"} & set(written)).replace(MISSING, None))
    if "quotes" in headers:
        table = _with_quotes(table, headers)
    if "quoted_speakers" in headers:
        table = table.with_columns(quoted_speakers=_quoted_speakers(table, headers))
    return table


def _trimmed(text: pl.Expr) -> pl.Expr:
    """Also without no-break spaces, and with numbers in ASCII digits."""
    text = blank_as_null(text).str.replace_all("\xa0", " ")
    is_number = text.str.contains(r"^\d+$")
    return pl.when(is_number).then(text.str.normalize("NFKC")).otherwise(text.str.normalize("NFC"))


def _mended(table: pl.LazyFrame, odd: list[str], headers: Mapping[str, str]) -> pl.LazyFrame:
    def found(role: str, pattern: str) -> bool:
        values = pl.col(role).cast(pl.String)
        return bool(table.select(values.str.contains(pattern).any()).collect().item())

    # Ids such as 1.0, 1.1 and 1.2 are an outline, not floats.
    outline = "id" in headers and found("id", r"^\d+\.\d*[1-9]")
    table = table.with_columns(_in_full(pl.col(role)) for role in odd)
    mended = []
    for role in odd:
        column = pl.col(role)
        # Pairs are not joined by their ids or their speakers.
        if role not in _WORDS and "parent_text" not in headers:
            _refuse_rounded(table, role, column.str.contains(_ROUNDED), headers)
        if not (outline if role in _POSTS else found(role, r"^-?\d+\.\d*[1-9]\d*$")):
            column = _whole(column)
        mended.append(column)
    return table.with_columns(mended)


def _in_full(text: pl.Expr) -> pl.Expr:
    """1.01E+02 shows all its digits. R writes 100000 as 1e+05 where that is shorter."""
    number = pl.when(text.str.contains(_SCIENTIFIC)).then(text).cast(pl.Float64, strict=False)
    digits = number.round().cast(pl.Int64).cast(pl.String)
    shown = text.str.extract(r"^[\d.]+", 0).str.replace(".", "", literal=True)
    is_shortened = text.str.contains("e") & (digits.str.len_bytes() > text.str.len_bytes())
    return pl.when((shown == digits) | is_shortened).then(digits).otherwise(text).name.keep()


def _whole(text: pl.Expr) -> pl.Expr:
    return text.str.replace(r"^(-?\d+)\.0$", "${1}")


def _refuse_zeros(table: pl.LazyFrame, roles: list[str], headers: Mapping[str, str]) -> None:
    """Refuse a column whose long ids all end in zeros, if they are many or nearly match others."""
    rows = table.head(_ROWS_TO_SCREEN).select(pl.col(roles).cast(pl.String)).collect()
    for column in rows:
        ids = column.filter(column.str.contains(_LONG)).unique()
        if ids.is_empty() or not ids.str.contains(_ZEROS).all():
            continue
        is_lost = (ids.str.contains(r"^\d{16,}00$")).sum() >= _FEWEST_ZEROED
        if column.name == "reply_to" and "id" in rows:
            absent = ids.filter(~ids.is_in(rows["id"].implode()))
            starts = rows["id"].str.head(_SURE_DIGITS).implode()
            is_lost |= absent.str.head(_SURE_DIGITS).is_in(starts).any()
        if is_lost:
            is_long = pl.col(column.name).cast(pl.String).str.contains(_LONG)
            _refuse_rounded(table, column.name, is_long, headers)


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


def _quoted_speakers(table: pl.LazyFrame, headers: Mapping[str, str]) -> pl.Expr:
    """Spaces part names, unless the cell is one speaker's name or has other separators."""
    column = pl.col("quoted_speakers")
    if table.collect_schema()["quoted_speakers"].is_nested():
        return column.cast(pl.List(pl.String))
    text = _whole(_trimmed(column.cast(pl.String))).replace(MISSING, None)
    _refuse_rounded(table, "quoted_speakers", text.str.contains(_ROUNDED), headers)
    people = pl.concat_list(pl.col("^speaker(_name)?$")).explode().unique()
    speakers = table.select(people).collect().to_series()
    items = text.str.replace(r"^\[(.*)\]$", "${1}").str.extract_all(r"[^,;|]+")
    return (
        pl.when(text.is_in(speakers.implode()))
        .then(pl.concat_list(text))
        .when(text.str.contains(r"[,;|]|^\["))
        .then(items.list.eval(pl.element().str.strip_chars(" \"'")))
        .otherwise(text.str.extract_all(r"\S+"))
    )
