"""Hold what a component returns to its slot's contract, so that a fault names its source."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np

from stanceframe.config.composition import Choice
from stanceframe.data.arrays import Sides
from stanceframe.errors import blaming

T = TypeVar("T")


@contextmanager
def running(choice: Choice) -> Iterator[Any]:
    """Give the component, and name it in any unexpected failure."""
    with blaming(choice.descriptor):
        yield choice.component


def of_type(value: Any, kind: type[T]) -> T:
    if not isinstance(value, kind):
        raise TypeError(f"it gave {type(value).__name__}, not {kind.__name__}")
    return value


def with_rows(values: Any, rows: int) -> Any:
    if len(values) != rows:
        raise ValueError(f"it gave {len(values)} rows where {rows} were due")
    return values


def as_sides(values: Any, rows: int) -> Sides:
    sides = np.asarray(with_rows(values, rows))
    if (
        sides.dtype == np.bool_
        or sides.ndim != 1
        or not np.all((np.abs(sides) == 1) | (sides == 0))
    ):
        raise ValueError("a side must be +1, -1 or 0")
    return sides.astype(np.int8)
