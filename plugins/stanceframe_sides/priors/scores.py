"""`prior=scores`: another system's predictions for speakers or posts."""

from copy import copy
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
import polars as pl

from stanceframe import Context, Corpus, Floats, InputError, Interactions, Prior, PriorScores
from stanceframe.inference import Network, likeliest_weight, weight_likelihoods
from stanceframe_sides.divides import better_divides
from stanceframe_sides.stance_table import StanceTable, places_found, two_signs

# On a divide that scores chose, the log-odds of a typical speaker. No system is taken to be surer.
_TYPICAL_LOG_ODDS = 2.5
# Scores may be useless and cover many units, so another divide needs far more evidence than labels.
_LEAST_CHANCE = 1e-4


@dataclass
class Scores(Prior):
    file: Annotated[
        Path,
        "A table with `score` (positive is pro) or `stance`, and `speaker` or a post's `id`; "
        "`unit`, `topic` or `conversation_id` narrow a row.",
    ]

    @classmethod
    def example_options(cls, folder: Path) -> dict[str, Any]:
        (folder / "scores.csv").write_text("speaker,score\ncargo_bike,1.5\nhardware_shop,-0.5\n")
        return {"file": folder / "scores.csv"}

    def __post_init__(self) -> None:
        self._table = StanceTable.read(Path(self.file), scores=True)
        self._weight, self._spread = 1.0, 1.0

    def summarize(self, corpus: Corpus, context: Context) -> pl.DataFrame:
        """The rows that match, and what each unit says of the system's reliability."""
        interactions, matches = context.build(corpus), self._table.match(corpus)
        values = _by_speaker(matches, corpus)
        sides = context.solve(interactions).sides
        likelihoods = weight_likelihoods(interactions.network, values, sides, context)
        tables = places_found(matches), pl.DataFrame({"likelihoods": likelihoods})
        return pl.concat(tables, how="diagonal")

    def gather(self, table: pl.DataFrame, context: Context) -> Self:
        found = table.select("row", "place").drop_nulls("row")
        if found.is_empty():
            raise InputError(
                f"no row of {self.file} fits a speaker or post; spell them as the input does"
            )
        self._table.account_for(found, "scores", context, one_topic=False)
        fitted = copy(self)
        fitted._weight, fitted._spread = likeliest_weight(
            table["likelihoods"].drop_nulls().to_numpy()
        )
        return fitted

    def score(self, interactions: Interactions, beliefs: Floats, context: Context) -> PriorScores:
        corpus, is_stance = interactions.corpus, self._table.is_polar
        values = _by_speaker(self._table.match(corpus), corpus)
        network, signs = interactions.network, np.sign(values)
        leanings, is_final = better_divides(interactions, signs, beliefs, context, _LEAST_CHANCE)
        # Even the faintest noise would turn the groups that nothing else places.
        values = values * (self._weight > 0)
        values = np.where(is_final[network.units], _joined(network, leanings, signs), values)
        return PriorScores(
            values, None, is_stance, weight=self._weight, spread=self._spread, is_final=is_final
        )


def _by_speaker(matches: pl.DataFrame, corpus: Corpus) -> Floats:
    rows = matches.unique(["row", "node"], maintain_order=True)
    scores = (rows["score"] if "score" in rows else two_signs(rows)).to_numpy()
    nodes, speakers = rows["node"].to_numpy(), corpus.speakers.height
    # A system errs alike on one speaker's posts, so n of them count as the root of n.
    counts = np.bincount(nodes, minlength=speakers).clip(1)
    return np.asarray(np.bincount(nodes, scores, speakers) / np.sqrt(counts))


def _joined(network: Network, leanings: Floats, signs: Floats) -> Floats:
    """The log-odds of speakers' `leanings` on a divide and of their scores' `signs`, together.

    Noisy scores flatten the leanings that they fit, so only the order of those is kept.
    """
    units = network.units
    sizes = network.total(np.abs(leanings)) / np.diff(network.offsets).clip(1)
    log_odds = _TYPICAL_LOG_ODDS * leanings / np.where(sizes > 0, sizes, 1)[units]
    means = np.tanh(log_odds / 2) * np.abs(signs)
    reliability = network.total(means * signs) / network.total(means**2).clip(1)
    weights = 2 * np.arctanh(reliability.clip(0, np.tanh(_TYPICAL_LOG_ODDS / 2)))
    return np.asarray(log_odds + weights[units] * signs)
