"""Linear classifiers. They keep only their weights, so any scikit-learn can load them."""

from dataclasses import dataclass
from threading import Lock
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from stanceframe import Floats, Ints
from stanceframe.relations import Matrix
from stanceframe_relations.classifiers.scaled import Balanced, Cost, Scaled

# It draws from one generator for the whole process, which threads would race.
_ONE_LIBLINEAR_AT_A_TIME = Lock()


@dataclass(kw_only=True)
class _Linear(Scaled):
    c: Cost = 1.0
    balanced: Balanced = False

    def estimator(self, features: Matrix) -> Any:
        raise NotImplementedError

    def learn_scores(self, features: Matrix, relations: Ints) -> None:
        estimator = self.estimator(features).set_params(
            class_weight="balanced" if self.balanced else None
        )
        estimator.fit(features, relations)
        self.weights_ = np.ascontiguousarray(estimator.coef_.T)
        self.intercepts_ = estimator.intercept_

    def scores(self, features: Matrix) -> Floats:
        scores: Floats = features @ self.weights_ + self.intercepts_
        return scores


@dataclass(kw_only=True)
class Logistic(_Linear):
    balanced: Balanced = True

    def estimator(self, features: Matrix) -> Any:
        # Newton's method is the quicker on words, but holds two more copies of the features.
        solver = "newton-cg" if sparse.issparse(features) else "lbfgs"
        estimator = LogisticRegression(solver=solver, tol=1e-5, max_iter=10_000)
        # From scikit-learn 1.10 on, `alpha` takes the place of C.
        cost = {"alpha": 1 / self.c} if "alpha" in estimator.get_params() else {"C": self.c}
        return estimator.set_params(**cost)


class LinearSvm(_Linear):
    def estimator(self, features: Matrix) -> Any:
        # liblinear's own tolerance, at which its dual solver is five times as quick as the primal.
        return LinearSVC(C=self.c, dual=True, tol=0.1, max_iter=100_000, random_state=0)

    def learn_scores(self, features: Matrix, relations: Ints) -> None:
        with _ONE_LIBLINEAR_AT_A_TIME:
            super().learn_scores(features, relations)
