"""Who changed sides: a change-point model of each speaker's links, given their partners' sides.

A speaker's links in one thread and step of time are one observation. How much an observation says, how
faithful speakers are to their side, and how many change it are all fitted on each unit.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl
from scipy.special import softmax

from stanceframe.data.arrays import Floats, Ints, Mask, offsets_of
from stanceframe.data.sides import Camps

# A switch is reported from this probability.
PROBABLE = 0.8
# Time goes in steps: the periods, cut further into this many equal shares of a unit's links. So a
# switch in the middle of a long period is found too.
_STEPS = 24
# A switch is dated to the start of a period, unless a step within one is so many times likelier.
_WITHIN_PERIOD = 20
# The correlation between a speaker's links in one thread.
_THREAD_CORRELATION = 0.15
# n observations of one pair, or of one thread, count as n to this power.
_REPEAT_POWER = 0.7
# No pair weighs more than this many ordinary ones.
_HEAVIEST = 3.0
# A step's mix of sides is shrunk toward its unit's, as if by this many ordinary links.
_MIX_LINKS = 20.0
# The log-odds that one ordinary link may be worth.
_STRENGTHS = np.geomspace(0.1, 6.4, 13)
# The share of observations in which a speaker acts for their side, and not at random.
_FIDELITIES = np.array([0.97, 0.8, 0.5])
# The usual shares of speakers who keep a side (at each fidelity), have none, gain or lose one, and
# switch (at each fidelity). A unit's own shares are shrunk to these, as if by so many speakers.
_USUAL_SHARES = np.array([0.4, 0.3, 0.15, 0.1, 0.02, 0.015, 0.01, 0.005])
_USUAL_SPEAKERS, _FITTING_STEPS = 20, 50
_FEWEST_OBSERVATIONS = 4
_NEVER = np.iinfo(np.int64).max
_TINY = 1e-300


@dataclass(frozen=True, eq=False)
class Timeline:
    """For each speaker: their side `before` the `step` of a switch, if any, and `after`."""

    before: Camps
    after: Camps
    step: Ints
    probability: Floats

    @classmethod
    def steady(cls, camps: Camps) -> Self:
        return cls(camps, camps, np.full(len(camps), _NEVER), np.zeros(len(camps)))

    @property
    def switchers(self) -> Ints:
        return np.flatnonzero(self.step != _NEVER)

    @property
    def periods(self) -> Ints:
        return self.step // _STEPS

    def camps_in(self, nodes: Ints, periods: Ints) -> Camps:
        """Each speaker's side at the end of a period."""
        return self.camps(nodes, (periods + 1) * _STEPS - 1)

    def has_switched(self, nodes: Ints, steps: Ints) -> Mask:
        return np.asarray(steps >= self.step[nodes])

    def camps(self, nodes: Ints, steps: Ints) -> Camps:
        return np.where(self.has_switched(nodes, steps), self.after[nodes], self.before[nodes])


def find_switches(links: pl.DataFrame, units: Ints, camps: Camps) -> Timeline:
    """`links` has `source`, `target`, `weight`, `thread`, `timestamp` and `period` (a number)."""
    timeline = steady = Timeline.steady(camps)
    if links.is_empty():
        return timeline
    share = (pl.col("timestamp").rank("min").cast(pl.Int64) - 1) * _STEPS // pl.len()
    links = links.with_columns(unit=units[links["source"].to_numpy()])
    pairs = _Pairs.of(
        links.with_columns(step=pl.col("period") * _STEPS + share.over("unit")), units
    )
    # A second look has the switchers on the right side for their partners' sake.
    for _ in range(2):
        timeline = _change_points(pairs.observe(timeline), units, steady)
        if not len(timeline.switchers):
            break
    return timeline


@dataclass(frozen=True, eq=False)
class _Observations:
    """In order of speaker and step, with the likelihood of each side against acting at random."""

    nodes: Ints
    steps: Ints
    likelihoods: Floats
    weights: Floats


