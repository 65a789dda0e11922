"""What a study sweeps, from the command line, from Python or from a study file."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from stanceframe.config.recipes import read_toml
from stanceframe.config.settings import flatten
from stanceframe.errors import InputError, StanceframeError, UsageError, unknown

# A value in double quotes, or one that runs to the next comma with no space after it.
_SWEPT_VALUE = re.compile(r'(?:^|,)(?:"([^"]*)"(?=,|$)|((?:[^,]|,\s)*))')
_FILE_KEYS: dict[str, tuple[tuple[type, ...], str]] = {
    "inputs": ((str, list), "a path in quotes, or a list of them"),
    "registry": ((str,), "a path in quotes"),
    "seed": ((int,), "a whole number, without quotes"),
    "seeds": ((int, list), "a count or a list of whole numbers, without quotes"),
    "baseline": ((str, dict), 'settings in quotes, as in "solver=sdp"'),
    "gold": ((str,), "a path in quotes"),
    "predictions": ((dict,), 'a table of paths, as in { llm = "llm.csv" }'),
    "by": ((str,), 'the name of a breakdown in quotes, as in "topic"'),
    "grid": ((dict, list), "a [grid] table, or several [[grid]] tables"),
}


def split_sweep(text: str) -> list[str]:
    """The values in `0,0.5,1`. A comma before a space, or inside double quotes, is text."""
    return [quoted or bare for quoted, bare in _SWEPT_VALUE.findall(text)]


@dataclass(frozen=True)
class Grid:
    """The values of each setting, and of `recipe`. Every combination is a composition."""

    sweeps: dict[str, list[Any]]
    # For the settings that a study file gave, the folder that their paths start from.
    folders: dict[str, Path] = field(default_factory=dict)

    @classmethod
    def of(cls, settings: Mapping[str, Any], folder: Path | None = None) -> Self:
        flat = {key.replace("-", "_"): each for key, each in flatten(settings).items()}
        sweeps = {key: _values(key, each) for key, each in flat.items()}
        return cls(sweeps, dict.fromkeys(sweeps, folder) if folder else {})

    def overridden_by(self, other: "Grid") -> Self:
        folders = {key: each for key, each in self.folders.items() if key not in other.sweeps}
        return replace(self, sweeps=self.sweeps | other.sweeps, folders=folders)


def _values(key: str, given: Any) -> list[Any]:
    if isinstance(given, np.ndarray):
        given = given.tolist()
    values = list(given) if isinstance(given, list | tuple | range) else [given]
    if "." not in key and key != "labels":
        values = [each for value in values for each in _names(value)]
    if not values:
        raise UsageError(f"{key} has no value to try")
    return values


def _names(value: Any) -> list[Any]:
    """No name holds a comma, so "sdp,greedy" is a sweep wherever it is written."""
    if not isinstance(value, str):
        return [value]
    return [name.strip() for name in value.split(",") if name.strip()]


@dataclass(frozen=True)
class StudyFile:
    """The contents of a study file, with its paths taken from the file's own folder."""

    grids: Sequence[Grid] = (Grid({}),)
    inputs: Sequence[Path] = ()
    registry: Path | None = None
    seed: int | None = None
    seeds: int | Sequence[int] | None = None
    baseline: str | Mapping[str, Any] | None = None
    gold: Path | None = None
    predictions: Mapping[str, Path] = field(default_factory=dict)
    by: str | None = None

    @classmethod
    def read(cls, path: Path) -> Self:
        contents = read_toml(path)
        try:
            return cls(**_checked(contents, path.parent))
        except StanceframeError as error:
            raise InputError(f"{path}: {error}") from None


def _checked(contents: dict[str, Any], folder: Path) -> dict[str, Any]:
    if "grid" not in contents:
        raise InputError("a study file needs a [grid] of settings; a run.toml goes after --recipe")
    for key, value in contents.items():
        if key not in _FILE_KEYS:
            raise InputError(f"{unknown('key', key, _FILE_KEYS)} (settings go under [grid])")
        if not isinstance(value, _FILE_KEYS[key][0]):
            raise _wrong_kind(key, value)
    grids, inputs = (_listed(contents, *each) for each in (("grid", dict), ("inputs", str)))
    for key in contents.keys() & {"registry", "gold"}:
        contents[key] = folder / Path(contents[key]).expanduser()
    predictions = contents.get("predictions", {})
    if not all(isinstance(each, str) for each in predictions.values()):
        raise _wrong_kind("predictions", predictions)
    return contents | {
        "predictions": {name: folder / Path(at).expanduser() for name, at in predictions.items()},
        "grids": [Grid.of(each, folder) for each in grids or [{}]],
        "inputs": [folder / Path(each).expanduser() for each in inputs],
    }


def _listed(contents: dict[str, Any], key: str, kind: type) -> list[Any]:
    given = contents.pop(key, [])
    values = given if isinstance(given, list) else [given]
    if not all(isinstance(each, kind) for each in values):
        raise _wrong_kind(key, given)
    return values


def _wrong_kind(key: str, value: Any) -> InputError:
    return InputError(f"{key} cannot be {value!r}; it takes {_FILE_KEYS[key][1]}")
