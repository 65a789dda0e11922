"""Learn whether each kind of link joins opponents or allies, and how much it tells.

The clearest family of links is read by which sign predicts held-out pairs. The sides that it gives
then measure the other kinds, so that a noisy kind gets a weak weight.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
import polars as pl

from stanceframe import Context, Floats, Interactions, Mask
from stanceframe.inference import Agreement, agreement_with, find_axes, held_out_agreement

Reading = Literal["support", "oppose", "ignore"]

# Kinds whose meaning is known, and the log-odds that such a link crosses sides.
_KNOWN = {"repost": -2.0, "like": -2.0, "follow": -2.0, "positive": -2.0, "negative": 2.0}
# What the others mean where the data cannot tell.
_RESPONSES, _RESPONSE_WEIGHT, _OTHER_WEIGHT = ("reply", "quote"), 1.0, -0.5
USUAL_KINDS = (*_KNOWN, *_RESPONSES, "mention", "link")
_SIGNS = {"oppose": 1.0, "support": -1.0, "ignore": 0.0}
# A family shows camps if its agreement is above `_LEAST_AGREEMENT` by enough standard errors. Any
# talk has a little agreement among allies, from cliques and subthreads.
_LEAST_AGREEMENT, _CORPUS_ERRORS, _UNIT_ERRORS = 0.08, 2.5, 6.0
# Above this z-score, both readings are certain, and only their agreement tells them apart.
_CERTAIN_Z = 10.0
# To turn a kind's usual reading, it must also show camps within runs of this many posts.
_STRETCH_POSTS = 30
# How far a kind's agreement in one unit may be from what was expected, and its greatest size.
_SPREAD, _MOST_AGREEMENT = 0.3, 0.9
# A kind that the user or the platform has given a meaning keeps at least this weight.
_LEAST_WEIGHT = 0.05


@dataclass(frozen=True, eq=False)
class Meanings:
    """Units by kinds: the log-odds that a link crosses sides, and whether the data gave them."""

    kinds: list[str]
    weights: Floats
    from_data: Mask
    # For each kind, the sign that the data may not change, or NaN.
    signs: Floats

    @classmethod
    def expected(
        cls,
        links: Interactions,
        told: Mapping[str, Reading],
        learnt: Mapping[str, float],
    ) -> Self:
        """What each kind means before these links are looked at."""
        kinds = links.kinds[0]
        weights = np.array([learnt.get(kind, _usual_weight(kind)) for kind in kinds])
        signs = np.array([np.sign(_KNOWN.get(kind, np.nan)) for kind in kinds])
        signs = np.array(
            [_SIGNS[told[k]] if k in told else signs[at] for at, k in enumerate(kinds)]
        )
        rows = links.corpus.units.height, 1
        return cls(
            kinds,
            np.tile(_signed(weights, signs, np.abs(weights)), rows),
            np.tile([kind in learnt for kind in kinds], rows),
            signs,
        )

    @staticmethod
    def can_learn(kinds: pl.Series, told: Mapping[str, Reading]) -> bool:
        return not kinds.is_in([*_KNOWN, *told]).all()

    def learn(self, links: Interactions, context: Context, *, whole_corpus: bool = False) -> Self:
        """The meanings in the light of `links`, whose weights are their sizes."""
        present = links.total_by_kind() * (self.weights != 0) > 0
        families = [each for each in self._families() if present[:, each].any()]
        weights, from_data = self.weights.copy(), self.from_data.copy()
        is_open = np.isnan(self.signs)
        errors = _CORPUS_ERRORS if whole_corpus else _UNIT_ERRORS
        margins = np.full((len(families), len(weights)), -np.inf)
        for place, family in enumerate(families):
            # One kind of known meaning has nothing to be weighed against.
            wanted = (present.sum(axis=1) > 1) | present[:, is_open].any(axis=1)
            wanted &= present[:, family].any(axis=1)
            if not wanted.any():
                continue
            as_expected, reversed_ = self._test(links, family, wanted, context)
            kept, turned = (_margin(each, errors) for each in (as_expected, reversed_))
            turns = is_open[family].all() & (turned > np.maximum(kept, 0))
            turns &= reversed_.z > np.minimum(as_expected.z, _CERTAIN_Z)
            if turns.any() and links.table["post"].is_not_null().any():
                in_stretches = self._test(_in_stretches(links), family, turns, context)[1]
                turns &= _margin(in_stretches, _CORPUS_ERRORS) > 0
            margins[place] = np.where(turns, turned, kept)
            weights[np.ix_(turns, family)] *= -1
            from_data[np.ix_(margins[place] > 0, family & is_open)] = True
        learnt = type(self)(self.kinds, weights, from_data, self.signs)
        if not families:
            return learnt
        # A family of known meaning leads wherever it shows camps.
        ranks = (
            margins + (margins > 0) * np.array([~is_open[each].any() for each in families])[:, None]
        )
        leaders = np.array(families)[ranks.argmax(axis=0)] & (ranks.max(axis=0) > 0)[:, None]
        led = present & ~leaders & leaders.any(axis=1, keepdims=True)
        return learnt._taught(links, leaders, led, context) if led.any() else learnt

    def of_links(self, links: Interactions) -> Floats:
        """For each link, the weight of its kind in its unit."""
        return self.weights.ravel()[links.kinds[1]]

    def table(self, links: Interactions, told: Mapping[str, Reading]) -> pl.DataFrame:
        """As `Interactions.readings`."""
        counts = links.total_by_kind()
        cells = np.nonzero(counts)
        kinds = pl.Series(self.kinds, dtype=pl.String).gather(cells[1])
        deciders = np.where(kinds.is_in(list(told)), 2, self.from_data[cells])
        return pl.DataFrame(
            {
                "unit": pl.Series(cells[0], dtype=pl.UInt32),
                "kind": kinds,
                "count": counts[cells].astype(np.int64),
                "weight": self.weights[cells],
                "decided_by": pl.Series(["default", "data", "user"]).gather(deciders),
            }
        )

    def _families(self) -> list[Mask]:
        """The two signs of a signed network, replies with quotes, and each other kind alone."""
        signed = np.isin(self.kinds, ("positive", "negative"))
        responses = np.isin(self.kinds, _RESPONSES) & np.isnan(self.signs)
        return [signed, responses, *np.eye(len(self.kinds), dtype=np.bool_)[~signed & ~responses]]

    def _only(self, links: Interactions, chosen: Mask) -> Interactions:
        """The links in the `chosen` units and kinds, with their signs."""
        weights = (self.weights * chosen).ravel()[links.kinds[1]] * links.weights
        return links.with_weights(weights).filter(weights != 0)

    def _test(
        self, links: Interactions, family: Mask, wanted: Mask, context: Context
    ) -> tuple[Agreement, Agreement]:
        network = self._only(links, np.outer(wanted, family)).beyond_chance()
        seeds = links.corpus.unit_seeds(context.seed)
        first, last = held_out_agreement(network, network, seeds, context, (0, -1))
        return first, last.reversed()

    def _taught(self, links: Interactions, leaders: Mask, led: Mask, context: Context) -> Self:
        seeds = links.corpus.unit_seeds(context.seed)
        sides = find_axes(self._only(links, leaders).network, seeds, context)[:, 0]
        weights, from_data = self.weights.copy(), self.from_data.copy()
        for kind in np.flatnonzero(led.any(axis=0)):
            own = links.filter(links.kinds[1] % len(self.kinds) == kind)
            found = agreement_with(own.beyond_chance(by_thread=False), sides)
            expected = np.tanh(self.weights[:, kind] / 2)
            share = np.nan_to_num(_SPREAD**2 / (_SPREAD**2 + found.error**2)) * led[:, kind]
            crossing = expected + share * np.nan_to_num(found.value - expected)
            taught = 2 * np.arctanh(crossing.clip(-_MOST_AGREEMENT, _MOST_AGREEMENT))
            taught = _signed(taught, self.signs[kind], _LEAST_WEIGHT)
            weights[:, kind] = np.where(led[:, kind], taught, weights[:, kind])
            from_data[:, kind] |= (share > 0.5) & np.isnan(self.signs[kind])
        return type(self)(self.kinds, weights, from_data, self.signs)


def _in_stretches(links: Interactions) -> Interactions:
    """With each stretch of a thread as a thread: those who post at one time are not thus allies."""
    stretch = pl.col("post").rank("dense").over("unit", "thread") // _STRETCH_POSTS
    number = pl.when(pl.col("thread").is_not_null()).then(
        pl.struct("thread", stretch).rank("dense")
    )
    places = pl.DataFrame(
        {"unit": links.units, "thread": links.threads, "post": links.table["post"]}
    )
    return replace(links, table=links.table.with_columns(places.select(thread=number)))


def _usual_weight(kind: str) -> float:
    return _KNOWN.get(kind, _RESPONSE_WEIGHT if kind in _RESPONSES else _OTHER_WEIGHT)


def _signed(weights: Floats, signs: Floats, least: Floats | float) -> Floats:
    """`weights`, held to `signs` where those are given."""
    return np.where(np.isnan(signs), weights, signs * np.maximum(weights * signs, least))


def _margin(agreement: Agreement, errors: float) -> Floats:
    margin = agreement.value - errors * agreement.error - _LEAST_AGREEMENT
    return np.asarray(np.nan_to_num(margin, nan=-1))