@dataclass(frozen=True, eq=False)
class _Pairs:
    """A row for each speaker, step, thread and partner, in that order. Each link is in two."""

    nodes: Ints
    steps: Ints
    threads: Ints
    partners: Ints
    weights: Floats
    units: Ints
    # The row in which the partner has this link.
    mirrors: Ints

    @classmethod
    def of(cls, links: pl.DataFrame, units: Ints) -> Self:
        low, high = pl.min_horizontal("source", "target"), pl.max_horizontal("source", "target")
        merged = links.group_by("step", "thread", low=low, high=high, maintain_order=True)
        pairs = merged.agg(pl.col("weight").sum()).filter(pl.col("weight") != 0).with_row_index()
        weight = pl.col("weight") / pl.col("weight").abs().mean().over("unit")
        pairs = pairs.with_columns(unit=units[pairs["low"].to_numpy()]).with_columns(
            weight.clip(-_HEAVIEST, _HEAVIEST) * pl.len().over("low", "high") ** (_REPEAT_POWER - 1)
        )
        ends = (("low", "high"), ("high", "low"))
        rows = pl.concat(pairs.with_columns(node=own, partner=other) for own, other in ends)
        # Links outside any thread are as many observations as there are partners.
        thread = pl.col("thread").cast(pl.Int64).fill_null(-1 - pl.col("partner").cast(pl.Int64))
        keys = ["node", "step", "thread", "partner"]
        rows = rows.with_columns(thread).sort(keys)
        twins = np.argsort(rows["index"].to_numpy(), kind="stable")
        mirrors = np.empty(rows.height, np.int64)
        mirrors[twins] = twins.reshape(-1, 2)[:, ::-1].ravel()
        nodes, steps, threads, partners = (rows[key].cast(pl.Int64).to_numpy() for key in keys)
        weights = rows["weight"].to_numpy()
        return cls(nodes, steps, threads, partners, weights, units[nodes], mirrors)

    def observe(self, timeline: Timeline) -> _Observations:
        camps = timeline.camps(self.nodes, self.steps)
        count = max(int(timeline.after.max()), int(timeline.before.max()), 1) + 1
        placed = np.where(camps[:, None] < 0, 1 / count, camps[:, None] == np.arange(count))
        # A switcher is two people, who do not vouch for each other.
        people = _numbered(self.nodes, timeline.has_switched(self.nodes, self.steps))
        # Someone whom only this partner placed would merely echo the partner's side.
        votes = self._votes(placed[self.mirrors])
        others = _totals(people, votes)[people]
        others -= _shared(_numbered(people, people[self.mirrors]), votes)
        sureness = _fitted_strengths(votes, placed, self.units)[self.units, None]
        votes = self._votes(softmax(sureness * others, axis=1)[self.mirrors])

        seen = _numbered(self.nodes, self.steps, self.threads)
        first = offsets_of(np.bincount(seen))[:-1]
        sizes = np.bincount(seen)[:, None]
        scores = _totals(seen, votes) / (1 + _THREAD_CORRELATION * (sizes - 1))
        units, nodes = self.units[first], self.nodes[first]
        elsewhere = _shared(people[first], scores) - scores
        own = softmax(sureness[first] * elsewhere, axis=1)
        strengths = _fitted_strengths(scores, own, units)[units, None]
        repeats = _shared(_numbered(nodes, self.threads[first]), np.ones((len(first), 1)))
        likelihoods = count * softmax(strengths * scores, axis=1)
        return _Observations(nodes, self.steps[first], likelihoods, repeats ** (_REPEAT_POWER - 1))

    def _votes(self, partners: Floats) -> Floats:
        """How far each row speaks for each side, beyond who was there in that step to link to."""
        sizes = np.abs(self.weights)[:, None]
        usual = _shared(self.units, sizes * partners) / _shared(self.units, sizes)
        slices = _numbered(self.units, self.steps)
        mix = _shared(slices, sizes * partners) + _MIX_LINKS * usual
        return np.asarray(self.weights[:, None] * (mix / mix.sum(axis=1, keepdims=True) - partners))


def _fitted_strengths(scores: Floats, sides: Floats, units: Ints) -> Floats:
    """For each unit, the factor that best turns `scores` into the log-odds of `sides`."""
    usual = _shared(units, sides)
    fits = []
    for strength in _STRENGTHS:
        odds = np.exp(strength * (scores - scores.max(axis=1, keepdims=True)))
        odds += (1 - _FIDELITIES[0]) * odds.mean(axis=1, keepdims=True)
        gains = (sides * odds).sum(axis=1) / (usual * odds).sum(axis=1)
        fits.append(np.bincount(units, np.log(gains)))
    return _STRENGTHS[np.argmax(np.round(fits, 9), axis=0)]


