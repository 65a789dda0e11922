"""Count a repeated post once, and refuse two different posts with one id."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from stanceframe.data.source import GOLD_COLUMNS, QUOTE_COLUMNS
from stanceframe.errors import InputError

_KEY = ("conversation_id", "id")
_CONTENT = ("speaker", "reply_to", "text", "timestamp")
_OPTIONAL = ("reply_to_speaker", *QUOTE_COLUMNS, *GOLD_COLUMNS)


def drop_repeats(rows: pl.DataFrame, whole_input: pl.LazyFrame) -> pl.DataFrame:
    """`whole_input` supplies the text of repeated ids where `rows` was loaded without it."""
    if rows.select(_KEY).hash_rows().n_unique() == rows.height:
        return rows
    repeated = rows.select(_KEY).is_duplicated()
    suspects = rows.filter(repeated)
    if "text" in rows.columns or "text" not in whole_input.collect_schema():
        _refuse_conflicts(suspects)
    else:
        keys = suspects.lazy().select(_KEY).unique()
        _refuse_conflicts(whole_input.join(keys, on=_KEY, how="semi").collect())
    # Copies complete each other, and where they differ the order of the rows must not decide.
    optional = [name for name in _OPTIONAL if name in rows.columns]
    completed = suspects.group_by(_KEY, maintain_order=True).agg(
        pl.exclude(optional).first(),
        *(
            pl.col(name).drop_nulls().sort(descending=name in QUOTE_COLUMNS).first()
            for name in optional
        ),
    )
    return pl.concat([rows.filter(~repeated), completed.select(rows.columns)])


def _refuse_conflicts(suspects: pl.DataFrame) -> None:
    content = [name for name in _CONTENT if name in suspects.columns]
    versions = suspects.unique([*_KEY, *content], keep="first", maintain_order=True)
    conflicts = versions.filter(versions.select(_KEY).is_duplicated())
    if conflicts.is_empty():
        return
    one, other = conflicts.sort(_KEY, maintain_order=True).head(2).to_dicts()
    column = next(name for name in content if one[name] != other[name])
    in_two_files = one.get("source_file") != other.get("source_file")
    threads = "file" if in_two_files else "COLUMN"
    raise InputError(
        f"two different posts have the id {one['id']!r} in conversation "
        f"{one['conversation_id']!r}: {place_of(one)} has {column} {str(one[column])[:40]!r} and "
        f"{place_of(other)} has {str(other[column])[:40]!r}; give each post its own id or, if they "
        f"are in different threads, set reader.conversation_id={threads}"
    )


def place_of(row: Mapping[str, Any]) -> str:
    place = f"row {row['source_row']}" if row.get("source_row") is not None else "one row"
    return f"{place} of {row['source_file']}" if row.get("source_file") else place


def refuse_blank(rows: pl.DataFrame, column: str) -> None:
    for row in rows.filter(pl.col(column).is_null()).head(1).to_dicts():
        raise InputError(f"{place_of(row)} has no {column}; fill it in or remove the row")
