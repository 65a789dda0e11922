"""The base of the classifiers that score each relation from features on a common scale."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from annotated_types import Gt
from scipy import sparse
from scipy.special import softmax

from stanceframe import Context, Floats, Ints
from stanceframe.relations import RELATIONS, Classifier, Examples, Matrix

Balanced = Annotated[bool, "Weigh each relation alike, however rare: better for macro-F1."]
Cost = Annotated[float, Gt(0), "The cost of an error; lower regularises more."]

# In standard deviations: one freak value must not outvote all the other features.
_FARTHEST = 6


@dataclass(kw_only=True)
class Scaled(Classifier):
    """Sparse groups stay as their extractor weighed them. Dense groups are standardised."""

    dense_weight: Annotated[
        float, Gt(0), "The usual length of a dense group's row; that of a bag of words is 1."
    ] = 0.5

    def learn_scores(self, features: Matrix, relations: Ints) -> None:
        raise NotImplementedError

    def scores(self, features: Matrix) -> Floats:
        """A column for each relation seen in training; of two, for the second alone."""
        raise NotImplementedError

    def learn(self, examples: Examples, relations: Ints, context: Context) -> None:
        self.seen_ = np.unique(relations)
        self.moments_ = {
            name: np.array([block.mean(axis=0, dtype=float), block.std(axis=0, dtype=float)])
            for name, block in examples.features.items()
            if not sparse.issparse(block)
        }
        self.learn_scores(self._scaled(examples), relations)

    def predict(self, examples: Examples, context: Context) -> Floats:
        scores = self.scores(self._scaled(examples))
        if len(self.seen_) == 2:
            scores = np.column_stack([np.zeros(len(scores)), scores])
        probabilities = np.zeros((len(scores), len(RELATIONS)))
        probabilities[:, self.seen_] = softmax(scores, axis=1)
        return probabilities

    def _scaled(self, examples: Examples) -> Matrix:
        blocks = dict(examples.features)
        for name, (mean, spread) in self.moments_.items():
            varies = spread > 1e-9 * np.abs(mean)
            # In place, since each copy of a large block takes hundreds of megabytes.
            blocks[name] = standard = blocks[name] - mean
            standard /= np.where(varies, spread, np.inf)
            standard.clip(-_FARTHEST, _FARTHEST, out=standard)
            standard *= self.dense_weight / np.sqrt(max(1, varies.sum()))
        return Examples(examples.pairs, blocks).stacked()
