"""Tells stanceframe about this package. Every command imports this file, so keep it light."""

from stanceframe import Descriptor, hookimpl


@hookimpl
def stanceframe_components() -> list[Descriptor]:
    return [
        Descriptor(
            "assessor",
            "early",
            "stanceframe_early.assessor:EarlyAssessor",
            "The share of a speaker's weight that agrees with their side.",
            citation="",
            api=1,
        )
    ]
