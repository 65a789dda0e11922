"""What `evaluate` and `ablate` give."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl

from stanceframe.data.arrays import Floats, Ints
from stanceframe.relations.intervals import f1_by_relation, interval, macro_f1, weighted_f1
from stanceframe.relations.pairs import RELATIONS


@dataclass(frozen=True, eq=False)
class Scores:
    """One system's scores, over the predictions of all folds together."""

    # A confusion matrix for each cluster: the pairs that a fold keeps together.
    by_cluster: Ints
    # The number of features, as a mean over the folds.
    features: int
    fold_macro_f1: tuple[float, ...] = ()

    @classmethod
    def of(
        cls, gold: Ints, predicted: Ints, features: int = 0, clusters: Ints | None = None
    ) -> Self:
        places = np.arange(len(gold)) if clusters is None else clusters
        _, places = np.unique(places, return_inverse=True)
        confusions = np.zeros((places.max() + 1, len(RELATIONS), len(RELATIONS)), np.int64)
        np.add.at(confusions, (places, gold, predicted), 1)
        return cls(confusions, features)

    @classmethod
    def pooled(cls, folds: Sequence["Scores"]) -> Self:
        confusions = np.concatenate([fold.by_cluster for fold in folds])
        features = round(sum(fold.features for fold in folds) / len(folds))
        return cls(confusions, features, tuple(fold.macro_f1 for fold in folds))

    @property
    def confusion(self) -> Ints:
        """Rows are gold and columns predicted, both in the order of `RELATIONS`."""
        total: Ints = self.by_cluster.sum(axis=0)
        return total

    @property
    def classes(self) -> pl.DataFrame:
        """`precision`, `recall`, `f1` and `pairs` for each `relation` in the gold labels."""
        right = self.confusion.diagonal()
        pairs, predicted = self.confusion.sum(axis=1), self.confusion.sum(axis=0)
        scores = {
            "precision": right / predicted.clip(1),
            "recall": right / pairs.clip(1),
            "f1": f1_by_relation(self.confusion),
            "pairs": pairs,
        }
        return pl.DataFrame({"relation": RELATIONS} | scores).filter(pl.col("pairs") > 0)

    @property
    def macro_f1(self) -> float:
        return float(macro_f1(self.confusion))

    @property
    def weighted(self) -> dict[str, float]:
        """`precision`, `recall` and `f1`, each relation counting by its number of pairs."""
        classes = self.classes
        return {
            name: float(np.average(classes[name], weights=classes["pairs"]))
            for name in ("precision", "recall", "f1")
        }

    @property
    def accuracy(self) -> float:
        return float(self.confusion.trace() / self.confusion.sum())

    def summary(self) -> dict[str, float]:
        weighted = {f"weighted_{name}": value for name, value in self.weighted.items()}
        return weighted | {"macro_f1": self.macro_f1, "accuracy": self.accuracy}

    def confusion_table(self) -> pl.DataFrame:
        return pl.DataFrame(
            {"gold": RELATIONS} | dict(zip(RELATIONS, self.confusion.T, strict=True))
        )


@dataclass(frozen=True, eq=False)
class _Report:
    systems: dict[str, Scores]
    # `pairs` (scored), `training_pairs`, `folds` and `fold_by` (None with a test set), `seed`.
    protocol: dict[str, Any]
    settings: dict[str, Any]
    repairs: dict[str, int]
    notes: dict[str, int]

    @property
    def scores(self) -> Scores:
        """Those of the chosen classifier, with all the chosen features."""
        return next(iter(self.systems.values()))

    def _about(self) -> dict[str, Any]:
        remarks = {"repairs": self.repairs, "notes": self.notes}
        return self.protocol | {"settings": self.settings} | remarks


class Evaluation(_Report):
    """The chosen classifier first, then those that it is compared with."""

    @property
    def table(self) -> pl.DataFrame:
        """Table 1 of Basile et al., with macro-F1, accuracy and 95% intervals.

        `difference` is a system's macro-F1 less the first system's, paired by cluster.
        """
        first, rows = self.scores, []
        for name, each in self.systems.items():
            low, high = interval(macro_f1, each.by_cluster)
            row = {"macro_f1_low": max(low, 0.0), "macro_f1_high": min(high, 1.0)}
            if each is not first:
                low, high = interval(_difference, each.by_cluster, first.by_cluster)
                row["difference"] = each.macro_f1 - first.macro_f1
                row |= {"difference_low": max(low, -1.0), "difference_high": min(high, 1.0)}
            rows.append({"system": name} | each.summary() | row)
        return pl.DataFrame(rows)

    def to_dict(self) -> dict[str, Any]:
        scores = self.scores
        confusion = scores.confusion_table().rows_by_key("gold", named=True, unique=True)
        return (
            scores.summary()
            | {
                "classes": scores.classes.rows_by_key("relation", named=True, unique=True),
                "confusion": confusion,
                "fold_macro_f1": list(scores.fold_macro_f1),
                "features": scores.features,
                "systems": self.table.to_dicts(),
            }
            | self._about()
        )


class Ablation(_Report):
    """The systems are "all", then "-GROUP" (without it) and "GROUP" (alone) for each group."""

    @property
    def table(self) -> pl.DataFrame:
        """Table 2 of Basile et al. `f1` is weighted, as there, and `change` is its change in %.

        `change_low` and `change_high` are its 95% interval, paired by cluster.
        """
        whole = self.scores.weighted["f1"]
        rows = []
        for name, scores in self.systems.items():
            if name == "all" or name.startswith("-"):
                alone = self.systems[name[1:]] if name != "all" else None
                f1 = scores.weighted["f1"]
                bounds: tuple[float | None, float | None] = None, None
                if alone and whole:
                    bounds = interval(_percent_change, scores.by_cluster, self.scores.by_cluster)
                rows.append(
                    {
                        "features": name,
                        "f1": f1,
                        "change": 100 * (f1 / whole - 1) if alone and whole else None,
                        "change_low": bounds[0],
                        "change_high": bounds[1],
                        "macro_f1": scores.macro_f1,
                        "size": scores.features,
                        "f1_alone": alone and alone.weighted["f1"],
                        "macro_f1_alone": alone and alone.macro_f1,
                        "size_alone": alone and alone.features,
                    }
                )
        return pl.DataFrame(rows)

    def to_dict(self) -> dict[str, Any]:
        return {"ablation": self.table.to_dicts()} | self._about()


def _difference(system: Ints, reference: Ints) -> Floats:
    return macro_f1(system) - macro_f1(reference)


def _percent_change(system: Ints, reference: Ints) -> Floats:
    ratio: Floats = weighted_f1(system) / weighted_f1(reference).clip(1e-9)
    return 100 * (ratio - 1)
