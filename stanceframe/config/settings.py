"""The settings grammar: `slot=name`, `slot.option=value`, `scope=...`."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from stanceframe.errors import UsageError, unknown
from stanceframe.plugin.descriptor import SLOTS

SCOPES = ("tree", "conversation", "topic")
# Settings that belong to a run, not to one component.
RUN_SETTINGS = ("scope", "language")
SETTING_NAMES = SLOTS + RUN_SETTINGS

# Dotted keys, such as "builder.alpha", and their values.
Settings = dict[str, Any]

_FLAGS = ("recipe", "registry", "seed", "jobs", "out", "format")
_KEY = re.compile(r"[A-Za-z_][\w.-]*")


def split_arguments(arguments: Iterable[str]) -> tuple[list[Path], Settings]:
    """Tell the inputs on a command line from the settings."""
    inputs: list[Path] = []
    settings: Settings = {}
    for argument in arguments:
        key, equals, value = argument.partition("=")
        if not equals or not _KEY.fullmatch(key) or _is_path(argument, key, value):
            inputs.append(Path(argument))
        elif key in _FLAGS:
            raise UsageError(f"unknown setting {key!r}; did you mean --{key} {value}?")
        elif key.partition(".")[0] not in SETTING_NAMES:
            raise unknown("setting", key.partition(".")[0], SETTING_NAMES)
        elif settings.setdefault(key, value) != value:
            raise UsageError(f"{key} is set twice: to {settings[key]!r} and to {value!r}")
    return inputs, settings


def _is_path(argument: str, key: str, value: str) -> bool:
    """Whether `key=value` is a path, as in year=2020/a.parquet. Only options take slashes."""
    if key.partition(".")[0] in SETTING_NAMES:
        return "." not in key and "/" in value
    return ("/" in value and "." not in key) or os.path.exists(argument)  # noqa: PTH110


def flatten(nested: Mapping[str, Any]) -> Settings:
    """Turn `builder={"name": "reply", "alpha": 2}` and `builder__alpha=2` into dotted keys."""
    settings: Settings = {}
    for typed_key, value in nested.items():
        key = typed_key.replace("__", ".")
        names_component = key in SLOTS or (key.startswith("features.") and key.count(".") == 1)
        if names_component and isinstance(value, Mapping):
            settings |= flatten(
                {key if name == "name" else f"{key}.{name}": each for name, each in value.items()}
            )
        elif value is not None or "." in key:
            settings[key] = value
    return settings


def overlay(base: Settings, changes: Settings) -> Settings:
    """Apply `changes`. Choosing another component drops the options of the one it replaces."""

    def still_applies(key: str) -> bool:
        slot, _, option = key.partition(".")
        if not option or slot not in changes:
            return True
        if slot == "features":
            return option.partition(".")[0] in members(changes[slot])
        return bool(changes[slot] == base.get(slot))

    return {key: value for key, value in base.items() if still_applies(key)} | changes


def members(value: Any) -> list[Any]:
    """The names or instances in a `features` setting: "lexical+info", or a list."""
    if isinstance(value, str):
        return [name.strip() for name in value.split("+")]
    return list(value) if isinstance(value, list | tuple) else [value]
