"""Colours, from the sets that Okabe and Ito, and Paul Tol, chose for colour-blind readers."""

from itertools import cycle

from stanceframe.data.sides import SIDE_NAMES

_OKABE_ITO = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
_TOL = ("#332288", "#999933", "#882255", "#44aa99", "#117733", "#aa4499")
SIDE_COLOURS = dict(zip(SIDE_NAMES, cycle(_OKABE_ITO + _TOL)))
# Sides that may be noise are grey, so that no picture claims more than the verdict.
DOUBTFUL_COLOURS = dict(zip(SIDE_NAMES, cycle(("#55606e", "#a39a8c", "#7d8f86"))))
NO_SIDE = "#bbbbbb"
INK = "#1c2430"
OPPOSITION, SUPPORT = "#5b6572", "#5f8a80"
_PALEST = 0.12


def fill_rgb(side: str | None, confidence: float | None, doubtful: bool = False) -> list[int]:
    """A side's colour, paler as confidence falls towards a coin toss."""
    sureness = 1.0 if confidence is None else max(0.0, 2 * confidence - 1)
    depth = _PALEST + (1 - _PALEST) * sureness**2
    colour = (DOUBTFUL_COLOURS if doubtful else SIDE_COLOURS).get(side or "", NO_SIDE)
    return [round(255 - depth * (255 - channel)) for channel in bytes.fromhex(colour[1:])]


def fill(side: str | None, confidence: float | None = None, doubtful: bool = False) -> str:
    return f"#{bytes(fill_rgb(side, confidence, doubtful)).hex()}"
