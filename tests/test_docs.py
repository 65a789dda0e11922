"""The `python` and `sh` examples of each page run, its links hold, and no column is left out."""

import os
import re
import shutil
import subprocess
import sys
import types
from pathlib import Path

import pytest

import stanceframe

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]


def examples(page):
    return re.findall(r"^```(python|sh)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda p: p.name)
def test_examples_run(page, tmp_path, monkeypatch):
    shutil.copy(stanceframe.EXAMPLE, tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    registry = stanceframe.installed()
    monkeypatch.setattr(registry, "descriptors", list(registry.descriptors))
    notebook = types.ModuleType("notebook")
    monkeypatch.setitem(sys.modules, "notebook", notebook)
    for language, code in examples(page):
        if language == "python":
            exec(compile(code, page.name, "exec"), vars(notebook))
        else:
            done = subprocess.run(["bash", "-ec", code], capture_output=True, text=True)
            assert done.returncode == 0, f"{code}\n{done.stderr}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def documented_columns(heading):
    text = (ROOT / "docs" / "columns.md").read_text()
    section = text.partition(f"\n### {heading}\n")[2].partition("\n#")[0]
    return set(re.findall(r"`(\w+)`", section))


def test_every_column_is_in_the_reference():
    result = stanceframe.compose(every="month", labels=stanceframe.EXAMPLE)
    tables = {name: result.scan(name).collect_schema() for name in result.tables} | {
        "features": result.features().columns,
        "Posts in": stanceframe.POST_COLUMNS,
        "Links in": stanceframe.LINK_COLUMNS,
    }
    missing = {name: set(columns) - documented_columns(name) for name, columns in tables.items()}
    assert {name: columns for name, columns in missing.items() if columns} == {}
