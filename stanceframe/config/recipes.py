"""Named sets of settings, from registry.toml or from the run.toml of an earlier run."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from stanceframe.config.migrations import caveat, from_format_1
from stanceframe.config.settings import Settings, flatten, is_addition, overlay
from stanceframe.errors import InputError, UsageError, unknown

RUN_FORMAT = 2

_RECORD_TYPES = {"settings": dict, "seed": int, "recipe": str, "inputs": list, "option_files": list}

_PACKAGE = Path(__file__).parents[1]
# A wheel has the file inside the package; a checkout has it at the root.
_BUILT_IN = next(
    path
    for path in (_PACKAGE / "registry.toml", _PACKAGE.parent / "registry.toml")
    if path.exists()
)


@dataclass(frozen=True)
class Recipe:
    """A value for every slot. One read from a run.toml also has that run's seed and inputs."""

    name: str
    settings: Settings
    summary: str = ""
    seed: int = 0
    # The hash of each path.
    inputs: dict[str, str] = field(default_factory=dict)
    option_files: dict[str, str] = field(default_factory=dict)
    is_record: bool = False
    # Settings that an anonymized record left out, which must be given again.
    withheld: tuple[str, ...] = ()
    # What a run from this recipe should tell the user.
    caveat: str = ""


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8, as TOML must be; save it as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None


def read_run_record(path: Path) -> dict[str, Any]:
    """Read a run.toml of any format up to this version's."""
    record = read_toml(path)
    if not isinstance(record.get("format_version"), int) or "settings" not in record:
        raise InputError(f"{path} is not a run.toml; give a file of recipes with --registry")
    if record["format_version"] > RUN_FORMAT:
        raise InputError(f"{path} was written by a newer stanceframe; upgrade to open it")
    for key, kind in _RECORD_TYPES.items():
        value = record.get(key, kind())
        members = value if kind is list and isinstance(value, list) else ()
        if not isinstance(value, kind) or not all(isinstance(m, dict) for m in members):
            raise InputError(f"{path}: `{key}` is no longer as stanceframe wrote it; restore it")
    return from_format_1(record) if record["format_version"] == 1 else record


def recipes(registry: str | Path | None = None) -> dict[str, Recipe]:
    """The built-in recipes and those in the user's `registry` file."""
    known = _read_registry(_BUILT_IN, {})
    return _read_registry(Path(registry).expanduser(), known) if registry else known


def load_recipe(name: str | Path = "default", registry: str | Path | None = None) -> Recipe:
    """Find a recipe by name, or read the one that a run.toml (or its folder) records."""
    known = recipes(registry)
    if isinstance(name, str) and name in known:
        return known[name]
    path = Path(name).expanduser()
    path = path / "run.toml" if path.is_dir() else path
    if path.suffix != ".toml":
        raise unknown("recipe", str(name), known)
    record = read_run_record(path)
    # A record is complete: an option that it leaves out was none, not the default recipe's.
    slots = {key: value for key, value in known["default"].settings.items() if "." not in key}
    return Recipe(
        record.get("recipe", str(name)),
        slots | flatten(record["settings"]),
        seed=record.get("seed", 0),
        inputs=_hashes(record.get("inputs", [])),
        option_files=_hashes(record.get("option_files", [])),
        is_record=True,
        withheld=tuple(record.get("withheld", ())),
        caveat=caveat(record),
    )


def _hashes(files: list[dict[str, str]]) -> dict[str, str]:
    return {str(each["path"]): each.get("hash", "") for each in files if "path" in each}


def _read_registry(path: Path, earlier: dict[str, Recipe]) -> dict[str, Recipe]:
    content = read_toml(path)
    tables = content.pop("recipes", None)
    if not isinstance(tables, dict) or not all(isinstance(t, dict) for t in tables.values()):
        raise InputError(f"{path} has no recipe; start each with [recipes.NAME]")
    for stray in content:
        raise InputError(f"{path}: `{stray}` is outside any recipe; start each with [recipes.NAME]")
    known = dict(earlier)
    for name, table in tables.items():
        summary, parent = table.pop("summary", ""), table.pop("extends", None)
        if parent is not None and str(parent) not in known:
            raise UsageError(
                f"{path}, recipe {name!r}: `extends` takes one recipe that is built in or stands "
                f"above it: {unknown('recipe', str(parent), known)}"
            )
        own = flatten(table)
        base = known[parent or "default"].settings if known else {}
        if parent is None:
            # A slot that the recipe names owes nothing to the default recipe's options.
            named = {key for key, each in own.items() if not is_addition(each)}
            base = {key: each for key, each in base.items() if key.partition(".")[0] not in named}
        known[name] = Recipe(name, overlay(base, own), str(summary))
    return known
