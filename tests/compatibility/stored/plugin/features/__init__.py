"""Tells stanceframe about this package. Every command imports this file, so keep it light."""

from stanceframe import Descriptor, hookimpl


@hookimpl
def stanceframe_components() -> list[Descriptor]:
    return [
        Descriptor(
            "features",
            "early",
            "stanceframe_early.features:EarlyFeatures",
            "How often each of some marks occurs in the two texts.",
            needs=("text",),
            citation="",
            api=1,
        )
    ]
