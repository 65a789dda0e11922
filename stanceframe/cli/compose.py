"""`stanceframe compose`."""

from __future__ import annotations

import time
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import stanceframe
from stanceframe.cli import common
from stanceframe.config.settings import split_arguments

if TYPE_CHECKING:
    from stanceframe.report.summary import Summary, UnitSummary

_TERMS, _POST_CHARACTERS, _TITLE_CHARACTERS = 8, 160, 60


def compose(
    arguments: common.Arguments = None,
    recipe: common.RecipeOption = "default",
    out: Annotated[
        Path | None, typer.Option(help="A folder for the tables, the report and run.toml.")
    ] = None,
    format: Annotated[str, typer.Option(help="The tables' format: csv or parquet.")] = "csv",
    report: Annotated[bool, typer.Option(help="With --out, write report.html.")] = True,
    suggest: Annotated[
        int, typer.Option(min=0, help="How many speakers of each unit to suggest for labelling.")
    ] = 5,
    labels: Annotated[
        Path | None,
        typer.Option(help="A table of speakers or posts whose stance you know, such as seeds.csv."),
    ] = None,
    every: Annotated[
        str | None,
        typer.Option(help="Follow the sides over time: by day, week, month, quarter or year."),
    ] = None,
    anonymize: Annotated[
        bool,
        typer.Option("--anonymize", help="Use pseudonyms for names and ids, and show no text."),
    ] = False,
    key_file: Annotated[
        Path | None,
        typer.Option(help="A key that keeps pseudonyms the same across runs; made if not there."),
    ] = None,
    registry: common.RegistryOption = None,
    seed: common.SeedOption = None,
    jobs: common.JobsOption = None,
    scheduler: common.SchedulerOption = None,
    scratch: common.ScratchOption = None,
    batch_size: common.BatchSizeOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """Find the sides of a debate. With no input, run on a bundled example."""
    from stanceframe.output.anonymizing import hiding_values
    from stanceframe.output.pseudonyms import check_key_file
    from stanceframe.output.run_folder import check_destination, check_format

    inputs, settings = split_arguments(arguments or ())
    settings |= {name: value for name, value in {"labels": labels, "every": every}.items() if value}
    check_format(format)
    if out:
        out = out.expanduser()
        check_destination(out, format, report, anonymize)
    check_key_file(key_file, anonymize, out)
    with common.progress_bars() as progress, hiding_values() if anonymize else nullcontext():
        result = stanceframe.compose(
            inputs or None,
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
        progress(common.WRITING, 0, None)
        seconds, started = result.seconds, time.perf_counter()
        if anonymize:
            result = result.anonymized(key_file)
        files = result.save(out, format=format, report=report, suggest=suggest) if out else []
        summary = result.summary(suggest)
    if as_json:
        seconds["write"] = time.perf_counter() - started
        common.print_json(summary.to_dict() | {"out": out, "files": files, "seconds": seconds})
    else:
        _print_summary(summary)
        _print_next_steps(summary, out, files, labels)


def _print_summary(summary: Summary) -> None:
    verdict, *read = summary.opening
    common.say(verdict, style="bold")
    common.say("\n".join(read))
    listed, kind = len(summary.clearest_units), summary.unit_kind
    rows = [row | {kind: _shortened(row[kind], _TITLE_CHARACTERS)} for row in summary.unit_rows]
    title = f"The {listed} clearest of {summary.units:,}; the units table has all"
    common.print_table(rows, title if listed < summary.units else "")
    for title, lines in (
        ("How the evidence was read", summary.evidence),
        ("Findings", summary.findings),
    ):
        if lines:
            _print_section(title, lines)
    for unit in summary.shown_details:
        _print_section(unit.title, _unit_lines(unit))
    if summary.cautions:
        common.say("\n" + "\n".join(summary.cautions))
    if kind == "conversation" and summary.scope == "topic" and summary.units > 1:
        common.say("\nIf all these threads debate one question, add reader.pool=NAME to join them.")
    common.print_remarks(summary.repairs, summary.notes)


def _print_section(title: str, lines: list[str]) -> None:
    common.say(f"\n{title}", style="bold")
    common.say("\n".join("  " + line.replace("\n", " ") for line in lines))


def _unit_lines(unit: UnitSummary) -> list[str]:
    lines = [*[f"Opens with: {unit.opening}"] * bool(unit.opening), unit.verdict]
    for side in unit.sides:
        lines.append(f"{side.name}: {side.size}")
        facts = {
            "central": ", ".join(side.central_speakers),
            "terms": ", ".join(side.terms[:_TERMS]),
            "typical": "".join(
                _shortened(f"{post.name}: {post.text}", _POST_CHARACTERS)
                for post in side.typical_posts[:1]
            ),
        }
        lines += [f"  {name:<9}{value}" for name, value in facts.items() if value]
    if unit.label_first:
        lines.append(f"Label first: {', '.join(unit.label_first)}")
    return lines


def _shortened(text: str, characters: int) -> str:
    from stanceframe.report.texts import excerpt

    return excerpt(text, characters)


def _print_next_steps(
    summary: Summary, out: Path | None, files: list[str], labels: Path | None
) -> None:
    from stanceframe.io.markup import command_line
    from stanceframe.output.run_folder import RECORD, SEEDS

    if out is None:
        common.say("\nAdd --out DIR to save the tables, a report, and the speakers to label first.")
        return
    common.say(f"\nWrote {', '.join(files)} in {out}")
    if SEEDS in files and any(unit.label_first for unit in summary.details):
        again = [
            "stanceframe",
            "compose",
            "--recipe",
            out / RECORD,
            "--labels",
            labels or out / SEEDS,
        ]
        if "units.parquet" in files:
            again += ["--format", "parquet"]
        # Naming the new file alone would drop the labels that the user has given.
        keep = f"add those rows to {labels}, " if labels else ""
        common.say(
            f"To name the sides, fill `stance` in {out / SEEDS} with pro, con or any names, {keep}"
            f"then run\n  {command_line([str(word) for word in (*again, '--out', out)])}"
        )
    elif SEEDS not in files and (out / SEEDS).exists():
        common.say(f"Left your {SEEDS} as it is.")
