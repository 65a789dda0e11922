"""Stop on a signal by unwinding, which removes scratch folders and unfinished output."""

import signal
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from types import FrameType

EXIT_CODE = 130


@dataclass
class _Handler:
    received: bool = False

    def __call__(self, number: int, frame: FrameType | None) -> None:
        self.received = True
        stack = [each for each, _ in traceback.walk_stack(frame)] if frame else []
        in_polars = [each for each in stack if _package_of(each) == "polars"]
        if not in_polars:
            raise KeyboardInterrupt

        # Polars panics at an exception in Python code that it has called, so wait for its return.
        def interrupt_on_return(frame: FrameType, event: str, value: object) -> None:
            if frame is in_polars[-1] and event == "return":
                raise KeyboardInterrupt

        sys.setprofile(interrupt_on_return)


def _package_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


def let_polars_finish() -> None:
    """From now on, Ctrl-C waits for a query's end. Polars' own handler panics in its writers."""
    if isinstance(handler := signal.getsignal(signal.SIGINT), _Handler):
        signal.signal(signal.SIGINT, handler)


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
        for number in heeded:
            signal.signal(number, signal.default_int_handler)
