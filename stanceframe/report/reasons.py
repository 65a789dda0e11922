"""Why one speaker is on their side: what `explain` gives."""

from __future__ import annotations

from dataclasses import asdict, dataclass, fields
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any, TypeVar

import polars as pl

from stanceframe.errors import UsageError
from stanceframe.report.tables import ranked_units, scan
from stanceframe.report.ties import describe, weigh
from stanceframe.report.views import gather, named_units, touching

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

    from stanceframe.result import Result

_NAMES_COMPARED, _IDS_OFFERED = 20_000, 5
_Row = TypeVar("_Row", bound="DataclassInstance")


@dataclass(frozen=True)
class Tie:
    """All the interactions with one partner. A positive `weight` is opposition."""

    partner: str
    name: str | None
    side: str | None
    # The count of each kind, as in "3 replies, 1 quote", in both directions.
    interactions: str
    weight: float
    # A side or, where there are more than two, the side that it rules out: "not B".
    points_to: str | None
    # The post that carries the most weight, if the links have posts.
    conversation_id: str | None
    post: str | None


@dataclass(frozen=True)
class Evidence:
    """All of a speaker's links of one kind, or one prior."""

    # "link" or "prior", and the name of the kind or the prior.
    type: str
    source: str
    description: str
    points_to: str | None
    strength: str
    # For links: how many, and the share of their weight that fits the speaker's side.
    count: int | None
    agreement: float | None
    # For a prior; positive points to side A.
    log_odds: float | None


@dataclass(frozen=True)
class Reasons:
    """A speaker's placement in one unit, the evidence for it, and their heaviest ties."""

    unit: str
    title: str | None
    group: int | None
    speaker: str
    name: str | None
    side: str | None
    stance: str | None
    confidence: float | None
    origin: str
    posts: int
    partners: int
    # Of the weight of the ties that point to a side, the share that fits their own.
    agreement: float | None
    headline: str
    sentences: list[str]
    evidence: list[Evidence]
    ties: list[Tie]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def explain(result: Result, speaker: str, unit: str | None, limit: int) -> list[Reasons]:
    """The reasons in at most `limit` of a speaker's units, those with a side and most posts."""
    own = rows_of_speaker(result, speaker, unit)
    own = own.sort(pl.col("side").is_not_null(), "posts", descending=True, maintain_order=True)
    speaker, names = own["speaker"][0], own["unit"].head(limit)
    units = names.to_frame().join(ranked_units(result), on="unit", maintain_order="left")
    view = gather(result, units, around=own["speaker"])
    priors = scan(result, "priors", names).filter(speaker=speaker).collect()
    weighed = weigh(view, priors)
    partners = view.speakers.select("unit", "name", partner="speaker")[weighed.ties["partner"]]
    posts = _heaviest_posts(
        scan(result, "interactions", names).filter(touching(own["speaker"])), speaker
    )
    ties = weighed.ties.with_columns(partners).join(
        posts, on=["unit", "partner"], how="left", maintain_order="left"
    )
    return [
        _filled(
            Reasons,
            row,
            title=units["title"][row["place"]],
            partners=row["partners"] or 0,
            sentences=row["notes"].splitlines(),
            evidence=[
                _filled(Evidence, each)
                for each in weighed.evidence.filter(node=row["node"]).to_dicts()
            ],
            ties=[_filled(Tie, each) for each in ties.filter(node=row["node"]).to_dicts()],
        )
        for row in describe(weighed.speakers, view).to_dicts()
    ]


def rows_of_speaker(result: Result, speaker: str, unit: str | None = None) -> pl.DataFrame:
    """The rows of the speaker with this id or, failing that, this name."""
    scope = scan(result, "speakers", None if unit is None else named_units(result, [unit])["unit"])
    own = scope.filter(speaker=speaker).collect()
    if own.height:
        return own
    named = pl.col("name").str.strip_prefix("@") == speaker.removeprefix("@")
    ids = scope.filter(named).select(pl.col("speaker").unique().sort()).collect()["speaker"]
    if len(ids) == 1:
        return scope.filter(speaker=ids[0]).collect()
    if len(ids) > 1:
        offered = ", ".join(map(repr, ids[:_IDS_OFFERED]))
        raise UsageError(f"{len(ids):,} speakers are named {speaker!r}; give an id: {offered}")
    where = "" if unit is None else f" in unit {unit!r}"
    raise UsageError(f"there is no speaker {speaker!r}{where}; {_nearest(speaker, scope)}")


def _nearest(speaker: str, scope: pl.LazyFrame) -> str:
    name = pl.col("name")
    names = pl.concat([scope.select(name), scope.select(name=pl.col("speaker"))])
    starts_alike = name.str.to_lowercase().str.starts_with(speaker[:1].lower())
    alike = names.select(name.filter(starts_alike).unique().sort().head(_NAMES_COMPARED)).collect()
    nearest = get_close_matches(speaker, alike["name"], n=1)
    return f"did you mean {nearest[0]!r}?" if nearest else "the speakers table lists the names"


def _heaviest_posts(interactions: pl.LazyFrame, speaker: str) -> pl.DataFrame:
    partner = pl.when(pl.col("source") == speaker).then("target").otherwise("source")
    return (
        interactions.drop_nulls("post")
        .sort(pl.col("weight").abs(), descending=True, maintain_order=True)
        .select("unit", "conversation_id", "post", partner=partner)
        .unique(["unit", "partner"], keep="first")
        .collect()
    )


def _filled(kind: type[_Row], row: dict[str, Any], **more: Any) -> _Row:
    return kind(**{each.name: (row | more)[each.name] for each in fields(kind)})
