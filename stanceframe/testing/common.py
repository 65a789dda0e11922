"""The checks for every slot."""

import pickle
import tomllib
from collections.abc import Callable
from copy import deepcopy
from typing import Any

import tomli_w

import stanceframe
from stanceframe.plugin.descriptor import SLOTS
from stanceframe.plugin.options import fill_options, options_of
from stanceframe.plugin.registry import UNPACKAGED
from stanceframe.testing import corpora, readers, relations, scopes, splitting
from stanceframe.testing.comparing import expect_same, snapshot
from stanceframe.testing.subject import Subject, check, expect


@check("interface", *SLOTS)
def interface(subject: Subject) -> None:
    """It derives from its slot's class."""
    base = "Extractor" if subject.slot == "features" else subject.slot.capitalize()
    derives = isinstance(subject.component, getattr(stanceframe, base))
    expect(derives, f"it does not derive from stanceframe.{base}")


@check("options", *SLOTS)
def options(subject: Subject) -> None:
    """Each option has a type, is kept as an attribute, and comes back the same from run.toml."""
    choice, implementation = subject.choice, type(subject.component)
    for name, option in options_of(implementation).items():
        expect(option.annotation is not Any, f"option {name} has no type annotation")
        expect(hasattr(subject.component, name), f"option {name} is not kept as self.{name}")
    record = tomllib.loads(tomli_w.dumps(choice.record()))
    stored = {name: each for name, each in record.items() if name in choice.options}
    again = fill_options(implementation, stored, subject.slot, str(choice.descriptor))
    expect_same(snapshot(choice.options), snapshot(again), "run.toml would change an option")


@check("travels", *SLOTS)
def travels(subject: Subject) -> None:
    """It can be pickled, and so sent to a cluster's workers."""
    if subject.choice.descriptor.distribution == UNPACKAGED:
        # Dask sends a notebook's class whole, so only the instance's state is at issue.
        deepcopy(subject.component)
    else:
        pickle.dumps(subject.component)


@check("input-unchanged", *SLOTS)
def input_unchanged(subject: Subject) -> None:
    """It leaves what it is given as it was: the cells of a study share that."""
    inputs, call = _usual_call(subject)
    before = snapshot(inputs)
    call(subject, **inputs)
    expect_same(before, snapshot(inputs), "it changed its input")


@check("same-seed", *SLOTS)
def same_seed(subject: Subject) -> None:
    """The same input and seed give the same answer, call after call."""
    inputs, call = _usual_call(subject)
    first, second = (snapshot(call(subject, **deepcopy(inputs))) for _ in range(2))
    expect_same(first, second, "two calls differ; draw from context.rng(), and keep no state")


def _usual_call(subject: Subject) -> tuple[dict[str, Any], Callable[..., Any]]:
    modules = readers, scopes, corpora, splitting, relations
    [module] = [each for each in modules if subject.slot in each.SLOTS]
    return module.usual_inputs(subject), module.call
