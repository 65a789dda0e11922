"""Disk space for data that does not fit in memory."""

import errno
import os
import shutil
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from stanceframe.errors import StanceframeError

_NO_ROOM = [os.strerror(code) for code in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)]


class Scratch:
    """A private folder, made on first use and removed when its last holder goes."""

    def __init__(self, parent: Path | None = None) -> None:
        self._parent = parent

    @cached_property
    def _root(self) -> Path:
        root = Path(tempfile.mkdtemp(prefix="stanceframe-", dir=self._parent)).resolve()
        weakref.finalize(self, shutil.rmtree, root, ignore_errors=True)
        return root

    def reserve(self) -> Path:
        return self._root

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self._root))

    @contextmanager
    def watching_space(self) -> Iterator[None]:
        """Blame a full disk on this folder. Polars reports it in words, and as a bad file."""
        try:
            yield
        except Exception as error:
            if reason := next((each for each in _NO_ROOM if each in str(error)), None):
                raise StanceframeError(
                    f"cannot write temporary files in {self._parent or tempfile.gettempdir()}: "
                    f"{reason}; make room, or name another folder with --scratch"
                ) from error
            raise
