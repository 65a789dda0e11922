from dataclasses import dataclass
from typing import Annotated

import polars as pl

from stanceframe import Builder, Context, Corpus, Interactions


@dataclass
class EarlyBuilder(Builder):
    """A longer reply weighs more."""

    power: Annotated[float, "A reply weighs its length to this power."] = 0.25

    def build(self, corpus: Corpus, context: Context) -> Interactions:
        # One weight for each row of corpus.links. Positive is opposition.
        lengths = corpus.posts["text"].str.len_chars().fill_null(0).gather(corpus.links["post"])
        is_reply = pl.col("kind") == "reply"
        return Interactions.weigh(corpus, is_reply * pl.lit(lengths + 1.0) ** self.power)
