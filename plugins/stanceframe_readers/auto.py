"""Hand the input to the reader that recognises it."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any

import polars as pl

from stanceframe import (
    Context,
    InputError,
    Reader,
    Source,
    UsageError,
    create,
    installed,
    options_of,
)
from stanceframe.toolkit import written_by_a_run
from stanceframe_readers.table.options import TableOptions


class Auto(TableOptions):
    def read(self, paths: Sequence[Path], context: Context) -> Source:
        readers = _candidates(context)
        first_path: dict[str, Path] = {}
        for path in paths:
            first_path.setdefault(self._choose(path, readers, context), path)
        if len(first_path) > 1:
            formats = ", ".join(f"{path} suits {name}" for name, path in first_path.items())
            raise InputError(
                f"the inputs are in different formats ({formats}); "
                "run them apart, or name one reader for all with reader=NAME"
            )
        [name] = first_path
        reader: Reader = create("reader", name, **self._settings())
        return replace(reader.read(paths, context), reader=name)

    def read_frame(self, frame: pl.LazyFrame, context: Context) -> Source:
        settings = self._settings()
        able = (
            name
            for name, reader in _candidates(context).items()
            if settings.keys() <= _options(reader) and reader.recognises_frame(frame)
        )
        name = next(able, "table")
        reader: Reader = create("reader", name, **settings)
        return replace(reader.read_frame(frame, context), reader=name)

    def _settings(self) -> dict[str, Any]:
        values = {name: getattr(self, name) for name in _options(self)}
        return {name: value for name, value in values.items() if value}

    def _choose(self, path: Path, readers: dict[str, Reader], context: Context) -> str:
        """The first reader that recognises `path` and has the options that were set."""
        settings = self._settings()
        lacking = {name: settings.keys() - _options(each) for name, each in readers.items()}
        able: list[str] = []
        for _, peers in groupby(readers, lambda name: readers[name].priority):
            able += (name for name in peers if _recognises(name, readers[name], path, context))
            if fitting := [name for name in able if not lacking[name]]:
                break
        if not able and "run.toml" in written_by_a_run(path):
            raise InputError(
                f"{path} holds a run's output, and no input; "
                f"to read that run's input with its settings, give --recipe {path / 'run.toml'}"
            )
        if not able:
            raise InputError(
                f"no reader recognises {path}; name one with reader=NAME "
                f"({', '.join(sorted(readers))})"
            )
        if not fitting:
            raise UsageError(
                f"{path} is for reader {able[0]!r}, which has no option {min(lacking[able[0]])!r}"
            )
        if fitting[1:] and path.is_dir():
            raise InputError(
                f"{path} holds files for the readers {', '.join(fitting)}; "
                "name the files or the folder of one format, or choose with reader=NAME"
            )
        return fitting[0]


def _options(reader: Reader) -> set[str]:
    implementation: Any = type(reader)
    return set(options_of(implementation))


def _candidates(context: Context) -> dict[str, Reader]:
    """Every other reader that works without settings, in the order in which to ask them."""
    readers: dict[str, Reader] = {}
    for descriptor in installed().in_slot("reader"):
        try:
            implementation: Any = descriptor.load()
            needs_settings = any(each.required for each in options_of(implementation).values())
            if not needs_settings and not issubclass(implementation, Auto):
                readers[descriptor.name] = implementation()
        except Exception as error:
            context.note(f"{descriptor} was not asked about the input: {error}")
    return dict(sorted(readers.items(), key=lambda each: (-each[1].priority, each[0])))


def _recognises(name: str, reader: Reader, path: Path, context: Context) -> bool:
    try:
        return reader.recognises(path)
    except InputError:
        # The file cannot be opened: the reader that is chosen says so.
        return False
    except Exception as error:
        context.note(f"reader {name!r} failed to look at the input: {error!r}")
        return False
