"""Whether the same people line up in two units."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array
from scipy.special import chdtr, chndtrinc, ndtri

from stanceframe.data.arrays import Floats
from stanceframe.data.interactions import Interactions
from stanceframe.data.network import Network
from stanceframe.data.outcomes import Split
from stanceframe.data.sides import NO_CAMP, SIDE_NAMES, Camps, camps_of
from stanceframe.plugin.context import Context

FEWEST_SHARED = 5
# Pairs grow as the square of this.
MOST_UNITS = 200
_TAIL = 0.025
_PLACES = 4
# Smaller log-odds are no evidence: they may be only a trace of where the beliefs started.
_LEAST_LOG_ODDS = 0.05


def own_sides(interactions: Interactions, split: Split) -> pl.DataFrame:
    """`unit`, `speaker` and `camp`, by each unit's own evidence, for the batch's largest units.

    Where a prior borrowed from other units, they would seem to line up for that reason alone. So
    there a speaker's camp is the one that the unit's links gave before any prior or, among
    more than two camps, the one that their partners point to.
    """
    corpus, network, camps = interactions.corpus, interactions.network, split.camps
    for prior in (each for each in split.priors if each.scores.is_shared):
        beliefs = prior.link_beliefs * (np.abs(prior.link_beliefs) > _LEAST_LOG_ODDS)
        turns = np.where(network.total(beliefs * split.sides) < 0, -1, 1)
        own = camps_of(np.sign(beliefs * turns[network.units]).astype(np.int8))
        if (has_more := network.total(split.camps > 1) > 0).any():
            own = np.where(has_more[network.units], _by_partners(network, split.camps), own)
        has_borrowed = network.total(prior.log_odds != 0) > 0
        camps = np.where(has_borrowed[network.units], own, camps)
    is_large = np.zeros(network.n_units, np.bool_)
    is_large[np.argsort(-np.diff(network.offsets), kind="stable")[:MOST_UNITS]] = True
    # Letters do not compare between the groups of a unit.
    is_main = split.groups == split.main_groups(corpus)
    nodes = np.flatnonzero(is_large[network.units] & is_main & (camps != NO_CAMP))
    return pl.DataFrame(
        {
            "unit": corpus.units["name"].gather(network.units[nodes]),
            "speaker": corpus.speakers["speaker"].gather(nodes),
            "camp": camps[nodes],
        }
    )


def _by_partners(network: Network, camps: Camps) -> Camps:
    """The camp that each speaker's own links point to, beyond chance, given everyone else's."""
    members = (camps[:, None] == np.arange(camps.max() + 1)).astype(np.float64)
    sent, received, signs = network.chance.sent, network.chance.received, network.chance.signs
    expected = -2 * (sent.multiply(received) @ signs)[:, None] * members
    for one, other in ((sent, received), (received, sent)):
        expected += one @ (signs[:, None] * (other.T @ members))
    best = np.argmin(network.adjacency @ members - expected, axis=1)
    return np.where(network.degrees > 0, best, NO_CAMP).astype(np.int8)


def alignment_table(
    sides: pl.LazyFrame, units: pl.LazyFrame, context: Context
) -> pl.DataFrame | None:
    """A row for each two units with enough speakers in common. None if there is no such pair."""
    large = units.filter(pl.col("speakers") >= FEWEST_SHARED)
    ranked = large.sort(-pl.col("speakers").cast(pl.Int64), "unit").select("unit").collect()["unit"]
    if len(ranked) < 2:
        return None
    names = ranked.head(MOST_UNITS).sort()
    pairs, counts = _cross_tables(
        sides.filter(pl.col("unit").is_in(names.implode())).collect(), names
    )
    if not len(counts):
        return None
    if len(ranked) > MOST_UNITS:
        context.note(f"alignment compares the {MOST_UNITS} units with the most speakers")
    has_two = counts[:, :2, :2].sum(axis=(1, 2)) == counts.sum(axis=(1, 2))
    with np.errstate(divide="ignore", invalid="ignore"):
        scores = np.where(has_two, _phi(counts[:, :2, :2]), np.nan)
        scores[:, ~has_two] = _cramers_v(counts[~has_two])
    scores = scores.round(_PLACES) + 0.0
    pairing = pl.Series(np.where(scores[0] < 0, "A=B B=A", "A=A B=B"))
    if not has_two.all():
        pairing.scatter(np.flatnonzero(~has_two), list(map(_best_pairing, counts[~has_two])))
    table = pl.DataFrame(
        {
            "unit": names.gather(pairs[0]),
            "other_unit": names.gather(pairs[1]),
            "shared_speakers": counts.sum(axis=(1, 2)).astype(np.uint32),
            **dict(zip(("agreement", "agreement_low", "agreement_high"), scores, strict=True)),
            "pairing": pairing,
        },
        nan_to_null=True,
    )
    is_known = pl.col("agreement").is_not_null()
    table = table.with_columns(pl.when(is_known).then("pairing").name.keep())
    return table.sort("shared_speakers", descending=True, maintain_order=True)


def _cross_tables(sides: pl.DataFrame, units: pl.Series) -> tuple[np.ndarray, Floats]:
    """The pairs of units, and for each the shared speakers counted by their side in both."""
    sides = sides.filter(pl.col("speaker").is_duplicated())
    camps = sides["camp"].to_numpy()
    width = int(camps.max(initial=1)) + 1
    rows = sides["speaker"].rank("dense").to_numpy()
    columns = sides["unit"].cast(pl.Enum(units)).to_physical().cast(pl.Int64).to_numpy() * width
    shape = rows.max(initial=0) + 1, len(units) * width
    members = csr_array((np.ones(len(rows)), (rows, columns + camps)), shape=shape)
    counts = (members.T @ members).toarray().reshape(len(units), width, len(units), width)
    pairs = np.array(np.nonzero(np.triu(counts.sum(axis=(1, 3)) >= FEWEST_SHARED, 1)))
    return pairs, counts[pairs[0], :, pairs[1], :]


def _phi(counts: Floats) -> Floats:
    """The correlation of two sides with two, and its interval, which is even on Fisher's scale."""
    phi = _correlation(counts)[0]
    # Half a speaker in each cell keeps the interval open where a cell is empty.
    centre, error = _correlation(counts + 0.5)
    reach = -ndtri(_TAIL) * error / (1 - centre**2)
    low, high = np.arctanh(np.sort([centre, phi.clip(-1, 1)], axis=0))
    return np.where(np.isnan(phi), np.nan, [phi, np.tanh(low - reach), np.tanh(high + reach)])


