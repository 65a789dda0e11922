"""`stanceframe plugin new` and `stanceframe plugin check`."""

from collections import Counter
from dataclasses import asdict
from itertools import groupby
from typing import Annotated, Any

import typer

from stanceframe.cli import common
from stanceframe.config.settings import Settings, split_arguments
from stanceframe.errors import ComponentError, UsageError
from stanceframe.plugin.descriptor import SLOTS, option_prefix

app = typer.Typer(help="Start a plugin of your own, and check it.", no_args_is_help=True)


@app.command()
def new(
    name: Annotated[str, typer.Argument(help="The name of the component, and of its folder.")],
    slot: Annotated[str, typer.Option(help=f"One of {', '.join(SLOTS)}.")],
) -> None:
    """Write ./NAME/: an installable package with a small working component and its test."""
    from stanceframe.scaffolding import scaffold

    folder = scaffold(name, slot)
    [source] = folder.glob(f"src/*/{slot}.py")
    common.say(
        f"Wrote {folder}/. The component is in {source}. Next:\n"
        f"  pip install -e ./{folder}\n"
        f"  stanceframe plugin check {name}"
    )


@app.command()
def check(
    name: Annotated[str, typer.Argument(help="A component, or SLOT=NAME.")],
    arguments: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[INPUT] [SETTING]...",
            help="A small input in place of the example, and options: slot.option=value.",
            show_default=False,
        ),
    ] = None,
    as_json: common.JsonOption = False,
) -> None:
    """Check that a component keeps the contract of its slot."""
    from stanceframe.testing.running import cases, judge

    inputs, settings = split_arguments(arguments or ())
    if len(inputs) > 1:
        raise UsageError("give one small input to check on, or none")
    chosen = cases(name)
    options = _options({case.subject for case in chosen}, settings)
    verdicts = []
    with common.progress_bars() as progress:
        for done, case in enumerate(chosen, start=1):
            verdicts.append(judge(case, inputs[0] if inputs else None, options[case.subject]))
            progress("Checks", done, len(chosen))
    counts = Counter(each.status for each in verdicts)
    if as_json:
        totals = {status: counts[status] for status in ("passed", "failed", "skipped")}
        common.print_json(totals | {"checks": list(map(asdict, verdicts))})
    else:
        for title, own in groupby(verdicts, lambda each: each.component):
            rows = [{"check": v.check, "result": v.status, "": v.reason or v.rule} for v in own]
            common.print_table(rows, title)
        common.say("\n" + ", ".join(f"{count} {status}" for status, count in counts.items()) + ".")
    if failed := [each.check for each in verdicts if each.status == "failed"]:
        raise ComponentError(f"{name} fails the checks {', '.join(failed)}")


def _options(subjects: set[str], settings: Settings) -> dict[str, dict[str, Any]]:
    """Each component's own options. Any other setting is a mistake."""
    from stanceframe.config.composition import options_under

    prefixes = {each: option_prefix(*each.split("=", 1)) for each in sorted(subjects)}
    for key in settings:
        if not key.startswith(tuple(f"{each}." for each in prefixes.values())):
            forms = " or ".join(f"{each}.OPTION=VALUE" for each in prefixes.values())
            raise UsageError(f"{key} has no use here; write {forms}")
    return {each: options_under(prefix, settings) for each, prefix in prefixes.items()}
