"""CorEA: Italian news articles and their comments, labelled for agreement with the parent."""

import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import polars as pl

from stanceframe import Context, InputError, Reader, Source
from stanceframe_readers.files import head, walk
from stanceframe_readers.posts import EXAMPLES, blank_as_null, no_posts
from stanceframe_readers.spooling import Spool, stacked
from stanceframe_readers.table.formats import Scanner
from stanceframe_readers.table.headers import ROW
from stanceframe_readers.table.identifiers import with_identifiers
from stanceframe_readers.table.labels import with_labels
from stanceframe_readers.table.times import with_times

_SUFFIXES = (".csv", ".tsv", ".txt")
_ROLES = {
    "mid": "id",
    "pid": "speaker",
    "refer_to_m": "reply_to",
    "under": "conversation_id",
    "agree_disagree": "relation",
    "text": "text",
}
_RELATIONS = {"1": "support", "-1": "attack", "0": "neutral"}


class Corea(Reader):
    priority = 10

    def recognises(self, path: Path) -> bool:
        return any(map(_has_messages, islice(walk(path, _SUFFIXES), 20)))

    def example_input(self, folder: Path) -> Path:
        return EXAMPLES / "corea.csv"

    def read(self, paths: Sequence[Path], context: Context) -> Source:
        found = (file for path in paths for file in walk(path, _SUFFIXES))
        files = [file for file in found if file in paths or _has_messages(file)]
        if not files:
            raise no_posts(paths)
        scanner = Scanner(context, Spool(context), ["0Mid", "1Pid", "10refer-to-M"])
        table = with_labels(
            stacked([_posts(file, scanner) for file in files]), "relation", _RELATIONS
        )
        if "timestamp" in table.collect_schema():
            try:
                table = with_times(table, {"timestamp": "7timestamp"}, "day-first", context)
            except InputError:
                context.note("the times are in no known spelling, so ids order the posts")
                table = table.drop("timestamp")
        return Source(table)


def _has_messages(file: Path) -> bool:
    # Zero bytes lie between the letters in UTF-16.
    start = head(file, 4096).replace(b"\0", b"").lower()
    return b"0mid" in start and b"10refer" in start


def _plain(name: str) -> str:
    """`12replies-count` is `replies_count`."""
    return re.sub(r"^[#\s\d_]+", "", name).lower().replace("-", "_") or name


def _posts(file: Path, scanner: Scanner) -> pl.LazyFrame:
    table = scanner.scan(file).rename(_plain)
    if missing := [name for name in _ROLES if name not in table.collect_schema()]:
        raise InputError(f"{file} is not CorEA's table of messages: it has no column {missing[0]}")
    values = blank_as_null(pl.exclude(ROW, "text").cast(pl.String)).replace("NA", None)
    table = table.with_columns(values).rename(_ROLES).with_columns(source_file=pl.lit(str(file)))
    table = with_identifiers(table, {role: name for name, role in _ROLES.items()})
    article = pl.coalesce(pl.col("conversation_id").replace("0", None), "id")
    # A comment that answers no other comment answers the article.
    parent = pl.coalesce(pl.col("reply_to").replace("0", None), article)
    return table.with_columns(
        conversation_id=article, reply_to=pl.when(article != pl.col("id")).then(parent)
    )
