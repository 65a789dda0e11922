"""Remember what a model made of a text, under a hash of both."""

import hashlib
import json
import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from threading import Lock

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_dir

from stanceframe import ComponentError

Rows = NDArray[np.float32]

_BUSY_SECONDS = 60
_lock = Lock()


def key_of(*parts: object) -> bytes:
    return hashlib.blake2b(json.dumps(parts).encode(), digest_size=16).digest()


@dataclass(frozen=True)
class Cache:
    """A file in the folder STANCEFRAME_CACHE that keeps the newest `most` vectors.

    Without that variable, a `lasting` cache is in the user's cache folder, and any other ends
    with the process.
    """

    file: str
    most: int
    lasting: bool

    def recall(self, keys: Sequence[bytes]) -> dict[bytes, Rows]:
        """The vectors of those keys that are known."""
        query = "SELECT key, vector FROM vectors WHERE key = ?"
        with self._database() as database:
            rows = (row for key in keys for row in database.execute(query, (key,)))
            return {key: np.frombuffer(vector, "<f4") for key, vector in rows}

    def remember(self, keys: Sequence[bytes], vectors: Rows) -> None:
        rows = zip(keys, map(bytes, vectors.astype("<f4", order="C")), strict=True)
        with self._database() as database:
            database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)
            database.execute(
                "DELETE FROM vectors WHERE rowid <= (SELECT max(rowid) FROM vectors) - ?",
                (self.most,),
            )

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        usual = user_cache_dir("stanceframe", appauthor=False) if self.lasting else ""
        folder = os.environ.get("STANCEFRAME_CACHE") or usual
        try:
            with _lock, _connect(folder, self.file) as database:
                yield database
        except (sqlite3.Error, OSError) as error:
            raise ComponentError(
                f"the cache in {folder or 'the temporary folder'} cannot be used ({error}); "
                f"delete {self.file} there, or set STANCEFRAME_CACHE to another folder"
            ) from None


# The number in a name is the format's version. Raise it if a key would come to mean another vector.
STATES = Cache("neural-1.sqlite", 500_000, lasting=False)
# A language model's answers are small and costly.
ANSWERS = Cache("answers-1.sqlite", 5_000_000, lasting=True)


@cache
def _connect(folder: str, name: str) -> sqlite3.Connection:
    if folder:
        Path(folder).mkdir(mode=0o700, parents=True, exist_ok=True)
    # With no name, SQLite makes a temporary file that goes with the process.
    file = Path(folder, name) if folder else ""
    database = sqlite3.connect(file, timeout=_BUSY_SECONDS, check_same_thread=False)
    database.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
    return database
