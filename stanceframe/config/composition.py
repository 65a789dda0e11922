"""Turn settings into components, and refuse a mix that cannot work before data is read."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from numbers import Integral
from pathlib import Path
from typing import Any, Literal

from pydantic_core import to_jsonable_python

from stanceframe.config.migrations import retirement
from stanceframe.config.recipes import Recipe
from stanceframe.config.settings import (
    RUN_SETTINGS,
    SETTING_NAMES,
    Settings,
    flatten,
    members,
    overlay,
)
from stanceframe.data.sides import SIDE_NAMES
from stanceframe.errors import StanceframeError, UsageError, unknown
from stanceframe.plugin.descriptor import SOLVING_SLOTS, STANCE_SLOTS, Descriptor, require
from stanceframe.plugin.options import fill_options, options_of
from stanceframe.plugin.registry import describe_class, installed

PERIODS = ("day", "week", "month", "quarter", "year")


@dataclass(frozen=True)
class Choice:
    """A component, with its descriptor and every option filled in."""

    descriptor: Descriptor
    options: dict[str, Any]
    component: Any

    @property
    def name(self) -> str:
        return self.descriptor.name

    def record(self) -> dict[str, Any]:
        """The name and options as plain data. TOML has no null, so none is written as ""."""
        declared = options_of(type(self.component))
        options = {
            name: "" if value is None else value.resolve() if isinstance(value, Path) else value
            for name, value in self.options.items()
            if value is not None or declared[name].default is not None
        }
        return {"name": self.name} | dict(to_jsonable_python(options, fallback=repr))

    def files(self) -> list[Path]:
        """The files that the options name, on which the result depends."""
        return [value for value in self.options.values() if isinstance(value, Path)]


def choose(slot: str, value: Any, options: Mapping[str, Any], prefix: str = "") -> Choice:
    """Make the component that `value` names. A class or an instance may stand for the name."""
    if isinstance(value, str):
        descriptor = installed().find(slot, value)
    else:
        descriptor = _descriptor_of(slot, value if isinstance(value, type) else type(value))
    require(str(descriptor), *descriptor.requires, extra=descriptor.extra)
    implementation = descriptor.load()
    descriptor = _with_inherited_facts(descriptor, implementation)
    is_instance = not isinstance(value, str | type)
    held = {
        name: getattr(value, name)
        for name in options_of(implementation)
        if is_instance and hasattr(value, name)
    }
    named = {name.replace("-", "_") for name in options}
    _refuse_misplaced(descriptor, named - options_of(implementation).keys())
    filled = fill_options(implementation, held | dict(options), prefix or slot, str(descriptor))
    return Choice(
        descriptor, filled, value if is_instance and not options else implementation(**filled)
    )


def _with_inherited_facts(descriptor: Descriptor, implementation: type) -> Descriptor:
    """A subclass needs the data that its parent does. Masses it must ask for itself."""
    paths = {f"{each.__module__}:{each.__qualname__}" for each in implementation.__mro__[1:]}
    parents = [each for each in installed().in_slot(descriptor.slot) if each.import_path in paths]
    if not parents or descriptor.slot in SOLVING_SLOTS:
        return descriptor
    needs = dict.fromkeys(need for each in (descriptor, *parents) for need in each.needs)
    gives = dict.fromkeys(given for each in (descriptor, *parents) for given in each.gives)
    return replace(descriptor, needs=tuple(needs), gives=tuple(gives))


def _refuse_misplaced(chosen: Descriptor, strays: Iterable[str]) -> None:
    """Name the component that an option belongs to, as `trials` does to `rounder=hyperplane`."""
    for name in sorted(strays):
        if advice := retirement(f"{chosen.slot}.{name}", chosen.name):
            raise UsageError(advice)
    for name, other in product(sorted(strays), installed().in_slot(chosen.slot)):
        try:
            has_it = name in options_of(other.load())
        except StanceframeError:
            continue
        if has_it:
            raise UsageError(
                f"{chosen}: unknown option {name!r}; {other.slot}={other.name} has it, and "
                f"`stanceframe describe {chosen.slot}={chosen.name}` lists this one's"
            )


def create(slot: str, name: str, /, **options: Any) -> Any:
    """Make a component by name: `create("builder", "reply-quote", alpha=0.02)`."""
    return choose(slot, name, options).component


def _descriptor_of(slot: str, implementation: type) -> Descriptor:
    if getattr(implementation, "slot", None) != slot:
        raise UsageError(f"{slot} takes a name or a {slot} component, not {implementation!r}")
    unlisted = describe_class(implementation, implementation.__name__)
    for descriptor in installed().in_slot(slot):
        if descriptor.import_path == unlisted.import_path:
            return replace(descriptor, target=implementation)
    return unlisted


def merge_settings(recipe: Recipe, changes: Mapping[str, Any], usable: Iterable[str]) -> Settings:
    """The recipe with the user's changes, each of which must start with a `usable` name."""
    flat, usable = flatten(changes), tuple(usable)
    for key in recipe.settings | flat:
        if key == "labels" and "prior" in usable:
            continue
        head, dot, _ = key.partition(".")
        if head not in SETTING_NAMES:
            raise unknown("setting", head, usable)
        if key in flat and head not in usable:
            raise UsageError(f"{key} has no use here; the settings are {', '.join(usable)}")
        if dot and head in RUN_SETTINGS:
            raise UsageError(f"{head} has no options; write {head}=VALUE")
    merged = overlay(recipe.settings, flat)
    unfilled = recipe.settings | dict.fromkeys(recipe.withheld, "")
    for key in recipe.withheld:
        # It is not missed once its component has been replaced.
        is_needed = key.partition(".")[0] in usable and key in overlay(unfilled, flat)
        if is_needed and key not in merged:
            raise UsageError(f"the anonymized record leaves out {key}; set {key}=... again")
    return merged


