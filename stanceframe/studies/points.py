"""Expand grids into the settings of each combination."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from stanceframe.config.composition import merge_settings, name_of
from stanceframe.config.migrations import retirement
from stanceframe.config.recipes import Recipe, load_recipe
from stanceframe.config.settings import Settings, flatten, members
from stanceframe.errors import UsageError, unknown
from stanceframe.plugin.descriptor import LIST_SLOTS, STANCE_SLOTS
from stanceframe.plugin.options import Option, options_of
from stanceframe.plugin.registry import installed
from stanceframe.studies.grid import Grid

MOST_CELLS = 10_000

_USABLE = (*STANCE_SLOTS, "sides", "every")


def points(grids: Sequence[Grid], registry: str | Path | None) -> Iterator[tuple[Recipe, Settings]]:
    """Each combination of each grid. An option goes only to the components that have it."""
    on_offer: set[str] = set()
    count = 0
    for grid in grids:
        swept = {key: each for key, each in grid.sweeps.items() if key != "recipe"}
        components = {key: each for key, each in swept.items() if "." not in key}
        for recipe in _recipes(grid, registry):
            merge_settings(recipe, dict.fromkeys(swept, ""), _USABLE)
            for combination in _combinations(components):
                picked = _with_labels(flatten(combination), grid.folders.get("labels"))
                options = _options(merge_settings(recipe, picked, _USABLE))
                on_offer |= options.keys()
                sweeps = {
                    key: [_located(each, options[key], grid.folders.get(key)) for each in values]
                    for key, values in swept.items()
                    if key in options
                }
                for values in _combinations(sweeps):
                    refuse_too_many(count := count + 1)
                    yield recipe, picked | values
    for key in (key for grid in grids for key in grid.sweeps if "." in key):
        if key not in on_offer:
            slot, _, name = key.partition(".")
            known = [each.partition(".")[2] for each in on_offer if each.startswith(f"{slot}.")]
            reason = retirement(key) or unknown("option", name, known)
            raise UsageError(f"{key} suits no {slot} of the grid: {reason}")


def _recipes(grid: Grid, registry: str | Path | None) -> Iterator[Recipe]:
    for name in grid.sweeps.get("recipe", ["default"]):
        is_file = str(name).endswith(".toml") and "recipe" in grid.folders
        recipe = load_recipe(grid.folders["recipe"] / name if is_file else str(name), registry)
        # A run.toml holds the name of the recipe that it started from, not its own.
        yield replace(recipe, name=str(name))


def _combinations(sweeps: Mapping[str, list[Any]]) -> Iterator[Settings]:
    refuse_too_many(prod(map(len, sweeps.values())))
    return (dict(zip(sweeps, values, strict=True)) for values in product(*sweeps.values()))


def _with_labels(settings: Settings, folder: Path | None) -> Settings:
    """Among the files of a sweep, "none" is no labels."""
    labels = settings.pop("labels", "none")
    if not isinstance(labels, str | Path):
        raise UsageError("labels takes the path of a file, or a list of them")
    if str(labels) == "none":
        return settings
    return settings | {"labels": folder / Path(labels).expanduser() if folder else labels}


def _options(settings: Settings) -> dict[str, Option]:
    """Each option of the chosen components, under its full key."""
    options: dict[str, Option] = {}
    for slot in STANCE_SLOTS:
        for value in members(settings[slot]) if slot in LIST_SLOTS else [settings[slot]]:
            if isinstance(value, str):
                kind = installed().find(slot, value).load()
            elif getattr(value, "slot", None) == slot:
                kind = value if isinstance(value, type) else type(value)
            else:
                continue
            prefix = slot
            if slot in LIST_SLOTS:
                prefix += f".{value if isinstance(value, str) else name_of(slot, value)}"
            options |= {f"{prefix}.{key}": each for key, each in options_of(kind).items()}
    return options


def _located(value: Any, option: Option, folder: Path | None) -> Any:
    if folder and isinstance(value, str) and value and "path" in option.type_name.split(" | "):
        return folder / Path(value).expanduser()
    return value


def refuse_too_many(cells: int) -> None:
    if cells > MOST_CELLS:
        raise UsageError(f"a study takes at most {MOST_CELLS:,} cells; sweep fewer values or seeds")
