"""`stanceframe explain`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import stanceframe
from stanceframe.cli import common

if TYPE_CHECKING:
    from stanceframe.report.reasons import Reasons


def explain(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="What `compose --out` wrote.")],
    speaker: Annotated[
        str, typer.Argument(help="An id or a name; put -- before one that starts with -.")
    ],
    unit: Annotated[
        str | None, typer.Option(help="Explain their side only in the unit of this name or title.")
    ] = None,
    limit: Annotated[int, typer.Option(min=1, help="The most units to explain.")] = 5,
    as_json: common.JsonOption = False,
) -> None:
    """Say why a speaker was placed on their side."""
    from stanceframe.report.reasons import rows_of_speaker

    result = stanceframe.load(folder)
    found = result.explain(speaker, unit, limit=limit)
    units = rows_of_speaker(result, speaker, unit).height
    if as_json:
        reasons = [each.to_dict() for each in found]
        common.print_json({"speaker": found[0].speaker, "units": units, "reasons": reasons})
        return
    for each in found:
        if each is not found[0]:
            common.say()
        _print_reasons(each)
    if units > len(found):
        common.say(f"\nThese are {len(found)} of their {units:,} units; --limit {units} shows all.")


def _print_reasons(reasons: Reasons) -> None:
    who = f"{reasons.name} ({reasons.speaker})" if reasons.name else reasons.speaker
    common.say(f"{who} in {reasons.title or reasons.unit}: {reasons.headline}", style="bold")
    common.say("\n".join(reasons.sentences))
    common.print_table(
        [
            {"evidence": each.description, "points to": each.points_to, "strength": each.strength}
            for each in reasons.evidence
        ]
    )
    has_posts = any(tie.post for tie in reasons.ties)
    rows = [
        {
            "partner": tie.name or tie.partner,
            "their side": tie.side,
            "interactions": tie.interactions,
            "weight": tie.weight,
            "points to": tie.points_to,
        }
        | ({"heaviest post": tie.post} if has_posts else {})
        for tie in reasons.ties
    ]
    shown = "Their" if len(rows) == reasons.partners else f"The heaviest of {reasons.partners:,}"
    common.print_table(rows, f"{shown} ties (a positive weight is opposition)")
