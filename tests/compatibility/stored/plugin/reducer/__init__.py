"""Tells stanceframe about this package. Every command imports this file, so keep it light."""

from stanceframe import Descriptor, hookimpl


@hookimpl
def stanceframe_components() -> list[Descriptor]:
    return [
        Descriptor(
            "reducer",
            "early",
            "stanceframe_early.reducer:EarlyReducer",
            "Speakers with enough partners.",
            citation="",
            api=1,
        )
    ]
