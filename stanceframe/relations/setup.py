"""Turn settings into the components of a relation model, before any data is read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from stanceframe.config.composition import (
    Choice,
    Composition,
    choose,
    choose_features,
    choose_slot,
    merge_settings,
)
from stanceframe.config.recipes import Recipe
from stanceframe.config.settings import Settings, members, overlay
from stanceframe.errors import UsageError
from stanceframe.pipeline.splitting import Splitter
from stanceframe.plugin.context import Context
from stanceframe.plugin.descriptor import RELATION_SLOTS, SOLVING_SLOTS
from stanceframe.text.language import language_code

_OWN_SETTINGS = (*RELATION_SLOTS, "language")
_TO_COMPARE = {
    "features": "join them with +, or compare them with `relations ablate features={}`",
    "classifier": "compare them with `relations evaluate --compare {}`",
}


@dataclass(frozen=True)
class Setup:
    """`graph` has the seed, and the slots behind `context.solve` if an extractor needs them."""

    reader: Choice
    extractors: tuple[Choice, ...]
    classifier: Choice
    language: str
    graph: Composition
    # The extractors of a classifier that takes whatever `features` says.
    chosen_features: tuple[str, ...]
    # More classifiers to score on the same features.
    rivals: tuple[Choice, ...] = ()

    @classmethod
    def resolve(
        cls,
        recipe: Recipe,
        changes: Mapping[str, Any],
        seed: int | None = None,
        rivals: Sequence[Any] = (),
    ) -> Self:
        settings = merge_settings(recipe, changes, (*_OWN_SETTINGS, *SOLVING_SLOTS, "scope"))
        for slot, advice in _TO_COMPARE.items():
            if isinstance(value := settings[slot], str) and "," in value:
                raise UsageError(f"{slot}={value} names several; {advice.format(value)}")
        classifiers = [choose_slot("classifier", settings)]
        classifiers += [choose("classifier", each, {}) for each in rivals]
        reads = [each.component.reads for each in classifiers]
        fixed = [name for names in reads for name in names or ()]
        given = members(settings["features"]) if None in reads or "features" in changes else []
        wanted = [*given, *(name for name in dict.fromkeys(fixed) if name not in given)]
        extractors = choose_features(
            overlay(settings, {"features": wanted}) if wanted != given or not given else settings
        )
        chosen = tuple(each.name for each in extractors[: len(given)]) if None in reads else ()
        extractors = [each for each in extractors if each.name in (*chosen, *fixed)]

        slots = SOLVING_SLOTS if any(map(needs_corpus, extractors)) else ()
        if not slots:
            merge_settings(recipe, changes, _OWN_SETTINGS)
        return cls(
            choose_slot("reader", settings),
            tuple(extractors),
            classifiers[0],
            language_code(settings["language"]),
            Composition.resolve(replace(recipe, settings=settings), {}, seed, slots),
            chosen,
            tuple(classifiers[1:]),
        )

    @property
    def needs(self) -> frozenset[str]:
        return frozenset(need for each in self.extractors for need in each.descriptor.needs)

    def features_of(self, classifier: Choice) -> tuple[str, ...]:
        reads: tuple[str, ...] | None = classifier.component.reads
        return self.chosen_features if reads is None else reads

    def lend(self, context: Context) -> Context:
        """The context with this setup's own seed and solver."""
        splitter = Splitter(self.graph) if self.graph.choices else None
        return replace(context, seed=self.graph.seed, splitter=splitter)

    def record(self) -> Settings:
        """Every setting but the reader's, filled in, under dotted keys."""
        settings = {"language": self.language, "features": [each.name for each in self.extractors]}
        for each in self.extractors:
            settings |= dotted(f"features.{each.name}", each)
        for slot, each in {"classifier": self.classifier, **self.graph.choices}.items():
            settings |= {slot: each.name} | dotted(slot, each)
        return settings | ({"scope": self.graph.scope} if self.graph.choices else {})


def needs_corpus(extractor: Choice) -> bool:
    """Whether it reads the reply graph, and so must see whole units."""
    return "solve" in extractor.descriptor.needs


def dotted(prefix: str, choice: Choice) -> Settings:
    return {f"{prefix}.{name}": value for name, value in choice.record().items() if name != "name"}
