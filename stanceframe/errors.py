"""The errors that a user can mend. The command line prints them without a traceback."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class StanceframeError(Exception):
    """A failure whose message gives the cause, the place and the mend."""

    exit_code = 1


class UsageError(StanceframeError):
    """A wrong call: an unknown name, a bad option, a composition that cannot work."""

    exit_code = 2


class InputError(StanceframeError):
    """Input that cannot be read, or is past a stated limit."""


class ComponentError(StanceframeError):
    """A component that cannot be loaded or run, or that broke its slot's contract."""


@contextmanager
def blaming(component: object, *passing: type[Exception]) -> Iterator[None]:
    """Name the component in any unexpected failure, except those of the `passing` types."""
    expected: tuple[type[Exception], ...] = (StanceframeError, OSError, MemoryError, *passing)
    try:
        yield
    except expected:
        raise
    except Exception as error:
        raise ComponentError(f"{component} failed: {type(error).__name__}: {error}") from error


def unknown(kind: str, name: str, known: Iterable[str]) -> UsageError:
    """Describe a name that does not exist, with the nearest one that does."""
    choices = sorted(set(known))
    if nearest := get_close_matches(name, choices, 1) or get_close_matches(
        name.lower(), choices, 1
    ):
        return UsageError(f"unknown {kind} {name!r}; did you mean {nearest[0]!r}?")
    mend = f"choose from {', '.join(choices)}" if choices else "there is none"
    return UsageError(f"unknown {kind} {name!r}; {mend}")
