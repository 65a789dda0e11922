"""Evidence about single speakers."""

from dataclasses import dataclass

from stanceframe.data.arrays import Floats, Mask


@dataclass(frozen=True, eq=False)
class PriorScores:
    """What a prior gives: a signed number for each speaker, on any scale; 0 is no evidence.

    Speakers of one sign tend to be on one side. How far that holds is fitted for each unit.
    """

    values: Floats
    # Speakers whose sign is known for sure.
    fixed: Mask | None = None
    # Whether positive means pro, so that the scores can name the sides.
    is_stance: bool = False
