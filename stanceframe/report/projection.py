"""Project a core's vectors on their first two principal axes, as STEM's Figures 2 and 3 do."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from stanceframe.data.arrays import Floats
from stanceframe.data.sides import SIDE_NAMES

_DRAWN, _MEASURED = 300, 20_000
_CONE_SHARE, _CONE_CORNERS = 0.9, 17
# Where the first axis holds this share of the spread, the picture is two dots.
_FLAT_SHARE = 0.999
_CAPTION = (
    "The core's unit vectors. An arrow is a side's mean, "
    f"and its cone holds {_CONE_SHARE:.0%} of the side."
)
_NO_EVIDENCE = " Noise can look as tidy as this."


@dataclass(frozen=True)
class Cone:
    """A side's mean vector in the plane, and the corners of its sector of the unit circle."""

    side: str
    x: float
    y: float
    outline: list[list[float]]


@dataclass(frozen=True, eq=False)
class Projection:
    """`points` are the most central speakers, with `x` and `y` from -1 to 1. A is on the left."""

    points: pl.DataFrame
    cones: list[Cone]
    axis_titles: list[str]
    caption: str
    # Whether the vectors lie on one line, and so say no more than the sides do.
    is_flat: bool


def measured_speakers(speakers: pl.DataFrame, embeddings: pl.LazyFrame) -> pl.DataFrame:
    """The most central comparable speakers of each unit that have a `vector`."""
    central = speakers.filter("comparable").filter(pl.int_range(pl.len()).over("place") < _MEASURED)
    vectors = embeddings.select("unit", "speaker", "vector")
    return central.lazy().join(vectors, on=["unit", "speaker"], maintain_order="left").collect()


def project(core: pl.DataFrame, doubtful: bool) -> Projection | None:
    """The picture of one unit's `measured_speakers`, if it has any.

    Vectors solve a cut in two, so they would misrepresent more sides.
    """
    if core.is_empty() or core["side"].n_unique() > 2:
        return None
    lengths = core["vector"].list.len().to_numpy()
    vectors = np.zeros((core.height, max(2, lengths.max())))
    vectors[np.arange(vectors.shape[1]) < lengths[:, None]] = core["vector"].explode().drop_nulls()
    sides = core["side"].to_numpy()
    # The axes pass through the origin, so that opposite vectors stay opposite.
    spreads, axes = np.linalg.eigh(vectors.T @ vectors)
    plane = vectors @ axes[:, :-3:-1]
    shares = spreads[:-3:-1].clip(0) / spreads.sum()
    titles = [f"PC{number} ({share:.0%})" for number, share in enumerate(shares, start=1)]
    towards_a = np.where(sides == SIDE_NAMES[0], 1, -1) @ plane[:, 0]
    plane *= np.where([towards_a > 0, plane[0, 1] < 0], -1, 1)
    cones = [_cone(side, vectors[sides == side], plane[sides == side]) for side in np.unique(sides)]
    caption = _CAPTION + _NO_EVIDENCE * doubtful
    if core.height > _DRAWN:
        caption += f" The {_DRAWN} most central are drawn."
    points = core.drop("vector").with_columns(x=plane[:, 0].round(3), y=plane[:, 1].round(3))
    return Projection(points.head(_DRAWN), cones, titles, caption, bool(shares[0] > _FLAT_SHARE))


def _cone(side: str, vectors: Floats, plane: Floats) -> Cone:
    centre = vectors.mean(axis=0)
    cosines = vectors @ centre / max(np.linalg.norm(centre), np.finfo(float).tiny)
    half_angle = np.quantile(np.arccos(cosines.clip(-1, 1)), _CONE_SHARE, method="higher")
    x, y = plane.mean(axis=0)
    angles = np.arctan2(y, x) + np.linspace(-1, 1, _CONE_CORNERS) * half_angle
    corners = np.column_stack([np.cos(angles), np.sin(angles)]).round(3)
    return Cone(side, round(float(x), 3), round(float(y), 3), [[0.0, 0.0], *corners.tolist()])
