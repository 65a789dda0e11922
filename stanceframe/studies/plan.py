"""Expand grids into checked, distinct compositions, before any data is read."""

import json
import shlex
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from stanceframe.config.composition import Choice, Composition
from stanceframe.config.recipes import Recipe
from stanceframe.config.settings import Settings, flatten, members, split_arguments
from stanceframe.errors import StanceframeError, UsageError
from stanceframe.io.markup import as_text, written
from stanceframe.plugin.descriptor import STANCE_SLOTS
from stanceframe.plugin.options import options_of
from stanceframe.studies.grid import Grid
from stanceframe.studies.identity import has_version
from stanceframe.studies.points import points, refuse_too_many

_FEW_SETTINGS = 2
_SHOWN = ("scope", *(slot for slot in STANCE_SLOTS if slot != "scope"), "sides")


@dataclass(frozen=True, eq=False)
class Variant:
    """One composition of a study: a row of its results, and a cell for each seed."""

    composition: Composition
    # The recipes and the settings by which the grid asked for it.
    recipes: list[str] = field(default_factory=list)
    asked: list[str] = field(default_factory=list)
    # What the grid said, which may be shorthand: `prior=+scores`, or the file of `labels`.
    spellings: list[Settings] = field(default_factory=list)

    @cached_property
    def settings(self) -> Settings:
        """Every setting that has an effect. A solver that gives sides has no use for a rounder."""
        record = self.composition.record()
        gives = self.composition.choices["solver"].descriptor.gives
        if "sides" in gives and "vectors" not in gives:
            del record["rounder"]
        return flatten(record)

    def has(self, key: str, value: Any) -> bool:
        prefix, _, name = key.rpartition(".")
        if key == "recipe":
            return value in self.recipes
        if any(key in each and each[key] == value for each in self.spellings):
            return True
        if key == "labels":
            return any(Path(each.get(key, "none")) == Path(value) for each in self.spellings)
        if key not in self.settings:
            return False
        if not prefix:
            return as_text(self.settings[key]) == as_text(getattr(value, "__name__", value))
        choice = self.composition.choices[prefix]
        parsed = options_of(type(choice.component))[name].parse(value, key)
        return bool(parsed == choice.options[name])

    def shown(self, key: str) -> Any:
        if key == "labels":
            return str(self.spellings[0].get(key, "none"))
        return self.recipes[0] if key == "recipe" else self.settings.get(key)


@dataclass(frozen=True)
class Plan:
    """The rows of a study: its variants, then the outside systems."""

    variants: Sequence[Variant]
    # The names of the systems whose predictions are scored beside the variants.
    systems: Sequence[str]
    seeds: Sequence[int]
    # The place of the row that the others are compared with.
    baseline: int
    # The grid's combinations that meant the same as an earlier one.
    collapsed: int

    @cached_property
    def rows(self) -> list[Settings]:
        """For each variant: its recipe, scope and components, and all else that was set."""
        asked = {key for each in self.variants for key in each.asked} - set(_SHOWN)
        keys = ["recipe", *_SHOWN, *sorted(asked, key=_in_pipeline_order)]
        rows = [{key: each.shown(key) for key in keys} for each in self.variants]
        if not self.systems:
            return rows
        blank = dict.fromkeys([*keys, "predictions"])
        return [blank | row for row in (*rows, *({"predictions": each} for each in self.systems))]

    @cached_property
    def varied(self) -> list[str]:
        """The settings that tell the rows apart, the one that changes most slowly first."""
        asked = dict.fromkeys(["recipe", *(key for each in self.variants for key in each.asked)])
        varied = [
            key
            for key in sorted(asked, key=lambda key: "." in key)
            if len({as_text(row[key]) for row in self.rows if row[key] is not None}) > 1
        ]
        return (varied or ["recipe"]) + ["predictions"] * bool(self.systems)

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
    systems: Sequence[str],
) -> Plan:
    combinations = list(points(grids, registry))
    chosen_seeds = _seeds(combinations[0][0].seed if seed is None else seed, seeds)
    refuse_too_many(len(combinations) * len(chosen_seeds))
    distinct: dict[str, Variant] = {}
    lookalikes: dict[str, list[Any]] = defaultdict(list)
    for recipe, changes in combinations:
        composition = _resolved(recipe, changes)
        choices = {
            slot: _with_unique_name(choice, _given_for(choice, changes), lookalikes)
            for slot, choice in composition.choices.items()
        }
        new = Variant(replace(composition, choices=choices, scope=choices["scope"].name))
        variant = distinct.setdefault(json.dumps(new.settings, sort_keys=True), new)
        variant.recipes.append(recipe.name)
        variant.asked.extend(changes)
        variant.spellings.append(changes)
        for slot in changes.keys() & STANCE_SLOTS:
            if not isinstance(changes[slot], str | type):
                variant.asked.extend(key for key in new.settings if key.startswith(f"{slot}."))
    variants = list(distinct.values())
    place = _find(baseline, variants, systems)
    return Plan(variants, systems, chosen_seeds, place, len(combinations) - len(variants))


def _in_pipeline_order(key: str) -> tuple[int, str]:
    return (*_SHOWN, "every", "labels").index(key.partition(".")[0]), key


def _resolved(recipe: Recipe, changes: Settings) -> Composition:
    try:
        return Composition.resolve(recipe, changes)
    except StanceframeError as error:
        where = written({"recipe": recipe.name} | changes)
        raise type(error)(f"{error} (in the cell {where})") from None


def _given_for(choice: Choice, changes: Settings) -> Any:
    """The class or instance that the grid gave for a component, if it did."""
    kind = type(choice.component)
    given = members(changes.get(choice.descriptor.slot, "none"))
    return next((each for each in given if kind in (each, type(each))), None)


def _with_unique_name(choice: Choice, given: Any, lookalikes: dict[str, list[Any]]) -> Choice:
    """Number the objects that differ although their names and options read the same."""
    if has_version(choice):
        return choice
    origin = None if given is None else id(given)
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
        refuse_too_many(count := 1 if seeds is None else seeds)
        chosen = list(range(first, first + count))
    else:
        chosen = list(dict.fromkeys(to_jsonable_python(list(seeds), fallback=int)))
    if not chosen or not all(isinstance(each, int) and 0 <= each < 2**63 for each in chosen):
        raise UsageError(
            "seeds takes a count of at least 1 or a list, and each seed is from 0 to 2**63 - 1"
        )
    return chosen


def _find(
    baseline: str | Mapping[str, Any] | None, variants: Sequence[Variant], systems: Sequence[str]
) -> int:
    """The first row with the baseline's settings. A word alone names a system or a recipe."""
    if isinstance(baseline, str) and (name := baseline.removeprefix("predictions=")) in systems:
        return len(variants) + systems.index(name)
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
    # On a command line, `labels` is a flag and not a setting.
    labels = [word for word in words if word.startswith("labels=")]
    recipes, settings = split_arguments(word for word in words if word not in labels)
    settings |= dict(word.split("=", 1) for word in labels)
    return settings | ({"recipe": str(recipes[-1])} if recipes else {})
