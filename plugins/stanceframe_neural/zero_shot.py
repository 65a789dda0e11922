"""Name the sides by what a model makes of their sentences."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, ClassVar

import numpy as np
import polars as pl
from annotated_types import Ge, Interval
from scipy import stats

from stanceframe import (
    Assessment,
    Context,
    Corpus,
    Floats,
    Labeler,
    Labels,
    Split,
    relations,
)
from stanceframe_neural.claims import ClaimReader
from stanceframe_neural.pretrained import BASE_NLI, ModelName
from stanceframe_neural.sentences import sentences_of, telling

_FEWEST_SPEAKERS = 3
# However many speakers there are, a smaller gap between the sides' mean log-odds is no grounds.
_SMALLEST_GAP = 0.25


@dataclass(kw_only=True)
class ZeroShot(ClaimReader, Labeler):
    """Each speaker votes with their mean agreement, and the two sides' votes are compared."""

    prefix: ClassVar[str] = "labeler"

    sentences: Annotated[int, Ge(_FEWEST_SPEAKERS), "The most that are read of each side."] = 200
    significance: Annotated[
        float, Interval(gt=0, lt=1), "How often sides that think alike may be named by chance."
    ] = 0.01
    model: ModelName = BASE_NLI

    @classmethod
    def example_options(cls, folder: Path) -> dict[str, Any]:
        return {"claim": "High Street should be closed to cars", "sentences": 10}

    def label(
        self, corpus: Corpus, split: Split, assessment: Assessment, context: Context
    ) -> Labels:
        pro_sides = np.zeros(split.graph.n_parts, np.int8)
        chosen = list(self._evidence(corpus, split, assessment, context))
        if chosen:
            evidence = pl.concat(chosen)
            evidence = evidence.with_columns(agreement=self._agreement(evidence, context))
            votes = evidence.group_by("group", "side", "node").agg(pl.mean("agreement"))
            for (group,), own in votes.sort("node").partition_by("group", as_dict=True).items():
                pro_sides[group] = self._pro_side(own)
        named = np.count_nonzero(pro_sides)
        context.note("groups whose sides were named by the claim", named)
        context.note(
            "groups left unnamed, as their sides do not differ clearly on the claim",
            len(chosen) - named,
        )
        return Labels(split.sides * pro_sides[split.groups])

    def _evidence(
        self, corpus: Corpus, split: Split, assessment: Assessment, context: Context
    ) -> Iterator[pl.DataFrame]:
        """The sentences to read, for each group that has a claim and enough speakers."""
        confidence = np.asarray(assessment.speakers.get("confidence", np.ones(len(split.sides))))
        speakers = corpus.speakers.select(
            "node",
            "unit",
            group=split.groups,
            side=split.sides,
            trust=np.clip(2 * np.nan_to_num(confidence, nan=0.5) - 1, 0.01, 1),
        ).filter(pl.col("side") != 0)
        claims = self.claims_of(corpus, context)
        speakers = speakers.with_columns(claim=claims.gather(speakers["unit"])).drop_nulls("claim")
        posts = corpus.posts.select("node", "text").join(speakers, "node", maintain_order="left")
        self.check_language(relations.detect_language(posts["text"]), self.prefix)
        enough = 0
        for own in sentences_of(posts.filter(_has_voters().over("group"))).partition_by("group"):
            chosen = telling(own, own["claim"][0], self.sentences)
            if chosen.select(_has_voters()).item():
                enough += 1
                yield chosen
        context.note(
            f"groups left unnamed, as a side has under {_FEWEST_SPEAKERS} speakers on the claim",
            speakers["group"].n_unique() - enough,
        )

    def _agreement(self, evidence: pl.DataFrame, context: Context) -> Floats:
        """The log-odds of each sentence's claim. Most probabilities would be close to zero."""
        yes, no = self.verdicts(evidence, context).T
        return np.asarray(yes - no)

    def _pro_side(self, votes: pl.DataFrame) -> int:
        first, second = (votes.filter(side=side)["agreement"].to_numpy() for side in (1, -1))
        gap = first.mean() - second.mean()
        chance = stats.mannwhitneyu(first, second).pvalue
        return int(np.sign(gap)) if chance <= self.significance and abs(gap) >= _SMALLEST_GAP else 0


def _has_voters() -> pl.Expr:
    counts = (pl.col("node").filter(side=side).n_unique() for side in (1, -1))
    return pl.min_horizontal(counts) >= _FEWEST_SPEAKERS
