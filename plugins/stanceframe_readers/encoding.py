"""Turn a file's bytes into text."""

import codecs
import io
import re
from collections.abc import Iterator
from pathlib import Path

from stanceframe import Context, InputError, UsageError
from stanceframe.toolkit import encoding_of
from stanceframe_readers.files import (
    BLOCK_BYTES,
    MAX_LINE_BYTES,
    head,
    line_too_long,
    opened,
    whole,
)


def text_blocks(path: Path, context: Context, encoding: str | None = None) -> Iterator[str]:
    """The text in pieces that end where a line does, with each line end as a line feed."""
    encoding = encoding or _encoding(path, context)
    with opened(path) as (content, raw):
        try:
            # A lone carriage return is text, unless it ends the first line too.
            old_mac = re.match(r"[^\r\n]*\r+[^\r\n]", head(path).decode(encoding, "ignore"))
            stream = io.TextIOWrapper(content, encoding, newline=None if old_mac else "\n")  # type: ignore[type-var]
            shown = False
            while block := stream.read(BLOCK_BYTES):
                rest = stream.readline(MAX_LINE_BYTES)
                if len(rest) == MAX_LINE_BYTES:
                    raise line_too_long(path)
                if shown := shown or bool(rest):
                    context.progress(f"Reading {path.name}", raw.tell(), path.stat().st_size)
                text = (block + rest).removeprefix("\ufeff")
                yield text.replace("\r\n", "\n") if "\r" in text else text
        except UnicodeError:
            raise _undecodable(path, encoding) from None
        except LookupError:
            raise UsageError(f"reader.encoding={encoding}: there is no such encoding") from None


def read_text(path: Path) -> str:
    data = whole(path)
    return data.decode(_encoding_of(data, path)).removeprefix("\ufeff").replace("\r\n", "\n")


def _encoding_of(data: bytes, path: Path) -> str:
    if (encoding := encoding_of(data)) is None:
        raise _undecodable(path, "utf_8")
    return encoding


def _undecodable(path: Path, encoding: str) -> InputError:
    decoder, line = codecs.getincrementaldecoder(encoding)(), 1
    with opened(path) as (content, _):
        try:
            while block := content.read(BLOCK_BYTES):
                line += decoder.decode(block).count("\n")
        except UnicodeError as error:
            line += block[: getattr(error, "start", 0)].count(b"\n")
    return InputError(
        f"{path}, line {line} is not text in {codecs.lookup(encoding).name.upper()}; mend that "
        "line or, if the file is in another encoding, save it as UTF-8 or set reader.encoding "
        "(cp1252, cp1251, gb18030, ...)"
    )


def _encoding(path: Path, context: Context) -> str:
    start = head(path, BLOCK_BYTES)
    end = len(start)
    # After two ASCII bytes, at a multiple of four, no encoding is in the middle of a character.
    while len(start) == BLOCK_BYTES and not start[end - 2 : end].isascii():
        end -= 4
    encoding = _encoding_of(start[:end], path)
    if encoding == "cp1252":
        context.note("files read as Windows-1252, since they are not UTF-8 (see reader.encoding)")
    return encoding
