"""Tells stanceframe about this package. Every command imports this file, so keep it light."""

from stanceframe import Descriptor, hookimpl


@hookimpl
def stanceframe_components() -> list[Descriptor]:
    return [
        Descriptor(
            "classifier",
            "early",
            "stanceframe_early.classifier:EarlyClassifier",
            "The relation whose mean features are nearest.",
            citation="",
            api=1,
        )
    ]
