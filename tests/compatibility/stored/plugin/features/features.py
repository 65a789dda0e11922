from dataclasses import dataclass
from typing import Annotated

import numpy as np

from stanceframe import Context, Extractor, Matrix, Pairs


@dataclass
class EarlyFeatures(Extractor):
    """How often each of some marks occurs in the two texts."""

    marks: Annotated[tuple[str, ...], "The strings to count."] = ("?", "!", " not ")

    def extract(self, pairs: Pairs, context: Context) -> Matrix:
        counts = [
            texts.str.count_matches(mark, literal=True).to_numpy()
            for texts in (pairs.parents, pairs.replies)
            for mark in self.marks
        ]
        return np.log1p(np.column_stack(counts))
