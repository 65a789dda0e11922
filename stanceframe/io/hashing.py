"""Content hashes, which tell whether an input has changed."""

import hashlib
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import xxhash

# The suffix of the hidden file that holds the hash of a single file that we wrote.
RECEIPT = ".stanceframe"


def hash_path(path: Path) -> str:
    """Hash a file, or the names and contents of the files under a folder."""
    if path.is_file():
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, xxhash.xxh3_128).hexdigest()
    files = sorted(_inputs_in(path)) if path.is_dir() else []
    listing = (f"{each.relative_to(path).as_posix()} {hash_path(each)}" for each in files)
    return xxhash.xxh3_128_hexdigest("\n".join(listing).encode(errors="surrogateescape"))


def written_by_a_run(folder: Path) -> list[str]:
    """The names of the files that stanceframe put in `folder`, which are nobody's input."""
    names = [each.name[1 : -len(RECEIPT)] for each in folder.glob(f".*{RECEIPT}")]
    with suppress(OSError, ValueError, KeyError, TypeError):
        names += ["run.toml", *tomllib.loads((folder / "run.toml").read_text("utf-8"))["files"]]
    return names


def _inputs_in(folder: Path) -> Iterator[Path]:
    """Hidden files, among them output that is being written, are no input either."""
    output = written_by_a_run(folder)
    for entry in folder.iterdir():
        if entry.name.startswith(".") or entry.name in output:
            continue
        if entry.is_file():
            yield entry
        elif entry.is_dir() and not entry.is_symlink():
            yield from _inputs_in(entry)
