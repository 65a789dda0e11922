"""Readers for tables, research corpora and platform exports."""

from stanceframe import Descriptor, hookimpl


def _reader(
    name: str, target: str, summary: str, citation: str = "", bibtex: str = ""
) -> Descriptor:
    target = f"{__name__}.{target}"
    return Descriptor("reader", name, target, summary, citation=citation, bibtex=bibtex)


@hookimpl
def stanceframe_components() -> list[Descriptor]:
    return [
        _reader("auto", "auto:Auto", "Asks each reader whether it recognises the input."),
        _reader(
            "table",
            "table.reader:Table",
            "Posts, links or pairs in CSV, JSON, Parquet, spreadsheets, mail or data frames.",
        ),
        _reader(
            "edges",
            "edges.reader:Edges",
            "A graph as an edge list with or without a header, Gset, GraphML or Matrix Market.",
        ),
        _reader(
            "iac1",
            "corpora.iac1:Iac1",
            "The Internet Argument Corpus v1 (4Forums), as JSON.",
            "Walker, Anand, Fox Tree, Abbott and King 2012",
            "walker2012corpus",
        ),
        _reader(
            "iac2",
            "corpora.iac2:Iac2",
            "The Internet Argument Corpus v2 (4Forums, CreateDebate, ConvinceMe), as tables.",
            "Abbott, Ecker, Anand and Walker 2016",
            "abbott2016iac2",
        ),
        _reader(
            "createdebate",
            "corpora.createdebate:CreateDebate",
            "Hasan and Ng's CreateDebate corpus, as .data, .meta and .author files.",
            "Hasan and Ng 2013",
            "hasan2013constraints",
        ),
        _reader(
            "corea",
            "corpora.corea:Corea",
            "CorEA, Italian news comments labelled for agreement.",
            "Celli, Riccardi and Ghosh 2014",
            "celli2014corea",
        ),
        _reader(
            "reddit",
            "platforms.reddit:Reddit",
            "Reddit dumps from Pushshift or Arctic Shift, plain or .zst, and API threads.",
        ),
        _reader("convokit", "platforms.convokit:ConvoKit", "A ConvoKit corpus folder."),
        _reader("x", "platforms.x:X", "Posts and links from the X API, v2 or v1.1."),
        _reader("bluesky", "platforms.bluesky:Bluesky", "Bluesky threads, feeds and Jetstream."),
        _reader("discourse", "platforms.discourse:Discourse", "The pages of Discourse topics."),
    ]


@hookimpl
def stanceframe_markups() -> dict[str, str]:
    return {name: f"{__name__}.markup:{name}" for name in ("common", "markdown", "tags")}
