"""`stanceframe list` and `stanceframe describe`."""

from itertools import groupby
from operator import itemgetter
from typing import Annotated, Any

import typer

from stanceframe.cli import common


def list_components(
    slot: Annotated[str | None, typer.Argument(help="One slot, or `recipes`.")] = None,
    registry: common.RegistryOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """List the installed components and the recipes."""
    from stanceframe.config.catalog import listing

    found = listing(slot, registry)
    if as_json:
        common.print_json(found)
        return
    for title, entries in groupby(found["components"], itemgetter("slot")):
        rows = list(map(_row, entries))
        filled = [key for key in rows[0] if any(row[key] for row in rows)]
        common.print_table([{key: row[key] for key in filled} for row in rows], title)
    recipes = [{"name": each["name"], "summary": each["summary"]} for each in found["recipes"]]
    common.print_table(recipes, "recipes")
    common.print_table(found["failures"], "Plugins that failed to load")
    common.say("\n`stanceframe describe NAME` gives options and citations.", style="dim")


def _row(entry: dict[str, Any]) -> dict[str, str]:
    problem = f" Unusable: {entry['problem']}." if entry["problem"] else ""
    return {
        "name": entry["name"],
        "distribution": entry["distribution"],
        "needs": ", ".join(entry["needs"]),
        "summary": entry["summary"] + problem,
    }


def describe(
    name: Annotated[str, typer.Argument(help="A component, SLOT=NAME, a slot or a recipe.")],
    registry: common.RegistryOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """Show a component's options, needs and citation, or a recipe's settings."""
    from stanceframe.config.catalog import description, fact_lines, option_rows
    from stanceframe.errors import ComponentError
    from stanceframe.io.markup import as_text

    found = description(name, registry)
    if as_json:
        common.print_json(found)
    else:
        for entry in found["components"]:
            common.say(f"\n{entry['slot']}={entry['name']}", style="bold")
            lines = [entry["summary"], f"Distribution: {entry['distribution']}", *fact_lines(entry)]
            common.say("\n".join(lines + ["Options: none"] * (entry["options"] == [])))
            if entry["problem"] and entry["options"] is not None:
                common.say(f"Unusable: {entry['problem']}", style="yellow")
            common.print_table(option_rows(entry))
        for recipe in found["recipes"]:
            common.say(f"\n--recipe {recipe['name']}", style="bold")
            common.say(recipe["summary"])
            settings = recipe["settings"].items()
            common.print_table([{"setting": key, "value": as_text(each)} for key, each in settings])
    if unloaded := [each["problem"] for each in found["components"] if each["options"] is None]:
        raise ComponentError("; ".join(unloaded))
