"""The settings grammar: `slot=name`, `slot.option=value`, `prior=a+b`, `sides=3`."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from stanceframe.errors import UsageError, unknown
from stanceframe.plugin.descriptor import LIST_SLOTS, SLOTS

# Settings that belong to a run, not to one component.
RUN_SETTINGS = ("sides", "every", "language")
SETTING_NAMES = SLOTS + RUN_SETTINGS

# Dotted keys, such as "builder.alpha", and their values.
Settings = dict[str, Any]

_FLAGS = ("recipe", "registry", "seed", "jobs", "out", "format", "labels")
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
        if isinstance(value, Mapping) and (key in SLOTS or _is_member(key)):
            settings |= flatten(
                {key if name == "name" else f"{key}.{name}": each for name, each in value.items()}
            )
        elif value is not None or "." in key:
            settings[key] = value
    return settings


def _is_member(key: str) -> bool:
    return key.partition(".")[0] in LIST_SLOTS and key.count(".") == 1


def overlay(base: Settings, changes: Settings) -> Settings:
    """Apply `changes`. Choosing another component drops the options of the one it replaces."""
    changes = changes | {
        slot: extended(base.get(slot, "none"), changes[slot])
        for slot in LIST_SLOTS
        if is_addition(changes.get(slot))
    }
    if (labels := changes.pop("labels", None)) is not None:
        changes = _with_labels(base, changes, labels)

    def still_applies(key: str) -> bool:
        slot, _, option = key.partition(".")
        if not option or slot not in changes:
            return True
        if slot in LIST_SLOTS:
            return option.partition(".")[0] in members(changes[slot])
        return bool(changes[slot] == base.get(slot))

    return {key: value for key, value in base.items() if still_applies(key)} | changes


def _with_labels(base: Settings, changes: Settings, labels: Any) -> Settings:
    """`labels` is short for the prior `seeds` and, unless another is named, that labeler."""
    if not isinstance(labels, str | Path):
        raise UsageError(f"labels takes the path of a table, not a {type(labels).__name__}")
    implied = {"prior.seeds.file": labels}
    if changes.get("labeler", "seeds") == "seeds":
        implied |= {"labeler": "seeds", "labeler.file": labels}
    for key in implied.keys() & changes.keys():
        if str(changes[key]) != str(implied[key]):
            raise UsageError(f"the labels set {key} too; give the file once")
    return changes | implied | {"prior": extended((base | changes).get("prior", "none"), "seeds")}


def is_addition(value: Any) -> bool:
    """Whether it adds to the recipe's list, as "+llm" does."""
    return isinstance(value, str) and value.startswith("+")


def members(value: Any) -> list[Any]:
    """The names or instances in a list slot's setting: "lexical+info", a list, or "none"."""
    if isinstance(value, str):
        return [] if value == "none" else [name.strip() for name in value.split("+")]
    return list(value) if isinstance(value, list | tuple) else [value]


def extended(value: Any, added: str) -> Any:
    """A list slot's setting with the names in `added`, as in "+llm", that it lacks."""
    present = members(value)
    joined = present + [name for name in members(added.removeprefix("+")) if name not in present]
    if not joined:
        return "none"
    return "+".join(joined) if all(isinstance(each, str) for each in joined) else joined
