"""A saved model: model.json, and a folder for what each component has learnt. No pickle."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import xxhash

from stanceframe.config.composition import Choice
from stanceframe.config.recipes import load_recipe
from stanceframe.data.arrays import RandomSeeds
from stanceframe.errors import ComponentError, InputError, StanceframeError, UsageError
from stanceframe.io.guard import OutputFolder
from stanceframe.io.hashing import hash_path
from stanceframe.pipeline.contracts import running
from stanceframe.relations.setup import Setup
from stanceframe.relations.state import read_state, write_state

MODEL_FORMAT = 2

_RECORD = "model.json"
_LEARNT = "learnt"
_SEEN = f"{_LEARNT}/training"
_KINDS = {"format_version": int, "seed": int, "settings": dict, "training": dict, "hash": str}


class _ModelFolder(OutputFolder):
    def listed_files(self, record: Mapping[str, Any]) -> Any:
        if "files" in record:
            return record["files"]
        # Format 1 has one hash for all its files, so a change in one counts for each.
        hashes = _learnt_files(self.path, record)
        return hashes if _hash(self.path, record) == record["hash"] else dict.fromkeys(hashes)


def check_destination(folder: Path) -> None:
    """Fail before the training, rather than after it, if the folder cannot take a model."""
    guarded = _ModelFolder(folder.expanduser(), _RECORD, MODEL_FORMAT)
    guarded.check(guarded.check(()))


def save(setup: Setup, training: dict[str, Any], seen: RandomSeeds | None, folder: Path) -> None:
    check_destination(folder := folder.expanduser())
    record = {
        "recipe": setup.graph.recipe,
        "seed": setup.graph.seed,
        "settings": setup.record(),
        "training": training,
        "versions": {name: version(name) for name in ("stanceframe", "scikit-learn", "skops")},
    }
    with _ModelFolder(folder, _RECORD, MODEL_FORMAT).writing(record) as staging:
        for place, choice in _places(setup, staging):
            place.mkdir(parents=True)
            with running(choice) as component:
                component.save(place)
        if seen is not None:
            (staging / _SEEN).mkdir()
            write_state({"pairs": seen}, staging / _SEEN, ())
        record["hash"] = _hash(staging, record)
    # A component of the earlier model that had learnt nothing leaves an empty folder.
    used = {place for place, _ in _places(setup, folder)}
    for place in set(folder.glob(f"{_LEARNT}/features-*")) - used:
        with suppress(OSError):
            place.rmdir()


def read(folder: str | Path) -> tuple[Setup, dict[str, Any], RandomSeeds | None]:
    """The components as they have learnt, the facts of their training, and its fingerprints."""
    folder = Path(folder).expanduser()
    record = _read_record(folder)
    if _hash(folder, record) != record["hash"]:
        raise InputError(f"the model {folder} is damaged: a file in it has changed; train it again")
    default = load_recipe()
    slots = {key: value for key, value in default.settings.items() if "." not in key}
    recipe = replace(default, name=record.get("recipe", ""), settings=slots | record["settings"])
    try:
        setup = Setup.resolve(recipe, {}, record["seed"])
    except UsageError as error:
        raise ComponentError(
            f"cannot load the model {folder}: {error} (install the plugins it was trained with)"
        ) from None
    for place, choice in _places(setup, folder):
        try:
            choice.component.load(place)
        except (StanceframeError, MemoryError):
            raise
        except Exception as error:
            reason = f"{type(error).__name__}: {error}".splitlines()[0]
            raise InputError(f"refused to load {place}: {reason}; train the model again") from error
    return setup, record["training"], read_state(folder / _SEEN, ()).get("pairs")


def _places(setup: Setup, folder: Path) -> list[tuple[Path, Choice]]:
    choices = (*setup.extractors, setup.classifier)
    return [(folder / _LEARNT / f"{each.descriptor.slot}-{each.name}", each) for each in choices]


def _hash(folder: Path, record: Mapping[str, Any]) -> str:
    """Of the settings and the components' files, to catch damage.

    A component's text options may be edited, since they name things that move: a folder, a
    pretrained model, a device.
    """
    fixed = {
        key: value
        for key, value in record["settings"].items()
        if "." not in key or not isinstance(value, str)
    }
    content = json.dumps([record["seed"], fixed, _learnt_files(folder, record)], sort_keys=True)
    return xxhash.xxh3_128_hexdigest(content.encode())


def _learnt_files(folder: Path, record: Mapping[str, Any]) -> dict[str, str]:
    """The hash of each. Hidden files are a file manager's, and unlisted ones the user's."""
    files = (each for each in (folder / _LEARNT).glob("*/**/[!.]*") if each.is_file())
    names = [each.relative_to(folder).as_posix() for each in files]
    return {name: hash_path(folder / name) for name in names if name in record.get("files", names)}


def _read_record(folder: Path) -> dict[str, Any]:
    path = folder / _RECORD
    if not path.is_file():
        cause = f"it has no {_RECORD}" if folder.exists() else "there is no such folder"
        raise InputError(
            f"{folder} is not a model: {cause}. Make one with `stanceframe relations train "
            f"INPUT --out MODEL`"
        )
    try:
        record = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is damaged: {error}; train the model again") from None
    record = record if isinstance(record, dict) else {}
    if isinstance(record.get("format_version"), int) and record["format_version"] > MODEL_FORMAT:
        raise InputError(f"{folder} was written by a newer stanceframe; upgrade to open it")
    sound = all(isinstance(record.get(key), kind) for key, kind in _KINDS.items())
    sound &= isinstance(record.get("files", {}), dict)
    if not sound or not isinstance(record["training"].get("reader", {}), dict):
        raise InputError(f"{path} does not describe a stanceframe model")
    return record
