from dataclasses import dataclass
from typing import Annotated

import numpy as np

from stanceframe import Assessment, Context, Corpus, Labeler, Labels, Split


@dataclass
class EarlyLabeler(Labeler):
    """Calls the larger side of each group pro."""

    lead: Annotated[int, "By how many speakers a side must lead to be named."] = 1

    def label(
        self, corpus: Corpus, split: Split, assessment: Assessment, context: Context
    ) -> Labels:
        # Sides compare only within a group.
        leads = np.bincount(split.groups, split.sides)
        pro_sides = np.where(np.abs(leads) >= self.lead, np.sign(leads), 0).astype(np.int8)
        return Labels(split.sides * pro_sides[split.groups])
