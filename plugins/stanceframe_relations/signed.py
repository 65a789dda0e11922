"""Edges signed by a trained relation model."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import polars as pl
from annotated_types import Ge, Le

from stanceframe import EXAMPLE, Builder, Context, Corpus, Interactions, relations


@dataclass(kw_only=True)
class Signed(Builder):
    """A link weighs P(attack) - P(support), and `neutral` times P(neutral) more."""

    model: Annotated[Path, "A folder that `relations train` wrote."]
    alpha: Annotated[float, Ge(0), "The weight of a reply."] = 1.0
    beta: Annotated[float, Ge(0), "The weight of a quote."] = 1.0
    neutral: Annotated[
        float, Ge(-1), Le(1), "How much a neutral answer opposes: 1 as an attack, -1 as support."
    ] = 0.5

    def __post_init__(self) -> None:
        # Loaded here, a missing model fails before data is read, and workers need no copy of it.
        self._model = relations.load(self.model)

    @classmethod
    def example_options(cls, folder: Path) -> dict[str, Any]:
        relations.train(EXAMPLE, features="info").save(folder / "model")
        return {"model": folder / "model"}

    def build(self, corpus: Corpus, context: Context) -> Interactions:
        weights = {"reply": self.alpha, "quote": self.beta}
        kind = pl.col("kind").cast(pl.String)
        others = corpus.links.select((~kind.is_in(list(weights))).sum()).item()
        context.note(
            "links that are neither replies nor quotes, left out by builder=signed", others
        )
        weight = kind.replace_strict(weights, default=0.0) * pl.col("count")
        counted = Interactions.weigh(corpus, weight)
        ends = counted.table.select("post", "target_post")
        distinct = ends.drop_nulls("post").unique(maintain_order=True)
        posts, targets = distinct
        pairs = relations.Pairs.between(corpus, posts, targets, self._model.language)
        worded = pairs.replies.str.contains(r"\S")
        pairs = pairs.take(np.flatnonzero(worded))
        self._model.note_leak(pairs, context)
        opposition = {"attack": 1, "neutral": self.neutral, "support": -1}
        values = np.array([opposition[name] for name in relations.RELATIONS])
        sign = self._model.probabilities(pairs, context) @ values
        signed = distinct.filter(worded).with_columns(sign=sign)
        signs = ends.join(signed, ends.columns, "left", nulls_equal=True, maintain_order="left")[
            "sign"
        ]
        context.note("answers with no text, which count as opposition", signs.null_count())
        return counted.with_weights(counted.weights * signs.fill_null(1).to_numpy())
