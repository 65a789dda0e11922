"""Lay out the speaker graphs of a view, for both the report and `plot`. Sizes are in points."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from stanceframe.data.arrays import Floats, Ints
from stanceframe.report.views import View, sum_pairs

WIDTH, HEIGHT = 660, 460
# Names stand in a column on either side, where they cover nothing.
LABEL_COLUMN, _LINE = 112, 17
# A crowd of discs gets fewer names, or their lines could not be followed.
_LABELS_A_COLUMN, _LABELS_IN_CROWD, _CROWD, _LABEL_CHARACTERS = 16, 8, 60, 16
_WIDE_CHARACTER = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Emoji_Presentation}]"
# The fewer units a view has, the more speakers each draws.
_SPEAKERS_IN_ALL, _FEWEST_SPEAKERS, _MOST_SPEAKERS, _EDGES_A_SPEAKER = 2_000, 150, 400, 4
# Areas of discs: the largest has `_AREA` over the number of discs, within `_RADII`.
_AREA, _RADII, _SMALLEST_SHARE = 130**2, (9, 16), 0.22
# A speaker at a coin toss is this far from the middle, where a sure one is at 1.
_LEAST_DISTANCE = 0.3
_REFINED_UNITS, _STEPS, _NUDGES, _STEP_SIZE, _GAP = 25, 40, 12, 0.25, 2.0
_REPULSION, _SUPPORT_PULL, _OPPOSITION_PULL = 0.45, 0.35, 0.5
_ANCHOR, _ALLIED_ANCHOR, _GRAVITY = 1.6, 0.35, 0.55
# The most that a unit's lines may sum to, in length times width times opacity.
_INK = 25_000
_GOLDEN = (5**0.5 - 1) / 2

# A place in the plane is a complex number.
_Places = NDArray[np.complex128]


@dataclass(frozen=True, eq=False)
class Drawing:
    """`nodes` are rows of the view's speakers with `x`, `y` and `radius`. The most central have a
    `tag`, which is their label shortened, to stand at `tag_y` in the column `on_left` or the other.

    `edges` join the nodes `one` and `other`, and have a `place`, `weight`, `width` and `opacity`.
    `counts` give each unit's number of `nodes`, of their `ties`, and of the `edges` drawn.
    """

    nodes: pl.DataFrame
    edges: pl.DataFrame
    counts: pl.DataFrame


def draw_graphs(view: View) -> Drawing:
    most = int(np.clip(_SPEAKERS_IN_ALL // view.units.height, _FEWEST_SPEAKERS, _MOST_SPEAKERS))
    nodes = view.speakers.filter("comparable").filter(_turn("place") < most)
    nodes = _with_first_places(nodes, view.units["sides"])
    drawn, places = nodes["node"].implode(), pl.lit(view.speakers["place"])
    inside = view.links.lazy().filter(pl.col("source").is_in(drawn), pl.col("target").is_in(drawn))
    ties = sum_pairs(inside.with_columns(place=places.gather("source"))).sort(
        "place", pl.col("weight").abs(), "one", "other", descending=[False, True, False, False]
    )
    nodes = _settled(nodes, ties)
    edges = _with_ink(ties.filter(_turn("place") < _EDGES_A_SPEAKER * most), nodes)
    counts = pl.select(nodes=view.count(nodes), ties=view.count(ties), edges=view.count(edges))
    return Drawing(_with_tags(nodes), edges, counts)


def caption(speakers: int, nodes: int, ties: int, edges: int) -> str:
    said = "Speakers are laid out by side, so the gap is no evidence. Larger ones have more links."
    if nodes < speakers:
        said += f" Of {speakers:,} speakers, the {nodes} most central with a side are drawn."
    if edges < ties:
        said += f" Of their {ties:,} ties, the {edges:,} heaviest are drawn."
    return said


def ends_of(edges: pl.DataFrame, nodes: pl.DataFrame) -> Ints:
    """The rows in `nodes` of the edges' first ends, and of their second."""
    return np.searchsorted(nodes["node"], edges.select("one", "other").to_numpy().T)


def _turn(*groups: str) -> pl.Expr:
    return pl.int_range(pl.len()).over(groups)


