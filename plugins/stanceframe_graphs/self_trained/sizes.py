"""How much each link counts, before anything is known of what it means."""

from dataclasses import replace

import numpy as np
import polars as pl

from stanceframe import Corpus, Floats, Interactions

# A pair's total in a thread is raised to this power, since a duel is not many separate clues.
_DUEL_POWER = 0.7


def link_sizes(corpus: Corpus) -> Interactions:
    """The links, with their sizes as weights. One ordinary link has size 1."""
    links = Interactions.weigh(corpus, 1.0)
    in_posts = corpus.links.height - corpus.links["post"].null_count()
    written = replace(links, table=links.table[:in_posts]).damped(_DUEL_POWER).weights
    if in_posts == corpus.links.height:
        return links.with_weights(written)
    return links.with_weights(
        np.r_[written, _counted(replace(links, table=links.table[in_posts:]))]
    )


def _counted(links: Interactions) -> Floats:
    """Links that are no part of a post count by the logarithm of how often each is repeated."""
    counts, cells = links.table["count"].to_numpy(), links.kinds[1]
    is_new = np.ones(len(counts), np.bool_)
    is_new[1:] = np.any([x[1:] != x[:-1] for x in (links.sources, links.targets, cells)], axis=0)
    firsts = np.flatnonzero(is_new)
    totals, kinds = np.add.reduceat(counts, firsts), cells[firsts]
    # Against the least of its kind, so that the scale of a `weight` column does not matter.
    least = np.full(cells.max() + 1, np.inf, totals.dtype)
    np.minimum.at(least, kinds, totals)
    sizes = np.log2(1 + totals / least[kinds]) / totals
    return np.asarray(np.repeat(sizes, np.diff(firsts, append=len(counts))) * counts, np.float64)


def pooled(corpus: Corpus) -> Corpus:
    """The links with all units as one, in which each person is one speaker."""
    if corpus.units.height == 1:
        return corpus
    speakers = corpus.speakers.unique("speaker", keep="first", maintain_order=True)
    speakers = speakers.drop("node").with_row_index("node").with_columns(unit=pl.lit(0, pl.UInt32))
    nodes = corpus.speakers.select("speaker").join(speakers, "speaker", maintain_order="left")[
        "node"
    ]
    links = corpus.links.with_columns(
        nodes.gather(corpus.links[end]).alias(end) for end in ("source", "target")
    )
    return Corpus(corpus.posts, speakers, corpus.units.head(1), links)
