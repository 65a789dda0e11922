"""Tells stanceframe about this package. Every command imports this file, so keep it light."""

from stanceframe import Descriptor, hookimpl


@hookimpl
def stanceframe_components() -> list[Descriptor]:
    return [
        Descriptor(
            "builder",
            "early",
            "stanceframe_early.builder:EarlyBuilder",
            "A longer reply weighs more.",
            needs=("text",),
            citation="",
            api=1,
        )
    ]
