"""Key a cell by all that its result depends on, so that none is ever served stale."""

import json
import re
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, requires, version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import xxhash
from pydantic_core import PydanticSerializationError, to_jsonable_python

import stanceframe
from stanceframe.config.composition import Choice, Composition
from stanceframe.config.settings import Settings
from stanceframe.evaluation.request import Request
from stanceframe.ingest.dataset import Dataset
from stanceframe.io.hashing import hash_path
from stanceframe.plugin.descriptor import Descriptor
from stanceframe.plugin.registry import PROJECT, UNPACKAGED, installed

STUDY_FORMAT = 1

_REQUIREMENT = re.compile(r"([\w.-]+)(?:.*extra == ['\"]([\w.-]+))?")


def has_version(choice: Choice) -> bool:
    """Whether a name, options and installed code say all there is to say about a component."""
    try:
        to_jsonable_python(choice.options)
    except PydanticSerializationError:
        return False
    return choice.descriptor.distribution != UNPACKAGED


def digest(*facts: Any) -> str:
    return xxhash.xxh3_128_hexdigest(json.dumps(facts, sort_keys=True).encode())


class Keys:
    """Makes the keys of one study, reading each file once."""

    def __init__(self) -> None:
        self._hash_path = cache(hash_path)
        self._source_hash = cache(_source_hash)
        self._versions = cache(_versions)

    def of(self, composition: Composition, settings: Settings, dataset: Dataset) -> str | None:
        """The key of a composition on a dataset, or None if its result cannot be cached."""
        choices = composition.choices.values()
        files = [path for each in choices for path in _paths_in(list(each.options.values()))]
        used = _descriptors_behind(composition, dataset.reader, any(map(Path.is_dir, files)))
        if not all(map(has_version, choices)) or UNPACKAGED in (d.distribution for d in used):
            return None
        # An editable install keeps its version number while its code changes.
        packages = {PROJECT, *(re.split("[.:]", each.import_path)[0] for each in used)}
        packages |= {type(each.component).__module__.partition(".")[0] for each in choices}
        sources = {package: self._source_hash(package) for package in packages}
        if None in sources.values():
            return None
        owners = {(each.distribution, "") for each in used}
        owners |= {(each.descriptor.distribution, each.descriptor.extra) for each in choices}
        return digest(
            STUDY_FORMAT,
            settings,
            dataset.reader,
            [(Path(each.get("path", "")).name, each["hash"]) for each in dataset.fingerprints],
            list(map(self._hash_path, files)),
            sys.version,
            [self._versions(*each) for each in sorted(owners)],
            sources,
        )

    def of_request(self, request: Request) -> str:
        files = [each and each.content_hash for each in (request.gold, request.predictions)]
        named = list(map(self._hash_path, _paths_in(request.settings)))
        return digest(files, request.by, repr(request.settings), named)


def _paths_in(value: Any) -> Iterator[Path]:
    """The files and folders that options name. Text may do so too, as a local model's name."""
    if isinstance(value, dict | list | tuple):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _paths_in(each)
    elif isinstance(value, Path):
        yield value
    elif isinstance(value, str) and re.search(r"\w", value):
        with suppress(OSError, RuntimeError):
            if (path := Path(value).expanduser()).exists():
                yield path


def _descriptors_behind(composition: Composition, reader: str, has_model: bool) -> list[Descriptor]:
    """The components, and those that they may call on: through `auto`, or in a saved model."""
    return [each.descriptor for each in composition.choices.values()] + [
        each
        for each in installed().descriptors
        if each.distribution == PROJECT
        or (each.slot, each.name) == ("reader", reader)
        or (has_model and each.slot in ("features", "classifier"))
    ]


def _versions(distribution: str, extra: str) -> dict[str, str]:
    """Of a distribution, and of what it requires."""
    found = {}
    for requirement in (distribution, *(requires(distribution) or ())):
        parts = _REQUIREMENT.match(requirement)
        if parts and parts[2] in (None, extra):
            with suppress(PackageNotFoundError):
                found[parts[1]] = version(parts[1])
    return found


def _source_hash(package: str) -> str | None:
    """Of its code and data; None if this process may be running them as they were before."""
    spec = find_spec(package)
    if spec is None:
        return None
    found = [
        path
        for root in spec.submodule_search_locations or ()
        for path in Path(root).rglob("[!.]*")
        if path.is_file() and "__pycache__" not in path.parts
    ]
    files = sorted(found) or [Path(str(spec.origin))]
    now = time.time()
    if any(stanceframe._imported_at < path.stat().st_mtime <= now for path in files):
        return None
    return digest(list(map(hash_path, files)))
