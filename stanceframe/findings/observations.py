"""What a speaker's links in each thread say about their side, given their partners' sides."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from scipy.special import softmax

from stanceframe.data.arrays import Floats, Ints, Mask, offsets_of
from stanceframe.data.sides import Camps

# Time goes in steps: the periods, cut further into this many equal shares of a unit's links. So a
# switch in the middle of a long period is found too.
STEPS = 24
# The correlation between a speaker's links in one thread.
_THREAD_CORRELATION = 0.15
# n observations of one pair, or of one thread close in time, count as n to this power.
_REPEAT_POWER = 0.7
# No pair weighs more than this many ordinary ones.
_HEAVIEST = 3.0
# A step's mix of sides is shrunk toward its unit's, as if by this many ordinary links.
_MIX_LINKS = 20.0
# The log-odds that one ordinary link may be worth.
_STRENGTHS = np.geomspace(0.1, 6.4, 13)
# The share of observations that may go any way, so that one of them cannot decide a fit.
_STRAYING = 0.03


@dataclass(frozen=True, eq=False)
class Observations:
    """In order of speaker and step, with the likelihood of each side against acting at random."""

    nodes: Ints
    steps: Ints
    likelihoods: Floats
    weights: Floats


@dataclass(frozen=True, eq=False)
class Pairs:
    """A row for each speaker, step, thread and partner, in that order. Each link is in two."""

    nodes: Ints
    steps: Ints
    threads: Ints
    weights: Floats
    units: Ints
    # The row in which the partner has this link.
    mirrors: Ints

    @classmethod
    def of(cls, ends: pl.DataFrame) -> Self:
        def across(column: str) -> pl.Expr:
            return pl.col(column).gather((pl.row_index() + pl.len() // 2) % pl.len())

        keys = ["node", "step", "thread", "partner", "partner_step"]
        ends = ends.with_columns(partner=across("node"), partner_step=across("step"))
        lower = ends.filter(pl.col("node") < pl.col("partner"))
        pairs = lower.group_by("unit", *keys, maintain_order=True).agg(pl.col("weight").sum())
        weight = pl.col("weight") / pl.col("weight").abs().mean().over("unit")
        share = pl.len().over("node", "partner") ** (_REPEAT_POWER - 1)
        pairs = pairs.with_columns(weight.fill_nan(0).clip(-_HEAVIEST, _HEAVIEST) * share)
        turned = pairs.with_columns(
            node="partner", partner="node", step="partner_step", partner_step="step"
        )
        # Links outside any thread are as many observations as there are partners.
        thread = pl.col("thread").cast(pl.Int64).fill_null(-1 - pl.col("partner").cast(pl.Int64))
        rows = pl.concat([pairs, turned]).with_columns(thread).with_row_index().sort(keys)
        order = rows["index"].to_numpy()
        mirrors = np.argsort(order)[(order + pairs.height) % rows.height]
        numbers = rows.select(pl.col("node", "step", "thread", "unit").cast(pl.Int64))
        nodes, steps, threads, units = (each.to_numpy() for each in numbers)
        return cls(nodes, steps, threads, rows["weight"].to_numpy(), units, mirrors)

    def observe(self, camps: Camps, has_switched: Mask, count: int) -> Observations:
        """Given each row's side, of `count` sides, and whether it comes after a switch."""
        placed = np.where(camps[:, None] < 0, 1 / count, camps[:, None] == np.arange(count))
        # A switcher is two people, who do not vouch for each other.
        people = numbered(self.nodes, has_switched)
        pairs, slices = numbered(people, people[self.mirrors]), numbered(self.units, self.steps)
        votes = self._votes(placed[self.mirrors], slices)
        sureness = _fitted_strengths(votes, placed, self.units)[self.units, None]
        # Someone whom only this partner placed would merely echo the partner's side.
        others = shared(people, votes) - shared(pairs, votes)
        votes = self._votes(softmax(sureness * others, axis=1)[self.mirrors], slices)

        seen = numbered(self.nodes, self.steps, self.threads)
        first = offsets_of(np.bincount(seen))[:-1]
        sizes = np.bincount(seen)[:, None]
        scores = totals(seen, votes) / (1 + _THREAD_CORRELATION * (sizes - 1))
        units, nodes = self.units[first], self.nodes[first]
        elsewhere = shared(people[first], scores) - scores
        own = softmax(sureness[first] * elsewhere, axis=1)
        strengths = _fitted_strengths(scores, own, units)[units, None]
        stretches = numbered(nodes, self.threads[first], self.steps[first] % STEPS)
        repeats = np.bincount(stretches)[stretches, None].astype(np.float64)
        likelihoods = count * softmax(strengths * scores, axis=1)
        return Observations(nodes, self.steps[first], likelihoods, repeats ** (_REPEAT_POWER - 1))

    def _votes(self, partners: Floats, slices: Ints) -> Floats:
        """How far each row speaks for each side, beyond who was there in that step to link to."""
        sizes = np.abs(self.weights)[:, None]
        usual = shared(self.units, sizes * partners) / shared(self.units, sizes)
        mix = shared(slices, sizes * partners) + _MIX_LINKS * usual
        return np.asarray(self.weights[:, None] * (mix / mix.sum(axis=1, keepdims=True) - partners))


def _fitted_strengths(scores: Floats, sides: Floats, units: Ints) -> Floats:
    """For each unit, the factor that best turns `scores` into the log-odds of `sides`."""
    usual = shared(units, sides)
    fits = []
    for strength in _STRENGTHS:
        odds = np.exp(strength * (scores - scores.max(axis=1, keepdims=True)))
        odds += _STRAYING * odds.mean(axis=1, keepdims=True)
        gains = (sides * odds).sum(axis=1) / (usual * odds).sum(axis=1)
        fits.append(np.bincount(units, np.log(gains)))
    return np.asarray(_STRENGTHS[np.argmax(np.round(fits, 9), axis=0)])


def numbered(*keys: Ints | Mask) -> Ints:
    """A number from 0 for each distinct row of `keys`, in their order."""
    packed = np.zeros(len(keys[0]), np.int64)
    for key in keys:
        values = key.astype(np.int64) - int(key.min())
        packed = pl.Series(packed * (values.max() + 1) + values).rank("dense").to_numpy()
        packed = packed.astype(np.int64) - 1
    return packed


def totals(groups: Ints, values: Floats) -> Floats:
    """The sum of each column of `values` in each group."""
    return np.column_stack([np.bincount(groups, column) for column in values.T]).astype(np.float64)


def shared(groups: Ints, values: Floats) -> Floats:
    """For each row, the sums of its group."""
    return totals(groups, values)[groups]
