"""Write a new plugin package from the templates beside this file."""

import re
from importlib.util import find_spec
from pathlib import Path
from string import Template

from stanceframe.errors import UsageError, unknown
from stanceframe.io.atomic import atomic_folder
from stanceframe.plugin.descriptor import API_VERSION, SLOTS
from stanceframe.plugin.registry import installed

_TEMPLATES = Path(__file__).parent / "templates"
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9]*([-_][A-Za-z0-9]+)*")
_LONGEST_NAME = 64
# What each slot's sample component does, and the keywords of its descriptor.
_SAMPLES = {
    "reader": ("Posts in a tab-separated file that starts with a mark.", ""),
    "scope": ("Threads that were opened in one period debate one question.", ""),
    "builder": ("A longer reply weighs more.", 'needs=("text",)'),
    "prior": ("Those who use a slogan tend to be on one side.", 'needs=("text",)'),
    "reducer": ("Speakers with enough partners.", ""),
    "solver": ("Moves one node at a time to the side that cuts more.", 'gives=("sides",)'),
    "rounder": ("The sign along the vector of the best-connected speaker.", ""),
    "propagator": ("Spreads sides outwards, one ring of neighbours at a time.", ""),
    "assessor": ("The share of a speaker's weight that agrees with their side.", ""),
    "labeler": ("Calls the larger side of each group pro.", ""),
    "features": ("How often each of some marks occurs in the two texts.", 'needs=("text",)'),
    "classifier": ("The relation whose mean features are nearest.", ""),
}


def scaffold(name: str, slot: str, parent: Path = Path()) -> Path:
    """Write `parent/name`: an installable package with a working component and its test."""
    folder = parent / name
    words = re.split("[-_]", name)
    package = "_".join(["stanceframe", *words]).lower()
    _refuse(name, slot, package, folder)
    summary, facts = _SAMPLES[slot]
    blanks = {
        "name": name,
        "slot": slot,
        "package": package,
        "distribution": package.replace("_", "-"),
        "cls": "".join(word.capitalize() for word in (*words, slot)),
        "summary": summary,
        "facts": f"\n            {facts}," * bool(facts),
        "api": API_VERSION,
    }
    files = {
        "pyproject.toml": "pyproject",
        "README.md": "readme",
        f"src/{package}/__init__.py": "hook",
        f"src/{package}/{slot}.py": slot,
        f"tests/test_{package}.py": "test",
    }
    with atomic_folder(folder, "pyproject.toml") as staging:
        for path, template in files.items():
            text = (_TEMPLATES / f"{template}.txt").read_text(encoding="utf-8")
            (staging / path).parent.mkdir(parents=True, exist_ok=True)
            (staging / path).write_text(Template(text).substitute(blanks), encoding="utf-8")
        (staging / "src" / package / "py.typed").touch()
    return folder


def _refuse(name: str, slot: str, package: str, folder: Path) -> None:
    if slot not in SLOTS:
        raise unknown("slot", slot, SLOTS)
    if not _NAME.fullmatch(name) or len(name) > _LONGEST_NAME:
        raise UsageError(
            f"{name!r} cannot name a component: start with a letter, and use at most "
            f"{_LONGEST_NAME} letters, digits and single hyphens, as in my-{slot}"
        )
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise UsageError(f"{folder} is there already; choose another name, or move it")
    for other in installed().in_slot(slot):
        if other.name == name:
            raise UsageError(f"{other.distribution} already has {other}; choose another name")
    if find_spec(package):
        raise UsageError(f"the package {package} is installed already; choose another name")
