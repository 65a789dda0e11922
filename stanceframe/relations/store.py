"""A saved model: model.json, and a folder for what each component has learnt. No pickle."""

import json
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import xxhash

from stanceframe.config.composition import Choice
from stanceframe.config.recipes import load_recipe
from stanceframe.errors import ComponentError, InputError, StanceframeError, UsageError
from stanceframe.io.atomic import atomic_folder, refuse_foreign
from stanceframe.io.hashing import hash_path
from stanceframe.pipeline.contracts import running
from stanceframe.relations.model import Model
from stanceframe.relations.setup import Setup

MODEL_FORMAT = 1

_RECORD = "model.json"
_LEARNT = "learnt"
_KINDS = {"format_version": int, "seed": int, "settings": dict, "training": dict, "hash": str}


def check_destination(folder: Path) -> None:
    """Fail before the training, rather than after it, if the folder cannot take a model."""
    refuse_foreign(folder, (_RECORD, _LEARNT), _earlier_files(folder))


def save(model: Model, folder: Path) -> None:
    with atomic_folder(folder, _RECORD, _earlier_files(folder)) as staging:
        for place, choice in _places(model.setup, staging):
            place.mkdir(parents=True)
            with running(choice) as component:
                component.save(place)
        record = {
            "format_version": MODEL_FORMAT,
            "recipe": model.setup.graph.recipe,
            "seed": model.setup.graph.seed,
            "settings": model.setup.record(),
            "training": model.training,
            "versions": {name: version(name) for name in ("stanceframe", "scikit-learn", "skops")},
        }
        record["hash"] = _hash(staging, record)
        (staging / _RECORD).write_text(json.dumps(record, indent=2), encoding="utf-8")


def load(folder: str | Path) -> Model:
    """Read a model that `Model.save` or `relations train` wrote."""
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
    return Model(setup, record["training"])


def _places(setup: Setup, folder: Path) -> list[tuple[Path, Choice]]:
    choices = (*setup.extractors, setup.classifier)
    return [(folder / _LEARNT / f"{each.descriptor.slot}-{each.name}", each) for each in choices]


def _hash(folder: Path, record: dict[str, Any]) -> str:
    """Of the settings and the components' files, to catch damage.

    Hidden files are a file manager's. A component's text options may be edited, since they name
    things that move: a folder, a pretrained model, a device.
    """
    fixed = {
        key: value
        for key, value in record["settings"].items()
        if "." not in key or not isinstance(value, str)
    }
    files = (each for each in (folder / _LEARNT).glob("*/**/[!.]*") if each.is_file())
    hashes = {each.relative_to(folder).as_posix(): hash_path(each) for each in files}
    content = json.dumps([record["seed"], fixed, hashes], sort_keys=True)
    return xxhash.xxh3_128_hexdigest(content.encode())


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
    if not sound or not isinstance(record["training"].get("reader", {}), dict):
        raise InputError(f"{path} does not describe a stanceframe model")
    return record


def _earlier_files(folder: Path) -> tuple[str, ...]:
    try:
        _read_record(folder)
    except InputError:
        return ()
    return _RECORD, _LEARNT
