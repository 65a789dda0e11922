"""Whether a unit has two camps, and how polarised it is, from links that the sides never saw."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from scipy.special import ndtr

from stanceframe import Context, Floats, Interactions, Mask, Split
from stanceframe.inference import (
    Agreement,
    Fold,
    Network,
    agreement_with,
    has_third_camp,
    held_out_agreement,
)

# The share of the units called `two` or `several` that may have no camps.
_FALSE_DISCOVERIES = 0.02
# A second divide with this share of the first's agreement begins to rival it, makes the verdict
# `several`, and leaves no ground to prefer the first.
_RIVAL, _SEVERAL, _EQUAL = 0.6, 0.75, 0.9
# A second divide counts only by how far it is above chance: its agreement less so many errors.
_RIVAL_ERRORS = 1.5
# The standard error of the sum of two z-scores that rest on the same links.
_SUM_ERROR = 1.6
# The log-odds that a unit has camps, before its links are seen.
_PRIOR_LOG_ODDS = -2.5


@dataclass(frozen=True, eq=False)
class Camps:
    """How well held-out links follow the first divide, the second, and the independent priors."""

    first: Agreement
    second: Agreement
    priors: Agreement | None
    has_third: Mask

    @classmethod
    def test(cls, interactions: Interactions, split: Split, context: Context) -> Self:
        learnt = interactions.beyond_chance()
        plain = interactions.plain()
        tested = learnt if plain is interactions else plain.beyond_chance()
        seeds = interactions.corpus.unit_seeds(context.seed)
        folds: list[Fold] = []
        first, second = held_out_agreement(learnt, tested, seeds, context, (0, 1), folds=folds)
        # A prior that gives all of a unit one score, as the majority does, draws no divide.
        outside = [
            _if_divided(learnt, each.log_odds) * ~each.is_final[learnt.units]
            for each in split.priors
            if not each.is_self_taught
        ]
        priors = agreement_with(tested, np.sum(outside, axis=0)) if outside else None
        return cls(first, second, priors, has_third_camp(learnt, tested, folds, second))

    @property
    def z(self) -> Floats:
        """The better of the links' own z-score, and that of the links and the priors together."""
        if self.priors is None:
            return self.first.z
        return np.maximum(self.first.z, (self.first.z + self.priors.z) / _SUM_ERROR)

    @property
    def p_value(self) -> Floats:
        tests = 1 if self.priors is None else 1 + (self.priors.z != 0)
        return np.where(np.isnan(self.first.value), np.nan, (ndtr(-self.z) * tests).clip(max=1))

    @property
    def rivalry(self) -> Floats:
        """The second divide's agreement over the first's."""
        second = self.second.value - _RIVAL_ERRORS * self.second.error
        return np.asarray(np.nan_to_num(second / np.maximum(self.first.value, self.first.error)))

    @property
    def credence(self) -> Floats:
        """The chance that there are camps, and that the first divide is the one that matters."""
        has_camps = 1 / (1 + np.exp(-_PRIOR_LOG_ODDS - self.z.clip(0) ** 2 / 2))
        return np.asarray(has_camps * ((_EQUAL - self.rivalry) / (_EQUAL - _RIVAL)).clip(0, 1))

    @property
    def verdicts(self) -> pl.Series:
        """Before `corrected` has told which are more than chance."""
        is_two = (self.rivalry < _SEVERAL) & ~self.has_third
        choice = np.select([np.isnan(self.first.value), is_two], [0, 1], 2)
        return pl.Series(["too-small", "two", "several"]).gather(choice)


def _if_divided(network: Network, log_odds: Floats) -> Floats:
    """`log_odds`, or 0 throughout a unit in which all have one sign."""
    is_divided = (network.total(log_odds > 0) > 0) & (network.total(log_odds < 0) > 0)
    return np.asarray(log_odds * is_divided[network.units])


def corrected(units: pl.LazyFrame) -> pl.LazyFrame:
    """Allow for the number of units tested (Benjamini and Hochberg 1995)."""
    p_value = pl.col("p_value")
    scaled = p_value * p_value.count() / p_value.rank("max")
    adjusted = scaled.cum_min(reverse=True).over(order_by=p_value.fill_null(2)).clip(0, 1)
    is_chance = p_value > _FALSE_DISCOVERIES
    return units.with_columns(p_value=adjusted.round_sig_figs(3)).with_columns(
        camps=pl.when(is_chance).then(pl.lit("unclear")).otherwise("camps")
    )
