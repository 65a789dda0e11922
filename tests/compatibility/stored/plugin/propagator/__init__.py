"""Tells stanceframe about this package. Every command imports this file, so keep it light."""

from stanceframe import Descriptor, hookimpl


@hookimpl
def stanceframe_components() -> list[Descriptor]:
    return [
        Descriptor(
            "propagator",
            "early",
            "stanceframe_early.propagator:EarlyPropagator",
            "Spreads sides outwards, one ring of neighbours at a time.",
            citation="",
            api=1,
        )
    ]
