"""Read a user's stances or scores, for speakers or posts: labels, gold labels or predictions."""

from collections.abc import Sequence

import polars as pl

from stanceframe.data.stances import stance_sign
from stanceframe.errors import InputError
from stanceframe.ingest.dataset import Data
from stanceframe.ingest.small_tables import read_table
from stanceframe.text.missing import is_missing

_WHO = ("id", "speaker")
_NEUTRAL = ["neutral", "other", "unknown", "unclear"]
_ZERO = ["0", "0.0"]
_LABEL = pl.col("label")


def read_stances(
    source: Data, name: str, places: Sequence[str], *, scores: bool = False
) -> pl.DataFrame:
    """The filled rows: `source_row`, `id`, `speaker`, the columns `places`, and `value`.

    That is the `stance` or, if `scores` are allowed and the table has them, the `score`. Errors
    call the table `name`.
    """
    keys = [*_WHO, *places]
    table = read_table(source, [*keys, "stance"], ["score"] * scores)
    has_scores = "score" in table and (table["score"].count() or "stance" not in table)
    value = "score" if has_scores else "stance"
    if value not in table or not set(_WHO) & set(table.columns):
        raise InputError(
            f"{name} needs the columns {'`score` or ' * scores}`stance`, and `speaker` or a "
            "post's `id`; name them in its first row"
        )
    absent = {key: pl.lit(None, pl.String) for key in keys if key not in table}
    rows = table.with_columns(**absent).select("source_row", *keys, value=value).drop_nulls("value")
    if rows.is_empty():
        raise InputError(f"{name} gives no {value}; fill in that column")
    for row in rows.filter(pl.coalesce(_WHO).is_null())["source_row"][:1]:
        raise InputError(f"row {row} of {name} has a {value}, but no speaker and no id")
    if has_scores and (rows["value"] >= 0).all() and rows["value"].n_unique() > 1:
        raise InputError(
            f"{name} has no score below 0, so all would be pro. If they are probabilities, "
            "subtract 0.5; if they are classes, call the column `stance`"
        )
    return rows


def plain_name(name: pl.Expr) -> pl.Expr:
    """A handle or a topic, however it was typed."""
    return plain_spelling(name).str.strip_prefix("@")


def plain_spelling(text: pl.Expr) -> pl.Expr:
    """Text in one Unicode form and letter case, with single spaces and no closing full stop."""
    words = text.str.normalize("NFKC").str.to_lowercase().str.replace_all(r"\s+", " ")
    return words.str.strip_chars().str.strip_suffix(".")


def plain_stances(table: pl.DataFrame, column: str) -> pl.DataFrame:
    """The rows whose `column` names a stance, with its plain spelling as `label`."""
    table = table.with_columns(label=plain_spelling(pl.col(column)))
    is_minus = (_LABEL == "-") & (_LABEL == "+").any()
    # Beside +1 and -1, a 0 is neutral; beside 1 alone, it is the other side.
    is_neutral = _LABEL.is_in(_NEUTRAL) | (_LABEL.is_in(_ZERO) & (stance_sign(_LABEL) == -1).any())
    return table.filter(~is_neutral, ~is_missing(_LABEL, any_case=True) | is_minus)


def polar_name(label: pl.Expr) -> pl.Expr:
    """`pro` or `con` for a word that means either, and otherwise null."""
    sign = pl.when(label.is_in(_ZERO)).then(-1).otherwise(stance_sign(label))
    return sign.replace_strict({1: "pro", -1: "con"}, default=None, return_dtype=pl.String)
