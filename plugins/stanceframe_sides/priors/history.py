"""`prior=history`: the divide that runs through all units, and where each speaker is on it."""

from copy import copy
from typing import Self

import numpy as np
import polars as pl
from scipy.sparse import coo_array

from stanceframe import Context, Corpus, Floats, Interactions, Ints, Prior, PriorScores, Sides
from stanceframe.inference import Chance, Network, find_axes, summed
from stanceframe.toolkit import component_labels, offsets_of

# A leaning is shrunk as if the speaker also had this many ordinary links that point nowhere.
_NEUTRAL_LINKS = 30
# However steady elsewhere, about one speaker in thirteen breaks ranks on a given question.
_MOST_LOG_ODDS = 2.5
# Below this share of a speaker's weight, what is left for the other units is rounding error.
_ROUNDING = 1e-5


class History(Prior):
    """All units are solved as one graph. A unit then gets each speaker's links in the others."""

    # For each `person` of several units or with a link to one: their `side` from -1 to 1, and the
    # `pull` and `strength` of all their links.
    _people: pl.DataFrame | None = None
    _neutral_weight = 0.0

    def summarize(self, corpus: Corpus, context: Context) -> pl.DataFrame:
        """A row for each link, and a row of no weight for each speaker."""
        people = _people_of(corpus)
        speakers = pl.DataFrame({"source": people})
        if context.units == 1:
            return speakers.clear()
        built = context.build(corpus)
        # In order of unit, the sums in `gather` are the same however the batches are cut.
        links = _links(built, people)[np.argsort(built.units, kind="stable")]
        return pl.concat([speakers, links], how="diagonal")

    def gather(self, table: pl.DataFrame, context: Context) -> Self:
        if table.is_empty():
            return self
        present = table.filter(pl.col("target").is_null())["source"]
        returning = present.filter(present.is_duplicated()).unique().implode()
        links = table.drop_nulls("target").filter(
            pl.col("source").is_in(returning) | pl.col("target").is_in(returning)
        )
        if links.is_empty():
            return self
        people, sources, targets, offsets = _numbered(links)
        weights, blocks = links["weight"].to_numpy().astype(np.float64), _dense(links["block"])
        ends = len(people), sources, targets, weights
        network = Network(summed(*ends), offsets, Chance.undirected(*ends, blocks))
        seeds = np.full(network.n_units, context.seed, np.uint64)
        sides = np.tanh(find_axes(network, seeds, context, 2)[:, 0])
        # The hubs decide which end is positive. Under a lower power, allies would tie by design.
        sides *= np.where(network.total(sides * network.degrees**4.0) < 0, -1, 1)[network.units]
        pulls, strengths = _pulls(sides, sources, targets, weights, blocks)
        fitted = copy(self)
        fitted._people = pl.DataFrame(
            {"person": people, "side": sides, "pull": pulls, "strength": strengths}
        )
        fitted._neutral_weight = _NEUTRAL_LINKS * float(np.abs(weights).mean())
        return fitted

    def applies(self, interactions: Interactions, sides: Sides) -> bool:
        return self._people is not None

    def score(self, interactions: Interactions, beliefs: Floats, context: Context) -> PriorScores:
        if self._people is None:
            return PriorScores(np.zeros(len(beliefs)))
        people = _people_of(interactions.corpus)
        known = people.to_frame("person").join(
            self._people, "person", "left", maintain_order="left"
        )
        sides, pulls, strengths = known.fill_null(0).select("side", "pull", "strength").to_numpy().T
        links = _links(interactions, people)
        ends = interactions.sources.astype(np.int64), interactions.targets.astype(np.int64)
        weights = links["weight"].to_numpy().astype(np.float64)
        own_pulls, own_strengths = _pulls(sides, *ends, weights, _dense(links["block"]))
        elsewhere = strengths - own_strengths
        leanings = (pulls - own_pulls) / (elsewhere.clip(0) + self._neutral_weight)
        return PriorScores(
            (leanings * (elsewhere > _ROUNDING * strengths)).round(5),
            is_shared=True,
            most_log_odds=_MOST_LOG_ODDS,
        )


def _people_of(corpus: Corpus) -> pl.Series:
    return corpus.speakers["speaker"].hash()


def _links(interactions: Interactions, people: pl.Series) -> pl.DataFrame:
    """The links, with numbers for their ends and blocks that hold across batches."""
    corpus = interactions.corpus
    threads = corpus.conversation_ids.hash().gather(interactions.threads).fill_null(0).to_numpy()
    in_thread = interactions.blocks != interactions.kinds[1]
    return pl.DataFrame(
        {
            "source": people.gather(interactions.sources),
            "target": people.gather(interactions.targets),
            "weight": interactions.weights.astype(np.float32),
            "block": corpus.unit_seeds(0)[interactions.units] ^ (threads * in_thread),
        }
    )


def _dense(keys: pl.Series) -> Ints:
    """Number the distinct keys from 0, in order of first appearance."""
    distinct = keys.unique(maintain_order=True).to_frame("key").with_row_index()
    numbered = keys.to_frame("key").join(distinct, "key", maintain_order="left")
    return numbered["index"].cast(pl.Int64).to_numpy()


def _numbered(links: pl.DataFrame) -> tuple[pl.Series, Ints, Ints, Ints]:
    """The people, each community together; each link's ends among them; where each one starts."""
    ends = pl.concat([links["source"], links["target"]])
    people, numbers = ends.unique(maintain_order=True), _dense(ends).reshape(2, -1)
    joins = coo_array((np.ones(links.height, np.bool_), tuple(numbers)), (len(people),) * 2)
    communities = component_labels(joins.tocsr())
    order = np.argsort(communities, kind="stable")
    sources, targets = np.argsort(order)[numbers]
    return people.gather(order), sources, targets, offsets_of(np.bincount(communities))


def _pulls(
    sides: Floats, sources: Ints, targets: Ints, weights: Floats, blocks: Ints
) -> tuple[Floats, Floats]:
    """Where each speaker's links point, beyond who was there to link to, and their weight."""
    sizes = np.abs(weights)
    totals = np.bincount(blocks, sizes * (sides[sources] + sides[targets]))
    usual = (totals / (2 * np.bincount(blocks, sizes)).clip(np.finfo(float).tiny))[blocks]
    pulls, strengths = np.zeros((2, len(sides)))
    for own, other in ((sources, targets), (targets, sources)):
        pulls -= np.bincount(own, weights * (sides[other] - usual), len(sides))
        strengths += np.bincount(own, sizes, len(sides))
    return pulls, strengths
