"""Tells stanceframe about this package. Every command imports this file, so keep it light."""

from stanceframe import Descriptor, hookimpl


@hookimpl
def stanceframe_components() -> list[Descriptor]:
    return [
        Descriptor(
            "rounder",
            "early",
            "stanceframe_early.rounder:EarlyRounder",
            "The sign along the vector of the best-connected speaker.",
            citation="",
            api=1,
        )
    ]