def _change_points(seen: _Observations, units: Ints, steady: Timeline) -> Timeline:
    """Weigh one switch against keeping a side, having none, and gaining or losing one."""
    cells = _numbered(seen.nodes, seen.steps)
    first = offsets_of(np.bincount(cells))[:-1]
    nodes, steps = seen.nodes[first], seen.steps[first]
    is_active = (np.bincount(nodes) > 1) & (np.bincount(seen.nodes) >= _FEWEST_OBSERVATIONS)
    if not (rows := is_active[nodes]).any():
        return steady
    # Active steps by fidelities by sides.
    mixed = (np.log1p(each * (seen.likelihoods - 1)) * seen.weights for each in _FIDELITIES)
    logs = np.stack([_totals(cells, each)[rows] for each in mixed], axis=1)
    nodes, steps = nodes[rows], steps[rows]
    speakers = _numbered(nodes)
    starts = offsets_of(np.bincount(speakers))[:-1]
    whole = np.add.reduceat(logs, starts)
    before = np.cumsum(logs, axis=0) - logs
    before -= before[starts][speakers]
    after = whole[speakers] - before

    # Relative to each speaker's best story, so that nothing overflows.
    best = np.maximum.reduceat((before.max(axis=2) + after.max(axis=2)).max(axis=1), starts).clip(0)
    count, top = logs.shape[2], best[speakers, None, None]
    joint = np.exp(before[..., None] + after[..., None, :] - top[..., None]) * (1 - np.eye(count))
    fading = np.exp(before - top) + np.exp(after - top)
    joint[starts] = fading[starts] = 0
    gaps = np.bincount(speakers)[:, None] - 1
    switching = np.add.reduceat(joint.sum(axis=(2, 3)), starts) / (gaps * count * (count - 1))
    stories = np.column_stack(
        [
            np.exp(whole - best[:, None, None]).mean(axis=2),
            np.exp(-best),
            np.add.reduceat(fading.mean(axis=(1, 2)), starts) / (2 * gaps[:, 0]),
            switching,
        ]
    )
    chances = _posteriors(stories, units[nodes[starts]])[:, -len(_FIDELITIES) :].sum(axis=1)

    timeline = replace(steady, **{name: each.copy() for name, each in vars(steady).items()})
    for speaker in np.flatnonzero(chances >= PROBABLE):
        start, node = starts[speaker], nodes[starts[speaker]]
        span = slice(start, start + gaps[speaker, 0] + 1)
        opens_period = np.diff(steps[span] // _STEPS, prepend=0) > 0
        own = joint[span].sum(axis=1) * np.where(opens_period, _WITHIN_PERIOD, 1)[:, None, None]
        row, timeline.before[node], timeline.after[node] = np.unravel_index(own.argmax(), own.shape)
        timeline.step[node], timeline.probability[node] = steps[start + row], chances[speaker]
    return timeline


def _posteriors(likelihoods: Floats, units: Ints) -> Floats:
    """Each story's probability, with its share of each unit fitted by expectation-maximisation."""
    shares = _USUAL_SHARES
    for _ in range(_FITTING_STEPS):
        chances = likelihoods * shares + _TINY
        chances /= chances.sum(axis=1, keepdims=True)
        shares = _shared(units, chances) + _USUAL_SPEAKERS * _USUAL_SHARES
    return chances


def _numbered(*keys: Ints | Mask) -> Ints:
    """A number from 0 for each distinct row of `keys`, in their order."""
    packed = np.zeros(len(keys[0]), np.int64)
    for key in keys:
        values = key.astype(np.int64) - int(key.min())
        packed = pl.Series(packed * (values.max() + 1) + values).rank("dense").to_numpy()
        packed = packed.astype(np.int64) - 1
    return packed


def _totals(groups: Ints, values: Floats) -> Floats:
    """The sum of each column of `values` in each group."""
    return np.column_stack([np.bincount(groups, column) for column in values.T]).astype(np.float64)


def _shared(groups: Ints, values: Floats) -> Floats:
    """For each row, the sums of its group."""
    return _totals(groups, values)[groups]
