"""Let the compositions of a study share the stages that they have in common."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from stanceframe.config.composition import Composition
from stanceframe.plugin.context import Context
from stanceframe.plugin.descriptor import SOLVING_SLOTS

T = TypeVar("T")


class Stages:
    """Runs each stage under its timer."""

    def run(
        self,
        stage: str,
        slot: str,
        composition: Composition,
        context: Context,
        work: Callable[[Context], T],
    ) -> T:
        # A solve that is not declared would be missing from the stage's key.
        if "solve" not in composition.choices[slot].descriptor.needs:
            context = replace(context, splitter=None)
        with context.stage(stage):
            return work(context)


UNSHARED = Stages()


@dataclass
class SharedStages(Stages):
    """The outcome of each stage on one corpus, keyed by the settings that it depends on."""

    _outcomes: dict[tuple[str, str], tuple[Any, Context]] = field(default_factory=dict)

    def run(
        self,
        stage: str,
        slot: str,
        composition: Composition,
        context: Context,
        work: Callable[[Context], T],
    ) -> T:
        """Do `work` unless it is done. Either way, `context` gets its time and notes."""
        key = stage, stage_key(slot, composition)
        if key not in self._outcomes:
            own = context.apart()
            self._outcomes[key] = super().run(stage, slot, composition, own, work), own
        outcome: T
        outcome, own = self._outcomes[key]
        context.absorb(own.notes, own.seconds)
        return outcome

    def keep_for(self, composition: Composition) -> None:
        """Forget the outcomes that `composition` has no use for."""
        wanted = {stage_key(slot, composition) for slot in composition.choices}
        self._outcomes = {key: each for key, each in self._outcomes.items() if key[1] in wanted}

    def clear(self) -> None:
        self._outcomes.clear()


def stage_key(slot: str, composition: Composition) -> str:
    """The seed and the settings that the outcome of `slot`, a key of `choices`, depends on."""
    chosen = composition.choices
    slots = list(chosen)[: list(chosen).index(slot) + 1]
    if any("solve" in chosen[each].descriptor.needs for each in slots):
        slots += SOLVING_SLOTS
    run = composition.seed, composition.sides, composition.every
    return json.dumps([*run, *(chosen[each].record() for each in slots if each in chosen)])
