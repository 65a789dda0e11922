import os
import subprocess
import sys
from pathlib import Path

from tests.third_party import Site

PAGE = Path(__file__).parents[1] / "docs" / "components.md"
HEAVY = {"cvxpy", "numba", "numpy", "picos", "polars", "scipy", "sklearn", "torch"}
WITHOUT_EXTRAS = """
import runpy, sys
from importlib.machinery import PathFinder

class Blind(PathFinder):
    @classmethod
    def find_spec(cls, name, *rest):
        extras = "torch", "transformers", "spacy", "mosek", "distributed"
        return None if name in extras else super().find_spec(name, *rest)

sys.meta_path[sys.meta_path.index(PathFinder)] = Blind
runpy.run_module("stanceframe.config.catalog", run_name="__main__")
"""


def test_the_reference_is_current_whatever_is_installed(tmp_path):
    Site(tmp_path).install("stranger", "Descriptor('solver', 'odd', 'stranger.impl:Odd')")
    path = os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])
    printed = subprocess.check_output(
        [sys.executable, "-c", WITHOUT_EXTRAS], env=os.environ | {"PYTHONPATH": path}, text=True
    )
    assert printed == PAGE.read_text(), "renew the page with the command that it names"


def test_list_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "stanceframe", "list"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported and not imported & HEAVY
    assert "stem-4forums" in done.stdout


def test_list_shows_one_slot_or_the_recipes(cli, tmp_path):
    found = cli("list", "builder", "--json").json
    assert {each["slot"] for each in found["components"]} == {"builder"} and not found["recipes"]
    [quote] = [each for each in found["components"] if each["name"] == "quote"]
    assert (quote["distribution"], quote["needs"]) == ("stanceframe", ["quotes"])
    (own := tmp_path / "own.toml").write_text('[recipes.mine]\nsolver = "greedy"')
    assert "mine" in cli("list", "recipes", "--registry", own).out
    ran = cli("list", "solvers")
    assert ran.code == 2 and "did you mean 'solver'" in ran.err


def test_describe_gives_options_with_defaults_needs_and_the_citation(cli):
    [entry] = cli("describe", "reply-quote", "--json").json["components"]
    [alpha] = [each for each in entry["options"] if each["name"] == "alpha"]
    assert (alpha["setting"], alpha["type"], alpha["default"]) == ("builder.alpha", "float", 1)
    shown = cli("describe", "reply-quote").out
    assert all(each in shown for each in ("builder.alpha", "Needs: quotes", entry["citation"]))
    assert "required" in cli("describe", "seeds").out
    assert "features.metadata.columns" in cli("describe", "metadata").out


def test_describe_takes_a_shared_name_a_slot_or_a_recipe(cli):
    def slots(name):
        return [each["slot"] for each in cli("describe", name, "--json").json["components"]]

    assert slots("cone") == ["rounder", "assessor"]
    assert slots("assessor=cone") == ["assessor"]
    assert slots("reducer") == ["reducer"] * 2
    [recipe] = cli("describe", "stem-4forums", "--json").json["recipes"]
    assert recipe["settings"]["builder.alpha"] == 0.02
    ran = cli("describe", "stem-4forum")
    assert ran.code == 2 and "did you mean 'stem-4forums'" in ran.err
