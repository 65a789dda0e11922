"""Synthetic networks with planted camps, for tests and benchmarks."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from stanceframe.data.arrays import Floats, Ints, offsets_of
from stanceframe.errors import UsageError

# Activity falls with rank to this power, so degrees follow a power law of exponent 2.5.
_ACTIVITY_POWER = 2 / 3
# Ranks start here, or one speaker would have much of a small network's links.
_FIRST_RANK = 5


def synthetic_network(
    speakers: int = 600,
    links: int = 6000,
    sizes: Sequence[float] = (1, 1),
    *,
    hostile: bool = False,
    strength: float = 0.8,
    seed: int = 0,
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """A links table of reposts, or of replies if `hostile`, and each speaker's gold `stance`.

    The camps are in the proportions of `sizes`, and activity is heavy-tailed. A share `strength`
    of the reposts are aimed at the source's own camp, and of the replies at the others; the rest
    go to anyone. The few links that come back to their source are left out.
    """
    members = np.diff(np.round(np.cumsum([0, *sizes]) / sum(sizes) * speakers).astype(np.int64))
    if len(members) < 2 or members.min() < 1 or not 0 <= strength <= 1:
        raise UsageError("a synthetic network needs two camps or more, and a strength from 0 to 1")
    rng = np.random.default_rng(seed)
    camps = np.repeat(np.arange(len(members)), members)
    activity = (rng.permutation(speakers) + _FIRST_RANK) ** -_ACTIVITY_POWER
    # Each speaker owns a stretch of the line from 0 to 1, as long as their share of the activity.
    ends = np.cumsum(activity) / activity.sum()
    bounds = np.append(0, ends)[offsets_of(members)]

    def owners(points: Floats) -> Ints:
        return np.searchsorted(ends, points).clip(max=speakers - 1)

    sources, anywhere = owners(rng.random(links)), rng.random(links)
    start, width = bounds[camps[sources]], np.diff(bounds)[camps[sources]]
    aimed = (start + width + anywhere * (1 - width)) % 1 if hostile else start + anywhere * width
    targets = owners(np.where(rng.random(links) < strength, aimed, anywhere))

    names = "s" + pl.Series(rng.permutation(speakers)).cast(pl.String)
    table = pl.DataFrame({"source": names.gather(sources), "target": names.gather(targets)})
    table = table.filter(sources != targets).with_columns(
        kind=pl.lit("reply" if hostile else "repost")
    )
    return table, pl.DataFrame({"speaker": names, "stance": "camp " + pl.Series(camps).cast(str)})
