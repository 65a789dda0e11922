import json
import os
import re
import shutil
import site as outer
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

import stanceframe
from stanceframe import EXAMPLE
from stanceframe.plugin.descriptor import SLOTS
from stanceframe.scaffolding import scaffold
from stanceframe.testing import run_checks

READERS_OPTIONS = stanceframe.options_of(stanceframe.Reader)


@pytest.mark.parametrize("slot", SLOTS)
def test_the_scaffold_of_every_slot_passes_its_checks_and_works(slot, site, tmp_path):
    source = scaffold("my-own", slot, tmp_path) / "src" / "stanceframe_my_own"
    shutil.copytree(source, site.folder / source.name)
    site.announce(source.name)
    assert [each for each in run_checks("my-own") if each.status != "passed"] == []
    options = stanceframe.options_of(type(stanceframe.create(slot, "my-own")))
    assert any(each.help for each in options.values() if each.name not in READERS_OPTIONS)

    if slot in ("features", "classifier"):
        model = stanceframe.relations.train(EXAMPLE, **{slot: "my-own"})
        assert model.setup.record()[slot] in ("my-own", ["my-own"])
    elif slot == "reader":
        path = stanceframe.create(slot, "my-own").example_input(tmp_path)
        assert stanceframe.compose(path, recipe="pooled").record["read_by"] == "my-own"
    else:
        assert stanceframe.evaluate(EXAMPLE, recipe="pooled", **{slot: "my-own"}).accuracy() > 0.7


def test_a_prior_takes_20_lines(tmp_path):
    [source] = scaffold("mine", "prior", tmp_path).glob("src/*/prior.py")
    assert len(source.read_text().splitlines()) <= 20


def test_the_tutorial_gives_a_good_solver_in_under_30_lines(site, tmp_path):
    page = Path(__file__).parents[2] / "docs" / "plugins.md"
    code = re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)[0]
    assert len(code.splitlines()) < 30
    source = scaffold("spectral", "solver", tmp_path) / "src" / "stanceframe_spectral"
    (source / "solver.py").write_text(code)
    shutil.copytree(source, site.folder / source.name)
    site.announce(source.name)
    assert {each.status for each in run_checks("spectral")} == {"passed"}
    debates = stanceframe.synthetic_debates(1000, 4, words=0)
    assert stanceframe.evaluate(debates, recipe="pooled", solver="spectral").accuracy() > 0.85


@pytest.mark.parametrize(
    ("name", "slot", "cause"),
    [
        ("../up", "solver", "cannot name a component"),
        ("two words", "solver", "cannot name a component"),
        ("mine", "slover", "did you mean 'solver'"),
        ("sdp", "solver", "already has solver 'sdp'"),
        ("solvers", "solver", "installed already"),
        ("taken", "solver", "is there already"),
    ],
)
def test_a_bad_call_writes_nothing(name, slot, cause, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "taken").mkdir()
    (tmp_path / "taken" / "notes.txt").touch()
    ran = cli("plugin", "new", name, "--slot", slot)
    assert ran.code == 2 and cause in ran.err
    assert sorted(each.name for each in tmp_path.rglob("*")) == ["notes.txt", "taken"]


def test_from_scaffold_to_study_in_another_environment(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert cli("plugin", "new", "climb", "--slot", "solver").code == 0
    venv.create("env", symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", {"base": tmp_path / "env", "platbase": tmp_path / "env"})
    # The new environment sees this one's libraries, but this one does not see the plugin.
    lines = (f"import site; site.addsitedir({each!r})\n" for each in outer.getsitepackages())
    Path(paths["purelib"], "outer.pth").write_text("".join(lines))

    def python(*arguments):
        program = Path(paths["scripts"], Path(sys.executable).name)
        done = subprocess.run([program, "-m", *arguments], capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def command(*arguments):
        return json.loads(python("stanceframe", *arguments, "--json"))

    python("pip", "install", "--no-index", "--no-build-isolation", "./climb")
    [entry] = [each for each in command("list")["components"] if each["name"] == "climb"]
    assert entry["distribution"] == "stanceframe-climb"
    assert "climb" not in cli("list").out
    checked = command("plugin", "check", "climb")
    assert checked["passed"] == len(checked["checks"]) >= 10
    assert f"{checked['passed']} passed" in python("pytest", "-q", "climb")

    stem = (EXAMPLE, "--recipe", "stem-4forums")
    command("compose", *stem, "solver=climb", "solver.moves=3", "--out", "run", "--no-report")
    record = stanceframe.load("run").record
    assert record["settings"]["solver"] == {"name": "climb", "moves": 3}
    assert record["versions"]["stanceframe-climb"] == "0.1.0"
    rows = command("ablate", *stem, "solver=climb,greedy", "solver.moves=0,10")["results"]
    assert [each["solver"] for each in rows] == ["climb", "climb", "greedy"]
    assert rows[0]["cut"] < rows[1]["cut"]
