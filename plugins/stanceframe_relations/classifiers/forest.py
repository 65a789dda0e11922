"""The random forest. It keeps its trees as arrays, so any scikit-learn can load them."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from annotated_types import Ge
from scipy.sparse import csr_array
from sklearn.ensemble import RandomForestClassifier

from stanceframe import Context, Floats, Ints, kernel
from stanceframe.relations import RELATIONS, Classifier, Examples
from stanceframe.toolkit import offsets_of
from stanceframe_relations.classifiers.scaled import Balanced


@dataclass(kw_only=True)
class RandomForest(Classifier):
    trees: Annotated[int, Ge(1), "The number of trees. The paper has 10; more do better."] = 10
    balanced: Balanced = False

    def learn(self, examples: Examples, relations: Ints, context: Context) -> None:
        forest = RandomForestClassifier(
            self.trees,
            class_weight="balanced" if self.balanced else None,
            random_state=context.seed % 2**32,
            n_jobs=context.threads,
        ).fit(examples.stacked(), relations)
        trees = [each.tree_ for each in forest.estimators_]
        self.roots_ = offsets_of(np.array([tree.node_count for tree in trees]))[:-1]
        self.splits_ = np.vstack(
            [np.c_[tree.feature, tree.children_left, tree.children_right] for tree in trees]
        )
        self.thresholds_ = np.hstack([tree.threshold for tree in trees])
        self.shares_ = np.zeros((len(self.splits_), len(RELATIONS)))
        self.shares_[:, forest.classes_] = np.vstack([tree.value[:, 0] for tree in trees])

    def predict(self, examples: Examples, context: Context) -> Floats:
        # The trees were grown on single precision.
        rows = csr_array(examples.stacked(), dtype=np.float32)
        votes = np.zeros((len(examples), len(RELATIONS)))
        forest = self.roots_, self.splits_, self.thresholds_, self.shares_
        _vote(rows.indptr, rows.indices, rows.data, np.zeros(rows.shape[1]), *forest, votes)
        return votes / len(self.roots_)


# The arrays may come from a stranger's file: hence the checked bounds, and no step backwards.
@kernel(boundscheck=True)
def _vote(
    offsets: Ints,
    columns: Ints,
    values: Floats,
    features: Floats,
    roots: Ints,
    splits: Ints,
    thresholds: Floats,
    shares: Floats,
    votes: Floats,
) -> None:
    """A node's split is a feature and two children, counted from the root; a leaf's are -1."""
    for row in range(len(votes)):
        for at in range(offsets[row], offsets[row + 1]):
            features[columns[at]] = values[at]
        for root in roots:
            node = root
            while root + min(splits[node, 1], splits[node, 2]) > node:
                node = root + splits[node, 1 + (features[splits[node, 0]] > thresholds[node])]
            for relation in range(votes.shape[1]):
                votes[row, relation] += shares[node, relation]
        for at in range(offsets[row], offsets[row + 1]):
            features[columns[at]] = 0
