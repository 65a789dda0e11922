"""`prior=seeds`: labelled speakers are held fixed, and choose among several divides."""

import numpy as np

from stanceframe import Context, Floats, Interactions, Prior, PriorScores
from stanceframe_sides.divides import better_divides
from stanceframe_sides.more_camps import numbered_stances
from stanceframe_sides.seeds import SeedFile
from stanceframe_sides.stance_table import two_signs

# Labels tell which side is which once they lead by this share of one sure speaker's label.
_LEAST_LEAD = 0.2
# The divide that was found gives way once the labels make it less likely than this.
_LEAST_CHANCE = 0.02


class Seeds(SeedFile, Prior):
    def score(self, interactions: Interactions, beliefs: Floats, context: Context) -> PriorScores:
        network, seeds = interactions.network, self._seeds_in(interactions.corpus, context)
        labels = np.zeros(len(beliefs))
        labels[seeds["node"].to_numpy()] = two_signs(seeds).to_numpy()
        fixed = labels != 0
        log_odds, is_final = better_divides(interactions, labels, beliefs, context, _LEAST_CHANCE)
        lead = np.abs(network.total(labels * np.tanh(beliefs / 2)))
        is_guess = (network.total(fixed) > 0) & (lead < _LEAST_LEAD) & ~is_final
        context.note(
            "units whose names may be the wrong way round; label a few more sure speakers",
            int(is_guess.sum()) if context.sides == 2 else 0,
        )
        values, camps = np.where(fixed, labels, log_odds), numbered_stances(seeds, len(beliefs))
        return PriorScores(values, fixed, self._table.is_polar, is_final=is_final, camps=camps)
