"""Expand grids into checked, distinct compositions, before any data is read."""

import json
import shlex
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from stanceframe.config.composition import Choice, Composition, merge_settings
from stanceframe.config.recipes import Recipe, load_recipe
from stanceframe.config.settings import Settings, flatten, split_arguments
from stanceframe.errors import StanceframeError, UsageError, unknown
from stanceframe.io.markup import as_text, written
from stanceframe.plugin.descriptor import STANCE_SLOTS
from stanceframe.plugin.options import Option, options_of
from stanceframe.plugin.registry import installed
from stanceframe.studies.grid import Grid
from stanceframe.studies.identity import has_version

MOST_CELLS = 10_000

_FEW_SETTINGS = 2
_USABLE = (*STANCE_SLOTS, "scope")


@dataclass(frozen=True, eq=False)
class Variant:
    """One composition of a study: a row of its results, and a cell for each seed."""

    composition: Composition
    # The recipes and the settings by which the grid asked for it.
    recipes: list[str] = field(default_factory=list)
    asked: list[str] = field(default_factory=list)

    @cached_property
    def settings(self) -> Settings:
        """Every setting that has an effect. A solver that gives sides has no use for a rounder."""
        record = self.composition.record()
        gives = self.composition.choices["solver"].descriptor.gives
        if "sides" in gives and "vectors" not in gives:
            del record["rounder"]
        return flatten(record)

    def has(self, key: str, value: Any) -> bool:
        slot, _, name = key.partition(".")
        if key == "recipe":
            return value in self.recipes
        if key not in self.settings:
            return False
        if not name:
            return bool(self.settings[key] == getattr(value, "__name__", value))
        choice = self.composition.choices[slot]
        parsed = options_of(type(choice.component))[name].parse(value, key)
        return bool(parsed == choice.options[name])


@dataclass(frozen=True)
class Plan:
    variants: Sequence[Variant]
    seeds: Sequence[int]
    # The place of the variant that the others are compared with.
    baseline: int
    # The grid's combinations that meant the same as an earlier one.
    collapsed: int

    @cached_property
    def rows(self) -> list[Settings]:
        """For each variant: its recipe, scope and components, and the options that were set."""
        asked = {key for each in self.variants for key in each.asked if "." in key}
        keys = ["scope", *STANCE_SLOTS, *sorted(asked, key=_in_pipeline_order)]
        return [
            {"recipe": each.recipes[0]} | {key: each.settings.get(key) for key in keys}
            for each in self.variants
        ]

    @cached_property
    def varied(self) -> list[str]:
        """The settings that tell the variants apart, the one that changes most slowly first."""
        asked = dict.fromkeys(["recipe", *(key for each in self.variants for key in each.asked)])
        return [
            key
            for key in sorted(asked, key=lambda key: "." in key)
            if len({as_text(row[key]) for row in self.rows if row[key] is not None}) > 1
        ] or ["recipe"]

    @cached_property
    def names(self) -> list[str]:
        return [written({key: row[key] for key in self.varied}) for row in self.rows]

    @cached_property
    def short_names(self) -> list[str]:
        """Where many settings vary, only those in which a variant differs from the baseline."""
        if len(self.varied) <= _FEW_SETTINGS:
            return self.names
        base = self.rows[self.baseline]
        changes = [
            written({key: row[key] for key in self.varied if row[key] != base[key]})
            for row in self.rows
        ]
        return [
            "baseline" if place == self.baseline else changes[place] or name
            for place, name in enumerate(self.names)
        ]


def make_plan(
    grids: Sequence[Grid],
    registry: str | Path | None,
    seed: int | None,
    seeds: int | Sequence[int] | None,
    baseline: str | Mapping[str, Any] | None,
) -> Plan:
    points = list(_points(grids, registry))
    chosen_seeds = _seeds(points[0][0].seed if seed is None else seed, seeds)
    _refuse_too_many(len(points) * len(chosen_seeds))
    distinct: dict[str, Variant] = {}
    lookalikes: dict[str, list[Any]] = defaultdict(list)
    for recipe, changes in points:
        composition = _resolved(recipe, changes)
        choices = {
            slot: _told_apart(choice, changes.get(slot), lookalikes)
            for slot, choice in composition.choices.items()
        }
        new = Variant(replace(composition, choices=choices))
        variant = distinct.setdefault(json.dumps(new.settings, sort_keys=True), new)
        variant.recipes.append(recipe.name)
        variant.asked.extend(changes)
        for slot in choices.keys() & changes.keys():
            if not isinstance(changes[slot], str | type):
                variant.asked.extend(key for key in new.settings if key.startswith(f"{slot}."))
    variants = list(distinct.values())
    return Plan(variants, chosen_seeds, _find(baseline, variants), len(points) - len(variants))


def _in_pipeline_order(key: str) -> tuple[int, str]:
    return ("recipe", "scope", *STANCE_SLOTS).index(key.partition(".")[0]), key


