"""Evidence about single speakers: as a prior gives it, and once its weight is fitted."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from stanceframe.data.arrays import Floats, Ints, Mask
from stanceframe.data.sides import Camps


@dataclass(frozen=True, eq=False)
class PriorScores:
    """What a prior gives: a signed number for each speaker, on any scale; 0 is no evidence.

    Speakers of one sign tend to be on one side. How far that holds is fitted for each unit, as a
    weight: the log-odds that a score of typical size is right.
    """

    values: Floats
    # Speakers whose sign is known for sure.
    fixed: Mask | None = None
    # Whether positive means pro, so that the scores can name the sides.
    is_stance: bool = False
    # Whether positive means one camp in every unit, which is then side A where it fits.
    is_shared: bool = False
    # The weight to expect before the unit's links are seen, for all units or for each, and how far
    # off that may be. With a spread of 0, a score times this counts as that many typical links.
    weight: Floats | float = 0.0
    spread: float = 1.15
    # However large a score, it counts for no more than this.
    most_log_odds: float = 6.0
    # For each unit, whether `values` are log-odds that already count its links and other priors.
    is_final: Mask | None = None
    # Where there may be more than two sides: known camps, numbered from 0 in each unit, or -1.
    camps: Camps | None = None


@dataclass(frozen=True, eq=False)
class FittedPrior:
    """A prior's part in the sides of a batch."""

    name: str
    scores: PriorScores
    # For each speaker, towards side A.
    log_odds: Floats
    # For each unit: the weight, negative where positive scores point to side B, and its z-score.
    weights: Floats
    z: Floats
    # Whether it was learnt from the beliefs, so that it cannot vouch for them.
    is_self_taught: bool
    # Each speaker's log-odds before any prior, towards a side that is arbitrary in each unit.
    link_beliefs: Floats

    @property
    def fixed(self) -> Mask:
        given = self.scores.fixed
        return np.zeros(len(self.log_odds), np.bool_) if given is None else given

    @property
    def is_final(self) -> Mask:
        given = self.scores.is_final
        return np.zeros(len(self.weights), np.bool_) if given is None else given

    def turned(self, turns: Floats, units: Ints) -> Self:
        """With sides A and B swapped in the units where `turns` is -1."""
        log_odds, weights = self.log_odds * turns[units], self.weights * turns
        return replace(self, log_odds=log_odds, weights=weights, z=self.z * turns)
