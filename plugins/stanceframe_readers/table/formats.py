"""Scan a saved table, whatever its format."""

import re
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl
import polars.selectors as cs

from stanceframe import Context, InputError
from stanceframe_readers.encoding import text_blocks
from stanceframe_readers.files import format_suffix, head, is_compressed, whole
from stanceframe_readers.jsonfiles import JSON_SUFFIXES, json_start
from stanceframe_readers.spooling import Spool
from stanceframe_readers.table.delimited import read_delimited
from stanceframe_readers.table.filler import without_filler
from stanceframe_readers.table.headers import ROW
from stanceframe_readers.table.mail import MAIL_SUFFIXES, is_mail, read_mail
from stanceframe_readers.table.records import FLATTENED_DEPTH, read_json, read_xml

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_FOREIGN = {".dta": "Stata", ".sav": "SPSS", ".sas7bdat": "SAS", ".rds": "R", ".rdata": "R"}
_FOREIGN |= {".pdf": "PDF", ".docx": "Word", ".doc": "Word", ".sql": "SQL", ".yaml": "YAML"}
_FOREIGN |= {".pkl": "pickle", ".pickle": "pickle", ".db": "database", ".sqlite": "database"}
# What a folder is searched for. A file that is named may have any suffix.
TABLE_SUFFIXES = (
    *(".csv", ".tsv", ".tab", ".parquet", ".pq", ".arrow", ".feather"),
    *JSON_SUFFIXES,
    *_WORKBOOKS,
    *MAIL_SUFFIXES,
)
_COLUMNAR_STARTS, _WORKBOOK_STARTS = (b"PAR1", b"ARROW1"), (b"PK\3\4", b"\xd0\xcf\x11\xe0")
BINARY_STARTS = _COLUMNAR_STARTS + _WORKBOOK_STARTS
_WEB_PAGE = re.compile(rb"(?is)\s*(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)*<(!doctype html|html|table)")
_XML = re.compile(rb"\s*<[?!\w][^<]*>\s*<")


@dataclass(frozen=True)
class Scanner:
    """`named` holds column names that the user gave, which help to find the header."""

    context: Context
    spool: Spool
    named: Collection[str] = ()
    encoding: str | None = None
    sheet: str | None = None
    partial: bool = False
    repairs: Counter[str] = field(default_factory=Counter)

    def scan(self, path: Path) -> pl.LazyFrame:
        """The table under its own column names, with `ROW` and without blank rows."""
        try:
            if head(path, 6).startswith(_COLUMNAR_STARTS):
                return flat_table(_columnar(path))
            return self.spool.keep(without_filler(self._frames(path), self.repairs))
        except pl.exceptions.PolarsError as error:
            reason = str(error).strip().partition("\n")[0]
            raise InputError(f"cannot read {path}: {reason}") from None

    def _frames(self, path: Path) -> Iterator[pl.DataFrame]:
        suffix, start = format_suffix(path), head(path).removeprefix(BOM_UTF8)
        if suffix in (".parquet", ".pq"):
            raise InputError(f"{path} is not a Parquet file; download or write it again")
        if suffix in _FOREIGN:
            raise InputError(
                f"{path}: {_FOREIGN[suffix]} files are not read; export the table as CSV or Parquet"
            )
        # Exports often give text the suffix .xls, so the content decides.
        if start.startswith(_WORKBOOK_STARTS):
            from stanceframe_readers.table.workbooks import read_workbook

            yield read_workbook(path, self.sheet, self.named)
        elif suffix in JSON_SUFFIXES or (suffix not in TABLE_SUFFIXES and json_start(path)):
            yield from read_json(path, self.named, self.partial, self.context)
        elif is_mail(path):
            yield from read_mail(path, self.context)
        elif _WEB_PAGE.match(start):
            raise InputError(f"{path}: web pages are not read; export the posts as JSON or CSV")
        elif suffix == ".xml" or _XML.match(start):
            yield read_xml(path, self.named)
        else:
            blocks = text_blocks(path, self.context, self.encoding)
            yield from read_delimited(path, blocks, self.named)


def flat_table(table: pl.LazyFrame) -> pl.LazyFrame:
    """With `ROW`, and with columns such as `user.name` for a column of records, as from JSON."""
    for _ in range(FLATTENED_DEPTH):
        if records := cs.expand_selector(table, cs.struct()):
            table = table.unnest(cs.by_name(records), separator=".")
    return table.drop(ROW, strict=False).with_row_index(ROW, 1)


def read_plain(path: Path) -> pl.DataFrame:
    """A small table as text, under its own column names."""
    context = Context()
    table = Scanner(context, Spool(context)).scan(path).collect()
    whole_numbers = cs.float().cast(pl.String).str.strip_suffix(".0")
    flat = table.drop(ROW, cs.nested(), strict=False)
    return flat.with_columns(whole_numbers).cast(pl.String)


def _columnar(path: Path) -> pl.LazyFrame:
    # The scan may run after a change of folder, or on a worker.
    source = whole(path) if is_compressed(path) else path.absolute()
    if head(path, 4) == b"PAR1":
        return pl.scan_parquet(source, glob=False, hive_partitioning=False)
    return pl.scan_ipc(source, glob=False, hive_partitioning=False)
