"""What a study keeps of a cell: its answers and scores, its sides, its cut and its time."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import polars as pl

from stanceframe.config.composition import Composition
from stanceframe.data.graph import Graph
from stanceframe.errors import InputError, StanceframeError
from stanceframe.evaluation.breakdowns import BREAKDOWNS
from stanceframe.evaluation.gold import ALL_GIVEN, AUTHOR, SIDE_NUMBER, scored_items
from stanceframe.evaluation.request import Request
from stanceframe.evaluation.scoring import judge_all, measure
from stanceframe.ingest.batch import Batch
from stanceframe.pipeline.splitting import split_graph
from stanceframe.plugin.context import Context
from stanceframe.plugin.descriptor import SOLVING_SLOTS
from stanceframe.studies.cells import CellResult

_UNTIMED_STAGES = ("read", "tables")
# A network has no conversations to draw, so its speakers are drawn, in at most this many lots.
_LOTS = 2000

_warm: set[tuple[str, ...]] = set()


def warm_up(composition: Composition) -> None:
    """Import and compile off the clock, so that the first cell with a solver is not timed slow."""
    choices = {slot: composition.choices[slot] for slot in SOLVING_SLOTS}
    names = tuple(each.descriptor.import_path for each in choices.values())
    if names not in _warm:
        # A triangle with a tail. If it fails, the cell itself will, and say why.
        graph = Graph.from_edges(4, [0, 1, 2, 2], [1, 2, 0, 3], [1, 2, 3, 4])
        with suppress(StanceframeError):
            split_graph(graph, replace(composition, choices=choices), Context())
        _warm.add(names)


def measure_cell(
    request: Request,
    tables: Mapping[str, pl.LazyFrame],
    repairs: Mapping[str, int],
    batches: Sequence[Batch],
    context: Context,
) -> CellResult:
    """`context` holds the time and the notes of the cell's stages."""
    totals, kept = {}, {}
    if request.predictions is None:
        seconds = sum(at for stage, at in context.seconds.items() if stage not in _UNTIMED_STAGES)
        totals, kept = _cut(tables) | {"seconds": seconds}, {"sides": _sides(tables)}
    else:
        # The run's notes say nothing about an outside system.
        context = context.apart()
    answers = _without_names(request.answers(tables.__getitem__, batches, context))
    if answers.height and answers["given"].all():
        raise InputError(ALL_GIVEN)
    answers = answers.filter(~pl.col("given"))
    facts = {"repairs": repairs, "notes": context.notes, "totals": totals}
    if scores := score_answers(answers):
        # Cells with the same fingerprint score the same authors.
        fingerprint = answers.select(AUTHOR).unique().hash_rows().sum()
        return CellResult(facts | {"population": fingerprint}, kept | scores | {"answers": answers})
    return CellResult(facts, kept)


def score_answers(answers: pl.DataFrame, by: str | None = None) -> dict[str, pl.DataFrame]:
    """The `scores`, and the `tallies` of each conversation, if there is a gold stance."""
    keys, scores, tallies = ["protocol", "level", *([by] if by else [])], [], []
    drawn = pl.coalesce(
        pl.col("conversation_id").cast(pl.String), pl.format("lot {}", pl.col("speaker") % _LOTS)
    )
    for each in judge_all(scored_items(answers)):
        judged = BREAKDOWNS[by](each) if by else each
        scores.append(measure(judged, keys))
        tally = judged.group_by(*keys, drawn).agg(
            n=pl.len(), right=(pl.col("predicted") == pl.col("gold")).sum()
        )
        tallies.append(tally.cast({key: scores[-1].schema[key] for key in keys}))
    return {"scores": pl.concat(scores), "tallies": pl.concat(tallies)} if scores else {}


def _without_names(answers: pl.LazyFrame) -> pl.DataFrame:
    """A discovered unit's name is made of its posts' words, so it goes too."""
    return (
        answers.drop("name", "unit", "confidence")
        .with_columns(pl.col("speaker").hash(), id=pl.when(pl.col("id").is_not_null()).then(True))
        .collect()
    )


def _cut(tables: Mapping[str, pl.LazyFrame]) -> dict[str, float]:
    """The cut, all the weight, and the weight that the sides satisfy."""
    sides = tables["speakers"].select("unit", "speaker", "side")
    ends = "source", "target"
    weight = pl.col("weight")
    edges = (
        tables["interactions"]
        .filter(pl.col("source") != pl.col("target"))
        .group_by("unit", source=pl.min_horizontal(ends), target=pl.max_horizontal(ends))
        .agg(weight.sum())
    )
    for end in ends:
        edges = edges.join(sides.rename({"speaker": end, "side": f"{end}_side"}), on=["unit", end])
    is_satisfied = (pl.col("source_side") != pl.col("target_side")) == (weight > 0)
    totals = edges.select(weight.abs().sum(), satisfied=weight.abs().filter(is_satisfied).sum())
    cut = tables["units"].select(pl.col("cut").sum()).collect().item()
    return {"cut": cut} | totals.select(pl.all().round_sig_figs(11)).collect().row(0, named=True)


def _sides(tables: Mapping[str, pl.LazyFrame]) -> pl.DataFrame:
    """Speakers within conversations, or a network's topics, are what every scope has in common."""
    speakers = tables["speakers"].select("unit", "speaker", "group", "side", "posts")
    authors = (
        tables["posts"]
        .select("unit", "speaker", place="conversation_id")
        .join(speakers, on=["unit", "speaker"], maintain_order="left")
    )
    others = speakers.filter(posts=0).join(
        tables["units"].select("unit", place="topic"), on="unit", maintain_order="left"
    )
    return (
        pl.concat([authors, others], how="diagonal")
        .select(
            voice=pl.struct("place", "speaker").hash(),
            group=pl.struct("unit", "group").hash(),
            side=SIDE_NUMBER,
        )
        .unique("voice", keep="first", maintain_order=True)
        .collect()
    )
