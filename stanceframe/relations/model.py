"""A trained relation model."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from stanceframe.data.arrays import Floats, RandomSeeds
from stanceframe.ingest.dataset import Data
from stanceframe.pipeline.execution import Execution
from stanceframe.plugin.context import Context, Progress
from stanceframe.relations import steps, store
from stanceframe.relations.labelled import note_empty_texts, note_other_language
from stanceframe.relations.pairs import RELATIONS, Pairs
from stanceframe.relations.predictions import Predictions, predict_all
from stanceframe.relations.reading import CHUNK_SIZE, PairReader, open_as_in_training, runs_of
from stanceframe.relations.setup import Setup, needs_corpus
from stanceframe.text.language import warn_of_mismatch


@dataclass(frozen=True, eq=False)
class Model:
    """`setup` holds the components as they have learnt, and `training` says from what.

    `training` has `relations` (the number of pairs of each), `features` (the size of each group),
    `reader` (its settings), `repairs` and `notes`.
    """

    setup: Setup
    training: dict[str, Any]
    # The fingerprints of the training pairs, which a model of format 1 lacks.
    seen: RandomSeeds | None = None

    @property
    def language(self) -> str:
        return self.setup.language

    def save(self, folder: str | Path) -> None:
        """Write the model, with no pickle, in place of any model that the folder holds."""
        store.save(self.setup, self.training, self.seen, Path(folder))

    def predict(
        self,
        data: Data,
        *,
        jobs: int | None = None,
        scratch: str | Path | None = None,
        batch_size: int | None = None,
        progress: Progress | None = None,
        **settings: Any,
    ) -> Predictions:
        """Give each pair in `data` a relation. The only settings are the reader's.

        Columns that were named in training are used again, if `data` has them.
        """
        execution = Execution(jobs, scratch=scratch, batch_size=batch_size, progress=progress)
        context, setup = execution.context(), self.setup
        dataset = open_as_in_training(data, self.training.get("reader", {}), settings, context)
        pairs = PairReader(dataset, setup.needs, setup.graph.scope, batch_size or CHUNK_SIZE)
        predictions = predict_all(self.probabilities, pairs, execution, context)
        warn_of_mismatch(context.notes)
        return predictions

    def note_leak(self, pairs: Pairs, context: Context) -> None:
        """Note the pairs whose gold relation the model was taught: they flatter any score."""
        if self.seen is None:
            context.note(
                "possible leak: the relation model does not record its training pairs; "
                "if they are from this input, scores are too high (train it again to check)"
            )
            return
        context.note(
            "leak: pairs whose gold relation the model was trained on, so that scores are too high",
            int(np.isin(pairs.fingerprints(), self.seen).sum()),
        )

    def probabilities(self, pairs: Pairs, context: Context) -> Floats:
        """A row for each pair, with the probability of each of the `RELATIONS`."""
        setup, context = self.setup, self.setup.lend(context)
        pairs = replace(pairs, language=self.language)
        chances = np.empty((len(pairs), len(RELATIONS)))
        if not len(pairs):
            return chances
        note_other_language(pairs, context)
        note_empty_texts(pairs, context)
        # The graph is solved once. Texts go a run at a time, so a large unit takes no more memory.
        whole = steps.extract(filter(needs_corpus, setup.extractors), pairs, context)
        others = [each for each in setup.extractors if each.name not in whole]
        for rows in runs_of(pairs):
            some = pairs.take(rows)
            extracted = {**steps.take(whole, rows), **steps.extract(others, some, context)}
            examples = steps.encode(setup.extractors, some, extracted, context)
            chances[rows] = steps.classify(setup.classifier, examples, context)
        return chances


def load(folder: str | Path) -> Model:
    """Read a model that `Model.save` or `relations train` wrote."""
    return Model(*store.read(folder))
