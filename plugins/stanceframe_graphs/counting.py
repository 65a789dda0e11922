"""Builders that count replies and quotes as opposition (STEM, Eq. 1)."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

import polars as pl
from annotated_types import Ge, Gt, Le

from stanceframe import Builder, Context, Corpus, Interactions, UsageError

# Sums of heavier weights could overflow.
_HEAVIEST = 1e100


@dataclass(kw_only=True)
class _Counting(Builder):
    power: Annotated[
        float, Gt(0), Le(1), "Each pair's total in a thread is raised to this; below 1 damps duels."
    ] = 1.0

    def _count(self, corpus: Corpus, reply: float, quote: float) -> Interactions:
        # In a network, which has no posts, a link of no stated kind stands for a reply.
        weights = {"reply": reply, "link": reply, "quote": quote}
        kinds = corpus.links["kind"].cast(pl.String)
        weight = kinds.replace_strict(weights, default=0.0, return_dtype=pl.Float64)
        return Interactions.weigh(corpus, pl.lit(weight) * pl.col("count")).damped(self.power)


class NoLinks(Builder):
    def build(self, corpus: Corpus, context: Context) -> Interactions:
        return Interactions.weigh(corpus, pl.lit(0.0))


class Reply(_Counting):
    network_kinds: ClassVar[tuple[str, ...]] = ("reply", "link")

    def build(self, corpus: Corpus, context: Context) -> Interactions:
        return self._count(corpus, reply=1, quote=0)


class Quote(_Counting):
    network_kinds: ClassVar[tuple[str, ...]] = ("quote",)

    def build(self, corpus: Corpus, context: Context) -> Interactions:
        return self._count(corpus, reply=0, quote=1)


@dataclass(kw_only=True)
class ReplyQuote(_Counting):
    network_kinds: ClassVar[tuple[str, ...]] = ("reply", "quote", "link")

    alpha: Annotated[float, Ge(0), Le(_HEAVIEST), "The weight of a reply."] = 1.0
    beta: Annotated[float, Ge(0), Le(_HEAVIEST), "The weight of a quote."] = 1.0

    def __post_init__(self) -> None:
        if self.alpha == self.beta == 0:
            raise UsageError("builder.alpha and builder.beta are both 0, which leaves no edge")

    def build(self, corpus: Corpus, context: Context) -> Interactions:
        return self._count(corpus, reply=self.alpha, quote=self.beta)
