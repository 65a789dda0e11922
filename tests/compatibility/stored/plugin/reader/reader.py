from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import polars as pl

from stanceframe import Context, InputError, Reader, Source

MARK = "#early"


@dataclass
class EarlyReader(Reader):
    """Posts in a tab-separated file that starts with a mark."""

    separator: Annotated[str, "What divides id, speaker, reply_to and text."] = "\t"

    def recognises(self, path: Path) -> bool:
        if not path.is_file():
            return False
        with path.open("rb") as stream:
            return stream.readline(200).strip() == MARK.encode()

    def read(self, paths: Sequence[Path], context: Context) -> Source:
        for path in paths:
            if not self.recognises(path):
                raise InputError(f"{path} does not start with the line {MARK}")
        columns = dict.fromkeys(["id", "speaker", "reply_to", "text"], pl.String)
        posts = pl.scan_csv(
            list(paths), has_header=False, skip_lines=1, separator=self.separator, schema=columns
        )
        return Source(posts)

    def example_input(self, folder: Path) -> Path:
        """What the conformance checks read."""
        posts = [("1", "ann", "", "Yes."), ("2", "bob", "1", "No."), ("3", "ann", "2", "Why not?")]
        path = folder / "example.txt"
        path.write_text("\n".join([MARK, *map(self.separator.join, posts)]), encoding="utf-8")
        return path
