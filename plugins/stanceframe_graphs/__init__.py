"""Builders that weigh interactions, and reducers that choose what to solve."""

from stanceframe import Descriptor, hookimpl


@hookimpl
def stanceframe_components() -> list[Descriptor]:
    return [
        Descriptor(
            "builder", "reply", "stanceframe_graphs.counting:Reply", "Each reply is opposition."
        ),
        Descriptor(
            "builder",
            "quote",
            "stanceframe_graphs.counting:Quote",
            "Each quote is opposition.",
            needs=("quotes",),
        ),
        Descriptor(
            "builder",
            "reply-quote",
            "stanceframe_graphs.counting:ReplyQuote",
            "Replies weigh alpha and quotes beta.",
            needs=("quotes",),
            citation="Korenblum Pick et al. 2022, STEM, Eq. 1",
            bibtex="pick2022stem",
        ),
        Descriptor(
            "builder",
            "self-trained",
            "stanceframe_graphs.self_trained.builder:SelfTrained",
            "Learns what each kind of link means, and from the text, what each reply does.",
            needs=("text", "quotes", "links", "solve"),
            gives=("signed-weights",),
        ),
        Descriptor(
            "builder",
            "none",
            "stanceframe_graphs.counting:NoLinks",
            "Ignores every link, so that the priors alone give the sides.",
        ),
        Descriptor(
            "reducer",
            "core",
            "stanceframe_graphs.reducers:Core",
            "The k-core: speakers with at least k partners inside it.",
        ),
        Descriptor("reducer", "none", "stanceframe_graphs.reducers:KeepAll", "The whole graph."),
    ]
