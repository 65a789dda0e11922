"""Read any table of posts or pairs."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from os.path import commonpath
from pathlib import Path
from typing import Literal
from urllib.parse import unquote

import polars as pl

from stanceframe import GOLD_COLUMNS, MISSING, POST_COLUMNS, Context, InputError, Source
from stanceframe_readers.bots import reddit_bots
from stanceframe_readers.files import files_in, note_left_out, walk
from stanceframe_readers.posts import blank_as_null
from stanceframe_readers.spooling import Spool, stacked
from stanceframe_readers.table.formats import TABLE_SUFFIXES, Scanner, numbered
from stanceframe_readers.table.headers import (
    NO_COLUMN,
    REQUIRED,
    ROLES,
    ROW,
    Header,
    MissingColumnError,
)
from stanceframe_readers.table.identifiers import with_identifiers
from stanceframe_readers.table.labels import check_labels, with_labels
from stanceframe_readers.table.numbers import with_numbers
from stanceframe_readers.table.options import TableOptions
from stanceframe_readers.table.reddit import is_from_reddit, submissions_as_posts, with_matching_ids
from stanceframe_readers.table.times import check_date_format, with_times

Kind = Literal["posts", "pairs", "links"]

_TEXTS = ("text", "parent_text")
_FILE = "file"


@dataclass(frozen=True)
class _Part:
    """One file's rows, under the names of their roles. `headers` has the file's own names."""

    place: str
    table: pl.LazyFrame
    kind: Kind
    headers: dict[str, str]


class Table(TableOptions):
    priority = -10

    def recognises(self, path: Path) -> bool:
        return any(walk(path, TABLE_SUFFIXES))

    def read(self, paths: Sequence[Path], context: Context) -> Source:
        named = list(self._settings().values())
        scanner = Scanner(context, Spool(context), named, self.encoding, self.sheet)
        parts: list[_Part] = []
        strays: dict[Path, tuple[MissingColumnError, set[str]]] = {}
        files = files_in(paths, TABLE_SUFFIXES)
        # A file's name must not depend on how its path was typed, or run.toml could not repeat it.
        root = commonpath([file.resolve().parent for file in files])
        for file in files:
            table = submissions_as_posts(scanner.scan(file))
            names = set(table.collect_schema().names())
            table = table.with_columns(
                **{name: value for name, value in _partition(file, paths) if name not in names},
                source_file=pl.lit(str(file)),
            )
            if _FILE in (self.conversation_id, self.topic) and _FILE not in names:
                name = file.resolve().relative_to(root).as_posix()
                table = table.with_columns(pl.lit(name).alias(_FILE))
            try:
                parts.append(self._part(table, str(file)))
            except MissingColumnError as error:
                if file in paths:
                    raise
                strays[file] = error, names
        _refuse_near_misses(parts, list(strays.values()))
        note_left_out(list(strays), context)
        return self._source(parts, context)

    def read_frame(self, frame: pl.LazyFrame, context: Context) -> Source:
        table = numbered(frame.drop("source_file", strict=False))
        return self._source([self._part(table, "the data frame")], context)

    def read_columns(
        self, data: Path | pl.LazyFrame, columns: Sequence[str], numbers: Sequence[str] = ()
    ) -> pl.DataFrame:
        context, roles = Context(), [*columns, *numbers]
        if isinstance(data, Path):
            place = str(data)
            table = Scanner(context, Spool(context), roles, self.encoding, self.sheet).scan(data)
        else:
            place, table = "the data frame", numbered(data)
        names = table.collect_schema().names()
        headers = {}
        for role in roles:
            candidates = Header(place, names, {}).columns_for(role)
            if candidates[1:]:
                choices = " or ".join(map(repr, candidates))
                raise InputError(f"{place}: {choices} could be the {role}; keep one")
            if candidates:
                headers[role] = candidates[0]
        found = {role: pl.nth(names.index(name)) for role, name in headers.items()}
        table = table.select(ROW, source_file=pl.lit(place), **found)
        table = with_identifiers(table, headers, context)
        for role in headers.keys() & numbers:
            table = with_numbers(table, role, headers)
        texts = [role for role in headers if role not in numbers]
        table = table.with_columns(blank_as_null(pl.col(role).cast(pl.String)) for role in texts)
        return table.select(ROW, *headers).collect()

    def _settings(self) -> dict[str, str]:
        check_labels(self.labels)
        check_date_format(self.date_format)
        return {role: column for role in ROLES if (column := getattr(self, role))}

    def _part(self, table: pl.LazyFrame, place: str) -> _Part:
        if self.reply_to == NO_COLUMN:
            table = table.with_columns(pl.lit(None, pl.String).alias(NO_COLUMN))
        names = table.collect_schema().names()
        origin = [name for name in (ROW, "source_file") if name in names]
        if names == origin:
            raise MissingColumnError(f"{place} is empty")
        header = Header(place, [name for name in names if name not in origin], self._settings())
        kind = self._kind(table, header)
        headers = header.roles(kind)
        if kind == "links":
            found = {role: pl.nth(names.index(name)) for role, name in headers.items()}
            return _Part(place, table.select(*origin, **found), kind, headers)
        # Pairs keep their own names for ids and speakers too, so that folds can be named by them.
        spent = headers if kind == "posts" else (*GOLD_COLUMNS, *_TEXTS)
        hidden = {*(headers.get(role) for role in spent), *GOLD_COLUMNS}
        hidden |= {name for role, name in headers.items() if role == name}
        metadata = {
            f"metadata_{name}" if name in POST_COLUMNS or name in headers else name: name
            for name in header.names
            if name not in hidden
        }
        columns = (headers | metadata).items()
        table = table.select(
            *(pl.nth(names.index(old)).alias(new) for new, old in columns), *origin
        )
        return _Part(place, table, kind, headers)

    def _kind(self, table: pl.LazyFrame, header: Header) -> Kind:
        if (
            self.source
            and self.target
            and all(each in header.names for each in (self.source, self.target))
        ):
            return "links"
        if not header.has("parent_text"):
            is_posts = all(map(header.has, REQUIRED["posts"]))
            return "links" if not is_posts and all(map(header.has, REQUIRED["links"])) else "posts"
        if self.parent_text or not all(map(header.has, REQUIRED["posts"])):
            return "pairs"
        # Posts may carry their parents' texts. Unlike pairs, they include opening posts.
        parent = pl.col(header.roles("pairs")["parent_text"]).cast(pl.String).fill_null("")
        reply_to = pl.col(header.roles("pairs")["reply_to"]).cast(pl.String).fill_null("")
        opens = parent.is_in(["", *MISSING]) & reply_to.is_in(["", "-1", "0", *MISSING])
        return "posts" if table.select(opens.any()).collect().item() else "pairs"

    def _source(self, parts: list[_Part], context: Context) -> Source:
        links = None
        if link_parts := [part for part in parts if part.kind == "links"]:
            links = self._joined(link_parts, context).drop(ROW, "source_file", strict=False)
            if not (parts := [part for part in parts if part.kind != "links"]):
                return Source(links, "links")
        table, kind = self._joined(parts, context), parts[0].kind
        if kind == "posts" and any(is_from_reddit(part.table) for part in parts):
            return Source(with_matching_ids(table), bots=reddit_bots(table), links=links)
        return Source(table, kind, links=links)

    def _joined(self, parts: list[_Part], context: Context) -> pl.LazyFrame:
        """Files of one layout are cleaned together: a date in one may tell how to read all."""
        layouts = defaultdict(list)
        for part in parts:
            if part.kind != parts[0].kind:
                raise InputError(
                    f"{parts[0].place} holds {parts[0].kind}, but {part.place} holds {part.kind}; "
                    "name the files of one kind"
                )
            schema = part.table.collect_schema()
            layouts[*((*each, schema[each[0]]) for each in part.headers.items())].append(part)
        return stacked([self._cleaned(alike, context) for alike in layouts.values()])

    def _cleaned(self, parts: list[_Part], context: Context) -> pl.LazyFrame:
        headers = parts[0].headers
        table = with_identifiers(stacked([part.table for part in parts]), headers, context)
        if "timestamp" in headers:
            table = with_times(table, headers, self.date_format)
        if "weight" in headers:
            table = with_numbers(table, "weight", headers)
        for role in headers.keys() & GOLD_COLUMNS:
            table = with_labels(table, role, self.labels)
        return table.cast({role: pl.String for role in _TEXTS if role in headers})


def _partition(file: Path, paths: Sequence[Path]) -> Iterator[tuple[str, pl.Expr]]:
    """The columns that Spark and Polars keep in folder names such as `topic=guns`."""
    root = next(path for path in paths if file.is_relative_to(path))
    for folder in file.relative_to(root).parts[:-1]:
        name, is_column, value = folder.partition("=")
        if name and is_column:
            is_null = value == "__HIVE_DEFAULT_PARTITION__"
            yield name, pl.lit(None if is_null else unquote(value), pl.String)


def _refuse_near_misses(
    parts: list[_Part], strays: list[tuple[MissingColumnError, set[str]]]
) -> None:
    """A folder's file that has most columns of the others is data with a fault, not a stray."""
    if not parts:
        raise max(strays, key=lambda stray: len(stray[1]))[0]
    layouts = {frozenset(part.headers.values()) for part in parts}
    for error, names in strays:
        if any(3 * len(usual & names) >= 2 * len(usual) for usual in layouts):
            raise error
