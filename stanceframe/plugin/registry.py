"""Find the installed components. Nothing heavy is imported here."""

from collections import ChainMap
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pkgutil import resolve_name
from typing import Any, TypeVar

import pluggy

from stanceframe.errors import ComponentError, UsageError, unknown
from stanceframe.plugin.descriptor import LIST_SLOTS, SLOTS, SOLVING_SLOTS, Descriptor

PROJECT = "stanceframe"
UNPACKAGED = "unpackaged"

hookimpl = pluggy.HookimplMarker(PROJECT)
_hookspec = pluggy.HookspecMarker(PROJECT)


class _Hooks:
    @_hookspec
    def stanceframe_components(self) -> Iterable[Descriptor]:
        """Return a descriptor for each component, without importing its implementation."""
        raise NotImplementedError

    @_hookspec
    def stanceframe_markups(self) -> Mapping[str, str]:
        """Return "module:function" for each name that a reader may give as `Source.markup`.

        The function takes a data frame of `post` and `text`, and returns two: the own `text` of
        each `post` that quotes; and for each quote its `post`, its `words`, the id `cited` and
        the speaker `named` by its markup (or null), and its `offset` in the own text.
        """
        raise NotImplementedError


@dataclass
class Registry:
    """Every known descriptor, and for each plugin that failed to load, the reason."""

    descriptors: list[Descriptor] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)
    markups: dict[str, str] = field(default_factory=dict)

    def add_plugin(self, entry_point: EntryPoint) -> None:
        """Load one plugin under its own guard, so that a broken one harms no other."""
        distribution = entry_point.dist.name if entry_point.dist else entry_point.name
        try:
            found, markups = _ask(entry_point)
        except (Exception, SystemExit) as error:
            plugin = f"{entry_point.name} ({distribution})"
            self.failures[plugin] = f"{type(error).__name__}: {error}"
        else:
            self.descriptors += [replace(each, distribution=distribution) for each in found]
            self.markups |= markups

    def markup(self, name: str) -> Callable[..., Any]:
        if name not in self.markups:
            raise unknown("markup", name, self.markups)
        split_quotes: Callable[..., Any] = resolve_name(self.markups[name])
        return split_quotes

    def in_slot(self, slot: str) -> list[Descriptor]:
        if slot not in SLOTS:
            raise unknown("slot", slot, SLOTS)
        return [each for each in self.descriptors if each.slot == slot]

    def find(self, slot: str, name: str) -> Descriptor:
        candidates = self.in_slot(slot)
        matches = [each for each in candidates if each.name == name]
        if len(matches) > 1:
            owners = " and ".join(f"{each.distribution} ({each.import_path})" for each in matches)
            raise ComponentError(f"{slot} {name!r} is claimed by {owners}; uninstall one")
        if not matches:
            raise self._unknown(slot, name, candidates)
        return matches[0]

    def named(self, name: str) -> list[Descriptor]:
        """Find `NAME` in every slot, or `SLOT=NAME` in one."""
        slot, _, name = name.rpartition("=")
        if slot:
            return [self.find(slot, name)]
        if matches := [each for each in self.descriptors if each.name == name]:
            return matches
        raise self._unknown("component", name, self.descriptors)

    def _unknown(self, kind: str, name: str, candidates: list[Descriptor]) -> UsageError:
        if "," in name:
            join = "to use them all, join them by +; " * (kind in LIST_SLOTS)
            return UsageError(f"{kind}={name} names several; {join}to compare them, use `ablate`")
        message = str(unknown(kind, name, (each.name for each in candidates)))
        for plugin, reason in self.failures.items():
            message += f" (plugin {plugin} failed to load: {reason})"
        return UsageError(message)


def _ask(entry_point: EntryPoint) -> tuple[list[Descriptor], dict[str, str]]:
    manager = pluggy.PluginManager(PROJECT)
    manager.add_hookspecs(_Hooks)
    manager.register(entry_point.load())
    manager.check_pending()
    found = [each for answer in manager.hook.stanceframe_components() for each in answer]
    if not found:
        raise ComponentError("it has no @hookimpl stanceframe_components() that gives a component")
    for descriptor in found:
        if descriptor.slot not in SLOTS:
            raise unknown("slot", descriptor.slot, SLOTS)
    return found, dict(ChainMap(*manager.hook.stanceframe_markups()))


@cache
def installed() -> Registry:
    """The registry of this process."""
    registry = Registry()
    for entry_point in sorted(entry_points(group=PROJECT), key=lambda each: each.name):
        registry.add_plugin(entry_point)
    return registry


def describe_class(implementation: type[Any], name: str, **facts: Any) -> Descriptor:
    """Describe a class that no plugin ships. Unless told otherwise, it gets all the data."""
    summary = (implementation.__doc__ or "").strip().partition("\n")[0]
    needs = () if implementation.slot in SOLVING_SLOTS else ("text", "quotes", "metadata", "solve")
    facts = {"summary": summary, "needs": needs} | facts
    return Descriptor(implementation.slot, name, implementation, distribution=UNPACKAGED, **facts)


ClassT = TypeVar("ClassT", bound=type)


def register(name: str, **facts: Any) -> Callable[[ClassT], ClassT]:
    """Name a class in this process, as in a notebook. `facts` are `Descriptor` keywords."""

    def decorate(implementation: ClassT) -> ClassT:
        new = describe_class(implementation, name, **facts)
        registry = installed()
        # Running a notebook cell again replaces its component.
        registry.descriptors = [
            each
            for each in registry.descriptors
            if (each.slot, each.name, each.distribution) != (new.slot, name, UNPACKAGED)
        ] + [new]
        return implementation

    return decorate
