"""How much each link counts, before anything is known of what it means."""

from dataclasses import replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from stanceframe import Corpus, Floats, Interactions, kernel

# A pair's total in a thread is raised to this power, since a duel is not many separate clues.
_DUEL_POWER = 0.7


def link_sizes(corpus: Corpus) -> Interactions:
    """The links, with their sizes as weights. One ordinary link has size 1."""
    links = Interactions(corpus, corpus.links.with_columns(weight=1.0))
    in_posts = corpus.links["post"].count()
    if in_posts == corpus.links.height:
        return links.damped(_DUEL_POWER)
    if not in_posts:
        return links.with_weights(_counted(links))
    written, others = (
        replace(links, table=x) for x in (links.table[:in_posts], links.table[in_posts:])
    )
    return links.with_weights(np.r_[written.damped(_DUEL_POWER).weights, _counted(others)])


def _counted(links: Interactions) -> Floats:
    """Links that are no part of a post count by the logarithm of how often each is repeated."""
    counts, cells = links.table["count"].cast(pl.Float32).to_numpy(), links.kinds[1]
    sizes, least = np.empty(len(counts)), np.full(cells.max() + 1, np.inf)
    _damp_repeats(links.sources, links.targets, cells, counts, least, sizes)
    return sizes


@kernel()
def _damp_repeats(
    sources: NDArray[np.integer],
    targets: NDArray[np.integer],
    kinds: NDArray[np.integer],
    counts: NDArray[np.float32],
    least: Floats,
    sizes: Floats,
) -> None:
    """Repeats are adjacent. Each total is taken against the least of its kind in its unit, which
    the first pass finds, so that the scale of a `weight` column does not matter."""
    for is_final in range(2):
        first = 0
        while first < len(counts):
            stop, total = first + 1, np.float64(counts[first])
            link = sources[first], targets[first], kinds[first]
            while stop < len(counts) and (sources[stop], targets[stop], kinds[stop]) == link:
                total += counts[stop]
                stop += 1
            if not is_final:
                least[kinds[first]] = min(least[kinds[first]], total)
            else:
                size = (
                    1.0
                    if total == least[kinds[first]]
                    else np.log2(1 + total / least[kinds[first]])
                )
                for row in range(first, stop):
                    sizes[row] = size * counts[row] / total
            first = stop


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
