"""The folder that `compose --out` writes: the tables, the report, and run.toml to repeat the run.

run.toml lists each file with its hash. A later run replaces only files that still have theirs.
"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl
import tomli_w

from stanceframe.config.recipes import read_run_record
from stanceframe.errors import InputError, unknown
from stanceframe.io.atomic import atomic_folder, refuse_changed, refuse_foreign
from stanceframe.io.hashing import hash_path
from stanceframe.io.tables import scan_table, write_table

if TYPE_CHECKING:
    from stanceframe.result import Result

RECORD, REPORT, SEEDS = "run.toml", "report.html", "seeds.csv"
FORMATS = ("csv", "parquet")
_IN_ANY_FORMAT = ("speakers", "posts", "units")
TABLES = (*_IN_ANY_FORMAT, "embeddings", "interactions")
# CSV has no types, so run.toml names them. A column of any other type comes back as text.
_TYPES = {
    str(kind): kind
    for kind in (pl.String, pl.Boolean, pl.UInt32, pl.Int8, pl.Int32, pl.Int64, pl.Float64)
}


def check_format(format: str) -> None:
    if format not in FORMATS:
        raise unknown("format", format, FORMATS)


def check_destination(folder: Path, format: str, report: bool, anonymized: bool) -> list[str]:
    """Fail if the folder cannot take a run. Otherwise name the files that the run replaces."""
    names = [*_table_files(format).values(), RECORD, *[REPORT] * report]
    ours, changed = _earlier_files(folder)
    # What is left of an earlier run would put real names beside the pseudonyms.
    refuse_changed(folder, (name for name in changed if name in names or anonymized))
    refuse_foreign(folder, [*names, *[SEEDS, REPORT] * anonymized], ours)
    return ours


def write_run(result: Result, folder: Path, format: str, report: bool, suggest: int) -> list[str]:
    ours = check_destination(folder, format, report, result.is_anonymized)
    # A seeds.csv that is not as we left it holds the user's labels.
    may_suggest = not result.is_anonymized and (SEEDS in ours or not (folder / SEEDS).exists())
    columns = {}
    with atomic_folder(folder, RECORD, ours) as staging:
        for name, file in _table_files(format).items():
            write_table(result.scan(name), staging / file)
            if file.endswith(".csv"):
                schema = result.scan(name).collect_schema()
                columns[name] = {column: str(kind) for column, kind in schema.items()}
        if may_suggest and (suggestions := result.suggestions(suggest)).height:
            write_table(suggestions, staging / SEEDS)
        if report:
            from stanceframe.report.page import report_page

            (staging / REPORT).write_text(report_page(result, suggest=suggest), encoding="utf-8")
        files = {each.name: hash_path(each) for each in sorted(staging.iterdir())}
        record = tomli_w.dumps(result.record | {"files": files, "columns": columns})
        (staging / RECORD).write_text(record, encoding="utf-8", errors="replace")
    return [*files, RECORD]


def read_run(folder: Path) -> tuple[dict[str, pl.LazyFrame], dict[str, Any]]:
    if not (folder / RECORD).is_file():
        raise InputError(f"{folder} has no {RECORD}; name a folder that `compose --out` wrote")
    record = read_run_record(folder / RECORD)
    files, columns = record.pop("files", {}), record.pop("columns", {})
    tables = {}
    for name, file in _table_files("parquet" if "units.parquet" in files else "csv").items():
        tables[name] = _scan(folder.absolute() / file, columns.get(name, {}))
    return tables, record


def _scan(path: Path, columns: dict[str, str]) -> pl.LazyFrame:
    mend = f"write the run again with `compose --recipe {path.parent / RECORD} --out NEW`"
    if not path.is_file():
        raise InputError(f"{path} is missing; {mend}")
    types = {name: _TYPES.get(kind, pl.String) for name, kind in columns.items()}
    try:
        table = scan_table(path, types)
        table.select(list(columns) or pl.all()).head(1).collect()
    except pl.exceptions.PolarsError as error:
        raise InputError(f"{path} is no longer as stanceframe wrote it; {mend}") from error
    return table


def _table_files(format: str) -> dict[str, str]:
    check_format(format)
    return {name: f"{name}.{format if name in _IN_ANY_FORMAT else 'parquet'}" for name in TABLES}


def _earlier_files(folder: Path) -> tuple[list[str], list[str]]:
    """The files of an earlier run: those that are as it wrote them, and those that are not."""
    try:
        hashes = dict(read_run_record(folder / RECORD)["files"])
    except (InputError, KeyError, TypeError, ValueError):
        return [], []
    present = [path for path in sorted(folder.iterdir()) if path.name in hashes]
    changed = [path.name for path in present if hash_path(path) != hashes[path.name]]
    return [RECORD, *(path.name for path in present if path.name not in changed)], changed
