"""A result at a glance: its sizes, its verdicts and the sides of its largest units."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

import polars as pl

from stanceframe.report.profiles import Portrait, Profile, profile_units
from stanceframe.report.views import UnitView, by_size, largest_views
from stanceframe.report.wording import counted, overall_verdict, unit_verdict

if TYPE_CHECKING:
    from stanceframe.result import Result

_DETAILED, _LISTED = 5, 10
# Finding a few posts again takes a pass over the whole input, which is too long for a glance.
_MOST_POSTS_READ_AGAIN = 500_000
_LISTED_COLUMNS = ("unit", "posts", "speakers", "core_size", "groups", "camps", "stability")


@dataclass(frozen=True)
class UnitSummary:
    unit: str
    # The first line of a thread's first post; empty for a topic.
    opening: str
    posts: int
    speakers: int
    verdict: str
    sides: list[Profile]
    # Whom to label first; nobody once the sides have stances.
    label_first: list[str]


@dataclass(frozen=True, repr=False)
class Summary:
    """What `compose` prints, and with `--json` its keys."""

    reader: str
    recipe: str
    scope: str
    anonymized: bool
    posts: int
    conversations: int
    speakers: int
    units: int
    # What a unit is here: "topic", "conversation" or "tree", or "unit" if they differ.
    unit_kind: str
    interactions: int
    posts_with_side: int
    # How many units got each verdict.
    camps: dict[str, int]
    # The first rows of the units table, by number of posts.
    largest_units: list[dict[str, Any]]
    details: list[UnitSummary]
    # The rows of `Result.suggestions`.
    suggestions: list[dict[str, Any]]
    left_out: list[str]
    repairs: dict[str, int]
    notes: dict[str, int]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self, dict_factory=lambda all: {k: v for k, v in all if k != "samples"})

    @property
    def opening(self) -> list[str]:
        """What was read and what was found, in a few sentences."""
        return [
            f"Read {counted(self.posts, 'post')} by {counted(self.speakers, 'speaker')} in "
            f"{counted(self.conversations, 'conversation')}, with reader={self.reader}.",
            f"Looked for two sides in {counted(self.units, self.unit_kind)}, by "
            f"{counted(self.interactions, 'interaction')} between speakers; "
            f"{100 * self.posts_with_side // self.posts}% of the posts have a side.",
            overall_verdict(self.camps, self.unit_kind)
            if self.interactions
            else "Nobody answers another known speaker; `stanceframe inspect` says why.",
        ]

    @property
    def unit_rows(self) -> list[dict[str, Any]]:
        """`largest_units`, with the columns worth a glance."""
        rows = self.largest_units
        filled = [name for name in _LISTED_COLUMNS if any(r.get(name) is not None for r in rows)]
        return [{name.removesuffix("_size"): row[name] for name in filled} for row in rows]

    def __repr__(self) -> str:
        sides = (
            f"{unit.unit}, {side.name}: {', '.join(side.terms or side.central_speakers)}"
            for unit in self.details
            for side in unit.sides
        )
        return "\n".join([*self.opening, *sides])

    def _repr_html_(self) -> str:
        from stanceframe.report.rendering import render

        return render("notebook.html", summary=self)


def glance(result: Result, suggest: int) -> Summary:
    with_text = result.units["posts"].sum() <= _MOST_POSTS_READ_AGAIN
    return summarize(result, largest_views(result, _DETAILED), _LISTED, suggest, with_text)


def summarize(
    result: Result, views: Sequence[UnitView], listed: int, suggest: int, with_text: bool = True
) -> Summary:
    """List the `listed` largest units, and give the sides of those in `views`."""
    units, posts = result.units, pl.col("posts").cast(pl.Int64)
    writers, posts_with_side = (
        result.scan("speakers")
        .filter(posts > 0)
        .select(pl.col("speaker").n_unique(), posts.filter(pl.col("side").is_not_null()).sum())
        .collect()
        .row(0)
    )
    verdicts = units.get_column("camps", default=pl.Series("camps", [], pl.String)).drop_nulls()
    profiles, unread = profile_units(result, views, with_text)
    # Nobody can label a pseudonym.
    suggestions = result.suggestions(0 if result.is_anonymized else suggest)
    reader, recipe, scope = _setup(result)
    return Summary(
        reader=reader,
        recipe=recipe,
        scope=scope,
        anonymized=result.is_anonymized,
        posts=int(units["posts"].sum()),
        conversations=_conversations(result, scope),
        speakers=writers,
        units=units.height,
        unit_kind=_unit_kind(units, scope),
        interactions=int(units["interactions"].sum()),
        posts_with_side=posts_with_side,
        camps=dict(verdicts.value_counts().sort("count", "camps", descending=True).rows()),
        largest_units=by_size(units).head(listed).to_dicts(),
        details=[_details(view, profiles[view.name], suggestions) for view in views],
        suggestions=suggestions.to_dicts(),
        left_out=[each for each in (_units_left_out(units, views), unread) if each],
        repairs=result.repairs,
        notes=result.notes,
    )


def _setup(result: Result) -> tuple[str, str, str]:
    """The reader, recipe and scope. A live run's record would cost a hash of its input."""
    if run := result.run:
        return run.dataset.reader, run.composition.recipe, run.composition.scope
    scope = result.record["settings"]["scope"]
    name = scope if isinstance(scope, str) else scope["name"]
    return result.record["read_by"], result.record["recipe"], name


def _unit_kind(units: pl.DataFrame, scope: str) -> str:
    if scope != "topic" or not units["topic"].has_nulls():
        return scope
    return "conversation" if units["topic"].is_null().all() else "unit"


def _conversations(result: Result, scope: str) -> int:
    if scope != "tree":
        return int(result.units["conversations"].sum())
    return int(result.scan("posts").select(pl.col("conversation_id").n_unique()).collect().item())


def _details(view: UnitView, portrait: Portrait, suggestions: pl.DataFrame) -> UnitSummary:
    is_named = all(side.stance for side in portrait.sides)
    return UnitSummary(
        view.name,
        portrait.opening,
        view.facts["posts"],
        view.facts["speakers"],
        unit_verdict(view.facts),
        portrait.sides,
        [] if is_named else suggestions.filter(unit=view.name)["speaker"].to_list(),
    )


def _units_left_out(units: pl.DataFrame, views: Sequence[UnitView]) -> str:
    rest = units.height - len(views)
    if not rest or not views:
        return ""
    posts = int(units["posts"].sum()) - sum(view.facts["posts"] for view in views)
    return (
        f"Sides are shown for {len(views):,} of {units.height:,} units. "
        f"The tables also hold the other {rest:,}, with {counted(posts, 'post')}."
    )
