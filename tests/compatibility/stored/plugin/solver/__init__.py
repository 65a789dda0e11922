"""Tells stanceframe about this package. Every command imports this file, so keep it light."""

from stanceframe import Descriptor, hookimpl


@hookimpl
def stanceframe_components() -> list[Descriptor]:
    return [
        Descriptor(
            "solver",
            "early",
            "stanceframe_early.solver:EarlySolver",
            "Moves one node at a time to the side that cuts more.",
            gives=("sides",),
            citation="",
            api=1,
        )
    ]
