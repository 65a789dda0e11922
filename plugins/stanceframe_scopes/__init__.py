"""Scopes, which say what threads are split together."""

from stanceframe import Descriptor, hookimpl


@hookimpl
def stanceframe_components() -> list[Descriptor]:
    return [
        Descriptor(
            "scope",
            "tree",
            "stanceframe_scopes.given:Tree",
            "Each reply tree is a unit of its own.",
        ),
        Descriptor(
            "scope",
            "conversation",
            "stanceframe_scopes.given:Conversation",
            "Each thread is a unit of its own.",
        ),
        Descriptor(
            "scope",
            "topic",
            "stanceframe_scopes.given:Topic",
            "The threads of one topic are one unit.",
        ),
    ]
