"""Bootstrap intervals and tests over conversations, and agreement between two compositions."""

from collections.abc import Mapping, Sequence
from statistics import fmean

import numpy as np
import polars as pl

from stanceframe.data.arrays import Floats
from stanceframe.evaluation.matching import matched
from stanceframe.studies.cells import CellFile

RESAMPLES = 2000
_ENDS_OF_INTERVAL = (0.025, 0.975)
_DRAWS_AT_ONCE = 2_000_000
_ROUNDING = 1e-12


def resample(tallies: Mapping[int, pl.DataFrame]) -> dict[int, Floats]:
    """The accuracy of each table of `n` and `right`, on the same draws of its conversations.

    Conversations are drawn whole, since the speakers of one are right or wrong together.
    """
    names = pl.concat([each["conversation_id"] for each in tallies.values()]).unique().sort()
    counts = np.zeros((2, len(names), len(tallies)))
    for column, tally in enumerate(tallies.values()):
        rows = names.search_sorted(tally["conversation_id"]).to_numpy()
        np.add.at(counts[:, :, column].T, rows, tally.select("right", "n").to_numpy())
    rng = np.random.default_rng(0)
    chunks = np.array_split(np.arange(RESAMPLES), -(-RESAMPLES * len(names) // _DRAWS_AT_ONCE))
    sums = []
    for chunk in filter(len, chunks):
        draws = rng.integers(len(names), size=(len(chunk), len(names)))
        times = np.array([np.bincount(each, minlength=len(names)) for each in draws], np.float64)
        sums.append(times @ counts)
    right, n = np.concatenate(sums, axis=1)
    # One conversation, drawn again and again, would pass for certainty.
    usable = (n > 0) & (np.count_nonzero(counts[1], axis=0) > 1)
    accuracies = np.divide(right, n, out=np.full_like(n, np.nan), where=usable)
    return dict(zip(tallies, accuracies.T, strict=True))


def interval(resampled: Floats) -> tuple[float, float] | tuple[None, None]:
    """The 95% percentile interval."""
    finite = resampled[np.isfinite(resampled)]
    if not len(finite):
        return None, None
    low, high = np.quantile(finite, _ENDS_OF_INTERVAL).tolist()
    return low, high


def p_value(difference: float, resampled: Floats, conversations: int) -> float | None:
    """A two-sided t-test of a difference, with the bootstrap's standard error.

    Counting the draws past zero could give nothing below 1 in `RESAMPLES`, too coarse to correct.
    """
    from scipy.special import stdtr

    finite = resampled[np.isfinite(resampled)]
    if not len(finite) or conversations < 2:
        return None
    if abs(difference) < _ROUNDING:
        return 1.0
    error = max(finite.std() * np.sqrt(conversations / (conversations - 1)), _ROUNDING)
    return float(2 * stdtr(conversations - 1, -abs(difference) / error))


def holm(p_values: pl.Expr) -> pl.Expr:
    """Holm's correction for the number of p-values, which holds however they are related."""
    rank = p_values.rank("ordinal")
    scaled = p_values * (p_values.count() - rank + 1)
    return scaled.cum_max().over(order_by=rank).clip(upper_bound=1)


def agreement(one: Sequence[CellFile], other: Sequence[CellFile]) -> float | None:
    """The share of speakers whom two compositions place alike, averaged over their seeds."""
    pairs = (
        [each["sides"] for file in pair if (each := file.load("sides").tables)]
        for pair in zip(one, other, strict=True)
    )
    shares = [_placed_alike(*pair) for pair in pairs if len(pair) == 2]
    known = [share for share in shares if share is not None]
    return fmean(known) if known else None


def _placed_alike(one: pl.DataFrame, other: pl.DataFrame) -> float | None:
    """Sides compare only within a group, so the speakers that two groups share get one flip."""
    shared = (
        one.join(other, on="voice")
        .select("side", gold="side_right", block=pl.struct("group", "group_right").hash())
        .filter(pl.col("side") != 0, pl.col("gold") != 0)
        .filter(pl.col("block").is_duplicated())
    )
    alike = matched(shared, "block") == shared["gold"]
    return int(alike.sum()) / shared.height if shared.height else None
