from dataclasses import dataclass
from typing import Annotated

import numpy as np
from scipy.special import softmax

from stanceframe import RELATIONS, Classifier, Context, Examples, Floats, Ints


@dataclass
class EarlyClassifier(Classifier):
    """The relation whose mean features are nearest."""

    sharpness: Annotated[float, "How fast a probability falls with distance."] = 1.0

    def learn(self, examples: Examples, relations: Ints, context: Context) -> None:
        # Attributes whose names end in an underscore are saved with the model.
        members = np.eye(len(RELATIONS))[relations]
        self.seen_ = members.any(axis=0)
        self.means_ = examples.stacked().T @ (members / members.sum(axis=0).clip(1))

    def predict(self, examples: Examples, context: Context) -> Floats:
        nearness = 2 * (examples.stacked() @ self.means_) - (self.means_**2).sum(axis=0)
        scores = np.where(self.seen_, self.sharpness * nearness, -np.inf)
        return np.asarray(softmax(scores, axis=1))
