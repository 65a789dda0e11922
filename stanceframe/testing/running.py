"""Pair a component with the checks of its slot, and run them."""

import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal
from unittest import SkipTest

from stanceframe.config.composition import choose
from stanceframe.errors import ComponentError, StanceframeError, UsageError
from stanceframe.plugin.descriptor import SLOTS, Descriptor, option_prefix, require
from stanceframe.plugin.options import options_of
from stanceframe.plugin.registry import installed
from stanceframe.plugin.slots import Component
from stanceframe.testing import common, corpora, readers, relations, scopes, solvers, splitting
from stanceframe.testing.subject import Check, Subject

CHECKS = [
    check
    for module in (common, readers, scopes, corpora, solvers, splitting, relations)
    for check in vars(module).values()
    if isinstance(check, Check)
]


@dataclass(frozen=True)
class Case:
    """One check of one component. Calling it raises AssertionError, or SkipTest with a reason."""

    slot: str
    # A name, a class or an instance.
    component: Any
    check: Check

    @property
    def name(self) -> str:
        return self.check.name

    @property
    def subject(self) -> str:
        given = self.component
        name = given if isinstance(given, str) else getattr(given, "__name__", type(given).__name__)
        return f"{self.slot}={name}"

    def __str__(self) -> str:
        return f"{self.subject}:{self.name}"

    def __call__(self, sample: str | Path | None = None, /, **options: Any) -> None:
        """Run the check with these options, and on `sample` in place of the example input."""
        with tempfile.TemporaryDirectory(prefix="stanceframe-") as folder:
            subject = self._subject(Path(folder), sample, options)
            try:
                self.check.run(subject)
            except (AssertionError, SkipTest):
                raise
            except (Exception, SystemExit) as error:
                raise AssertionError(f"{type(error).__name__}: {error}") from error

    def _subject(self, folder: Path, sample: str | Path | None, given: dict[str, Any]) -> Subject:
        implementation = self.component
        if isinstance(implementation, str):
            descriptor = installed().find(self.slot, implementation)
            require(str(descriptor), *descriptor.requires, extra=descriptor.extra)
            implementation = descriptor.load()
        if isinstance(implementation, type) and issubclass(implementation, Component):
            required = {name for name, each in options_of(implementation).items() if each.required}
            if not required or required - given.keys():
                given = implementation.example_options(folder) | given
        prefix = option_prefix(*self.subject.split("=", 1))
        choice = choose(self.slot, self.component, given, prefix)
        if sample is not None and not Path(sample).exists():
            raise UsageError(f"{sample}: no such file or folder")
        return Subject(choice, folder, None if sample is None else Path(sample))


@dataclass(frozen=True)
class Verdict:
    """The outcome of one conformance check."""

    component: str
    check: str
    status: Literal["passed", "failed", "skipped"]
    # What the check demands, and why it failed or was skipped.
    rule: str
    reason: str = ""


def cases(*components: Any) -> list[Case]:
    """The checks of each component: "NAME" (in every slot), "SLOT=NAME", a class or an instance."""
    return [
        Case(slot, component, check)
        for given in components
        for slot, component in _slots_of(given)
        for check in CHECKS
        if slot in check.slots
    ]


def _slots_of(given: Any) -> list[tuple[str, Any]]:
    if isinstance(given, str):
        found: list[Descriptor] = installed().named(given)
        return list(dict.fromkeys((each.slot, each.name) for each in found))
    if getattr(given, "slot", None) not in SLOTS:
        raise UsageError(f"{given!r} is no component; derive it from a slot's class, as Solver")
    return [(given.slot, given)]


def parametrize_checks(*components: Any) -> Callable[[Any], Any]:
    """Make a pytest function run once for each `check` in `cases(*components)`."""
    import pytest

    return pytest.mark.parametrize("check", cases(*components), ids=str)


def run_checks(
    component: Any, sample: str | Path | None = None, /, **options: Any
) -> list[Verdict]:
    """Run all the checks of a component, without pytest."""
    return [judge(case, sample, options) for case in cases(component)]


def judge(case: Case, sample: str | Path | None, options: Mapping[str, Any]) -> Verdict:
    try:
        case(sample, **options)
    except SkipTest as skip:
        return Verdict(case.subject, case.name, "skipped", case.check.rule, str(skip))
    except AssertionError as failure:
        return Verdict(case.subject, case.name, "failed", case.check.rule, str(failure))
    except (StanceframeError, OSError):
        raise
    except Exception as error:
        raise ComponentError(
            f"{case.subject} cannot be made: {type(error).__name__}: {error}"
        ) from error
    return Verdict(case.subject, case.name, "passed", case.check.rule)
