"""What a study keeps of a cell: its scores, its tally in each conversation, and its sides."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import polars as pl

from stanceframe.config.composition import Composition
from stanceframe.data.graph import Graph
from stanceframe.errors import StanceframeError
from stanceframe.evaluation.gold import scored_items
from stanceframe.evaluation.scoring import judge, measure, protocols_for
from stanceframe.pipeline.answers import answer_table
from stanceframe.pipeline.splitting import split_graph
from stanceframe.pipeline.stages import Outcome
from stanceframe.pipeline.tables import speaker_table, unit_table
from stanceframe.plugin.context import Context
from stanceframe.plugin.descriptor import SOLVING_SLOTS
from stanceframe.plugin.registry import PROJECT
from stanceframe.studies.store import Bundle

PIECE_TABLES = ("answers", "sides")

_warm: set[tuple[str, ...]] = set()


def warm_up(composition: Composition) -> None:
    """Load our kernels off the clock, lest the first cell that uses one look slow for it."""
    choices = {slot: composition.choices[slot] for slot in SOLVING_SLOTS}
    names = tuple(each.name for each in choices.values())
    if names not in _warm and all(c.descriptor.distribution == PROJECT for c in choices.values()):
        # A triangle with a tail. If it fails, the cell itself will, and say why.
        graph = Graph.from_edges(4, [0, 1, 2, 2], [1, 2, 0, 3], [1, 2, 3, 4])
        with suppress(StanceframeError):
            split_graph(graph, replace(composition, choices=choices), Context())
        _warm.add(names)


def observe(outcome: Outcome, gold: pl.Series, discussion: str, context: Context) -> Bundle:
    """One cell's piece for one batch. `context` holds the time and the notes of its stages."""
    corpus, split = outcome.interactions.corpus, outcome.split
    speakers, units = speaker_table(outcome), unit_table(outcome)
    graph = split.graph
    lower, higher, weights = graph.edges()
    weights = weights * graph.scales[graph.part_of[lower]]
    sides = split.sides[graph.nodes]
    totals = {
        "cut": float(units["cut"].sum()),
        "weight": float(np.abs(weights).sum()),
        "satisfied": float(np.abs(weights[weights * sides[lower] * sides[higher] < 0]).sum()),
        "seconds": sum(context.seconds.values()),
    }
    # Speakers within conversations are what every scope has in common.
    voices = corpus.posts.drop_nulls("node").unique(["conversation_id", "speaker"], keep="first")
    placed = voices.select(
        voice=pl.struct("conversation_id", "speaker").hash(),
        group=speakers.select(pl.struct("unit", "group").hash())["unit"].gather(voices["node"]),
        side=pl.Series(split.sides).gather(voices["node"]),
    )
    return Bundle(
        {"totals": totals, "notes": context.notes, "repairs": corpus.repairs},
        {"answers": answer_table(corpus, gold, speakers, units, discussion), "sides": placed},
    )


def conclude(pieces: Sequence[Bundle]) -> Bundle:
    """Score a cell once all its batches are in, since one flip may cover several of them."""
    facts = {name: Counter[str]() for name in pieces[0].facts}
    for piece in pieces:
        for name, counts in piece.facts.items():
            facts[name].update(counts)
    answers, sides = (
        pl.concat([piece.tables[name] for piece in pieces], how="vertical_relaxed")
        for name in PIECE_TABLES
    )
    tables = {"sides": sides}
    items = scored_items(answers)
    if not items.is_empty():
        judged = pl.concat([judge(items, each) for each in protocols_for(items)], how="diagonal")
        tables["scores"] = measure(judged, ["protocol", "level"])
        tables["tallies"] = judged.group_by("protocol", "level", "conversation_id").agg(
            n=pl.len(), right=(pl.col("predicted") == pl.col("gold")).sum()
        )
    return Bundle(facts, tables)
