"""Take names, ids and free text out of the tables and the record of a run.

Both keep only what is known to be safe, so a plugin's column or option cannot slip through.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args, get_origin

import polars as pl

from stanceframe.config.composition import Composition
from stanceframe.config.recipes import recipes
from stanceframe.errors import StanceframeError, UsageError
from stanceframe.output.pseudonyms import obtain_key, pseudonyms
from stanceframe.output.run_folder import TABLES
from stanceframe.plugin.options import options_of

if TYPE_CHECKING:
    from stanceframe.result import Result

# A unit is named after its topic or conversation, so the three share their pseudonyms.
_PREFIXES = dict.fromkeys(("unit", "topic", "conversation_id"), "u")
_PREFIXES |= dict.fromkeys(("speaker", "source", "target"), "s")
_POST_IDS = ("id", "post")
# Columns that hold the program's own words, or numbers in a list.
_HARMLESS = ("side", "stance", "origin", "status", "camps", "kind", "vector")
_RECORD_KEYS = ("format_version", "seed", "read_by", "versions")
_NOTES_WITHHELD = "notes withheld, as they may name people (a run that is not anonymized has them)"
_QUOTED = re.compile(r"""(?<!\w)(['"])(?:\\.|.)*?\1(?!\w)""")


def anonymize(
    result: Result, key_file: str | Path | None
) -> tuple[dict[str, pl.LazyFrame], dict[str, Any]]:
    """The tables and the record of the anonymized result."""
    key, run = obtain_key(key_file), result.run
    tables = {name: _anonymize_table(result.scan(name), key) for name in TABLES}
    if run:
        # Hashing is slow, and the summary, the report and saving each scan the tables.
        folder = run.context.temporary_folder()
        for name, table in tables.items():
            table.sink_parquet(folder / name, compression="lz4")
        tables = {name: pl.scan_parquet(folder / name, glob=False) for name in tables}
    return tables, _anonymize_record(result.record, run.composition if run else None)


def _anonymize_table(table: pl.LazyFrame, key: bytes) -> pl.LazyFrame:
    columns = []
    for name, kind in table.collect_schema().items():
        if name in _PREFIXES:
            columns.append(pseudonyms(pl.col(name), _PREFIXES[name], key))
        elif name in _POST_IDS:
            # Posts numbered from 1 in every conversation could be told by how often each id occurs.
            post = pl.concat_str("conversation_id", name, separator="\0").alias(name)
            columns.append(pseudonyms(post, "p", key))
        elif name in _HARMLESS or kind.is_numeric() or kind == pl.Boolean:
            columns.append(pl.col(name))
    return table.select(columns)


def _anonymize_record(record: Mapping[str, Any], composition: Composition | None) -> dict[str, Any]:
    """The record with no path, no note and no option that the user worded."""
    settings, withheld = dict(record["settings"]), list(record.get("withheld", ()))
    for slot, options in record["settings"].items():
        if isinstance(options, Mapping):
            component = composition[slot] if composition else None
            hidden = [name for name in options if not _is_harmless(name, options[name], component)]
            settings[slot] = {name: options[name] for name in options if name not in hidden}
            withheld += [f"{slot}.{name}" for name in hidden]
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


def _is_harmless(name: str, value: Any, component: Any) -> bool:
    if name == "name" or isinstance(value, bool | int | float) or not value:
        return True
    option = options_of(type(component)).get(name) if component else None
    return option is not None and (value == option.default or value in _choices(option.annotation))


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