def _with_first_places(nodes: pl.DataFrame, sides: pl.Series) -> pl.DataFrame:
    """Give each side a pole, A's on the left, and spread its speakers on a lattice round it."""
    count = np.maximum(2, sides.to_numpy())[nodes["place"]]
    facts = nodes.select(
        letter=pl.col("side").rank("dense").over("place") - 1,
        sureness=(2 * pl.col("confidence").fill_null(1.0) - 1).clip(0, 1),
        rank=_turn("place", "side"),
        size=pl.len().over("place", "side"),
    )
    letter, sureness, rank, size = facts.cast(pl.Float64).to_numpy().T
    distance = _LEAST_DISTANCE + (1 - _LEAST_DISTANCE) * sureness**2
    homes = -distance * np.exp(2j * np.pi * letter / count)
    # The most central are in the middle, with the next above and below in turn.
    level = (rank + 1) // 2 * (-1) ** rank
    spots = homes + 0.6 * ((level * _GOLDEN + 0.5) % 1 - 0.5) + 4j * level / size / count
    strength = pl.col("strength")
    share = (strength / strength.max().over("place")).fill_nan(0).sqrt()
    largest = (_AREA / pl.len().over("place")).sqrt().clip(*_RADII)
    return nodes.with_columns(
        x=spots.real,
        y=spots.imag,
        home_x=homes.real,
        home_y=homes.imag,
        radius=largest * (_SMALLEST_SHARE + (1 - _SMALLEST_SHARE) * share),
    )


def _settled(nodes: pl.DataFrame, ties: pl.DataFrame) -> pl.DataFrame:
    """Places on the canvas. Forces refine those of the first units and of the largest."""
    starts = np.r_[np.flatnonzero(nodes["place"].is_first_distinct()), nodes.height]
    sizes, radii = np.diff(starts), nodes["radius"].to_numpy()
    first = np.arange(min(len(sizes), _REFINED_UNITS))
    refined = np.union1d(first, np.argsort(-sizes, kind="stable")[: len(first)])
    spots, homes = (
        nodes[x].to_numpy() + 1j * nodes[y].to_numpy() for x, y in ("xy", ("home_x", "home_y"))
    )
    ends = ends_of(ties, nodes)
    weights = ties["weight"].to_numpy()
    for unit in refined:
        own = slice(starts[unit], starts[unit + 1])
        inside = (ends[0] >= own.start) & (ends[0] < own.stop)
        springs = _springs(ends[:, inside] - own.start, weights[inside], sizes[unit])
        spots[own] = _relax(spots[own], homes[own], radii[own], springs)
    spots = _fit(spots, starts[:-1], sizes)
    for unit in refined:
        own = slice(starts[unit], starts[unit + 1])
        spots[own] = _separate(spots[own], radii[own])
    return nodes.with_columns(
        x=spots.real.clip(LABEL_COLUMN + radii, WIDTH - LABEL_COLUMN - radii),
        y=spots.imag.clip(1 + radii, HEIGHT - 1 - radii),
    ).with_columns(pl.col("x", "y", "radius").round(1))


def _springs(ends: Ints, weights: Floats, count: int) -> Floats:
    """Each speaker's ties as shares of their total, positive for opposition."""
    springs = np.zeros((count, count))
    springs[ends[0], ends[1]] = springs[ends[1], ends[0]] = (
        np.sign(weights) * np.abs(weights) ** 0.5
    )
    return np.asarray(springs / np.abs(springs).sum(axis=1, keepdims=True).clip(1e-9))


def _relax(spots: _Places, homes: _Places, radii: Floats, springs: Floats) -> _Places:
    """Allies draw together, opponents only level with each other, and everyone keeps apart."""
    charges = (radii / radii.sum()).astype(np.float32)
    support, opposition = (-springs).clip(0), springs.clip(0)
    supported, opposed = support.sum(axis=1), opposition.sum(axis=1)
    # Allies hold a speaker in place, so the pole need not. Two sides have the whole height.
    anchors = _ANCHOR - (_ANCHOR - _ALLIED_ANCHOR) * supported
    gravity = anchors if np.abs(homes.imag).max() > 1e-6 else _GRAVITY
    for step in range(_STEPS):
        x, y = spots.real.astype(np.float32), spots.imag.astype(np.float32)
        nearness = charges / (np.square(x[:, None] - x) + np.square(y[:, None] - y) + 1e-3)
        force = _REPULSION * (spots * nearness.sum(axis=1) - nearness @ x - 1j * (nearness @ y))
        force += anchors * (homes.real - x) + 1j * gravity * (homes.imag - y)
        force += _SUPPORT_PULL * (support @ x + 1j * (support @ y) - supported * spots)
        force += 1j * _OPPOSITION_PULL * (opposition @ y - opposed * y)
        spots = spots + _STEP_SIZE * (1 - step / _STEPS) * force
    return spots


