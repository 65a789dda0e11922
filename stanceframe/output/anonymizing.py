"""Take names, ids and free text out of the tables and the record of a run.

Both keep only what is known to be safe, so a plugin's table, column or option cannot slip through.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args, get_origin

import polars as pl

from stanceframe.config.recipes import recipes
from stanceframe.config.settings import RUN_SETTINGS, members
from stanceframe.errors import StanceframeError, UsageError
from stanceframe.output.lookup import Lookup
from stanceframe.output.pseudonyms import obtain_key, pseudonyms
from stanceframe.output.run_folder import TABLES
from stanceframe.plugin.descriptor import LIST_SLOTS
from stanceframe.plugin.options import options_of
from stanceframe.plugin.registry import installed

if TYPE_CHECKING:
    from stanceframe.result import Result

# A unit may be named after its topic or conversation, so the three share their pseudonyms.
_UNITS = ("unit", "other_unit", "topic", "conversation_id")
_SPEAKERS = ("speaker", "source", "target")
_POSTS = ("id", "post")
# Emptied and not dropped, so that a table keeps its usual columns.
_EMPTIED = ("name", "title")
# Columns of labels. A label that is not one of the program's own words gets a pseudonym.
_LABELS = (
    *("side", "stance", "origin", "status", "camps", "kind"),
    *("prior", "type", "reading", "decided_by", "period", "side_before", "pairing"),
)
_OWN_WORDS = (
    *("pro", "con", "core", "propagated", "prior", "unplaced", "isolated"),
    *("solved", "no-core", "no-edges", "two", "several", "unclear", "too-small"),
    *("reply", "quote", "mention", "repost", "like", "follow", "link", "positive", "negative"),
    *("support", "oppose", "ignored", "data", "default", "user"),
)
# The letter of a side, and a period such as 2020, 2020-03, 2020-Q1, 2020-W09 or 2020-03-01.
_OWN_FORMS = {"side": r"^[A-Z]$", "period": r"^\d{4}(-[QW]?\d\d?){0,2}$"}
_OWN_FORMS |= {"side_before": _OWN_FORMS["side"], "pairing": r"^([A-Z]=[A-Z] ?)+$"}
_OWN_TABLES = (*TABLES, "priors", "evidence", "alignment", "periods", "switches", "suggestions")
_ID_COLUMN = re.compile(r"(?i:(^|[\W_])(ids?|user|author|account|speaker|post|timestamp))$|Id$")

_RECORD_KEYS = ("format_version", "seed", "read_by", "versions")
_NOTES_WITHHELD = "notes withheld, as they may name people (a run that is not anonymized has them)"
_QUOTED = re.compile(r"""(?<!\w)(['"])(?:\\.|.)*?\1(?!\w)""")


def anonymize(
    result: Result, key_file: str | Path | None
) -> tuple[dict[str, pl.LazyFrame], dict[str, Any]]:
    """The tables and the record of the anonymized result."""
    anonymizer = _Anonymizer(result, obtain_key(key_file))
    tables = {name: anonymizer.table(name) for name in result.tables}
    tables = {name: table for name, table in tables.items() if table.collect_schema()}
    if result.run:
        # Hashing is slow, and the summary, the report and saving each scan the tables.
        folder = result.run.context.temporary_folder()
        for place, (name, table) in enumerate(tables.items()):
            table.sink_parquet(folder / str(place), compression="lz4", statistics=False)
            tables[name] = pl.scan_parquet(folder / str(place), glob=False)
    return tables, _anonymize_record(result.record)


@dataclass(frozen=True)
class _Anonymizer:
    result: Result
    key: bytes

    def table(self, name: str) -> pl.LazyFrame:
        table = self.result.scan(name)
        schema = table.collect_schema()
        named = () if name in _OWN_TABLES else self._names_among(schema.names())
        columns: dict[str, pl.Expr] = {}
        for header, kind in schema.items():
            text = pl.col(header).cast(pl.String)
            if header in _LABELS or (name, header) == ("evidence", "source"):
                if not kind.is_nested():
                    is_period = header == "period" and kind == pl.Date
                    columns[header] = pl.col(header) if is_period else self._label(text, header)
            elif header in (*_UNITS, *_SPEAKERS, *_POSTS) and kind.is_nested():
                continue
            elif header in _UNITS:
                columns[header] = pseudonyms(text, "u", self.key)
            elif header in _SPEAKERS:
                lookup, hidden = self._speakers
                table = lookup.add_rows(table, [header], row := f"\0{header}")
                columns[header] = pl.col(row).map_batches(
                    hidden.gather, pl.String, is_elementwise=True
                )
            elif header in _POSTS:
                # Posts numbered from 1 in each thread could be told by how often an id occurs.
                scope = ["conversation_id"] if "conversation_id" in schema else []
                post = pl.concat_str(*scope, text, separator="\0")
                columns[header] = pseudonyms(post, "p", self.key)
            elif header in _EMPTIED:
                columns[header] = pl.when(False).then(pl.lit(None, pl.String))
            elif _is_measure(header, kind) and header not in named:
                columns[header] = pl.col(header)
        return table.select(**columns)

    @cached_property
    def _speakers(self) -> tuple[Lookup, pl.Series]:
        """Each speaker's pseudonym, made once. A name that is no speaker's is left empty."""
        speaker = pl.col("speaker").cast(pl.String)
        names = self.result.scan("speakers").select(speaker).unique().collect()
        return Lookup(names), names.select(pseudonyms(speaker, "s", self.key)).to_series()

    def _label(self, text: pl.Expr, header: str) -> pl.Expr:
        priors = [each.name for each in installed().in_slot("prior")]
        is_own = text.is_in([*_OWN_WORDS, *priors])
        if header in _OWN_FORMS:
            is_own |= text.str.contains(_OWN_FORMS[header])
        return pl.coalesce(pseudonyms(pl.when(~is_own).then(text), "w", self.key), text)

    def _names_among(self, headers: list[str]) -> set[str]:
        """A plugin's table may have a column for each speaker or unit."""
        found: set[str] = set()
        for table in map(self.result.scan, ("speakers", "units")):
            for column in {*_UNITS, *_SPEAKERS, *_EMPTIED} & set(table.collect_schema()):
                names = table.select(pl.col(column).cast(pl.String))
                found.update(names.filter(pl.col(column).is_in(headers)).collect()[column])
        return found


def _is_measure(header: str, kind: pl.DataType) -> bool:
    if isinstance(kind, pl.List | pl.Array):
        return kind.inner.is_float()
    return (kind.is_numeric() or kind == pl.Boolean) and not _ID_COLUMN.search(header)


def _anonymize_record(record: Mapping[str, Any]) -> dict[str, Any]:
    """The record with no path, no note and no option that the user worded."""
    settings, withheld = {}, list(record.get("withheld", ()))
    for key, value in record["settings"].items():
        if isinstance(value, Mapping):
            settings[key] = _harmless_options(key, value, key, withheld)
        elif key in (*RUN_SETTINGS, "scope") or isinstance(value, int | float):
            settings[key] = value
        else:
            withheld.append(key)
    notes, repairs = record["notes"], Counter[str]()
    for what, count in record["repairs"].items():
        repairs[_QUOTED.sub("…", what)] += count
    return {key: record[key] for key in _RECORD_KEYS if key in record} | {
        "recipe": record["recipe"] if record["recipe"] in recipes() else "custom",
        "anonymized": True,
        "settings": settings,
        "withheld": withheld,
        "inputs": [{"hash": each["hash"]} for each in record["inputs"]],
        "repairs": dict(repairs),
        "notes": {_NOTES_WITHHELD: notes.get(_NOTES_WITHHELD, len(notes))} if notes else {},
    }


def _harmless_options(
    slot: str, options: Mapping[str, Any], prefix: str, withheld: list[str]
) -> dict[str, Any]:
    """The options that may be shown. The keys of the others are added to `withheld`."""
    chosen = options.get("name", prefix.rpartition(".")[2])
    # Where a slot takes several components, each has a table of options under its own name.
    inner = members(chosen) if prefix in LIST_SLOTS else []
    kept = {}
    for name, value in options.items():
        if name in inner and isinstance(value, Mapping):
            kept[name] = _harmless_options(slot, value, f"{prefix}.{name}", withheld)
        elif name == "name" or _is_harmless(slot, chosen, name, value):
            kept[name] = value
        else:
            withheld.append(f"{prefix}.{name}")
    return kept


def _is_harmless(slot: str, component: str, name: str, value: Any) -> bool:
    if isinstance(value, bool | int | float) or not value:
        return True
    try:
        option = options_of(installed().find(slot, component).load())[name]
    except (StanceframeError, KeyError):
        return False
    default = list(option.default) if isinstance(option.default, tuple) else option.default
    return value == default or value in _choices(option.annotation)


def _choices(annotation: Any) -> list[Any]:
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    return [each for part in get_args(annotation) for each in _choices(part)]


@contextmanager
def hiding_values() -> Iterator[None]:
    """Cut an error about the input down to its cause, less whatever it quotes."""
    try:
        yield
    except UsageError:
        raise
    except StanceframeError as error:
        # What follows the cause may list the input's columns, or be a library's own words.
        is_foreign = error.__context__ and not isinstance(error.__context__, OSError)
        cause = re.split("; |: " if is_foreign else "; ", _QUOTED.sub("…", str(error)))[0]
        if cause == str(error):
            raise
        raise type(error)(f"{cause}; run without --anonymize to see the whole message") from None
