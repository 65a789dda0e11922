"""Stop on a signal by unwinding, which removes scratch folders and unfinished output."""

import _thread
import signal
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from types import FrameType

EXIT_CODE = 130
_RETRY_SECONDS = 0.01


@dataclass
class _Handler:
    received: bool = False
    retry: threading.Timer | None = None

    def __call__(self, number: int, frame: FrameType | None) -> None:
        self.received, is_retry, self.retry = True, self.retry is not None, None
        if is_retry and isinstance(sys.exception(), KeyboardInterrupt):
            # Polars has raised one by itself, and a second would stop the cleaning up.
            return
        if frame is None or not _is_inside_polars(frame):
            raise KeyboardInterrupt
        # Polars panics at an exception in Python code that it has called.
        self.retry = threading.Timer(_RETRY_SECONDS, _thread.interrupt_main, [number])
        self.retry.daemon = True
        self.retry.start()


def _is_inside_polars(frame: FrameType) -> bool:
    modules = (each.f_globals.get("__name__", "") for each, _ in traceback.walk_stack(frame))
    return any(str(name).partition(".")[0] == "polars" for name in modules)


@contextmanager
def unwinding_on_signals() -> Iterator[None]:
    """An interrupt, a hang-up or SIGTERM gives `EXIT_CODE`, whatever a library makes of it."""
    handler = _Handler()
    numbers = [getattr(signal, name, None) for name in ("SIGINT", "SIGTERM", "SIGHUP")]
    # A signal that is ignored, as under nohup, stays so.
    heeded = [each for each in numbers if each and signal.getsignal(each) != signal.SIG_IGN]
    for number in heeded:
        signal.signal(number, handler)
    try:
        yield
    except BaseException as error:
        if handler.received and not isinstance(error, SystemExit):
            sys.exit(EXIT_CODE)
        raise
    finally:
        if handler.retry:
            handler.retry.cancel()
        for number in heeded:
            signal.signal(number, signal.default_int_handler)
