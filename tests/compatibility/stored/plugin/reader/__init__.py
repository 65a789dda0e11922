"""Tells stanceframe about this package. Every command imports this file, so keep it light."""

from stanceframe import Descriptor, hookimpl


@hookimpl
def stanceframe_components() -> list[Descriptor]:
    return [
        Descriptor(
            "reader",
            "early",
            "stanceframe_early.reader:EarlyReader",
            "Posts in a tab-separated file that starts with a mark.",
            citation="",
            api=1,
        )
    ]
