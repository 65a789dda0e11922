"""A trained relation model."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from stanceframe.relations import steps
from stanceframe.relations.labelled import note_empty_texts, note_other_language
from stanceframe.relations.pairs import RELATIONS, Pairs
from stanceframe.relations.reading import CHUNK_SIZE
from stanceframe.relations.setup import Setup, needs_corpus

if TYPE_CHECKING:
    from stanceframe.data.arrays import Floats
    from stanceframe.ingest.dataset import Data
    from stanceframe.plugin.context import Context
    from stanceframe.relations.predictions import Predictions


@dataclass(frozen=True, eq=False)
class Model:
    """`setup` holds the components as they have learnt, and `training` says from what.

    `training` has `relations` (the number of pairs of each), `features` (the size of each group),
    `reader` (its settings), `repairs` and `notes`.
    """

    setup: Setup
    training: dict[str, Any]

    @property
    def language(self) -> str:
        return self.setup.language

    def save(self, folder: str | Path) -> None:
        """Write the model, with no pickle, in place of any model that the folder holds."""
        from stanceframe.relations.store import save

        save(self, Path(folder))

    def predict(self, data: Data, **options: Any) -> Predictions:
        """The same as `stanceframe.relations.predict(model, data)`."""
        from stanceframe.relations.api import predict

        return predict(self, data, **options)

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
        for start in range(0, len(pairs), CHUNK_SIZE):
            rows = slice(start, start + CHUNK_SIZE)
            some = pairs.take(rows)
            extracted = {**steps.take(whole, rows), **steps.extract(others, some, context)}
            examples = steps.encode(setup.extractors, some, extracted, context)
            chances[rows] = steps.classify(setup.classifier, examples, context)
        return chances
