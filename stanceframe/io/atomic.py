"""Put finished files in place all at once or not at all, and no more open than those before."""

import os
import secrets
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from polars.exceptions import PolarsError

from stanceframe.errors import StanceframeError

_STAGING = ".stanceframe-partial-"
# On Windows, files made in a private folder would stay private after they are moved out of it.
_STAGING_MODE = 0o777 if sys.platform == "win32" else 0o700
_GROUP_BITS = 0o070


@contextmanager
def atomic_file(path: Path) -> Iterator[Path]:
    """Give a temporary path with the same name, and move it to `path` on success.

    It replaces whatever is there, so it suits caches. Output goes through `output_file`.
    """
    with staging_folder(path.absolute().parent, path) as staging:
        yield (new := staging / path.name)
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists():
            copy_permissions(path, new)
        new.replace(path)


@contextmanager
def atomic_folder(folder: Path, marker: str) -> Iterator[Path]:
    """Give a temporary folder, and on success move its contents, `marker` last, to an empty one."""
    with staging_folder(folder, folder) as staging:
        yield staging
        entries = sorted(staging.iterdir(), key=lambda each: each.name == marker)
        move_all([(each, folder / each.name) for each in entries])


@contextmanager
def staging_folder(near: Path, destination: Path) -> Iterator[Path]:
    """A temporary folder on the same disk as `near`, so that moving out of it is atomic."""
    staging = nearest_existing(near) / f"{_STAGING}{secrets.token_hex(6)}"
    try:
        staging.mkdir(_STAGING_MODE)
        yield staging
    except (OSError, PolarsError) as error:
        reason = getattr(error, "strerror", None) or str(error).strip().splitlines()[0]
        raise StanceframeError(f"cannot write {destination}: {reason}") from error
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def move_all(moves: Sequence[tuple[Path, Path]]) -> None:
    """Make each move in turn, and undo them all if one fails or is interrupted."""
    started = []
    try:
        for origin, target in moves:
            started.append((origin, target))
            target.parent.mkdir(parents=True, exist_ok=True)
            origin.replace(target)
    except BaseException:
        for origin, target in reversed(started):
            if target.exists() and not origin.exists():
                target.replace(origin)
        raise


def copy_permissions(old: Path, new: Path) -> None:
    """Give `new` the mode, access list and group of `old`."""
    wanted = old.stat()
    # A disk that has no permissions refuses to set them.
    with suppress(PermissionError):
        shutil.copystat(old, new)
        os.utime(new)
    if sys.platform != "win32" and new.stat().st_gid != wanted.st_gid:
        try:
            os.chown(new, -1, wanted.st_gid)
        except PermissionError:
            new.chmod(wanted.st_mode & ~_GROUP_BITS)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Make other runs wait for their turn at `folder`, where the file system has such locks."""
    with ExitStack() as held:
        if sys.platform != "win32":
            import fcntl

            with suppress(OSError):
                descriptor = os.open(folder, os.O_RDONLY)
                held.callback(os.close, descriptor)
                fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield


def nearest_existing(path: Path) -> Path:
    return next(each for each in (path, *path.absolute().parents) if each.exists())
