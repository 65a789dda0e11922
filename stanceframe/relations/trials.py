"""Score several systems on the same folds, with each group of features made once a fold."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from stanceframe.config.composition import Choice
from stanceframe.data.arrays import Ints
from stanceframe.pipeline.execution import Execution
from stanceframe.plugin.context import Context
from stanceframe.relations import steps
from stanceframe.relations.pairs import Examples, Pairs
from stanceframe.relations.scores import Scores


@dataclass(frozen=True)
class System:
    classifier: Choice
    features: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Part:
    """Labelled pairs with their extracted rows. The labels go to classifiers and scores alone."""

    pairs: Pairs
    extracted: steps.Extracted
    relations: Ints

    def take(self, rows: Ints | slice) -> "Part":
        return Part(self.pairs.take(rows), steps.take(self.extracted, rows), self.relations[rows])


@dataclass(frozen=True, eq=False)
class Trial:
    """Each split picks the rows of `training` to learn from, and those of `test` to score."""

    extractors: Sequence[Choice]
    training: Part
    test: Part
    splits: Sequence[tuple[Ints | slice, Ints | slice]]
    # For each row of `test`, its cluster. No cluster is scored in two splits.
    clusters: Ints

    def run(
        self, systems: Mapping[str, System], execution: Execution, context: Context
    ) -> dict[str, Scores]:
        def run_split(split: tuple[Ints | slice, Ints | slice], own: Context) -> dict[str, Scores]:
            training, test = self.training.take(split[0]), self.test.take(split[1])
            return self._run_split(systems, training, test, self.clusters[split[1]], own)

        folds = execution.map(run_split, self.splits, context, "Folds")
        return {name: Scores.pooled([fold[name] for fold in folds]) for name in systems}

    def _run_split(
        self,
        systems: Mapping[str, System],
        training: Part,
        test: Part,
        clusters: Ints,
        context: Context,
    ) -> dict[str, Scores]:
        extractors = steps.learn_extractors(self.extractors, training.extracted, context)
        seen = steps.encode(extractors, training.pairs, training.extracted, context)
        unseen = steps.encode(extractors, test.pairs, test.extracted, context)
        scores = {}
        for name, system in systems.items():
            examples = _only(seen, system.features)
            learnt = steps.learn_classifier(
                system.classifier, examples, training.relations, context
            )
            chances = steps.classify(learnt, _only(unseen, system.features), context)
            size = sum(block.shape[1] for block in examples.features.values())
            scores[name] = Scores.of(test.relations, np.argmax(chances, axis=1), size, clusters)
        return scores


def _only(examples: Examples, names: tuple[str, ...]) -> Examples:
    return Examples(examples.pairs, {name: examples.features[name] for name in names})
