"""Put gold labels into the product's own words."""

import re
import unicodedata
from collections.abc import Mapping

import polars as pl

from stanceframe import UsageError
from stanceframe.toolkit import MISSING

_WORDS = {
    "support": "support supports supported supporting agree agrees agreement",
    "attack": "attack attacks attacked attacking disagree disagrees disagreement oppose disputed",
    "neutral": "neutral no_relation unrelated neither",
}
_RELATIONS = {word: relation for relation, words in _WORDS.items() for word in words.split()}
_MEANINGS = {"relation": tuple(_WORDS), "stance": ("pro", "con")}


def check_labels(labels: Mapping[str, str]) -> None:
    allowed = [meaning for meanings in _MEANINGS.values() for meaning in meanings]
    for value, meaning in labels.items():
        if _key(meaning) not in ("", *allowed):
            raise UsageError(
                f"reader.labels: {value}={meaning}: a value can mean {', '.join(allowed)}, "
                f"or nothing, as in {value}="
            )


def with_labels(table: pl.LazyFrame, role: str, labels: Mapping[str, str]) -> pl.LazyFrame:
    """A value that nothing explains is kept, for whoever needs the labels to refuse."""
    meanings = dict.fromkeys(map(_key, MISSING), "") | {word: word for word in _MEANINGS[role]}
    meanings |= _RELATIONS if role == "relation" else {}
    given = {_key(value): _key(meaning) for value, meaning in labels.items()}
    meanings |= {key: each for key, each in given.items() if each in ("", *_MEANINGS[role])}

    column = pl.col(role).cast(pl.String)
    values = table.select(column.unique().drop_nulls()).collect().to_series()
    plain = {value: meanings.get(_key(value), _plain(value)) or None for value in values}
    changes = {value: meaning for value, meaning in plain.items() if meaning != value}
    return table.with_columns(column.replace(changes) if changes else column)


def _plain(value: str) -> str:
    return re.sub(r"^([-+]?\d+)\.0$", r"\1", unicodedata.normalize("NFKC", value).strip().lower())


def _key(value: str) -> str:
    return re.sub(r"(?<=\w)[ -](?=\w)", "_", _plain(value)).strip("+.")
