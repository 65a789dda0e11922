"""Open the user's input with a reader."""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl
import polars.selectors as cs
import xxhash

from stanceframe.config.composition import Choice
from stanceframe.data.source import GOLD_COLUMNS, Source
from stanceframe.errors import InputError, UsageError, unknown
from stanceframe.io.hashing import hash_path
from stanceframe.io.scratch import Scratch
from stanceframe.plugin.context import Context
from stanceframe.text.missing import is_missing

# A path, a Polars or pandas data frame, or several of either.
Data = str | PathLike[str] | Sequence[str | PathLike[str]] | pl.DataFrame | pl.LazyFrame | Any

EXAMPLE = Path(__file__).parents[1] / "example" / "debate.csv"


@dataclass(frozen=True, eq=False)
class Dataset:
    """A reader's `Source`, and where it came from."""

    source: Source
    reader: str
    bots: tuple[str, ...]
    paths: tuple[Path, ...]
    # The source may scan files in here.
    scratch: Scratch
    # Each input's full path, and when it had last been changed as it was read.
    stamps: dict[Path, int | None] = field(default_factory=dict)
    # Names that stand for one person each, though they look like placeholders.
    keep: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return _name_of(self.paths)

    @cached_property
    def fingerprints(self) -> list[dict[str, str]]:
        """Each input's path and content hash, which is empty if what was read is gone by now."""
        if self.paths:
            return [
                {"path": str(path), "hash": hash_path(path) if _stamp(path) == stamp else ""}
                for path, stamp in self.stamps.items()
            ]
        digest = xxhash.xxh3_128()
        # JSON can hold neither bytes nor Python's objects.
        tables = self.source.table, self.source.links, self.source.names
        for table in (each for each in tables if each is not None):
            plain = table.drop(cs.object()).with_columns(cs.binary().bin.encode("hex"))
            for rows in plain.collect_batches():
                digest.update(rows.write_ndjson().encode())
        return [{"hash": digest.hexdigest()}]


def open_dataset(data: Data, reader: Choice, context: Context) -> Dataset:
    given = data if isinstance(data, list | tuple) else [data]
    frames = [frame for frame in map(as_frame, given) if frame is not None]
    paths = () if frames and len(frames) == len(given) else as_paths(data)
    stamps = {path.resolve(): _stamp(path) for path in paths}
    with context.stage("read"), reading(_name_of(paths)):
        if paths:
            source: Source = reader.component.read(paths, context)
        else:
            source = _together([reader.component.read_frame(each, context) for each in frames])
    options = reader.component
    if options.topic and not source.topic_applied:
        source = _with_topic(source, options.topic)
    if options.pool:
        source = _pooled(source, options.pool)
    bots, name = (*source.bots, *options.bots), source.reader or reader.name
    return Dataset(source, name, bots, paths, context.scratch, stamps, options.keep)


def _together(sources: list[Source]) -> Source:
    """Several data frames: at most one of posts, and any number of links."""
    main, *others = sorted(sources, key=lambda each: each.kind == "links")
    if not others:
        return main
    if main.kind == "pairs" or any(each.kind != "links" for each in others):
        raise UsageError("only links can stand beside a data frame; concatenate the others first")
    is_network = main.kind == "links"
    tables = [main.table if is_network else main.links, *(each.table for each in others)]
    links = pl.concat([each for each in tables if each is not None], how="diagonal_relaxed")
    repairs = sum((Counter(each.repairs) for each in sources), Counter[str]())
    together = replace(main, repairs=dict(repairs))
    return replace(together, table=links) if is_network else replace(together, links=links)


def _with_topic(source: Source, column: str) -> Source:
    """Links that lack the column follow their posts."""
    names = source.table.collect_schema().names()
    usable = [name for name in names if name not in (*GOLD_COLUMNS, "source_row")]
    if column not in usable:
        raise unknown("column for reader.topic", column, usable)
    if source.table.collect_schema()[column].is_nested():
        raise InputError(f"column {column!r} holds lists or records, but a topic is one value")
    text = pl.col(column).cast(pl.String).str.strip_chars()
    topic = pl.when(~is_missing(text)).then(text).alias("topic")
    links = source.links
    if links is not None:
        has_column = column in links.collect_schema()
        links = links.with_columns(topic) if has_column else links.drop("topic", strict=False)
    return replace(source, table=source.table.with_columns(topic), links=links)


def _pooled(source: Source, topic: str) -> Source:
    links = None if source.links is None else source.links.with_columns(topic=pl.lit(topic))
    return replace(source, table=source.table.with_columns(topic=pl.lit(topic)), links=links)


def _stamp(path: Path) -> int | None:
    """A folder's time tells nothing: saving a run in it changes that."""
    if not path.exists():
        return None
    return path.stat().st_mtime_ns if path.is_file() else 0


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Lazy tables fail when they are collected; say so in one line that names the input."""
    try:
        yield
    except pl.exceptions.PolarsError as error:
        raise InputError(f"cannot read {name}: {str(error).strip().splitlines()[0]}") from error


def _name_of(paths: Sequence[Path]) -> str:
    return ", ".join(map(str, paths)) or "the data frame"


def as_frame(data: Data) -> pl.LazyFrame | None:
    if isinstance(data, pl.DataFrame | pl.LazyFrame):
        return data.lazy()
    # Whoever has a pandas frame has imported pandas.
    if "pandas" in sys.modules and isinstance(data, sys.modules["pandas"].DataFrame):
        return _from_pandas(data).lazy()
    return None


def _from_pandas(frame: Any) -> pl.DataFrame:
    """Convert column by column, which needs no pyarrow and lets one column mix 12 with "t1"."""
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    columns: dict[str, pl.Series] = {}
    for place, (name, column) in enumerate(frame.items(), 1):
        values = column.astype(object).where(column.notna(), None).tolist()
        values = [each.tolist() if hasattr(each, "tolist") else each for each in values]
        series = pl.Series(values, strict=False)
        if series.dtype == pl.Object:
            series = pl.Series([None if each is None else str(each) for each in values])
        columns[f"{name} ({place})" if str(name) in columns else str(name)] = series
    return pl.DataFrame(columns)


def as_paths(data: Data) -> tuple[Path, ...]:
    given: Sequence[Any] = data if isinstance(data, list | tuple) else [data]
    if not given or not all(isinstance(each, str | PathLike) for each in given):
        raise UsageError("the input must be a path, a data frame, or a list of one or the other")
    paths = tuple(Path(each).expanduser() for each in given)
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")
        if not path.is_file() and not path.is_dir():
            raise InputError(f"{path} is a pipe or device, and input is read twice; name a file")
        if path.is_file() and path.stat().st_size == 0:
            raise InputError(f"{path} is empty")
    return paths
