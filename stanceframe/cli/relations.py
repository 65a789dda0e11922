"""`stanceframe relations train | predict | evaluate | ablate`."""

from __future__ import annotations

import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from stanceframe import relations
from stanceframe.cli import common
from stanceframe.cli.interrupts import let_polars_finish
from stanceframe.config.settings import split_arguments
from stanceframe.errors import UsageError

if TYPE_CHECKING:
    from stanceframe.relations import Ablation, Evaluation

app = typer.Typer(help="Predict which replies support or attack.", no_args_is_help=True)

Arguments = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="INPUT... [SETTING]...",
        help="Pairs or posts, and settings: features=a+b, features.NAME.option=value, "
        "classifier=name, language=it, reader.text=COLUMN.",
        show_default=False,
    ),
]
TestOption = Annotated[
    list[Path] | None, typer.Option(help="Score on this input in place of cross-validation.")
]
FoldsOption = Annotated[int | None, typer.Option(help="The number of folds; 10 by default.")]
FoldByOption = Annotated[
    str | None,
    typer.Option(
        help="What a fold keeps together: a column, text or row. By default a conversation, or "
        "else the pairs that share a text."
    ),
]


@app.command()
def train(
    out: Annotated[Path, typer.Option(help="The folder to save the model in.")],
    arguments: Arguments = None,
    recipe: common.RecipeOption = "default",
    registry: common.RegistryOption = None,
    seed: common.SeedOption = None,
    jobs: common.JobsOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """Learn from labelled pairs or posts, and save the model."""
    from stanceframe.relations.store import check_destination

    check_destination(out)
    model = _call("train", arguments, recipe=recipe, registry=registry, seed=seed, jobs=jobs)
    model.save(out)
    training = model.training
    if as_json:
        common.print_json({"model": out, "settings": model.setup.record()} | training)
        return
    common.say(f"Trained {model.setup.classifier.name} on {_counted(training['relations'])}.")
    common.print_table([{"features": name, "size": n} for name, n in training["features"].items()])
    common.print_remarks(training["repairs"], training["notes"])
    common.say(f"\nSaved the model in {out}")


@app.command()
def predict(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A folder that `train` wrote.")],
    out: Annotated[Path, typer.Option(help="A .csv or .parquet table, or a .graphml graph.")],
    arguments: Annotated[
        list[str] | None,
        typer.Argument(metavar="INPUT... [SETTING]...", help="Pairs or posts; reader settings."),
    ] = None,
    graphml: Annotated[Path | None, typer.Option(help="Write the argument graph too.")] = None,
    force: common.ForceOption = False,
    jobs: common.JobsOption = None,
    scratch: common.ScratchOption = None,
    batch_size: common.BatchSizeOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """Give each reply a relation to its parent, in input order."""
    from stanceframe.relations.predictions import check_destination

    if graphml and graphml.suffix.lower() != ".graphml":
        raise UsageError(f"--graphml {graphml}: the name must end in .graphml")
    files = [out, graphml] if graphml else [out]
    for file in files:
        check_destination(file, split_arguments(arguments or ())[0], force=force)
    predictions = _call(
        "predict", arguments, model, jobs=jobs, scratch=scratch, batch_size=batch_size
    )
    let_polars_finish()
    for file in files:
        predictions.save(file, force=force)
    if as_json:
        remarks = {"repairs": predictions.repairs, "notes": predictions.notes}
        common.print_json({"files": files, "relations": predictions.counts} | remarks)
        return
    common.say(f"Predicted {_counted(predictions.counts)}.")
    common.print_remarks(predictions.repairs, predictions.notes)
    common.say(f"\nWrote {' and '.join(map(str, files))}")


@app.command()
def evaluate(
    arguments: Arguments = None,
    test: TestOption = None,
    folds: FoldsOption = None,
    fold_by: FoldByOption = None,
    compare: Annotated[
        str, typer.Option(help="More classifiers to score, with commas between.")
    ] = "",
    recipe: common.RecipeOption = "default",
    registry: common.RegistryOption = None,
    seed: common.SeedOption = None,
    jobs: common.JobsOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """Score a model by cross-validation or on a test set, beside the majority baseline."""
    rivals = [name.strip() for name in compare.split(",") if name.strip()]
    protocol = {"test": test or None, "folds": folds, "fold_by": fold_by, "compare": rivals}
    evaluation = _call(
        "evaluate", arguments, recipe=recipe, registry=registry, seed=seed, jobs=jobs, **protocol
    )
    details = {
        "Each relation": evaluation.scores.classes,
        "Confusion: gold in rows, predicted in columns": evaluation.scores.confusion_table(),
    }
    _print_report(evaluation, details, as_json)


@app.command()
def ablate(
    arguments: Arguments = None,
    test: TestOption = None,
    folds: FoldsOption = None,
    fold_by: FoldByOption = None,
    recipe: common.RecipeOption = "default",
    registry: common.RegistryOption = None,
    seed: common.SeedOption = None,
    jobs: common.JobsOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """Score without each group of features, and with each alone."""
    protocol = {"test": test or None, "folds": folds, "fold_by": fold_by}
    ablation = _call(
        "ablate", arguments, recipe=recipe, registry=registry, seed=seed, jobs=jobs, **protocol
    )
    _print_report(ablation, {}, as_json)


def _call(command: str, arguments: list[str] | None, *before: Path, **options: Any) -> Any:
    inputs, settings = split_arguments(arguments or ())
    if not inputs:
        raise UsageError(f"name the input: see stanceframe relations {command} --help")
    for key in settings.keys() & options.keys():
        raise UsageError(f"{key} is an option, not a setting; write --{key.replace('_', '-')}")
    with common.progress_bars() as progress, warnings.catch_warnings():
        # The command prints it among the notes.
        warnings.simplefilter("ignore", relations.LanguageWarning)
        return getattr(relations, command)(
            *before, inputs, progress=progress, **options, **settings
        )


def _counted(counts: dict[str, int]) -> str:
    each = ", ".join(f"{count:,} {relation}" for relation, count in counts.items())
    return f"{sum(counts.values()):,} pairs: {each}"


def _with_intervals(row: dict[str, Any]) -> dict[str, Any]:
    """Put each 95% interval in the cell of its figure."""
    shown = dict(row)
    for name in [name for name in row if f"{name}_low" in row]:
        low, high = shown.pop(f"{name}_low"), shown.pop(f"{name}_high")
        shown[name] = low if low is None else f"{row[name]:.3f} [{low:.3f}, {high:.3f}]"
    return shown


def _print_report(report: Evaluation | Ablation, details: dict[str, Any], as_json: bool) -> None:
    if as_json:
        common.print_json(report.to_dict())
        return
    protocol = report.protocol
    if protocol["folds"]:
        common.say("Scored {pairs:,} pairs in {folds} folds by {fold_by}.".format(**protocol))
    else:
        common.say("Learnt from {training_pairs:,} pairs and scored {pairs:,}.".format(**protocol))
    for title, table in ({"": report.table} | details).items():
        common.print_table(list(map(_with_intervals, table.to_dicts())), title)
    common.print_remarks(report.repairs, report.notes)
