"""Tokens, bigrams, and the first token, bigram and trigram of each text."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

import polars as pl
from annotated_types import Gt

from stanceframe import Context
from stanceframe.relations import Pairs
from stanceframe_relations.features.bags import Bags
from stanceframe_relations.terms import listed, tokenised

_OPENING_WEIGHT = 0.4


@dataclass(kw_only=True)
class Lexical(Bags):
    # A reply tends to say at once whether it agrees.
    fade: Annotated[
        float | None, Gt(0), "A token this far into a text counts half; none counts all alike."
    ] = 4.0
    first_token: Annotated[bool, "Mark the first token too, beside the first two and three."] = True

    def extract(self, pairs: Pairs, context: Context) -> pl.DataFrame:
        return tokenised(pairs)

    def bags(self, lists: pl.Series) -> Iterator[tuple[pl.DataFrame, float]]:
        tokens = listed(lists)
        term, place = pl.col("term"), pl.col("place")
        bigrams = tokens.with_columns(term=term.shift(1) + " " + term).filter(place > 0)
        terms = pl.concat([tokens, bigrams])
        yield terms.with_columns(weight=1 / (1 + place / self.fade)) if self.fade else terms, 1

        first = tokens.filter(place < 3)
        opening = pl.concat_str(
            *(pl.when(place >= back).then(term.shift(back)) for back in (2, 1, 0)),
            separator=" ",
            ignore_nulls=True,
        )
        yield (
            first.with_columns(term=opening).filter((place > 0) | self.first_token),
            _OPENING_WEIGHT,
        )
