"""Copy what a component is given or gives, and find where two copies differ."""

from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from stanceframe.io.hashing import hash_path
from stanceframe.testing.subject import expect

Snapshot = dict[str, Any]


def snapshot(value: Any) -> Snapshot:
    """A copy of each array, column and plain value inside `value`, under its place there."""
    return dict(_leaves(value, ""))


def _leaves(value: Any, place: str) -> Iterator[tuple[str, Any]]:
    if is_dataclass(value):
        value = {each.name: getattr(value, each.name) for each in fields(value)}
    if isinstance(value, pl.DataFrame | pl.LazyFrame):
        value = value.lazy().collect().to_dict()
    if isinstance(value, Mapping):
        for name, each in value.items():
            yield from _leaves(each, f"{place}.{name}".lstrip("."))
    elif isinstance(value, pl.Series):
        yield place, value.to_numpy().copy() if value.dtype.is_float() else value.to_list()
    elif sparse.issparse(value):
        yield place, value.toarray()
    elif isinstance(value, np.ndarray | float):
        yield place, np.array(value)
    else:
        yield place, hash_path(value) if isinstance(value, Path) else value


def expect_same(one: Snapshot, other: Snapshot, otherwise: str, tolerance: float = 1e-9) -> None:
    for place in one | other:
        same = place in one and place in other and _close(one[place], other[place], tolerance)
        expect(same, otherwise + f" ({place})" * bool(place))


def _close(one: Any, other: Any, tolerance: float) -> bool:
    if not isinstance(one, np.ndarray) and not isinstance(other, np.ndarray):
        return bool(one == other)
    one, other = np.asarray(one), np.asarray(other)
    if one.shape != other.shape or "f" not in (one.dtype.kind, other.dtype.kind):
        return np.array_equal(one, other)
    return bool(np.allclose(one, other, tolerance, tolerance, equal_nan=True))