def _points(
    grids: Sequence[Grid], registry: str | Path | None
) -> Iterator[tuple[Recipe, Settings]]:
    """Each combination of each grid. An option goes only to the components that have it."""
    on_offer: set[str] = set()
    count = 0
    for grid in grids:
        swept = {key: each for key, each in grid.sweeps.items() if key != "recipe"}
        components = {key: each for key, each in swept.items() if "." not in key}
        for recipe in _recipes(grid, registry):
            merge_settings(recipe, dict.fromkeys(swept, ""), _USABLE)
            for picked in map(flatten, _combinations(components)):
                options = _options(merge_settings(recipe, picked, _USABLE))
                on_offer |= options.keys()
                sweeps = {
                    key: [_located(each, options[key], grid.folders.get(key)) for each in values]
                    for key, values in swept.items()
                    if key in options
                }
                for values in _combinations(sweeps):
                    _refuse_too_many(count := count + 1)
                    yield recipe, picked | values
    for key in (key for grid in grids for key in grid.sweeps if "." in key):
        if key not in on_offer:
            slot, _, name = key.partition(".")
            known = [each.partition(".")[2] for each in on_offer if each.startswith(f"{slot}.")]
            raise UsageError(f"{key} suits no {slot} of the grid: {unknown('option', name, known)}")


def _recipes(grid: Grid, registry: str | Path | None) -> Iterator[Recipe]:
    for name in grid.sweeps.get("recipe", ["default"]):
        is_file = str(name).endswith(".toml") and "recipe" in grid.folders
        recipe = load_recipe(grid.folders["recipe"] / name if is_file else str(name), registry)
        # A run.toml holds the name of the recipe that it started from, not its own.
        yield replace(recipe, name=str(name))


def _combinations(sweeps: Mapping[str, list[Any]]) -> Iterator[Settings]:
    _refuse_too_many(prod(map(len, sweeps.values())))
    return (dict(zip(sweeps, values, strict=True)) for values in product(*sweeps.values()))


def _options(settings: Settings) -> dict[str, Option]:
    options: dict[str, Option] = {}
    for slot in STANCE_SLOTS:
        value = settings[slot]
        if isinstance(value, str):
            value = installed().find(slot, value).load()
        if getattr(value, "slot", None) == slot:
            declared = options_of(value if isinstance(value, type) else type(value))
            options |= {f"{slot}.{name}": each for name, each in declared.items()}
    return options


def _located(value: Any, option: Option, folder: Path | None) -> Any:
    if folder and isinstance(value, str) and value and "path" in option.type_name.split(" | "):
        return folder / Path(value).expanduser()
    return value


def _resolved(recipe: Recipe, changes: Settings) -> Composition:
    try:
        return Composition.resolve(recipe, changes)
    except StanceframeError as error:
        where = written({"recipe": recipe.name} | changes)
        raise type(error)(f"{error} (in the cell {where})") from None


def _told_apart(choice: Choice, given: Any, lookalikes: dict[str, list[Any]]) -> Choice:
    """Number the objects that differ although their names and options read the same."""
    if has_version(choice):
        return choice
    origin = None if isinstance(given, str | None) else id(given)
    identity = origin, to_jsonable_python(choice.options, fallback=id)
    seen = lookalikes[json.dumps([choice.descriptor.slot, choice.record()])]
    if identity not in seen:
        seen.append(identity)
    if place := seen.index(identity):
        renamed = replace(choice.descriptor, name=f"{choice.name}-{place + 1}")
        return replace(choice, descriptor=renamed)
    return choice


def _seeds(first: int, seeds: int | Sequence[int] | None) -> list[int]:
    if seeds is None or isinstance(seeds, int):
        _refuse_too_many(count := 1 if seeds is None else seeds)
        chosen = list(range(first, first + count))
    else:
        chosen = list(dict.fromkeys(to_jsonable_python(list(seeds), fallback=int)))
    if not chosen or not all(isinstance(each, int) and 0 <= each < 2**63 for each in chosen):
        raise UsageError(
            "seeds takes a count of at least 1 or a list, and each seed is from 0 to 2**63 - 1"
        )
    return chosen


def _refuse_too_many(cells: int) -> None:
    if cells > MOST_CELLS:
        raise UsageError(f"a study takes at most {MOST_CELLS:,} cells; sweep fewer values or seeds")


def _find(baseline: str | Mapping[str, Any] | None, variants: Sequence[Variant]) -> int:
    """The first variant with the baseline's settings. A word alone is the name of a recipe."""
    wanted = _parsed(baseline) if isinstance(baseline, str) else flatten(baseline or {})
    for place, variant in enumerate(variants):
        if all(variant.has(key.replace("-", "_"), value) for key, value in wanted.items()):
            return place
    raise UsageError(
        f"no cell has the baseline's {written(wanted)}; --dry-run without it lists the cells"
    )


def _parsed(baseline: str) -> Settings:
    try:
        words = [word.removeprefix("recipe=") for word in shlex.split(baseline)]
    except ValueError as error:
        raise UsageError(f"cannot read the baseline {baseline}: {str(error).lower()}") from None
    recipes, settings = split_arguments(words)
    return settings | ({"recipe": str(recipes[-1])} if recipes else {})
