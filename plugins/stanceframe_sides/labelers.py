"""Labelers that need nothing but the conversation."""

import numpy as np
import polars as pl

from stanceframe import Assessment, Context, Corpus, Labeler, Labels, Split


class Abstain(Labeler):
    def label(
        self, corpus: Corpus, split: Split, assessment: Assessment, context: Context
    ) -> Labels:
        return Labels(np.zeros_like(split.sides))


class Opener(Labeler):
    """Only the opener's own group is named, since sides do not compare across groups."""

    def label(
        self, corpus: Corpus, split: Split, assessment: Assessment, context: Context
    ) -> Labels:
        first_roots = corpus.posts.filter(pl.col("parent").is_null()).unique("unit", keep="first")
        openers = first_roots.filter(~pl.col("orphan"))["node"].drop_nulls().to_numpy()
        context.note(
            "units left unnamed, as their opening post or its speaker is unknown",
            corpus.units.height - len(openers),
        )
        pro_sides = np.zeros(split.graph.n_parts, np.int8)
        pro_sides[split.groups[openers]] = split.sides[openers]
        pro_camps = np.zeros_like(pro_sides)
        pro_camps[split.groups[openers]] = split.camps[openers]
        # Of three sides or more, none is simply the opposite of the opener's.
        is_named = split.is_two_way | (split.camps == pro_camps[split.groups])
        return Labels(split.sides * pro_sides[split.groups] * is_named)
