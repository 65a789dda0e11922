"""Tells stanceframe about this package. Every command imports this file, so keep it light."""

from stanceframe import Descriptor, hookimpl


@hookimpl
def stanceframe_components() -> list[Descriptor]:
    return [
        Descriptor(
            "labeler",
            "early",
            "stanceframe_early.labeler:EarlyLabeler",
            "Calls the larger side of each group pro.",
            citation="",
            api=1,
        )
    ]
