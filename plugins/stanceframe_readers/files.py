"""Find files and get their bytes, compressed or not, within the stated limits."""

import bz2
import gzip
import lzma
import sys
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from io import BufferedIOBase
from pathlib import Path
from typing import Any

from stanceframe import Context, InputError
from stanceframe.toolkit import written_by_a_run

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

MIB = 1 << 20
MAX_LINE_BYTES = 64 * MIB
# For a file that has to be parsed whole: one JSON document, a spreadsheet, a table of a corpus.
MAX_WHOLE_BYTES = 1024 * MIB

BLOCK_BYTES = 8 * MIB
_HEAD_BYTES = 64 << 10
# Reddit dumps are compressed with a 2 GiB window, which decoders refuse unless asked.
_WIDE_WINDOW: dict[int, int] = {zstd.DecompressionParameter.window_log_max: 31}


def _only_member(stream: BufferedIOBase) -> Any:
    archive = zipfile.ZipFile(stream)
    files = (each.filename for each in archive.filelist if not each.is_dir())
    names = [name for name in files if not name.startswith("__MACOSX/")]
    if len(names) != 1:
        raise zipfile.BadZipFile(f"it holds {len(names)} files; unpack it and name the folder")
    return archive.open(names[0])


_DECOMPRESSORS: dict[str, Callable[[Any], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": lambda stream: zstd.open(stream, options=_WIDE_WINDOW),
    ".zip": _only_member,
}


def is_compressed(path: Path) -> bool:
    return path.suffix.lower() in _DECOMPRESSORS


def format_suffix(path: Path) -> str:
    """The suffix that names the format: ".csv" for `posts.CSV.gz`."""
    return (path.with_suffix("") if is_compressed(path) else path).suffix.lower()


def files_in(paths: Sequence[Path], suffixes: Collection[str]) -> list[Path]:
    """The named files, and the files with these suffixes anywhere in the named folders."""
    found: dict[Path, Path] = {}
    for path in paths:
        files = sorted(walk(path, suffixes))
        if not files:
            kinds = ", ".join(sorted(filter(None, suffixes)))
            raise InputError(f"{path} holds no file to read; this reader takes {kinds}")
        for file in files:
            found.setdefault(file.resolve(), file)
    return list(found.values())


def walk(path: Path, suffixes: Collection[str]) -> Iterator[Path]:
    """Like `files_in`, lazily. Skips hidden files, Spark's and Office's own, and a run's output."""
    if not path.is_dir():
        yield path
        return
    output = written_by_a_run(path)
    for entry in sorted(path.iterdir()):
        if entry.name.startswith((".", "_", "~$")) or entry.name in output:
            continue
        if entry.is_dir():
            if not entry.is_symlink():
                yield from walk(entry, suffixes)
        elif format_suffix(entry) in suffixes and entry.is_file():
            yield entry


def note_left_out(files: Sequence[Path], context: Context) -> None:
    names = ", ".join(file.name for file in files[:3]) + (", ..." if files[3:] else "")
    context.note(f"files left out, in which this reader finds no posts ({names})", len(files))


@contextmanager
def opened(path: Path) -> Iterator[tuple[BufferedIOBase, BufferedIOBase]]:
    """The file's content, and the file itself, whose position tells the progress."""
    try:
        with path.open("rb") as raw:
            decompress = _DECOMPRESSORS.get(path.suffix.lower())
            yield (decompress(raw) if decompress else raw), raw
    except EOFError:
        raise InputError(f"{path} is cut short; download or copy it again") from None
    except (OSError, zstd.ZstdError, lzma.LZMAError, zlib.error, zipfile.BadZipFile) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read {path}: {reason}") from None


def head(path: Path, size: int = _HEAD_BYTES) -> bytes:
    with opened(path) as (content, _):
        return content.read(size)


def blocks(path: Path, context: Context) -> Iterator[bytes]:
    """The content in pieces of a few megabytes, showing progress if there are several."""
    with opened(path) as (content, raw):
        label, total = f"Reading {path.name}", path.stat().st_size
        shown = False
        # Decompressing frees the GIL, so the next block is made while this one is parsed.
        with ThreadPoolExecutor(1) as helper:
            coming = helper.submit(content.read, BLOCK_BYTES)
            while block := coming.result():
                if shown := shown or len(block) == BLOCK_BYTES:
                    context.progress(label, raw.tell(), total)
                coming = helper.submit(content.read, BLOCK_BYTES)
                yield block


def line_blocks(path: Path, context: Context) -> Iterator[bytes]:
    """The content in pieces that end where a line does."""
    rest = b""
    for block in blocks(path, context):
        end = block.rfind(b"\n") + 1
        if len(rest) + (block.find(b"\n") if end else len(block)) > MAX_LINE_BYTES:
            raise line_too_long(path)
        if end:
            yield rest + memoryview(block)[:end]
            rest = block[end:]
        else:
            rest += block
    if rest:
        yield rest


def line_too_long(path: Path) -> InputError:
    return InputError(
        f"{path} has a line of more than {MAX_LINE_BYTES // MIB} MiB, which is the limit; "
        "it should hold one record a line"
    )


def check_whole(path: Path, size: int) -> None:
    if size > MAX_WHOLE_BYTES:
        raise InputError(
            f"{path} holds more than {MAX_WHOLE_BYTES // MIB} MiB, the limit for a file that is "
            "parsed whole; split it, or use JSON Lines, CSV or Parquet"
        )


def whole(path: Path) -> bytes:
    pieces, size = [], 0
    with opened(path) as (content, _):
        check_whole(path, path.stat().st_size)
        while piece := content.read(BLOCK_BYTES if is_compressed(path) else -1):
            pieces.append(piece)
            check_whole(path, size := size + len(piece))
    return b"".join(pieces)