def options_under(prefix: str, settings: Settings) -> dict[str, Any]:
    start = f"{prefix}."
    return {
        key.removeprefix(start): each for key, each in settings.items() if key.startswith(start)
    }


def choose_slot(slot: str, settings: Settings) -> Choice:
    return choose(slot, settings[slot], options_under(slot, settings))


def choose_members(slot: str, settings: Settings) -> list[Choice]:
    """The components in `slot=a+b`, each with its `slot.NAME.option` settings."""
    chosen = []
    for member in members(settings[slot]):
        if isinstance(member, str) and member in ("", "none"):
            raise UsageError(f"{slot}={settings[slot]}: join names by +, or write {slot}=none")
        name = member if isinstance(member, str) else name_of(slot, member)
        prefix = f"{slot}.{name}"
        chosen.append(choose(slot, member, options_under(prefix, settings), prefix))
    names = [choice.name for choice in chosen]
    if len(set(names)) < len(names):
        raise UsageError(f"{slot}={'+'.join(names)} names one component twice")
    for key in options_under(slot, settings):
        name, dot, _ = key.partition(".")
        if dot and name not in names and any(name == d.name for d in installed().in_slot(slot)):
            raise UsageError(f"{slot}.{key} is set, but {name} is not chosen; add {slot}=+{name}")
        if not dot or name not in names:
            raise UsageError(
                f"{slot}.{key} is no option of {'+'.join(names) or 'none'}; "
                f"write {slot}.NAME.option"
            )
    return chosen


def name_of(slot: str, value: Any) -> str:
    return _descriptor_of(slot, value if isinstance(value, type) else type(value)).name


def choose_features(settings: Settings) -> list[Choice]:
    if settings["features"] == "none":
        raise UsageError("features names no extractor")
    return choose_members("features", settings)


@dataclass(frozen=True)
class Composition:
    """The components of the stance pipeline, and the settings of the run as a whole."""

    # In pipeline order, under the prefix of their options: "builder", "prior.history".
    choices: Mapping[str, Choice]
    scope: str
    seed: int
    recipe: str
    sides: int | Literal["auto"] = 2
    # The length of the periods to follow the sides over, if any.
    every: str | None = None

    @classmethod
    def resolve(
        cls,
        recipe: Recipe,
        changes: Mapping[str, Any],
        seed: int | None = None,
        slots: Sequence[str] = STANCE_SLOTS,
    ) -> "Composition":
        usable = (*slots, "sides", "every") if "builder" in slots else slots
        settings = merge_settings(recipe, changes, usable)
        seed = recipe.seed if seed is None else seed
        if not isinstance(seed, Integral) or not 0 <= seed < 2**63:
            raise UsageError(f"the seed must be a whole number from 0 to 2**63 - 1, not {seed!r}")
        choices: dict[str, Choice] = {}
        for slot in slots:
            if slot == "prior":
                choices |= {f"prior.{each.name}": each for each in choose_members(slot, settings)}
            else:
                choices[slot] = choose_slot(slot, settings)
        _check_weights([choice.descriptor for choice in choices.values()])
        scope = (choices.get("scope") or choose_slot("scope", settings)).name
        sides, every = _sides(settings["sides"]), _period(settings.get("every", "none"))
        return cls(choices, scope, int(seed), recipe.name, sides, every)

    def __getitem__(self, slot: str) -> Any:
        return self.choices[slot].component

    @property
    def priors(self) -> list[Choice]:
        return [each for each in self.choices.values() if each.descriptor.slot == "prior"]

    @property
    def needs(self) -> frozenset[str]:
        return frozenset(need for each in self.choices.values() for need in each.descriptor.needs)

    def record(self) -> dict[str, Any]:
        """Every setting filled in, as a recipe holds them."""
        record: dict[str, Any] = {"scope": self.scope, "sides": self.sides}
        if self.every:
            record["every"] = self.every
        for slot, choice in self.choices.items():
            if slot in STANCE_SLOTS and (slot != "scope" or choice.options):
                record[slot] = choice.record()
        record["prior"] = {"name": "+".join(each.name for each in self.priors) or "none"}
        for each in self.priors:
            if options := {key: value for key, value in each.record().items() if key != "name"}:
                record["prior"][each.name] = options
        return record


def _sides(value: Any) -> int | Literal["auto"]:
    if value == "auto":
        return "auto"
    if str(value) not in map(str, range(2, len(SIDE_NAMES) + 1)):
        raise UsageError(f"sides={value}: give a number from 2 to {len(SIDE_NAMES)}, or auto")
    return int(value)


def _period(value: Any) -> str | None:
    if value not in (*PERIODS, "none"):
        raise unknown("period", str(value), PERIODS)
    return None if value == "none" else str(value)


def _check_weights(descriptors: list[Descriptor]) -> None:
    # A prior reaches the solver as edges of either sign.
    signers = [d for d in descriptors if "signed-weights" in d.gives or d.slot == "prior"]
    refusers = [each for each in descriptors if "positive-weights" in each.needs]
    if signers and refusers:
        raise UsageError(
            f"{signers[0]} gives signed weights, but {refusers[0]} takes only positive ones; "
            "try builder=reply-quote prior=none"
        )
