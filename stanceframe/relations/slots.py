"""The interfaces of the `features` and `classifier` slots.

Options are constructor parameters, as in every slot. What `learn` finds goes in attributes whose
names end in an underscore, as in scikit-learn; it is always called on a fresh copy.
"""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.exceptions import NotFittedError

from stanceframe.errors import UsageError
from stanceframe.plugin.slots import Component
from stanceframe.relations.pairs import Examples, Matrix, Pairs
from stanceframe.relations.state import read_state, write_state

if TYPE_CHECKING:
    import polars as pl

    from stanceframe.data.arrays import Floats, Ints
    from stanceframe.plugin.context import Context


class Trainable(Component):
    """A component whose learnt attributes are part of a saved model."""

    # Types in those attributes besides NumPy's, SciPy's and scikit-learn's, as "module.Class".
    trusted_types: ClassVar[tuple[str, ...]] = ()

    def save(self, folder: Path) -> None:
        """Write what was learnt into an empty folder, with no pickle."""
        if state := {name: each for name, each in vars(self).items() if _is_learnt(name)}:
            write_state(state, folder, self.trusted_types)

    def load(self, folder: Path) -> None:
        """Read back what `save` wrote, into a new instance with the same options."""
        for name, value in read_state(folder, self.trusted_types).items():
            if not _is_learnt(name):
                raise ValueError(f"it sets {name!r}, which is no learnt attribute")
            setattr(self, name, value)


def _is_learnt(name: str) -> bool:
    return name.endswith("_") and not name.startswith("_")


class Extractor(Trainable, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turns pairs into features. Also a scikit-learn transformer of a frame of pairs.

    Most need `extract` alone, which runs once a pair however many folds there are. One that
    learns (a vocabulary, say) adds `learn` and `encode`, which run inside each fold.
    """

    slot: ClassVar[str] = "features"

    def extract(self, pairs: Pairs, context: Context) -> Matrix | pl.DataFrame:
        """A row for each pair, whatever the other pairs are: features, or a table for `encode`."""
        raise NotImplementedError

    def learn(self, extracted: Any, context: Context) -> None:
        """Learn from the extracted rows of the training pairs."""

    def encode(self, extracted: Any, context: Context) -> Matrix:
        """Turn extracted rows into finite numbers, in the same columns on every call."""
        return extracted

    def valence(
        self, texts: Iterable[str], context: Context, language: str | None = None
    ) -> Floats:
        """Optional: each text's sentiment from -1 to 1, which `evaluate --by valence` uses."""
        raise UsageError(f"{type(self).__name__} gives no valence; choose features=sentiment")

    def fit(self, X: Any, y: Any = None) -> Self:  # noqa: N803
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Matrix:  # noqa: N803
        """`X` is a frame with `parent_text` and `text`, or rows of those two texts."""
        from stanceframe.relations.transformer import extracting

        pairs = Pairs.of(X)
        with extracting(self, pairs) as (extracted, context):
            self.learn(extracted, context)
            self.language_ = pairs.language
            return self.encode(extracted, context)

    def transform(self, X: Any) -> Matrix:  # noqa: N803
        from stanceframe.relations.transformer import extracting

        if not hasattr(self, "language_"):
            raise NotFittedError(f"this {type(self).__name__} is not fitted yet; call `fit` first")
        with extracting(self, Pairs.of(X, self.language_)) as (extracted, context):
            return self.encode(extracted, context)


class Classifier(Trainable):
    """Learns relations from features, or from the text itself."""

    slot: ClassVar[str] = "classifier"
    # The extractors that it reads, whatever `features` says: () for none, None for that setting.
    reads: ClassVar[tuple[str, ...] | None] = None

    def learn(self, examples: Examples, relations: Ints, context: Context) -> None:
        """Learn from each example's place in `RELATIONS`. At least two relations occur."""
        raise NotImplementedError

    def predict(self, examples: Examples, context: Context) -> Floats:
        """A row for each example, with a probability for each of the three `RELATIONS`."""
        raise NotImplementedError
