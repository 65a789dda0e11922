"""Who changed sides: a change-point model of each speaker's links, given their partners' sides.

How much a link says, how faithful speakers are to their side, and how many change it are all
fitted on each unit.
"""

from dataclasses import astuple, dataclass
from typing import Self

import numpy as np
import polars as pl

from stanceframe.data.arrays import Floats, Ints, Mask, offsets_of
from stanceframe.data.sides import Camps
from stanceframe.findings.observations import STEPS, Observations, Pairs, numbered, shared, totals

# A switch is reported from this probability.
PROBABLE = 0.8
# From this probability of any change, a speaker is two people in the next of so many looks.
_SUSPECT, _LOOKS = 0.5, 3
# A switch is dated to the start of a period, unless a step within one is so many times likelier.
_WITHIN_PERIOD = 20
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
        return self.step // STEPS

    def camps_in(self, nodes: Ints, periods: Ints) -> Camps:
        """Each speaker's side at the end of a period."""
        return self.camps(nodes, (periods + 1) * STEPS - 1)

    def has_switched(self, nodes: Ints, steps: Ints) -> Mask:
        return np.asarray(steps >= self.step[nodes])

    def camps(self, nodes: Ints, steps: Ints) -> Camps:
        return np.where(self.has_switched(nodes, steps), self.after[nodes], self.before[nodes])


def find_switches(ends: pl.DataFrame, units: Ints, camps: Camps) -> Timeline:
    """`ends` has the links' sources, and then their targets in the same order.

    Its columns are `node`, `timestamp`, `period` (a number), `thread` and `weight`.
    """
    timeline = steady = Timeline.steady(camps)
    if ends.is_empty():
        return timeline
    ends = ends.with_columns(unit=units[ends["node"].to_numpy()])
    share = (pl.col("timestamp").rank("min").cast(pl.Int64) - 1) * STEPS // pl.len()
    pairs = Pairs.of(ends.with_columns(step=pl.col("period") * STEPS + share.over("unit")))
    count = max(int(camps.max()), 1) + 1
    # A busy switcher misplaces their partners, so each look starts from what the last suspected.
    for _ in range(_LOOKS):
        rows = pairs.nodes, pairs.steps
        seen = pairs.observe(timeline.camps(*rows), timeline.has_switched(*rows), count)
        timeline = _change_points(seen, units, steady)
        if not len(timeline.switchers):
            break
    is_sure = timeline.probability >= PROBABLE
    return Timeline(
        *(np.where(is_sure, *both) for both in zip(astuple(timeline), astuple(steady), strict=True))
    )


def _change_points(seen: Observations, units: Ints, steady: Timeline) -> Timeline:
    """Weigh one switch against keeping a side, having none, and gaining or losing one."""
    cells = numbered(seen.nodes, seen.steps)
    first = offsets_of(np.bincount(cells))[:-1]
    nodes, steps = seen.nodes[first], seen.steps[first]
    is_active = (np.bincount(nodes) > 1) & (np.bincount(seen.nodes) >= _FEWEST_OBSERVATIONS)
    if not (rows := is_active[nodes]).any():
        return steady
    # Active steps by fidelities by sides.
    mixed = (np.log1p(each * (seen.likelihoods - 1)) * seen.weights for each in _FIDELITIES)
    logs = np.stack([totals(cells, each)[rows] for each in mixed], axis=1)
    nodes, steps = nodes[rows], steps[rows]
    speakers = numbered(nodes)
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
    changes = _posteriors(stories, units[nodes[starts]])[:, -len(_FIDELITIES) - 1 :]
    chances = changes[:, 1:].sum(axis=1)

    timeline = Timeline(**{name: each.copy() for name, each in vars(steady).items()})
    for speaker in np.flatnonzero(changes.sum(axis=1) >= _SUSPECT):
        start, node = starts[speaker], nodes[starts[speaker]]
        span = slice(start, start + gaps[speaker, 0] + 1)
        opens_period = np.diff(steps[span] // STEPS, prepend=0) > 0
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
        shares = shared(units, chances) + _USUAL_SPEAKERS * _USUAL_SHARES
    return np.asarray(chances)
