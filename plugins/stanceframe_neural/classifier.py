"""A classifier that reads the text of the pairs itself."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from stanceframe import Context, Floats, Ints
from stanceframe.relations import Classifier, Examples
from stanceframe_neural.prompt import Tuning


@dataclass(kw_only=True)
class Transformer(Tuning, Classifier):
    """Fine-tunes an encoder's top layers, under a new linear head on what `nli` reads."""

    reads: ClassVar[tuple[str, ...]] = ()

    def learn(self, examples: Examples, relations: Ints, context: Context) -> None:
        from stanceframe_neural.fine_tuning import fine_tune

        self.check_language(examples.pairs.language, "classifier")
        self.tuned_ = fine_tune(self, examples.pairs, relations, context)

    def predict(self, examples: Examples, context: Context) -> Floats:
        self.check_language(examples.pairs.language, "classifier")
        return self.tuned_.predict(self.worded(examples.pairs, self.tuned_.network), context)

    def save(self, folder: Path) -> None:
        self.tuned_.save(folder)

    def load(self, folder: Path) -> None:
        from stanceframe_neural.cross_encoder import CrossEncoder

        self.tuned_ = CrossEncoder.load(folder, self)
