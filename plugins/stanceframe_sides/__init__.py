"""Priors about speakers, assessors that say how far to trust the sides, and labelers."""

from stanceframe import Descriptor, hookimpl


@hookimpl
def stanceframe_components() -> list[Descriptor]:
    return [
        Descriptor(
            "assessor",
            "cone",
            "stanceframe_sides.cone:Cone",
            "Distances from the centres of the two cones.",
        ),
        Descriptor(
            "assessor",
            "calibrated",
            "stanceframe_sides.calibrated:Calibrated",
            "The probability that each side is right, the verdict on camps, and polarisation.",
        ),
        Descriptor(
            "prior",
            "history",
            "stanceframe_sides.priors.history:History",
            "A speaker's leaning in the other units, as far as this unit follows it.",
        ),
        Descriptor(
            "prior",
            "majority",
            "stanceframe_sides.priors.majority:Majority",
            "Someone of whom little is known is more likely on the larger side.",
        ),
        Descriptor(
            "prior",
            "words",
            "stanceframe_sides.priors.words:Words",
            "Which side uses the same words as the speaker.",
            needs=("text",),
        ),
        Descriptor(
            "prior",
            "seeds",
            "stanceframe_sides.priors.seeds:Seeds",
            "Holds a few labelled speakers fixed, and lets them choose the divide.",
        ),
        Descriptor(
            "prior",
            "scores",
            "stanceframe_sides.priors.scores:Scores",
            "Another system's predictions, trusted as far as the links bear them out.",
            needs=("solve",),
        ),
        Descriptor("labeler", "none", "stanceframe_sides.labelers:Abstain", "Names no side."),
        Descriptor(
            "labeler",
            "op",
            "stanceframe_sides.labelers:Opener",
            "Calls the side of the opening post pro.",
        ),
        Descriptor(
            "labeler",
            "seeds",
            "stanceframe_sides.seeds:Seeds",
            "Names the sides from a few known speakers or posts.",
        ),
    ]
