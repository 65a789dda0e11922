"""The plugins that 0.1.0 scaffolded, and the examples in its docs."""

import re
import shlex
import shutil
import subprocess
import sys
import types
from pathlib import Path

import polars as pl
import pytest

import stanceframe
from stanceframe.testing import run_checks

STORED = Path(__file__).parent / "stored"
_, *SECTIONS = re.split(r"^## (.*)\n", (STORED / "examples.md").read_text(), flags=re.MULTILINE)
PAGES = dict(zip(SECTIONS[::2], SECTIONS[1::2], strict=True))


def install(slot, site):
    shutil.copytree(STORED / "plugin" / slot, site.folder / "stanceframe_early")
    site.announce("stanceframe_early")


@pytest.mark.parametrize("slot", sorted(each.name for each in (STORED / "plugin").iterdir()))
def test_a_scaffolded_plugin_passes_its_checks_and_runs(slot, site, stored):
    install(slot, site)
    assert [each for each in run_checks("early") if each.status != "passed"] == []
    if slot in ("features", "classifier"):
        model = stanceframe.relations.train("debate.csv", **{"features": "info", slot: "early"})
        assert model.predict("debate.csv").table.height == 72
    elif slot == "reader":
        path = stanceframe.create(slot, "early").example_input(stored)
        assert stanceframe.compose(path).record["read_by"] == "early"
    else:
        assert stanceframe.evaluate("debate.csv", **{slot: "early"}).accuracy() > 0.7


@pytest.mark.parametrize("kind", ["repost", "link", "reply"])
def test_a_scaffolded_builder_is_refused_a_network(kind, site):
    install("builder", site)
    links = pl.DataFrame({"source": ["ann", "bob"], "target": ["bob", "cy"], "kind": kind})
    with pytest.raises(stanceframe.InputError, match=f"only the links in posts.*kind {kind}"):
        stanceframe.compose(links, builder="early")


@pytest.mark.parametrize("page", PAGES)
def test_the_examples_run(page, stored, site, cli, monkeypatch):
    notebook = types.ModuleType("notebook")
    monkeypatch.setitem(sys.modules, "notebook", notebook)
    for language, code in re.findall(r"^```(\w+)\n(.*?)^```", PAGES[page], re.M | re.S):
        if language == "python":
            exec(compile(code, page, "exec"), vars(notebook))
            continue
        # The commands run in this process, which saves starting one for each.
        for piece in filter(str.strip, re.split(r"^(stanceframe .*)$", code, flags=re.M)):
            if piece.startswith("stanceframe "):
                ran = cli(*shlex.split(piece, comments=True)[1:])
                assert ran.code == 0, f"{piece}\n{ran.err}"
            else:
                subprocess.run(["bash", "-ec", piece], check=True)
