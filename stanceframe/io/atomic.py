"""Replace a file, or our files in a folder, all at once or not at all."""

import tempfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from polars.exceptions import PolarsError

from stanceframe.errors import StanceframeError, UsageError

_STAGING = ".stanceframe-partial-"


@contextmanager
def atomic_file(path: Path, inputs: Iterable[Path] = ()) -> Iterator[Path]:
    """Give a temporary path with the same name, and move it to `path` on success."""
    if path.is_dir():
        raise UsageError(f"{path} is a folder; name a file")
    if path.exists() and any(path.samefile(each) for each in inputs):
        raise UsageError(f"{path} is an input; choose another output")
    with _staging(path.absolute().parent, path) as staging:
        yield staging / path.name
        path.parent.mkdir(parents=True, exist_ok=True)
        (staging / path.name).replace(path)


def refuse_changed(folder: Path, names: Iterable[str]) -> None:
    """Refuse to write over `names`, files of ours that someone has edited since."""
    for name in names:
        raise UsageError(
            f"{folder / name} was changed after stanceframe wrote it; "
            "move it, or choose another folder"
        )


def refuse_foreign(folder: Path, names: Iterable[str], ours: Collection[str]) -> None:
    """Refuse to write `names` in `folder` over anything but `ours`, the files we wrote before."""
    nearest = _nearest_existing(folder)
    if not nearest.is_dir():
        raise UsageError(f"{nearest} is a file; the output needs a folder")
    for name in names:
        path = folder / name
        if name not in ours and (path.exists() or path.is_symlink()):
            raise UsageError(f"{path} was not written by stanceframe; choose another folder")


@contextmanager
def atomic_folder(folder: Path, marker: str, ours: Collection[str] = ()) -> Iterator[Path]:
    """Give an empty folder, and on success put its files in `folder` in place of `ours`.

    Other files stay. `marker`, the file that says a folder is complete, is never there while
    old and new files are mixed.
    """
    refuse_foreign(folder, (), ours)
    with _staging(folder, folder) as staging:
        new, old = staging / "new", staging / "old"
        new.mkdir()
        yield new
        names = sorted((each.name for each in new.iterdir()), key=lambda name: name == marker)
        refuse_foreign(folder, names, ours)
        if not folder.exists():
            folder.parent.mkdir(parents=True, exist_ok=True)
            new.replace(folder)
            return
        old.mkdir()
        present = (each.name for each in folder.iterdir() if each.name in ours)
        earlier = sorted(present, key=lambda name: name != marker)
        _move_all(
            [(folder / name, old / name) for name in earlier]
            + [(new / name, folder / name) for name in names]
        )


def _move_all(moves: list[tuple[Path, Path]]) -> None:
    started = []
    try:
        for origin, target in moves:
            started.append((origin, target))
            origin.replace(target)
    except BaseException:
        for origin, target in reversed(started):
            if target.exists() and not origin.exists():
                target.replace(origin)
        raise


def _nearest_existing(path: Path) -> Path:
    return next(each for each in (path, *path.absolute().parents) if each.exists())


@contextmanager
def _staging(near: Path, destination: Path) -> Iterator[Path]:
    """A temporary folder on the same disk as `near`, so that moving out of it is atomic."""
    try:
        with tempfile.TemporaryDirectory(prefix=_STAGING, dir=_nearest_existing(near)) as staging:
            yield Path(staging)
    except (OSError, PolarsError) as error:
        reason = getattr(error, "strerror", None) or str(error).strip().splitlines()[0]
        raise StanceframeError(f"cannot write {destination}: {reason}") from error
