"""Read any table of posts, links or pairs."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

import polars as pl
import polars.selectors as cs

from stanceframe import Context, InputError, Rows, Source
from stanceframe_readers.files import files_in, note_left_out, walk
from stanceframe_readers.posts import blank_as_null
from stanceframe_readers.spooling import Spool
from stanceframe_readers.table.aliases import LABELS, ROLES
from stanceframe_readers.table.formats import TABLE_SUFFIXES, Scanner, flat_table
from stanceframe_readers.table.headers import FILE, ROW
from stanceframe_readers.table.identifiers import with_identifiers
from stanceframe_readers.table.joining import source_of
from stanceframe_readers.table.labels import check_labels
from stanceframe_readers.table.numbers import with_numbers
from stanceframe_readers.table.options import TableOptions
from stanceframe_readers.table.parts import Part, as_openers, parts_of
from stanceframe_readers.table.roles import Header, MissingColumnError
from stanceframe_readers.table.rows import numbered_throughout, rows_of
from stanceframe_readers.table.threads import thread_ids
from stanceframe_readers.table.times import check_date_format

_FRAME = "the data frame"
_FILE_NAME = "file"
# Other names that can mean nothing else in a small table.
_SMALL_TABLE_NAMES = {"stance": [*LABELS, "prediction"], "speaker": ["node"]}


class Table(TableOptions):
    priority = -10

    def recognises(self, path: Path) -> bool:
        return any(walk(path, TABLE_SUFFIXES))

    def read(self, paths: Sequence[Path], context: Context) -> Source:
        repairs: Counter[str] = Counter()
        parts = _parts(self._files(paths, repairs, context), paths, repairs, context)
        return source_of(parts, self, repairs, context)

    def read_frame(self, frame: pl.LazyFrame, context: Context) -> Source:
        repairs: Counter[str] = Counter()
        return source_of(list(parts_of(self._frame(frame), repairs)), self, repairs, context)

    def read_rows(self, data: Sequence[Path] | pl.LazyFrame, context: Context) -> Rows:
        repairs: Counter[str] = Counter()
        if isinstance(data, pl.LazyFrame):
            headers, paths = numbered_throughout([self._frame(data)]), []
        else:
            headers, paths = numbered_throughout(self._files(data, repairs, context)), list(data)
        return rows_of(headers, _parts(headers, paths, repairs, context), self, context)

    def _frame(self, frame: pl.LazyFrame) -> Header:
        return Header(_FRAME, flat_table(frame.drop(FILE, strict=False)), self._settings())

    def _files(
        self, paths: Sequence[Path], repairs: Counter[str], context: Context
    ) -> Iterator[Header]:
        settings = self._settings()
        scanner = replace(self._scanner(list(settings.values()), context), repairs=repairs)
        files = files_in(paths, TABLE_SUFFIXES)
        for file, name in zip(files, _short_names(files), strict=True):
            table = scanner.scan(file)
            added = dict(_partition(file, paths))
            if _FILE_NAME in (self.conversation_id, self.topic):
                added[_FILE_NAME] = pl.lit(name)
            added = {
                key: value for key, value in added.items() if key not in table.collect_schema()
            }
            table = table.with_columns(pl.lit(str(file)).alias(FILE), **added)
            yield Header(str(file), table, settings)

    def read_columns(
        self, data: Path | pl.LazyFrame, columns: Sequence[str], numbers: Sequence[str] = ()
    ) -> pl.DataFrame:
        roles = [*columns, *numbers]
        if isinstance(data, Path):
            place, table = str(data), self._scanner(roles, Context()).scan(data)
        else:
            place, table = _FRAME, flat_table(data)
        header = Header(place, table, last_resort=_SMALL_TABLE_NAMES)
        headers: dict[str, str] = {}
        for role in roles:
            # A column that is asked for by its own name has no other role.
            found = [each for each in header.columns_for(role) if each == role or each not in roles]
            if found[1:]:
                raise InputError(
                    f"{place}: {' or '.join(map(repr, found))} could be the {role}; keep one"
                )
            headers |= dict(zip([role], found, strict=False))
        renamed = (cs.by_name(name).alias(role) for role, name in headers.items())
        table = with_identifiers(table.select(ROW, pl.lit(place).alias(FILE), *renamed), headers)
        for role in headers:
            if role in numbers:
                table = with_numbers(table, role, headers)
            else:
                table = table.with_columns(blank_as_null(pl.col(role).cast(pl.String)))
        return table.select(ROW, *headers).collect()

    def _settings(self) -> dict[str, str]:
        check_labels(self.labels)
        check_date_format(self.date_format)
        return {role: column for role in ROLES if (column := getattr(self, role))}

    def _scanner(self, named: Sequence[str], context: Context) -> Scanner:
        return Scanner(context, Spool(context), named, self.encoding, self.sheet, self.partial)


def _parts(
    headers: Iterable[Header], paths: Sequence[Path], repairs: Counter[str], context: Context
) -> list[Part]:
    parts: list[Part] = []
    strays: dict[Path, tuple[Header, MissingColumnError]] = {}
    for header in headers:
        try:
            parts += list(parts_of(header, repairs))
        except MissingColumnError as error:
            strays[Path(header.place)] = header, error
    parts += _openers_among(strays, parts)
    _refuse_near_misses(parts, strays, paths)
    note_left_out(list(strays), context)
    return parts


def _short_names(files: list[Path]) -> list[str]:
    """Paths below the files' common folder, which do not depend on how they were typed."""
    full = [file.resolve() for file in files]
    roots = (each for each in full[0].parents if all(file.is_relative_to(each) for file in full))
    root = next(roots, None)
    return [(file.relative_to(root) if root else file).as_posix() for file in full]


def _partition(file: Path, paths: Sequence[Path]) -> Iterator[tuple[str, pl.Expr]]:
    """The columns that Spark and Polars keep in folder names such as `topic=guns`."""
    root = next(path for path in paths if file.is_relative_to(path))
    for folder in file.relative_to(root).parts[:-1]:
        name, is_column, value = folder.partition("=")
        if name and is_column:
            is_null = value == "__HIVE_DEFAULT_PARTITION__"
            yield name, pl.lit(None if is_null else unquote(value), pl.String)


def _openers_among(
    strays: dict[Path, tuple[Header, MissingColumnError]], parts: list[Part]
) -> list[Part]:
    """Take from `strays` the tables of submissions, which have no column of parents."""
    comments = [part.table for part in parts if part.kind == "posts" and not part.opens]
    if not strays or not comments:
        return []
    threads = thread_ids(comments)
    found = {file: as_openers(header, threads) for file, (header, _) in strays.items()}
    for file, part in found.items():
        if part:
            del strays[file]
    return list(filter(None, found.values()))


def _refuse_near_misses(
    parts: list[Part], strays: dict[Path, tuple[Header, MissingColumnError]], named: Sequence[Path]
) -> None:
    """A folder's file that has most columns of the others is data with a fault, not a stray."""
    if not parts:
        raise max(strays.values(), key=lambda stray: len(stray[0].names))[1]
    layouts = {frozenset(part.headers.values()) for part in parts if not part.opens}
    for file, (header, error) in strays.items():
        if file in named or any(
            3 * len(usual & set(header.names)) >= 2 * len(usual) for usual in layouts
        ):
            raise error
