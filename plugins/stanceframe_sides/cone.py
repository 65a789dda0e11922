"""STEM's measure of confidence: how tightly the vectors of each side bunch."""

import numpy as np

from stanceframe import Assessment, Assessor, Context, Corpus, Interactions, Split
from stanceframe.toolkit import cone_distances


class Cone(Assessor):
    def assess(self, interactions: Interactions, split: Split, context: Context) -> Assessment:
        if split.vectors is None and split.solved.any():
            context.note("cone distances are empty, as the solver gave no vectors")
        return measure_cones(interactions.corpus, split)


def measure_cones(corpus: Corpus, split: Split) -> Assessment:
    """Each core vector's cosine distance from its side's mean.

    A unit's diameter is the largest of them, which is how STEM's Table 1 measures a cone.
    """
    distances = np.full(corpus.speakers.height, np.nan)
    diameters = np.full(corpus.units.height, np.nan)
    members = np.flatnonzero(split.in_core & (split.sides != 0))
    if split.vectors is not None and len(members):
        distances[members] = cone_distances(
            split.vectors[members], split.groups[members], split.sides[members]
        )
        units = corpus.speakers["unit"].to_numpy()[members]
        np.fmax.at(diameters, units, distances[members])
    return Assessment({"cone_distance": distances}, {"cone_diameter": diameters})
