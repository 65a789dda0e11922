"""Scopes, which say what threads are split together."""

from stanceframe import Descriptor, hookimpl

_LEIDEN = "Traag, Waltman and van Eck 2019, From Louvain to Leiden", "traag2019leiden"


def _scope(name: str, summary: str, citation: str = "", bibtex: str = "") -> Descriptor:
    target = f"stanceframe_scopes.scopes:{name.title()}"
    return Descriptor("scope", name, target, summary, citation=citation, bibtex=bibtex)


@hookimpl
def stanceframe_components() -> list[Descriptor]:
    return [
        _scope("tree", "Each reply tree is a unit of its own."),
        _scope("conversation", "Each thread is a unit of its own."),
        _scope("topic", "Each topic is a unit. Threads that have none are grouped by discovery."),
        _scope("discovered", "Threads are grouped into debates by words and speakers.", *_LEIDEN),
    ]
