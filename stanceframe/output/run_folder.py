"""The folder that `compose --out` writes: the tables, the report, and run.toml to repeat a run."""

from __future__ import annotations

import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from stanceframe.config.recipes import RUN_FORMAT, read_run_record
from stanceframe.errors import ComponentError, InputError, UsageError, unknown
from stanceframe.io.guard import OutputFolder
from stanceframe.io.tables import CSV_TYPES, scan_table, write_table

if TYPE_CHECKING:
    from stanceframe.result import Result

RECORD, REPORT, SEEDS = "run.toml", "report.html", "seeds.csv"
METHODS, REFERENCES = "methods.md", "references.bib"
FORMATS = ("csv", "parquet")
# Every run has these, whichever version wrote it.
TABLES = ("speakers", "posts", "units", "embeddings", "interactions")
_ALWAYS_PARQUET = ("embeddings", "interactions", "priors")
_TABLE_NAME = re.compile(r"[a-z][a-z0-9_-]*")
# The kinds of file that stanceframe writes names into.
_MAY_HOLD_NAMES = (".csv", ".parquet", ".jsonl", ".graphml", ".html", ".svg", ".pdf", ".png")


def check_format(format: str) -> None:
    if format not in FORMATS:
        raise unknown("format", format, FORMATS)


def check_destination(folder: Path, format: str, report: bool, anonymized: bool) -> dict[str, bool]:
    """Fail if the folder cannot take a run. Tell of each earlier file whether it is unchanged."""
    check_format(format)
    tables = (_table_file(name, format) for name in (*TABLES, "priors", "evidence"))
    earlier = _guarded(folder).check([*tables, *[REPORT] * report, METHODS, REFERENCES])
    if anonymized:
        _refuse_named_output(folder, earlier)
    return earlier


def write_run(result: Result, folder: Path, format: str, report: bool, suggest: int) -> list[str]:
    earlier = check_destination(folder, format, report, result.is_anonymized)
    # A seeds.csv that is not as we left it holds the user's labels.
    may_suggest = not result.is_anonymized and earlier.get(SEEDS, not (folder / SEEDS).exists())
    columns: dict[str, dict[str, str]] = {}
    with _guarded(folder).writing(result.record | {"columns": columns}) as staging:
        files = {}
        for name in result.tables:
            schema = result.scan(name).collect_schema()
            fits_csv = not any(kind.is_nested() or kind == pl.Binary for kind in schema.values())
            file = staging / _table_file(name, format if fits_csv else "parquet")
            if file.suffix == ".csv":
                columns[name] = {column: str(kind) for column, kind in schema.items()}
            files[file] = result.scan(name)
        with _writing_meanwhile(files):
            if may_suggest and (suggestions := result.suggestions(suggest)).height:
                write_table(suggestions, staging / SEEDS)
            methods = result.methods()
            (staging / METHODS).write_text(methods.text, encoding="utf-8")
            (staging / REFERENCES).write_text(methods.bibtex, encoding="utf-8")
            if report:
                from stanceframe.report.page import report_page

                page = report_page(result, suggest=suggest)
                (staging / REPORT).write_text(page, encoding="utf-8")
        written = sorted(each.name for each in staging.iterdir())
    return [*written, RECORD]


@contextmanager
def _writing_meanwhile(files: dict[Path, pl.LazyFrame]) -> Iterator[None]:
    """Write tables in the background, as the report leaves all cores but one idle."""
    pool = ThreadPoolExecutor(1)
    try:
        writes = [pool.submit(write_table, table, path) for path, table in files.items()]
        yield
        for write in writes:
            write.result()
    finally:
        pool.shutdown(cancel_futures=True)


def read_run(folder: Path) -> tuple[dict[str, pl.LazyFrame], dict[str, Any]]:
    if not (folder / RECORD).is_file():
        raise InputError(f"{folder} has no {RECORD}; name a folder that `compose --out` wrote")
    record = read_run_record(folder / RECORD)
    record.pop("checksum", None)
    listed, columns = record.pop("files", {}), record.pop("columns", {})
    files = {name: _table_file(name, "csv") for name in TABLES}
    for file in listed:
        name, _, format = file.partition(".")
        if format in FORMATS and _TABLE_NAME.fullmatch(name) and file != SEEDS:
            files[name] = file
    return {
        name: _scan(folder.absolute() / file, columns.get(name, {})) for name, file in files.items()
    }, record


def _guarded(folder: Path) -> OutputFolder:
    return OutputFolder(folder, RECORD, RUN_FORMAT)


def _refuse_named_output(folder: Path, earlier: dict[str, bool]) -> None:
    """Whatever a run leaves in place would be shared along with its pseudonyms."""
    for path in folder.rglob("*"):
        name = path.relative_to(folder).as_posix()
        if path.suffix.lower() in _MAY_HOLD_NAMES and not earlier.get(name):
            changed = " was changed after stanceframe wrote it, and" if name in earlier else ""
            raise UsageError(
                f"{path}{changed} may hold names, which would lie beside the pseudonyms; "
                "move it, or choose another folder"
            )


def _scan(path: Path, columns: dict[str, str]) -> pl.LazyFrame:
    mend = f"write the run again with `compose --recipe {path.parent / RECORD} --out NEW`"
    if not path.is_file():
        raise InputError(f"{path} is missing; {mend}")
    types = {name: CSV_TYPES.get(kind, pl.String) for name, kind in columns.items()}
    try:
        table = scan_table(path, types)
        if missing := columns.keys() - table.head(1).collect().columns:
            raise pl.exceptions.ColumnNotFoundError(*missing)
    except pl.exceptions.PolarsError as error:
        raise InputError(f"{path} is no longer as stanceframe wrote it; {mend}") from error
    return table


def _table_file(name: str, format: str) -> str:
    if not _TABLE_NAME.fullmatch(name) or f"{name}.csv" == SEEDS:
        raise ComponentError(
            f"a table cannot be named {name!r}; use small letters, digits and underscores, "
            "and not 'seeds'"
        )
    return f"{name}.{'parquet' if name in _ALWAYS_PARQUET else format}"
