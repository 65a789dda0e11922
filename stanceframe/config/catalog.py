"""The facts behind `list`, `describe` and docs/components.md.

`python -m stanceframe.config.catalog` prints that page. Listing imports no component.
"""

from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from stanceframe.config.recipes import Recipe, recipes
from stanceframe.errors import ComponentError, unknown
from stanceframe.io.markup import as_text, markdown_table, markdown_text, written
from stanceframe.plugin.descriptor import API_VERSION, SLOTS, Descriptor, option_prefix
from stanceframe.plugin.registry import PROJECT, installed

Entry = dict[str, Any]

_RECIPES = "recipes"


def listing(slot: str | None = None, registry: Path | None = None) -> dict[str, list[Entry]]:
    """The components and recipes, or those of one slot, and the plugins that failed to load."""
    if slot not in (None, _RECIPES, *SLOTS):
        raise unknown("slot", str(slot), (_RECIPES, *SLOTS))
    known = recipes(registry).values() if slot in (None, _RECIPES) else ()
    return {
        "components": [_component(each) for each in _in_order() if slot in (None, each.slot)],
        _RECIPES: [_recipe(each) for each in known],
        "failures": [
            {"plugin": name, "reason": reason} for name, reason in installed().failures.items()
        ],
    }


def description(name: str, registry: Path | None = None) -> dict[str, list[Entry]]:
    """All that is called `name`, or `SLOT=NAME`: components with their options, and recipes."""
    known = recipes(registry)
    slot, _, short = name.rpartition("=")
    found = [
        each
        for each in _in_order()
        if (each.name == short and slot in ("", each.slot)) or each.slot == name
    ]
    named = [known[short]] if short in known and slot in ("", "recipe") else []
    if not found and not named:
        raise _not_found(slot, short, known)
    return {"components": list(map(_detailed, found)), _RECIPES: list(map(_recipe, named))}


def _not_found(slot: str, name: str, known: dict[str, Recipe]) -> Exception:
    if slot == "recipe":
        return unknown("recipe", name, known)
    if slot:
        return unknown(slot, name, (each.name for each in installed().in_slot(slot)))
    return unknown("component or recipe", name, [*known, *(each.name for each in _in_order())])


def _in_order() -> list[Descriptor]:
    return sorted(installed().descriptors, key=lambda each: (SLOTS.index(each.slot), each.name))


def _component(descriptor: Descriptor) -> Entry:
    return {
        "slot": descriptor.slot,
        "name": descriptor.name,
        "summary": descriptor.summary,
        "distribution": descriptor.distribution,
        "needs": list(descriptor.needs),
        "gives": list(descriptor.gives),
        "max_nodes": descriptor.max_nodes,
        "requires": list(descriptor.requires),
        "extra": descriptor.extra,
        "citation": descriptor.citation,
        "problem": _problem(descriptor),
    }


def _problem(descriptor: Descriptor) -> str | None:
    """What keeps it from being used, as far as can be told without importing it."""
    if descriptor.api != API_VERSION:
        return f"written for plugin API {descriptor.api}, not {API_VERSION}"
    try:
        installed().find(descriptor.slot, descriptor.name)
    except ComponentError:
        return "its name is claimed twice"
    if missing := [each for each in descriptor.requires if not find_spec(each.partition(".")[0])]:
        extra = f" (extra {descriptor.extra})" * bool(descriptor.extra)
        return f"{', '.join(missing)} not installed{extra}"
    return None


def _detailed(descriptor: Descriptor) -> Entry:
    from pydantic_core import to_jsonable_python

    from stanceframe.plugin.options import options_of

    entry = _component(descriptor)
    try:
        options = options_of(descriptor.load()).values()
    except ComponentError as error:
        return entry | {"options": None, "problem": str(error)}
    prefix = option_prefix(descriptor.slot, descriptor.name)
    entry["options"] = [
        {
            "name": each.name,
            "setting": f"{prefix}.{each.name}",
            "type": each.type_name,
            "required": each.required,
            "default": None if each.required else to_jsonable_python(each.default, fallback=repr),
            "help": each.help,
        }
        for each in options
    ]
    return entry


def _recipe(recipe: Recipe) -> Entry:
    return {"name": recipe.name, "summary": recipe.summary, "settings": recipe.settings}


def fact_lines(entry: Entry) -> list[str]:
    """What a component needs and gives, and its citation."""
    facts = {
        "Needs": as_text(entry["needs"]),
        "Gives": as_text(entry["gives"]),
        "Most nodes": f"{entry['max_nodes']:,}" if entry["max_nodes"] else "",
        "Requires": as_text(entry["requires"]),
        "Extra": entry["extra"],
        "Citation": entry["citation"],
    }
    return [f"{name}: {text}" for name, text in facts.items() if text]


def option_rows(entry: Entry) -> list[dict[str, str]]:
    def default(option: Entry) -> str:
        if option["required"]:
            return "required"
        return "none" if option["default"] in (None, [], {}, "") else as_text(option["default"])

    return [
        {
            "setting": each["setting"],
            "type": each["type"],
            "default": default(each),
            "meaning": each["help"],
        }
        for each in entry["options"] or ()
    ]


def reference() -> str:
    """The reference of our own components and recipes, whatever else is installed."""
    return "\n\n".join(_reference_blocks()) + "\n"


def _reference_blocks() -> Iterator[str]:
    yield "# Components and recipes"
    yield (
        "`stanceframe list` and `stanceframe describe NAME` show these facts for all that is "
        "installed. To renew this page, run "
        "`python -m stanceframe.config.catalog > docs/components.md`."
    )
    for slot in SLOTS:
        yield f"## {slot}"
        own = [each for each in _in_order() if (each.slot, each.distribution) == (slot, PROJECT)]
        entries = list(map(_detailed, own))
        for entry in entries:
            if entry["options"] is None:
                raise ComponentError(entry["problem"])
        tables = list(map(option_rows, entries))
        shared = [row for row in tables[0] if all(row in table for table in tables)]
        if shared:
            yield f"Every {slot} has these options."
            yield _option_table(shared)
        for entry, table in zip(entries, tables, strict=True):
            yield f"### `{slot}={entry['name']}`"
            yield markdown_text(entry["summary"], keep_code=True)
            if facts := fact_lines(entry):
                yield "\n".join(f"- {markdown_text(each)}" for each in facts)
            if rows := [row for row in table if row not in shared]:
                yield _option_table(rows)
    yield "## Recipes"
    for recipe in recipes().values():
        yield f"### `--recipe {recipe.name}`"
        yield markdown_text(recipe.summary, keep_code=True)
        yield f"`{written(recipe.settings)}`"


def _option_table(rows: list[dict[str, str]]) -> str:
    return markdown_table(
        [row | {"setting": f"`{row['setting']}`"} for row in rows], keep_code=True
    )


if __name__ == "__main__":
    print(reference(), end="")
