"""MkDocs hooks: the pages that are made from the source and from files outside docs/."""

import importlib
import re
import subprocess
import sys
from itertools import takewhile
from pathlib import Path

import griffe
from mkdocs.structure.files import File

ROOT = Path(__file__).parents[1]
BORROWED_PAGES = {"index.md": "README.md", "changelog.md": "CHANGELOG.md"}
PUBLIC_MODULES = ("relations", "inference", "toolkit", "testing")


class CommentsAsDocstrings(griffe.Extension):
    """Show the comment above a field or a constant as its docstring."""

    def on_attribute_instance(self, *, attr, agent, **_):
        above = (line.strip() for line in reversed(agent.code.splitlines()[: attr.lineno - 1]))
        comment = [line[2:] for line in takewhile(lambda line: line.startswith("# "), above)]
        if comment and not attr.docstring:
            attr.docstring = griffe.Docstring(" ".join(reversed(comment)), parent=attr)


def on_files(files, config):
    for page, source in BORROWED_PAGES.items():
        text = (ROOT / source).read_text(encoding="utf-8")
        text = text.replace("](docs/", "](").replace("](CHANGELOG.md", "](../CHANGELOG.md")
        text = text.replace("[MIT](LICENSE)", "MIT")
        files.append(File.generated(config, page, content=text))
    return files


def on_page_markdown(markdown, page, **_):
    for borrowed, source in BORROWED_PAGES.items():
        markdown = markdown.replace(f"](../{source}", f"]({borrowed}")
    if generate := {"api.md": api, "commands.md": commands}.get(page.file.src_uri):
        introduction, _placeholder = markdown.rsplit("\n\n", 1)
        return f"{introduction}\n\n{generate()}"
    return markdown


def api():
    """A mkdocstrings block for each public name, under the first module that exports it."""
    blocks, shown = [], set()
    for module in ("stanceframe", *(f"stanceframe.{name}" for name in PUBLIC_MODULES)):
        blocks.append(f"## `{module}`")
        imported = importlib.import_module(module)
        for name in sorted(imported.__all__, key=lambda name: (not name.islower(), name)):
            if module == "stanceframe" and name in PUBLIC_MODULES:
                continue
            if (identity := (name, id(getattr(imported, name)))) not in shown:
                shown.add(identity)
                blocks.append(f"::: {module}.{name}\n    options: {{heading_level: 3}}")
    return "\n\n".join(blocks)


def commands():
    typer = [sys.executable, "-m", "typer", "stanceframe.cli.main", "utils", "docs"]
    text = subprocess.check_output([*typer, "--name", "stanceframe"], text=True)
    # The site's own contents stand for the lists of commands, whose help Typer cuts short.
    text = re.sub(r"\*\*Commands\*\*:\n\n(\* .*\n)+", "", text)
    return text.removeprefix("# `stanceframe`")
