"""The overwrite guard: output replaces only what stanceframe wrote and nobody has changed since.

Hashes tell which files those are. A folder lists them in its record, such as run.toml, and a
single file has its hash in a hidden receipt beside it.
"""

import json
import os
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomli_w
import xxhash

from stanceframe.errors import InputError, UsageError
from stanceframe.io.atomic import (
    atomic_file,
    copy_permissions,
    locked,
    move_all,
    nearest_existing,
    staging_folder,
)
from stanceframe.io.hashing import RECEIPT, hash_path

_FOREIGN = "is there already, and nothing shows that stanceframe wrote it"
_CHANGED = "was changed after stanceframe wrote it"
# A record's checksum is the hash of its text with this in the checksum's place.
_NO_CHECKSUM = "0" * 32


def check_output_file(
    path: str | Path, inputs: Iterable[Path] = (), *, force: bool = False
) -> None:
    """Fail now, before the work, if `output_file` would refuse `path`."""
    path = Path(path).expanduser()
    _refuse_file_as_folder(path.absolute().parent)
    if not path.exists():
        return
    if not path.is_file():
        raise UsageError(f"{path} is a {'folder' if path.is_dir() else 'device'}; name a file")
    if any(each.exists() and path.samefile(each) for each in inputs):
        raise UsageError(f"{path} is an input; choose another file for the output")
    if force or not path.stat().st_size:
        return
    receipt = _receipt(path)
    if not receipt.is_file() or receipt.read_bytes() != hash_path(path).encode():
        raise UsageError(
            f"{path} {_CHANGED if receipt.is_file() else _FOREIGN}; "
            "choose another file, or replace it with --force (force=True in Python)"
        )


@contextmanager
def output_file(
    path: str | Path, inputs: Iterable[Path] = (), *, force: bool = False
) -> Iterator[Path]:
    """Give a temporary path with the same name to write to, and put it at `path` on success.

    A file that the user wrote or changed is replaced only with `force`, and one of `inputs` never.
    The new file keeps the permissions of the old.
    """
    path, inputs = Path(path).expanduser(), list(inputs)
    check_output_file(path, inputs, force=force)
    # A link stays a link, and its target takes the output.
    target = path.resolve() if path.is_symlink() else path
    with atomic_file(_receipt(target)) as receipt, atomic_file(target) as temporary:
        yield (named := temporary.with_name(path.name))
        named.replace(temporary)
        check_output_file(path, inputs, force=force)
        receipt.write_text(hash_path(temporary), encoding="ascii")


def _receipt(path: Path) -> Path:
    target = path.resolve()
    return target.with_name(f".{target.name}{RECEIPT}")


@dataclass(frozen=True)
class OutputFolder:
    """A folder of output. Its record, in TOML or JSON, is never there beside a mix of two runs."""

    path: Path
    record: str
    format_version: int

    def check(self, names: Iterable[str]) -> dict[str, bool]:
        """Fail if one of `names` is the user's. Tell of each earlier file if it is unchanged."""
        _refuse_file_as_folder(self.path)
        with locked(self.path):
            return self._check(names)

    @contextmanager
    def writing(self, facts: Mapping[str, Any]) -> Iterator[Path]:
        """Give an empty folder. On success, its files replace the earlier run's, and others stay.

        The record is made of `facts`, as they are by then, and the hash of each file.
        """
        _refuse_file_as_folder(self.path)
        with staging_folder(self.path, self.path) as staging:
            (new := staging / "new").mkdir()
            yield new
            files = sorted(each for each in new.rglob("*") if each.is_file())
            hashes = {each.relative_to(new).as_posix(): hash_path(each) for each in files}
            own = {"format_version": self.format_version, "checksum": _NO_CHECKSUM, "files": hashes}
            text = self._as_text(own | dict(facts) | own)
            sealed = text.replace(_NO_CHECKSUM, _checksum(text), 1)
            (new / self.record).write_text(sealed, encoding="utf-8", errors="replace")
            self.path.parent.mkdir(parents=True, exist_ok=True)
            if not self.path.exists():
                # This fails if another run has just made the folder.
                with suppress(OSError):
                    new.rename(self.path)
                    return
            with locked(self.path):
                self._swap(new, staging / "old", [*hashes, self.record])

    def listed_files(self, record: Mapping[str, Any]) -> Any:
        """The hash of each file that the earlier run wrote."""
        return record.get("files")

    def _swap(self, new: Path, old: Path, names: list[str]) -> None:
        earlier = [name for name, unchanged in self._check(names).items() if unchanged]
        paths = [self.path / name for name in earlier]
        # A file with no forerunner, such as a table in the other format, holds the same people.
        most_private = min(paths, key=lambda each: each.stat().st_mode.bit_count(), default=None)
        for name in names:
            if forerunner := self.path / name if name in earlier else most_private:
                copy_permissions(forerunner, new / name)
        move_all(
            [(self.path / name, old / name) for name in earlier]
            + [(new / name, self.path / name) for name in names]
        )
        for emptied in {each.parent for each in paths} - {self.path}:
            with suppress(OSError):
                emptied.rmdir()
        # Only folders are left here, and an empty one is output too.
        for folder in new.rglob("*"):
            (self.path / folder.relative_to(new)).mkdir(parents=True, exist_ok=True)

    def _check(self, names: Iterable[str]) -> dict[str, bool]:
        earlier = self._earlier_files()
        for name in (self.record, *names):
            if os.path.lexists(self.path / name) and not earlier.get(name):
                cause = _CHANGED if name in earlier else _FOREIGN
                raise UsageError(f"{self.path / name} {cause}; move it, or choose another folder")
        return earlier

    def _earlier_files(self) -> dict[str, bool]:
        """Whether each is unchanged, with the record first."""
        try:
            text = (self.path / self.record).read_text(encoding="utf-8-sig")
            record = json.loads(text) if self.record.endswith(".json") else tomllib.loads(text)
            if record["format_version"] > self.format_version:
                raise InputError(
                    f"{self.path} was written by a newer stanceframe; upgrade, or choose another"
                )
            hashes = dict(self.listed_files(record))
        except (FileNotFoundError, IsADirectoryError, KeyError, TypeError, ValueError):
            return {}
        if checksum := str(record.get("checksum", "")):
            unchanged = checksum == _checksum(text.replace(checksum, _NO_CHECKSUM, 1))
        else:
            unchanged = text == self._as_text(record)
        found, inside = {self.record: unchanged}, self.path.resolve()
        for name, expected in hashes.items():
            path = self.path / name
            if path.is_file() and path.resolve().is_relative_to(inside):
                found[name] = not path.is_symlink() and hash_path(path) == expected
        return found

    def _as_text(self, record: Mapping[str, Any]) -> str:
        if self.record.endswith(".json"):
            return json.dumps(record, indent=2)
        return tomli_w.dumps(record)


def _checksum(text: str) -> str:
    return xxhash.xxh3_128_hexdigest(text.encode(errors="replace"))


def _refuse_file_as_folder(folder: Path) -> None:
    if not (nearest := nearest_existing(folder)).is_dir():
        raise UsageError(f"{nearest} is a file; the output needs a folder")
