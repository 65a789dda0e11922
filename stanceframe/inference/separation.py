"""How far held-out links keep each two camps apart.

The gap between two camps is half the log of an odds ratio: the weight within each against the
weight across, each as a multiple of chance. It is 0 for two halves of one camp.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from stanceframe.data.arrays import Floats, Ints, Mask
from stanceframe.data.network import Network
from stanceframe.data.sides import NO_CAMP, Camps
from stanceframe.inference.blocks import PSEUDO_WEIGHT, gain_over_chance
from stanceframe.inference.held_out import Agreement, Fold, fold_overlap
from stanceframe.inference.partition import sampled
from stanceframe.inference.residuals import FOLDS

# Two camps are apart if their gap is this many standard errors wide.
_CLEAR_Z = 3.0
# A smaller share of the first divide's gap marks a faction within a camp.
_LEAST_GAP = 0.72
# A smaller share of the speakers is a clique.
_LEAST_SPEAKERS = 0.02
# A group cuts across the first divide if it has this share of its weight on each side, and the
# gap between the two parts is above this share of the whole divide's by so many errors.
_STRADDLING_WEIGHT, _STRADDLING_GAP, _STRADDLING_ERRORS = 0.25, 0.3, 2
# One more camp must improve the fit by this share.
_LEAST_GAIN = 0.02
_HOSTILE, _FRIENDLY = 0, 1


@dataclass(frozen=True, eq=False)
class Separation:
    """Held-out weight between cells: a cell is one camp's part on one side of the first divide."""

    network: Network
    # The units that are tested, which the other arrays follow.
    units: Ints
    # Units by signs of link by cells by cells, in typical weights.
    seen: Floats
    expected: Floats
    # The sum of the squared weights, for each unit and sign.
    squares: Floats
    # Units by camps, summed over the folds.
    speakers: Floats
    # For each node of the network, the weight that the camps explain, and the most that they could.
    explained: Floats
    explicable: Floats

    @classmethod
    def empty(cls, network: Network, wanted: Mask, count: int) -> Self:
        units = np.flatnonzero(wanted)
        seen, expected = np.zeros((2, len(units), 2, 2 * count, 2 * count))
        totals = np.zeros((len(units), 2)), np.zeros((len(units), count))
        return cls(network, units, seen, expected, *totals, *np.zeros((2, network.n_nodes)))

    def add(self, fold: Fold, camps: Camps, sides: Mask) -> None:
        """Count the pairs of `fold`, from which neither `camps` nor `sides` were found."""
        network, width = self.network, self.seen.shape[-1]
        rows = sampled(network, fold.active)
        rows = rows[camps[rows] != NO_CAMP]
        # Those who have no camp fill one more cell, which is dropped.
        cells = np.where(camps == NO_CAMP, np.int8(width), 2 * camps + sides)
        seen, squares = _seen(network, fold, rows, cells, width)
        expected = _expected(network, fold, rows, cells, width)
        places = np.searchsorted(self.units, network.units[rows])
        for total, own in ((self.seen, seen), (self.expected, expected)):
            np.add.at(total.swapaxes(1, 2), (places, cells[rows]), own)
        np.add.at(self.squares, places, squares)
        np.add.at(self.speakers, (places, camps[rows]), 1)

        is_own = (np.arange(width) // 2 == camps[rows, None])[:, None]
        within, by_chance = ((each * is_own).sum(axis=2).T for each in (seen, expected))
        self.explained[rows] += (within - by_chance)[_FRIENDLY] - (within - by_chance)[_HOSTILE]
        across = expected[:, _FRIENDLY].sum(axis=1) - by_chance[_FRIENDLY]
        self.explicable[rows] += across + by_chance[_HOSTILE]

    @property
    def agreement(self) -> Agreement:
        """1 where friendly links stay within camps and hostile ones never do, and 0 at chance."""
        widen = fold_overlap(self.network)
        return Agreement.of(self.network, self.explained, self.explicable, widen)

    @property
    def fit(self) -> Floats:
        """For each unit of the network, the camps' gain in log-likelihood over chance."""
        return self._fit("ulasbt->ulab")

    @property
    def fit_of_two(self) -> Floats:
        return self._fit("ulasbt->ulst")

    @property
    def z(self) -> Floats:
        """For each unit of the network, camps by camps: the gaps in standard errors."""
        gaps, errors = self._between_camps
        return self._by_unit(gaps / errors)

    @property
    def are_apart(self) -> Mask:
        """For each unit of the network, whether each two camps are apart."""
        return _least_of_pairs(self.z) >= _CLEAR_Z

    @property
    def shows_camps(self) -> Mask:
        """For each unit of the network, whether any two camps are apart."""
        return np.asarray(self.z.max(axis=(1, 2)) >= _CLEAR_Z)

    @property
    def are_camps(self) -> Mask:
        """For each unit of the network, whether all groups are camps as much as the first two."""
        divide = self._gaps("ulasbt->ulst")[0][:, 0, 1]
        are_wide = _least_of_pairs(self._between_camps[0]) >= _LEAST_GAP * divide
        are_large = self.speakers.min(axis=1) >= _LEAST_SPEAKERS * self.speakers.sum(axis=1)
        inner, errors = (each[..., 0, 1] for each in self._gaps("ulasat->ulast"))
        parts = self._summed(self.seen, "ulasbt->uas")
        straddles = parts.min(axis=2) >= _STRADDLING_WEIGHT * parts.sum(axis=2)
        straddles &= inner - _STRADDLING_ERRORS * errors > _STRADDLING_GAP * divide[:, None]
        passed = self._by_unit(are_wide & are_large & ~straddles.any(axis=1)) > 0
        return np.asarray(passed & self.are_apart & self.beats(self.fit_of_two))

    def beats(self, fit: Floats) -> Mask:
        return self.fit > fit * (1 + _LEAST_GAIN)

    @cached_property
    def _between_camps(self) -> tuple[Floats, Floats]:
        return self._gaps("ulasbt->ulab")

    def _summed(self, weights: Floats, subscripts: str) -> Floats:
        """The subscripts are unit, layer, and the camp and side of each end."""
        count = self.speakers.shape[1]
        return np.asarray(np.einsum(subscripts, weights.reshape(-1, 2, count, 2, count, 2)))

    def _tables(self, subscripts: str) -> list[Floats]:
        """The weights seen and expected, each made symmetric."""
        tables = (self._summed(each, subscripts) for each in (self.seen, self.expected))
        return [(each + each.swapaxes(-1, -2)) / 2 + PSEUDO_WEIGHT for each in tables]

    def _fit(self, subscripts: str) -> Floats:
        return self._by_unit(gain_over_chance(*self._tables(subscripts)).sum(axis=(1, 2, 3)))

    def _gaps(self, subscripts: str) -> tuple[Floats, Floats]:
        """The gaps within the last two dimensions, and their errors, from both signs of link."""
        seen, expected = self._tables(subscripts)
        rates = np.log(seen / expected)
        gaps = _mean_within(rates) - rates
        gaps[:, _HOSTILE] *= -1
        # Uneven weights are worth fewer links. A link within a group was counted at both ends.
        worth = self.seen.sum(axis=(2, 3)) / self.squares.clip(np.finfo(float).tiny)
        worth /= fold_overlap(self.network)[self.units, None] ** 2
        worth = np.expand_dims(worth, tuple(range(2, seen.ndim)))
        precisions = worth / (_mean_within(1 / seen) + 1 / seen)
        precision = precisions.sum(axis=1).clip(np.finfo(float).tiny)
        return (gaps * precisions).sum(axis=1) / precision, precision**-0.5

    def _by_unit(self, values: Floats | Mask) -> Floats:
        whole = np.zeros((self.network.n_units, *values.shape[1:]))
        whole[self.units] = values
        return whole


def _mean_within(values: Floats) -> Floats:
    within = values.diagonal(axis1=-2, axis2=-1)
    return (within[..., None] + within[..., None, :]) / 2


def _least_of_pairs(values: Floats) -> Floats:
    one, other = np.triu_indices(values.shape[1], 1)
    return np.asarray(values[:, one, other].min(axis=1))


def _seen(
    network: Network, fold: Fold, rows: Ints, cells: Camps, width: int
) -> tuple[Floats, Floats]:
    """Held-out weights, as `rows` by signs by cells, and their squares, as `rows` by signs."""
    links = network.adjacency[rows].tocoo()
    held = np.flatnonzero(fold.colours[links.col] == fold.partners(fold.colours[rows])[links.row])
    row, weights = links.row[held].astype(np.int64), links.data[held]
    layers = 2 * row + (weights < 0)
    weights = np.abs(weights) / network.typical_weights[network.units[rows]][row]
    places = layers * (width + 1) + cells[links.col[held]]
    seen = np.bincount(places, weights, 2 * len(rows) * (width + 1)).reshape(-1, 2, width + 1)
    squares = np.bincount(layers, weights**2, 2 * len(rows)).reshape(-1, 2)
    return seen[..., :width].astype(np.float64), squares.astype(np.float64)


def _expected(network: Network, fold: Fold, rows: Ints, cells: Camps, width: int) -> Floats:
    """What chance gives on the same pairs, as `rows` by signs by cells."""
    chance, colours = network.chance, fold.colours
    sent, received = chance.sent[rows], chance.received[rows]
    row = np.repeat(np.arange(len(rows)), np.diff(sent.indptr))
    blocks, block = np.unique(sent.indices, return_inverse=True)
    # Each block's sums by colour and cell. The blocks that no row is in share one last place.
    numbers = np.full(len(chance.signs), len(blocks))
    numbers[blocks] = np.arange(len(blocks))
    kinds = np.repeat(colours.astype(np.int16) * (width + 1) + cells, np.diff(chance.sent.indptr))
    shape = len(blocks) + 1, FOLDS, width + 1
    places = numbers[chance.sent.indices] * (FOLDS * (width + 1)) + kinds
    partners = fold.partners(colours[rows])[row]
    entries = np.zeros((len(row), width + 1))
    for own, others in ((sent, chance.received), (received, chance.sent)):
        sums = np.bincount(places, others.data, np.prod(shape)).reshape(shape)
        entries += own.data[:, None] * sums[block, partners]
    loops = 2 * sent.data * received.data * (partners == colours[rows][row])
    entries[np.arange(len(row)), cells[rows][row]] -= loops
    expected = np.zeros((len(rows), 2, width))
    np.add.at(expected, (row, (chance.signs[sent.indices] < 0).astype(np.int8)), entries[:, :width])
    return np.asarray(expected.clip(0) / network.typical_weights[network.units[rows], None, None])
