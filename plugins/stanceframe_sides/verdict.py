"""Whether a unit has two camps, and how polarised it is, from links that the sides never saw."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
import polars as pl
from scipy.special import expit, ndtr

from stanceframe import Context, Floats, Interactions, Mask, Split
from stanceframe.inference import (
    Agreement,
    Fold,
    Network,
    agreement_with,
    has_third_camp,
    held_out_agreement,
    inner_pairs,
)
from stanceframe.toolkit import mix_seeds

# The share of the units called `two` or `several` that may have no camps.
_FALSE_DISCOVERIES = 0.05
# A second divide with this share of the first's agreement begins to rival it. With the next,
# the verdict is `several`, and there is no ground to prefer the first.
_RIVAL, _SEVERAL = 0.6, 0.75
# A second divide counts only by how far it is above chance: its agreement less so many errors.
_RIVAL_ERRORS = 1.5
# The standard error of the sum of two z-scores that rest on the same links.
_SUM_ERROR = 1.6
# The least log-odds that a unit has camps, before its links are seen.
_LEAST_PRIOR_LOG_ODDS = -2.5
# The mean and the spread of the held-out agreement in units that have camps.
_USUAL_AGREEMENT, _AGREEMENT_SPREAD = 0.3, 0.2
# Any talk has this much agreement, from the shape of its trees alone.
_LEAST_AGREEMENT = 0.01
# A close call would turn on how the pairs were dealt into folds, so they are dealt again.
_REDEALS, _CLOSE_Z, _CLOSE_RIVALRY = 5, (0.0, 4.0), (0.45, 1.2)
# That is for units with so many pairs. To bound the cost, more units raise the fewest.
_FEWEST_REDEALT, _MOST_REDEALT, _PAIRS_PER_UNIT = 100, 200_000, 0.25


@dataclass(frozen=True, eq=False)
class Camps:
    """How well held-out links follow the first divide, the second, and the independent priors."""

    first: Agreement
    second: Agreement
    # The first, among speakers whose sides are firm, or NaN. In a sparse tree, votes also put the
    # popular against their repliers, which this does not confirm.
    firm: Agreement
    priors: Agreement | None
    has_third: Mask
    prior_log_odds: Floats

    @classmethod
    def test(cls, interactions: Interactions, split: Split, context: Context) -> Self:
        learnt, tested = interactions.beyond_chance(), interactions.plain().beyond_chance()
        seeds = interactions.corpus.unit_seeds(context.seed)
        folds: list[Fold] = []
        hold_out = partial(
            held_out_agreement, learnt, tested, ranks=(0, 1), voters=interactions.network
        )
        first, second, firm = hold_out(seeds, context, folds=folds)
        # A prior that gives all of a unit one score, as the majority does, draws no divide.
        outside = [
            _if_divided(learnt, each.log_odds) * ~each.is_final[learnt.units]
            for each in split.priors
            if not each.is_self_taught
        ]
        priors = agreement_with(tested, np.sum(outside, axis=0)) if outside else None
        has_third = has_third_camp(learnt, tested, folds, second)
        expected = _prior_log_odds(interactions, first, context)
        camps = cls(first, second, firm, priors, has_third, expected)
        is_close = _within(camps.z, _CLOSE_Z) | _within(camps.rivalry, _CLOSE_RIVALRY)
        fewest = max(_FEWEST_REDEALT, (context.units or 1) * _PAIRS_PER_UNIT)
        if not (wanted := is_close & _within(inner_pairs(learnt), (fewest, _MOST_REDEALT))).any():
            return camps
        deals = [hold_out(mix_seeds(seeds, n), context, wanted=wanted) for n in range(_REDEALS)]
        first, second, firm = map(
            Agreement.averaged, (first, second, firm), zip(*deals, strict=True)
        )
        return replace(camps, first=first, second=second, firm=firm)

    @property
    def z(self) -> Floats:
        """The better of the links' own z-score, and that of the links and the priors together."""
        own = np.minimum(self.first.z, np.where(np.isnan(self.firm.value), np.inf, self.firm.z))
        return own if self.priors is None else np.maximum(own, (own + self.priors.z) / _SUM_ERROR)

    @property
    def p_value(self) -> Floats:
        tests = 1 if self.priors is None else 1 + (self.priors.z != 0)
        z = self.z - _LEAST_AGREEMENT / self.first.error
        return np.where(np.isnan(self.first.value), np.nan, (ndtr(-z) * tests).clip(max=1))

    @property
    def rivalry(self) -> Floats:
        """The second divide's agreement over the first's."""
        second = self.second.value - _RIVAL_ERRORS * self.second.error
        return np.asarray(np.nan_to_num(second / np.maximum(self.first.value, self.first.error)))

    @property
    def credence(self) -> Floats:
        """The chance that there are camps, and that the first divide is the one that matters."""
        error = np.fmin(self.first.error, self.priors.error if self.priors else np.nan)
        has_camps = expit(self.prior_log_odds + _log_bayes_factor(self.z, error))
        return np.asarray(has_camps * ((_SEVERAL - self.rivalry) / (_SEVERAL - _RIVAL)).clip(0, 1))

    @property
    def verdicts(self) -> pl.Series:
        """Before `corrected` has told which are more than chance."""
        is_two = (self.rivalry < _SEVERAL) & ~self.has_third
        choice = np.select([np.isnan(self.first.value), is_two], [0, 1], 2)
        return pl.Series(["too-small", "two", "several"]).gather(choice)


def _within(values: Floats, ends: tuple[float, float]) -> Mask:
    return (ends[0] < values) & (values < ends[1])


def _log_bayes_factor(z: Floats, error: Floats) -> Floats:
    """For camps against none. A precise test that finds nothing counts against; no test gives 0."""
    error = np.where(np.isfinite(error), error, np.nan)
    variance = error**2 + _AGREEMENT_SPREAD**2
    misfit = (z * error - _USUAL_AGREEMENT) ** 2 / variance
    return np.nan_to_num((z**2 - misfit + np.log(error**2 / variance)) / 2)


def _prior_log_odds(interactions: Interactions, first: Agreement, context: Context) -> Floats:
    """0 where the builder found camps in the corpus. Else about one unit should have some."""
    among_units = max(-np.log1p(context.units or 1), _LEAST_PRIOR_LOG_ODDS)
    log_odds = np.where(np.isnan(first.value), _LEAST_PRIOR_LOG_ODDS, among_units)
    if interactions.readings is not None:
        log_odds[interactions.readings.filter(decided_by="data")["unit"].to_numpy()] = 0
    return log_odds


def _if_divided(network: Network, log_odds: Floats) -> Floats:
    """`log_odds`, or 0 throughout a unit in which all have one sign."""
    is_divided = (network.total(log_odds > 0) > 0) & (network.total(log_odds < 0) > 0)
    return np.asarray(log_odds * is_divided[network.units])


def corrected(units: pl.LazyFrame) -> pl.LazyFrame:
    """Allow for the number of units, which may share speakers (Benjamini and Yekutieli 2001)."""
    p_value = pl.col("p_value")
    harmonic = (1 / pl.int_range(1, p_value.count() + 1)).sum()
    scaled = p_value * p_value.count() * harmonic / p_value.rank("max")
    adjusted = scaled.cum_min(reverse=True).over(order_by=p_value.fill_null(2)).clip(0, 1)
    is_chance = p_value > _FALSE_DISCOVERIES
    return units.with_columns(p_value=adjusted.round_sig_figs(3)).with_columns(
        camps=pl.when(is_chance).then(pl.lit("unclear")).otherwise("camps")
    )
