"""Gather what report.html shows, within bounds that hold whatever the size of the corpus."""

from __future__ import annotations

import base64
import hashlib
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import polars as pl

from stanceframe.errors import InputError
from stanceframe.evaluation.gold import scored_items
from stanceframe.evaluation.scoring import judge, measure, protocols_for
from stanceframe.report import layout
from stanceframe.report.projection import Projection, project
from stanceframe.report.reasons import Reasons, reasons_for
from stanceframe.report.rendering import asset, render
from stanceframe.report.summary import UnitSummary, summarize
from stanceframe.report.views import UnitView, largest_views, named_views, rows_of
from stanceframe.result import SUGGESTED

if TYPE_CHECKING:
    from stanceframe.result import Result

_UNITS, _LISTED_UNITS = 12, 50
_SPEAKERS_A_UNIT, _SPEAKERS_IN_ALL = 1_000, 4_000
_MOST_SCORED_POSTS = 250_000


@dataclass(frozen=True, eq=False)
class Section:
    """One unit's part of the page. Pictures and text refer to speakers by their `numbers`."""

    summary: UnitSummary
    facts: dict[str, Any]
    graph: layout.GraphDrawing
    projection: Projection | None
    speakers: list[Reasons]
    numbers: dict[str, int]

    @cached_property
    def has_confidence(self) -> bool:
        return any(each.confidence is not None for each in self.speakers)

    @cached_property
    def has_stances(self) -> bool:
        return any(each.stance for each in self.speakers)

    def to_script(self) -> list[dict[str, Any]]:
        """What the page's script shows when a speaker is selected."""
        posts = defaultdict(list)
        for post in (post for side in self.summary.sides for post in side.samples):
            posts[post.speaker].append((post.text, post.id))
        return [
            {
                "name": each.speaker,
                "side": each.side,
                "headline": each.headline,
                "text": " ".join(each.sentences),
                "title": each.ties_title,
                "ties": [list(row.values()) for row in each.tie_rows],
                "posts": posts[each.speaker],
            }
            for each in self.speakers
        ]


def report_page(result: Result, units: Sequence[str] = (), suggest: int = SUGGESTED) -> str:
    """The report on the named units, or on the largest."""
    views = named_views(result, units) if units else largest_views(result, _UNITS)
    summary = summarize(result, views, _LISTED_UNITS, suggest)
    listed = min(_SPEAKERS_A_UNIT, _SPEAKERS_IN_ALL // max(1, len(views)))
    embeddings = rows_of(result, "embeddings", [view.name for view in views])
    if len(views) > 1:
        embeddings = embeddings.collect().lazy()
    script = asset("report.js")
    return render(
        "report.html",
        summary=summary,
        record=result.record,
        overview=_overview(summary.largest_units, views),
        sections=[
            _section(view, details, embeddings, listed)
            for view, details in zip(views, summary.details, strict=True)
        ],
        **_scores(result.original or result),
        layout=layout,
        style=asset("report.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _overview(
    largest: list[dict[str, Any]], views: list[UnitView]
) -> list[tuple[dict[str, Any], int | None]]:
    """Rows of the units table, each with the number of its section if it has one."""
    shown = {view.name for view in views}
    return [
        *((view.facts, number) for number, view in enumerate(views, start=1)),
        *((row, None) for row in largest if row["unit"] not in shown),
    ]


def _section(view: UnitView, details: UnitSummary, vectors: pl.LazyFrame, listed: int) -> Section:
    graph, projection = layout.draw_graph(view), project(view, vectors)
    shown = [
        *graph.nodes["speaker"],
        *(projection.points["speaker"] if projection else ()),
        *(post.speaker for side in details.sides for post in side.typical_posts),
        *details.label_first,
    ]
    chosen = view.ranked.filter((pl.int_range(pl.len()) < listed) | pl.col("speaker").is_in(shown))
    speakers = reasons_for(chosen, view.speakers.lazy(), view.interactions, {view.name: view.facts})
    numbers = {each.speaker: number for number, each in enumerate(speakers)}
    return Section(details, view.facts, graph, projection, speakers, numbers)


def _scores(result: Result) -> dict[str, Any]:
    """The `scores` where the input has gold stances, or else why it is `unscored`."""
    labelled = result.scan("answers").select(pl.len()).collect().item() if result.run else 0
    scores, unscored = [], ""
    if labelled > _MOST_SCORED_POSTS:
        unscored = f"{labelled:,} labelled posts are too many to score here"
    elif labelled:
        # An error's message may quote the input, which an anonymized report must not.
        with suppress(InputError):
            scores = _measured(scored_items(result.scan("answers").collect()))
        unscored = "" if scores else "The gold labels do not make two sides"
    return {"scores": scores, "unscored": unscored}


def _measured(items: pl.DataFrame) -> list[dict[str, Any]]:
    protocols = protocols_for(items) if items.height else []
    tables = (measure(judge(items, each), ["protocol", "level"]) for each in protocols)
    return [row for table in tables for row in table.to_dicts()]
