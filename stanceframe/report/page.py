"""Write report.html: one file whose script draws any unit and any speaker from packed tables."""

from __future__ import annotations

import base64
import hashlib
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import polars as pl

from stanceframe.data.sides import SIDE_SIZES
from stanceframe.errors import InputError
from stanceframe.evaluation.gold import scored_items
from stanceframe.evaluation.scoring import score
from stanceframe.report import layout, palette, wording
from stanceframe.report.packing import pack
from stanceframe.report.page_tables import page_tables
from stanceframe.report.profiles import UnitProfile, profile_units
from stanceframe.report.projection import Projection, measured_speakers, project
from stanceframe.report.rendering import asset, render
from stanceframe.report.suggestions import POST_COLUMNS, labelling_form
from stanceframe.report.summary import overview, wants_labels
from stanceframe.report.tables import ranked_units, scan
from stanceframe.report.views import View, named_units, whole_view
from stanceframe.result import SUGGESTED

if TYPE_CHECKING:
    from stanceframe.result import Result

_LISTED_UNITS = 20_000
_MOST_SCORED_POSTS = 250_000
# They are joined in this order, as one module.
_SCRIPTS = (
    "data",
    "elements",
    "table",
    "figure",
    "graph",
    "charts",
    "sides",
    "debate",
    "speaker",
    "main",
)


def report_page(result: Result, units: Sequence[str] = (), suggest: int = SUGGESTED) -> str:
    """The report on the named units, or on all."""
    names, facts = tuple(units), overview(result)
    listed = (named_units(result, names) if names else ranked_units(result)).head(_LISTED_UNITS)
    view = whole_view(result, names, listed)
    profiles, left_out = profile_units(result, names)
    form = labelling_form(result, 0 if names or result.is_anonymized else suggest)
    tables = page_tables(result, listed, view)
    script = "\n".join(asset("scripts", f"{name}.js") for name in _SCRIPTS)
    return render(
        "report.html",
        overview=facts,
        record=result.record,
        listed=listed.height,
        **_scores(result.original or result),
        data=pack(tables)
        | {
            "noun": facts.unit_kind,
            "profiles": _profiles(result, view, profiles, form),
            "textLeftOut": left_out,
            "labelCommand": _label_command(result),
            "termsCaution": wording.TERMS_CAUTION,
            "colours": _colours(),
            "sideSizes": SIDE_SIZES,
            "canvas": {
                "width": layout.WIDTH,
                "height": layout.HEIGHT,
                "column": layout.LABEL_COLUMN,
            },
        },
        style=asset("templates", "report.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _profiles(
    result: Result, view: View, profiles: list[UnitProfile], form: pl.DataFrame
) -> list[dict[str, Any]]:
    """For each of the first units, what cost time to find: its text and its embedding."""
    units = view.units.head(len(profiles))
    speakers = view.speakers.filter(pl.col("place") < len(profiles))
    cores = measured_speakers(speakers, scan(result, "embeddings", units["unit"]))
    suggested = defaultdict(list)
    for row in form.to_dicts():
        suggested[row["unit"]].append(row)
    return [
        _text(profile, suggested[unit] if wants_labels(doubtful, profile) else [])
        | {"embedding": _embedding(project(cores.filter(place=place), doubtful))}
        for place, (profile, (unit, doubtful)) in enumerate(
            zip(profiles, units.select("unit", "doubtful").rows(), strict=True)
        )
    ]


def _text(profile: UnitProfile, suggested: list[dict[str, Any]]) -> dict[str, Any]:
    samples = defaultdict(list)
    for post in (post for side in profile.sides for post in side.samples):
        samples[post.speaker].append(post.text)
    to_read = {row["speaker"]: list(filter(None, map(row.get, POST_COLUMNS))) for row in suggested}
    sides = {
        side.side: {
            "terms": list(zip(side.terms, side.contexts, strict=True)),
            "posts": [(post.speaker, post.id, post.text) for post in side.typical_posts],
        }
        for side in profile.sides
    }
    return {
        "opening": profile.opening,
        "sides": sides,
        "samples": list((to_read | samples).items()),
        "labelFirst": list(to_read),
    }


def _embedding(projection: Projection | None) -> dict[str, Any] | None:
    if projection is None or projection.is_flat:
        return None
    return {
        "points": projection.points.select("node", "x", "y").rows(),
        "cones": [asdict(cone) for cone in projection.cones],
        "titles": projection.axis_titles,
        "caption": projection.caption,
    }


def _label_command(result: Result) -> str:
    if all("path" in each for each in result.record["inputs"]):
        return "stanceframe compose --recipe run.toml --labels seeds.csv --out ."
    return 'stanceframe.compose(data, recipe="run.toml", labels="seeds.csv")'


def _colours() -> dict[str, Any]:
    """Each side's shades, for each hundredth of confidence from a half to 1."""

    def shades(doubtful: bool) -> dict[str, list[str]]:
        return {
            side: [palette.fill(side, percent / 100, doubtful) for percent in range(50, 101)]
            for side in SIDE_SIZES
        }

    return {
        "sides": shades(doubtful=False),
        "doubtful": shades(doubtful=True),
        "noSide": palette.NO_SIDE,
        "ink": palette.INK,
        "opposition": palette.OPPOSITION,
        "support": palette.SUPPORT,
    }


def _scores(result: Result) -> dict[str, Any]:
    """The `scores` where the input has gold stances, or else why it is `unscored`."""
    labelled = result.scan("answers").select(pl.len()).collect().item() if result.run else 0
    scores, unscored = [], ""
    if labelled > _MOST_SCORED_POSTS:
        unscored = f"{labelled:,} labelled posts are too many to score here"
    elif labelled:
        # An error's message may quote the input, which an anonymized report must not.
        with suppress(InputError):
            items = scored_items(result.scan("answers"))
            scores = score(items).to_dicts() if items.height else []
        unscored = "" if scores else "The gold labels cannot be scored"
    return {"scores": scores, "unscored": unscored}
