"""The probability that each side is right, whether each unit has camps, and its polarisation."""

from typing import Any

import numpy as np
import polars as pl

from stanceframe import Assessment, Assessor, Context, Floats, Interactions, Split
from stanceframe.inference import START_LOG_ODDS, BeliefModel, link_strengths, polarisation
from stanceframe_sides.cone import measure_cones
from stanceframe_sides.labelling import conflicts, suggestions
from stanceframe_sides.more_camps import as_two_sides, with_more_camps
from stanceframe_sides.verdict import Camps, corrected

# Beliefs take partners as independent and every speaker as of one camp or the other. So their
# log-odds are multiplied by the first number, and nobody is surer than the second.
_TEMPER, _SUREST = 0.7, 0.98
# A link that follows the camps a share s beyond chance has log-odds of about twice s.
_LOG_ODDS_PER_SCORE = 2.0
_PLACES = 4


class Calibrated(Assessor):
    def assess(self, interactions: Interactions, split: Split, context: Context) -> Assessment:
        network = interactions.network
        cones = measure_cones(interactions.corpus, split)
        camps = Camps.test(interactions, split, context)
        score, low, high = (each.round(_PLACES) for each in polarisation(camps.first, network))
        # Held-out sides rest on fewer links, so the polarisation tells better what a link is worth.
        strengths = np.fmax(link_strengths(camps.first), _LOG_ODDS_PER_SCORE * score)
        beliefs = _beliefs(interactions, split, strengths, context)
        sureness = (2 * _SUREST - 1) * np.tanh(_TEMPER * (beliefs * split.sides).clip(0) / 2)
        credence = camps.credence
        for prior in split.priors:
            credence[prior.is_final] = 1
        confidence = 0.5 + 0.5 * sureness * credence[network.units]
        units: dict[str, Any] = {
            "camps": camps.verdicts,
            "p_value": camps.p_value,
            "polarisation": score,
            "polarisation_low": low,
            "polarisation_high": high,
            "stability": camps.first.value.round(_PLACES),
        }
        speakers = {"confidence": confidence.round(_PLACES), "log_odds": beliefs.round(_PLACES)}
        if split.camp_evidence is not None:
            speakers, units = with_more_camps(network, split, speakers, units, _SUREST)
            beliefs, credence = as_two_sides(network, split, beliefs, credence)
        speakers["confidence"][split.fixed] = 1
        speakers["confidence"][split.sides == 0] = np.nan
        tables = {"suggestions": suggestions(interactions, split, np.tanh(np.abs(beliefs) / 2))}
        tables |= conflicts(interactions, split, beliefs, credence, context)
        return Assessment(cones.speakers | speakers, cones.units | units, tables)

    def conclude(self, units: pl.LazyFrame, context: Context) -> pl.LazyFrame:
        return corrected(units)


def _beliefs(
    interactions: Interactions, split: Split, strengths: Floats, context: Context
) -> Floats:
    """Each speaker's log-odds of side A, given that the unit's main camps are as found."""
    network = interactions.network
    model, start = BeliefModel.of(network, strengths), START_LOG_ODDS * split.sides
    priors = np.sum([np.zeros(network.n_nodes), *(each.log_odds for each in split.priors)], axis=0)
    beliefs = model.beliefs(priors + model.anchors(start), start, context)
    for prior in split.priors:
        beliefs = np.where(prior.is_final[network.units], prior.log_odds, beliefs)
    return beliefs
