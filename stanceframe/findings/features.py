"""The same few numbers for every speaker, as input to a supervised model."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from stanceframe.data.arrays import Floats, derive_seeds, offsets_of
from stanceframe.data.network import Chance, Network, summed
from stanceframe.data.sides import SIDE_NAMES
from stanceframe.inference.axes import find_axes
from stanceframe.plugin.context import Context

AXES = 4
# Keeps the log-odds of a speaker who is certain finite.
_LEAST_DOUBT = 1e-4
_KEY = ("unit", "speaker")


def speaker_features(tables: Mapping[str, pl.LazyFrame], seed: int) -> pl.DataFrame:
    """`unit`, `speaker` and floats with no null, a row for each row of the speakers table.

    The axes are found from the interactions, so they are the same whichever solver ran.
    """
    speakers = tables["speakers"].collect()
    side, confidence = pl.col("side"), pl.col("confidence").clip(_LEAST_DOUBT, 1 - _LEAST_DOUBT)
    signs = speakers.select(side.replace_strict(SIDE_NAMES[:2], (1, -1), default=0)).to_series()
    certainty = speakers.select((confidence / (1 - confidence)).log().fill_null(0)).to_series()
    links = _links(tables["interactions"], speakers)
    sources, targets, weights = (links[name].to_numpy() for name in links.columns)
    sides = speakers["side"].cast(pl.Enum(SIDE_NAMES)).to_physical().cast(pl.Int8).fill_null(-1)
    camps = sides.to_numpy()
    is_placed = (camps[sources] >= 0) & (camps[targets] >= 0)
    crosses = is_placed & (camps[sources] != camps[targets])

    def count(*ends: np.ndarray) -> Floats:
        return np.bincount(np.concatenate(ends), minlength=speakers.height).astype(np.float64)

    axes = _axes(speakers, sources, targets, weights, signs.to_numpy(), seed)
    features = {
        "side_sign": signs,
        "side_log_odds": signs * certainty,
        "prior_log_odds": _priors(tables, speakers),
        **{f"axis_{number}": axis for number, axis in enumerate(axes, 1)},
        "certainty": certainty,
        "crossing": count(sources[crosses], targets[crosses])
        / count(sources[is_placed], targets[is_placed]).clip(1),
        "log_sent": np.log1p(count(sources)),
        "log_received": np.log1p(count(targets)),
    }
    return speakers.select(_KEY).hstack(pl.DataFrame(features).cast(pl.Float64))


def _links(interactions: pl.LazyFrame, speakers: pl.DataFrame) -> pl.DataFrame:
    """The interactions with rows of `speakers` as their ends."""
    nodes = speakers.lazy().select(_KEY).with_row_index("node")
    for end in ("source", "target"):
        interactions = interactions.join(
            nodes, left_on=["unit", end], right_on=_KEY, maintain_order="left"
        )
        interactions = interactions.drop(end).rename({"node": end})
    return interactions.select(pl.col("source", "target").cast(pl.Int32), "weight").collect()


def _priors(tables: Mapping[str, pl.LazyFrame], speakers: pl.DataFrame) -> pl.Series:
    if "priors" not in tables:
        return pl.zeros(speakers.height, eager=True)
    totals = tables["priors"].group_by(_KEY).agg(total=pl.col("log_odds").sum()).collect()
    return speakers.join(totals, on=_KEY, how="left", maintain_order="left")["total"].fill_null(0)


def _axes(
    speakers: pl.DataFrame,
    sources: np.ndarray,
    targets: np.ndarray,
    weights: Floats,
    signs: np.ndarray,
    seed: int,
) -> Floats:
    """Axes by speakers, each turned so that side A lies toward its positive end."""
    if not len(weights):
        return np.zeros((AXES, speakers.height))
    units = speakers["unit"].rle_id().to_numpy().astype(np.int64)
    ends = speakers.height, sources, targets, weights
    network = Network(
        summed(*ends), offsets_of(np.bincount(units)), Chance.of(*ends, units[sources])
    )
    # Not from the units' names, which anonymizing changes.
    seeds = np.repeat(derive_seeds(seed, [""]), network.n_units)
    axes = find_axes(network, seeds, Context(seed), AXES).T
    turns = np.array([np.where(network.total(axis * signs) < 0, -1, 1) for axis in axes])
    return np.asarray(axes * turns[:, units])
