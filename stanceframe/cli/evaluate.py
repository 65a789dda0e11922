"""`stanceframe evaluate`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import stanceframe
from stanceframe.cli import common
from stanceframe.config.settings import split_arguments
from stanceframe.errors import UsageError

if TYPE_CHECKING:
    from stanceframe.evaluation.evaluation import Evaluation

GoldOption = Annotated[
    Path | None,
    typer.Option("--gold", help="A table of gold stances: speaker or id, stance, optional topic."),
]
LabelsOption = Annotated[
    Path | None,
    typer.Option("--labels", help="A table of known stances to build on. They are not scored."),
]
ByOption = Annotated[
    str | None,
    typer.Option("--by", help="Break scores down by topic, cone, core-size or valence."),
]

_PROTOCOL_TITLES = {
    "best-flip": "Best flip: gold labels name the sides of each {discussion}, as in STEM",
    "topic-flip": "Topic flip: gold labels name the sides once a topic",
    "as-labelled": "As labelled: the predicted stances, with no flip",
}


def evaluate(
    arguments: common.Arguments = None,
    recipe: common.RecipeOption = "default",
    gold: GoldOption = None,
    predictions: Annotated[
        Path | None,
        typer.Option(help="Score another system: a table of speaker or id, and score or stance."),
    ] = None,
    labels: LabelsOption = None,
    by: ByOption = None,
    registry: common.RegistryOption = None,
    seed: common.SeedOption = None,
    jobs: common.JobsOption = None,
    scheduler: common.SchedulerOption = None,
    scratch: common.ScratchOption = None,
    batch_size: common.BatchSizeOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """Score the sides against gold labels, beside two baselines."""
    from stanceframe.config.recipes import load_recipe

    inputs, settings = split_arguments(arguments or ())
    if not inputs and not load_recipe(recipe, registry).is_record:
        raise UsageError("name the input to score: stanceframe evaluate INPUT")
    with common.progress_bars() as progress:
        evaluation = stanceframe.evaluate(
            inputs or None,
            gold=gold,
            predictions=predictions,
            by=by,
            labels=labels,
            recipe=recipe,
            registry=registry,
            seed=seed,
            jobs=jobs,
            scheduler=scheduler,
            scratch=scratch,
            batch_size=batch_size,
            progress=progress,
            **settings,
        )
    if as_json:
        common.print_json(evaluation.to_dict())
    else:
        _print(evaluation)


def _print(evaluation: Evaluation) -> None:
    count = evaluation.discussions
    common.say(f"Scored {count:,} {evaluation.discussion}{'s' * (count != 1)}.")
    for (protocol,), scores in evaluation.scores.partition_by("protocol", as_dict=True).items():
        title = _PROTOCOL_TITLES[str(protocol)].format(discussion=evaluation.discussion)
        common.print_table(scores.drop("protocol").to_dicts(), title)
        if evaluation.breakdown is not None:
            rows = evaluation.breakdown.filter(protocol=protocol).drop("protocol")
            common.print_table(rows.sort("level", "subset", maintain_order=True).to_dicts())
    common.print_table(evaluation.calibration.to_dicts(), "Confidence, for authors")
    common.print_remarks(evaluation.result.repairs, evaluation.notes)
