"""A result at a glance: what was found, how the evidence was read, and the clearest units."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

import polars as pl

from stanceframe.report.evidence import overall_readings
from stanceframe.report.findings import alignment_findings, label_findings, time_findings
from stanceframe.report.profiles import Profile, UnitProfile, profile_units
from stanceframe.report.suggestions import suggested_speakers
from stanceframe.report.tables import POLARISATION, once_a_result, ranked_units, side_sizes
from stanceframe.report.views import leading_view
from stanceframe.report.wording import TERMS_CAUTION, WITH_CAMPS, counted, interval, overall_verdict

if TYPE_CHECKING:
    from stanceframe.result import Result

_DETAILED, _LISTED, _LISTED_WITH_CAMPS = 5, 10, 60
# Finding a few posts again takes a pass over the whole input, which is too long for a glance.
_MOST_POSTS_READ_AGAIN = 500_000


@dataclass(frozen=True)
class UnitSummary:
    unit: str
    # Its title, or else its name.
    title: str
    # The first line of a thread's first post; empty where a topic or a title says more.
    opening: str
    posts: int
    speakers: int
    verdict: str
    # Whether the sides may be noise.
    doubtful: bool
    sides: list[Profile]
    # Whom to label first; nobody once the sides have stances, or where they may be noise.
    label_first: list[str]


@dataclass(frozen=True)
class Overview:
    """What was read and found, over all units."""

    reader: str
    recipe: str
    scope: str
    anonymized: bool
    posts: int
    conversations: int
    speakers: int
    units: int
    # What a unit is here: "topic", "conversation", "tree", "network" or "debate".
    unit_kind: str
    interactions: int
    has_polarisation: bool
    posts_with_side: int
    # How many units have each value of `camps`.
    camps: dict[str, int]
    units_with_camps: int
    # The verdict, then what was read.
    opening: list[str]
    # A sentence on each kind of link and each prior.
    evidence: list[str]
    # Sentences on how units line up, on time, and on labels that seem wrong.
    findings: list[str]
    repairs: dict[str, int]
    notes: dict[str, int]


@dataclass(frozen=True, repr=False)
class Summary(Overview):
    """What `compose` prints, and with `--json` its keys."""

    # The first rows of the units table, the clearest first.
    clearest_units: list[dict[str, Any]]
    details: list[UnitSummary]
    # The speakers of `Result.suggestions`.
    suggestions: list[dict[str, Any]]
    left_out: list[str]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self, dict_factory=lambda all: {k: v for k, v in all if k != "samples"})

    @property
    def unit_rows(self) -> list[dict[str, Any]]:
        """`clearest_units`, with the columns worth a glance."""
        rows = [
            {
                self.unit_kind: unit["label"],
                "verdict": unit["verdict_name"],
                "polarisation": interval(*(unit[name] for name in POLARISATION)),
                "posts": unit["posts"],
                "speakers": unit["speakers"],
                "sides": " : ".join(f"{size:,}" for size in side_sizes(unit).values()),
            }
            for unit in self.clearest_units
        ]
        return [{name: row[name] for name in row if any(r[name] for r in rows)} for row in rows]

    @property
    def shown_details(self) -> list[UnitSummary]:
        """Sides that may be noise are not worth reading, unless there is nothing else."""
        return [unit for unit in self.details if not unit.doubtful] or self.details[:1]

    @property
    def cautions(self) -> list[str]:
        has_terms = any(side.terms for unit in self.shown_details for side in unit.sides)
        return [TERMS_CAUTION] * has_terms + self.left_out

    def __repr__(self) -> str:
        sides = (
            f"{unit.title}, {side.name}: " + ", ".join(side.terms or side.central_speakers)
            for unit in self.shown_details
            for side in unit.sides
        )
        return "\n".join([*self.opening, *sides])

    def _repr_html_(self) -> str:
        from stanceframe.report.rendering import render

        return render("notebook.html", summary=self)


def summarize(result: Result, suggest: int) -> Summary:
    units, facts = ranked_units(result), overview(result)
    profiles, unread = profile_units(result, (), _DETAILED, facts.posts <= _MOST_POSTS_READ_AGAIN)
    # Nobody can label a pseudonym.
    suggestions = suggested_speakers(result, 0 if result.is_anonymized else suggest)
    detailed = leading_view(result, ()).units.head(_DETAILED).to_dicts()
    listed = units.head(max(_LISTED, min(facts.units_with_camps, _LISTED_WITH_CAMPS)))
    return Summary(
        **vars(facts),
        clearest_units=listed.to_dicts(),
        details=[_details(*each, suggestions) for each in zip(detailed, profiles, strict=True)],
        suggestions=suggestions.to_dicts(),
        left_out=[unread] if unread else [],
    )


@once_a_result
def overview(result: Result) -> Overview:
    units = ranked_units(result)
    posts, interactions = (int(units[name].cast(int).sum()) for name in ("posts", "interactions"))
    reader, recipe, scope = _setup(result)
    kind = _unit_kind(units, scope)
    speakers, posts_with_side = _count_speakers(result, units)
    conversations = _count_conversations(result, scope)
    verdicts, camps = (
        dict(units.drop_nulls(name).group_by(name, maintain_order=True).len().rows())
        for name in ("verdict", "camps")
    )
    read = (
        f"{counted(posts, 'post')} by {counted(speakers, 'speaker')} in "
        f"{counted(conversations, 'conversation')}, and {counted(interactions, 'link')}"
        if posts
        else f"{counted(interactions, 'link')} between {counted(speakers, 'speaker')}"
    )
    verdict = overall_verdict(verdicts, kind)
    if not interactions and not posts_with_side:
        verdict = "Nobody answers another known speaker; `stanceframe inspect INPUT` says why."
    return Overview(
        reader=reader,
        recipe=recipe,
        scope=scope,
        anonymized=result.is_anonymized,
        posts=posts,
        conversations=conversations,
        speakers=speakers,
        units=units.height,
        unit_kind=kind,
        interactions=interactions,
        has_polarisation=units["polarisation"].is_not_null().any(),
        posts_with_side=posts_with_side,
        camps=camps,
        units_with_camps=sum(verdicts.get(name, 0) for name in WITH_CAMPS),
        opening=[verdict, f"Read {read}, with reader={reader}."],
        evidence=overall_readings(result, kind),
        findings=[*alignment_findings(result), *time_findings(result), *label_findings(result)],
        repairs=result.repairs,
        notes=result.notes,
    )


def wants_labels(doubtful: bool, profile: UnitProfile) -> bool:
    return not doubtful and not all(side.stance for side in profile.sides)


def _details(unit: dict[str, Any], profile: UnitProfile, suggestions: pl.DataFrame) -> UnitSummary:
    names = suggestions.filter(unit=unit["unit"]).select(pl.coalesce("name", "speaker"))
    return UnitSummary(
        **{name: unit[name] for name in ("unit", "posts", "speakers", "doubtful")},
        title=unit["label"],
        opening=profile.opening,
        verdict=unit["verdict_sentence"],
        sides=profile.sides,
        label_first=names["name"].to_list() if wants_labels(unit["doubtful"], profile) else [],
    )


def _setup(result: Result) -> tuple[str, str, str]:
    """The reader, recipe and scope. A live run's record would cost a hash of its input."""
    if run := result.run:
        return run.dataset.reader, run.composition.recipe, run.composition.scope
    reader, recipe, settings = (result.record[key] for key in ("read_by", "recipe", "settings"))
    scope = settings["scope"]
    return reader, recipe, scope if isinstance(scope, str) else scope["name"]


def _unit_kind(units: pl.DataFrame, scope: str) -> str:
    if scope in ("tree", "conversation"):
        return scope
    if scope == "topic" and not units["topic"].has_nulls():
        return "topic"
    if not units["posts"].max():
        return "network"
    return "conversation" if units["conversations"].max() == 1 else "debate"


def _count_speakers(result: Result, units: pl.DataFrame) -> tuple[int, int]:
    """Those who wrote or, with no posts, all; and the posts whose speaker has a side."""
    posts, speakers = pl.col("posts").cast(int), result.scan("speakers")
    if units["posts"].max():
        speakers = speakers.filter(posts > 0)
    distinct = pl.len() if units.height == 1 else pl.col("speaker").n_unique()
    counts = speakers.select(distinct, posts.filter(pl.col("side").is_not_null()).sum()).collect()
    return counts.item(0, 0), counts.item(0, 1)


def _count_conversations(result: Result, scope: str) -> int:
    if scope != "tree":
        return int(result.units["conversations"].sum())
    return int(result.scan("posts").select(pl.col("conversation_id").n_unique()).collect().item())
