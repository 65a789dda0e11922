"""What the platforms' readers share: finding the files, streaming them, and merging copies."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any, ClassVar

import polars as pl

from stanceframe import Context, InputError, Reader, Rows, Source
from stanceframe.toolkit import is_placeholder
from stanceframe_readers.files import files_in, note_left_out, walk
from stanceframe_readers.jsonfiles import JSON_SUFFIXES, Partial, batches, has_keys, json_start
from stanceframe_readers.platforms.sites import separate_sites
from stanceframe_readers.platforms.tables import POST_KEY, Tables, completed_links
from stanceframe_readers.posts import EXAMPLES, counted, no_posts
from stanceframe_readers.spooling import Spool, is_empty, stacked
from stanceframe_readers.table.formats import TABLE_SUFFIXES, Scanner
from stanceframe_readers.table.headers import ROW

INCOMPLETE = "incomplete threads, with replies that the export left out"

# Dumps have names such as RC_2015-01.zst.
_SUFFIXES = ("", *JSON_SUFFIXES)
_FILES_TO_SNIFF = 20


@dataclass(kw_only=True)
class Export(Reader):
    """A subclass gives the msgspec type of a record, and turns a batch of records into tables."""

    record: ClassVar[Any]
    # A file is the platform's if its start has all the keys of one of these.
    signatures: ClassVar[tuple[str, ...]]
    example: ClassVar[str]
    # Where each site numbers its own posts: the columns in which two copies of a post agree.
    same_in_copies: ClassVar[tuple[str, ...]] = ()
    # The fields that may hold a record's id as the reader gives it, the best first.
    id_fields: ClassVar[tuple[str, ...]] = ()
    # The keys, joined by "|", that show a file to hold pages or trees of records.
    nesting: ClassVar[str] = ""

    partial: Partial = False

    def parse(self, records: list[Any], repairs: Counter[str]) -> Tables:
        raise NotImplementedError

    def finished(self, tables: Tables, repairs: Counter[str]) -> Source:
        """Whatever needs the whole input."""
        raise NotImplementedError

    def holds(self, file: Path) -> bool:
        start = json_start(file)
        return any(has_keys(start, keys) for keys in self.signatures)

    def recognises(self, path: Path) -> bool:
        return any(map(self.holds, islice(walk(path, _SUFFIXES), _FILES_TO_SNIFF)))

    def example_input(self, folder: Path) -> Path:
        return EXAMPLES / self.example

    def files(self, paths: Sequence[Path], context: Context) -> list[Path]:
        found = files_in(paths, (*_SUFFIXES, *TABLE_SUFFIXES))
        chosen = {file: file in paths or self.holds(file) for file in found}
        note_left_out([file for file in found if not chosen[file]], context)
        return [file for file in found if chosen[file]]

    def post_ids(self, columns: Collection[str]) -> pl.Expr | None:
        """The id of each post in a table of the platform's records, if these columns hold it."""
        fields = [name for name in self.id_fields if name in columns]
        return pl.col(fields[0]).cast(pl.String) if fields else None

    def read_rows(self, data: Sequence[Path] | pl.LazyFrame, context: Context) -> Rows | None:
        """The records with all their fields, unless the files hold pages or trees of them."""
        if not self.id_fields:
            return None
        if isinstance(data, pl.LazyFrame):
            table = data
        else:
            files = self.files(data, context)
            if any(has_keys(json_start(file), self.nesting) for file in files):
                return None
            scanner = Scanner(context, Spool(context), partial=self.partial)
            table = stacked([scanner.scan(file) for file in files]).drop(ROW)
        ids = self.post_ids(table.collect_schema())
        return None if ids is None else Rows(table, table.select(id=ids))

    def parse_file(self, file: Path, repairs: Counter[str], context: Context) -> Iterator[Tables]:
        for _, records in batches(file, self.record, context, self.partial):
            yield self.parse(records, repairs)

    def read(self, paths: Sequence[Path], context: Context) -> Source:
        repairs: Counter[str] = Counter()
        files = self.files(paths, context)
        tracked = context.track("Reading files", files) if len(files) > 1 else files
        parts = (
            part.in_file(number) if self.same_in_copies else part
            for number, file in enumerate(tracked)
            for part in self.parse_file(file, repairs, context)
        )
        tables = self.gathered(parts, paths, context)
        if self.same_in_copies:
            tables = separate_sites(tables, files, self.same_in_copies, repairs)
        return self.source(tables, repairs)

    def gathered(
        self, parts: Iterable[Tables], paths: Sequence[Path | str], context: Context
    ) -> Tables:
        tables = Tables.stack(parts, Spool(context))
        if is_empty(tables.posts) and is_empty(tables.links):
            raise self.nothing_read(list(map(Path, paths)))
        return tables

    def nothing_read(self, paths: Sequence[Path]) -> InputError:
        return no_posts(paths)

    def source(self, tables: Tables, repairs: Counter[str]) -> Source:
        names = tables.names.unique().sort(pl.all()).collect()
        source = self.finished(
            replace(tables, posts=without_copies(tables.posts, repairs)), repairs
        )
        links = None
        if source.links is not None and not is_empty(source.links):
            links = completed_links(source.links, source.table, repairs)
            if is_empty(source.table):
                source = Source(links.drop("conversation_id", strict=False), kind="links")
                links = None
        return replace(
            source,
            links=links,
            names=names.lazy() if names.height else None,
            repairs=counted(repairs),
        )


def count_incomplete(table: pl.LazyFrame, lacks_replies: pl.Expr, repairs: Counter[str]) -> None:
    threads = table.filter(lacks_replies).select(pl.col("conversation_id").n_unique())
    repairs[INCOMPLETE] += threads.collect().item()


def without_copies(table: pl.LazyFrame, repairs: Counter[str]) -> pl.LazyFrame:
    """Within a site, rows that share an id are one post, perhaps before and after an edit.

    The copy that says most is kept, in whatever order the files come.
    """
    ids = [name for name in POST_KEY if name in table.collect_schema()]
    key = pl.struct(ids).hash()
    keys = table.select(key).collect().to_series()
    if keys.n_unique() == len(keys):
        return table
    repeated = key.is_in(keys.filter(keys.is_duplicated()).unique().implode())
    is_anonymous = is_placeholder(pl.col("speaker"))
    copies = table.filter(repeated).collect()
    kept = copies.sort(
        is_anonymous,
        -pl.col("text").str.len_bytes().cast(pl.Int64),
        *(name for name, kind in copies.schema.items() if not kind.is_nested()),
        nulls_last=True,
    ).unique(ids, keep="first", maintain_order=True)
    repairs["repeated posts counted once"] += copies.height - kept.height
    return pl.concat([table.filter(~repeated), kept.lazy()])