def _correlation(counts: Floats) -> tuple[Floats, Floats]:
    """For tables of two by two, the correlation and its standard error by the delta method."""
    total = counts.sum(axis=(1, 2), keepdims=True)
    shares = counts / total
    rows, columns = shares.sum(axis=2, keepdims=True), shares.sum(axis=1, keepdims=True)
    # Each side's standard score.
    one = np.sqrt(rows[:, ::-1] / rows) * [[1], [-1]]
    other = np.sqrt(columns[:, :, ::-1] / columns) * [1, -1]
    phi = (shares * one * other).sum(axis=(1, 2), keepdims=True)
    influence = one * other - phi * (one**2 + other**2) / 2
    return phi.ravel(), np.sqrt((shares * influence**2 / total).sum(axis=(1, 2)))


def _cramers_v(counts: Floats) -> Floats:
    """The association of any numbers of sides, less what chance gives, and its interval."""
    rows, columns, total = counts.sum(axis=2), counts.sum(axis=1), counts.sum(axis=(1, 2))
    expected = rows[:, :, None] * columns[:, None, :] / total[:, None, None]
    chi_square = np.nansum((counts - expected) ** 2 / expected, axis=(1, 2))
    sizes = np.array([(rows > 0).sum(axis=1), (columns > 0).sum(axis=1)]) - 1
    freedom = sizes.prod(axis=0)
    below = chdtr(freedom, chi_square)
    low, high = (
        np.where(below > level, chndtrinc(chi_square, freedom, level), 0)
        for level in (1 - _TAIL, _TAIL)
    )
    beyond_chance = np.array([chi_square - freedom, low, high]).clip(0)
    scale = np.where(freedom > 0, total * sizes.min(axis=0), np.nan)
    return np.asarray(np.sqrt(beyond_chance / scale).clip(0, 1))


def _best_pairing(counts: Floats) -> str:
    """Such as "A=C B=A": the sides of one unit, each with the side of the other that it is."""
    from scipy.optimize import linear_sum_assignment

    rows, columns = linear_sum_assignment(counts, maximize=True)
    return " ".join(
        f"{SIDE_NAMES[row]}={SIDE_NAMES[column]}"
        for row, column in zip(rows, columns, strict=True)
        if counts[row, column]
    )