def _fit(spots: _Places, starts: Ints, sizes: Ints) -> _Places:
    """Centre each unit's places on the canvas, and stretch them to fill it."""

    def fitted(values: Floats, length: int, margin: int) -> Floats:
        low, high = (
            np.repeat(each.reduceat(values, starts), sizes) for each in (np.minimum, np.maximum)
        )
        shares = (values - (low + high) / 2) / (high - low).clip(1)
        return np.asarray(length / 2 + shares * (length - 2 * (margin + _RADII[1])))

    return np.asarray(
        fitted(spots.real, WIDTH, LABEL_COLUMN + 8) + 1j * fitted(spots.imag, HEIGHT, 2)
    )


def _separate(spots: _Places, radii: Floats) -> _Places:
    """Nudge overlapping discs apart."""
    room = radii[:, None] + radii + _GAP
    one, other = np.nonzero(np.abs(spots[:, None] - spots) < 3 * room)
    for _ in range(_NUDGES):
        offsets = spots[one] - spots[other]
        overlaps = (room[one, other] - np.abs(offsets)).clip(0)
        np.add.at(spots, one, overlaps * offsets / np.abs(offsets).clip(1e-9) / 2)
    return spots


def _with_ink(edges: pl.DataFrame, nodes: pl.DataFrame) -> pl.DataFrame:
    size = pl.col("weight").abs()
    share = (size / size.max().over("place")).sqrt()
    edges = edges.with_columns(width=0.3 + 2.2 * share, opacity=0.12 + 0.45 * share)
    # Many heavy ties are all drawn lighter, or they would hide the speakers.
    one, other = (nodes["x"].to_numpy() + 1j * nodes["y"].to_numpy())[ends_of(edges, nodes)]
    ink = pl.col("width") * pl.col("opacity") * pl.col("length")
    edges = edges.with_columns(length=np.abs(one - other))
    lighter = (_INK / ink.sum().over("place")).clip(0, 1).sqrt()
    return edges.with_columns((pl.col("width", "opacity") * lighter).round(2))


def _with_tags(nodes: pl.DataFrame) -> pl.DataFrame:
    """Name the most central speakers, each as level with their disc as the others allow."""
    column, label = ("place", "on_left"), pl.col("label")
    # A side's names stay in one column, unless its pole is at the top or the bottom.
    is_central = pl.col("home_x").abs() < 0.1
    nodes = nodes.with_columns(
        on_left=pl.when(is_central).then(pl.col("x") < WIDTH / 2).otherwise(pl.col("home_x") < 0)
    )
    by_turns = nodes.sort(_turn("place", "side"), "node")
    most = (
        pl.when(pl.len().over("place") > _CROWD).then(_LABELS_IN_CROWD).otherwise(_LABELS_A_COLUMN)
    )
    named = by_turns.filter(_turn(*column) < most).sort(*column, "y", "node")
    steps = _LINE * pl.int_range(pl.len())
    slack = pl.col("y") - steps
    level = (slack.cum_max() + slack.cum_min(reverse=True)) / 2
    height = steps + level.clip(_LINE / 2, HEIGHT - _LINE * (pl.len() - 0.5))
    room = _LABEL_CHARACTERS // (1 + label.str.contains(_WIDE_CHARACTER).cast(int))
    short = (
        pl.when(label.str.len_chars() > room).then(label.str.head(room - 1) + "…").otherwise(label)
    )
    tags = named.select(
        "node", tag=short.str.replace_all(r"[\p{Cc}\p{Cn}]", ""), tag_y=height.over(column).round(1)
    )
    return nodes.join(tags, on="node", how="left", maintain_order="left")
