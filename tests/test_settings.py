from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
import pytest
from annotated_types import Ge

import stanceframe
from stanceframe import InputError, UsageError
from stanceframe.config.composition import Composition
from stanceframe.config.recipes import load_recipe, recipes
from stanceframe.config.settings import split_arguments
from stanceframe.plugin.options import fill_options
from tests.debates import assert_same, posts


def resolved(recipe="default", registry=None, **settings):
    return Composition.resolve(load_recipe(recipe, registry), settings).record()


def test_a_value_is_split_at_the_first_equals_sign_and_passed_whole():
    inputs, settings = split_arguments(["a.csv", "labeler.claim=guns, not laws=safety"])
    assert (inputs, settings) == ([Path("a.csv")], {"labeler.claim": "guns, not laws=safety"})


@pytest.mark.parametrize("path", ["year=2020/a.parquet", "scope=all/a.csv", "./x=1.csv"])
def test_a_path_with_an_equals_sign_is_an_input(path):
    assert split_arguments([path]) == ([Path(path)], {})


@dataclass
class Typed:
    count: Annotated[int, Ge(1)] = 1
    on: bool = False
    mode: Literal["a", "b"] = "a"
    names: tuple[str, ...] = ()
    limit: float | None = 1.0
    claim: str = ""
    labels: dict[str, str] | None = None


def test_the_declared_type_parses_each_value():
    typed = {"count": "3", "on": "yes", "names": "x, y", "limit": "none", "claim": "1,2"}
    assert fill_options(Typed, typed | {"labels": "0=attack,2=support"}, "slot", "it") == {
        "count": 3,
        "on": True,
        "mode": "a",
        "names": ("x", "y"),
        "limit": None,
        "claim": "1,2",
        "labels": {"0": "attack", "2": "support"},
    }


@pytest.mark.parametrize("setting", ["count=0", "count=1.5", "mode=c", "limit=nan", "on=maybe"])
def test_a_wrong_value_names_its_setting(setting):
    with pytest.raises(UsageError, match=f"slot.{setting}: "):
        fill_options(Typed, dict([setting.split("=")]), "slot", "it")


def test_an_option_changes_the_recipes_component_and_keeps_its_other_options():
    builder = resolved("stem-4forums", builder__beta="2")["builder"]
    assert (builder["name"], builder["alpha"], builder["beta"]) == ("reply-quote", 0.02, 2)


def test_another_component_drops_the_recipes_options():
    assert "alpha" not in resolved("stem-4forums", builder="reply")["builder"]


def test_alpha_and_beta_default_to_1():
    builder = resolved(builder="reply-quote")["builder"]
    assert (builder["alpha"], builder["beta"]) == (1, 1)


def test_an_instance_is_recorded_like_its_name():
    builder = stanceframe.create("builder", "reply-quote", alpha=3)
    assert resolved(builder=builder) == resolved(builder="reply-quote", builder__alpha=3)


@pytest.mark.parametrize("name", [name for name in recipes() if "neural" not in name])
def test_every_built_in_recipe_resolves(name):
    assert resolved(name)["solver"]["name"]


def test_a_users_registry_adds_recipes(tmp_path):
    registry = tmp_path / "registry.toml"
    text = '[recipes.mine]\nextends = "stem-4forums"\nsolver = "greedy"\n'
    registry.write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert resolved("mine", registry) == resolved("stem-4forums", solver="greedy")


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("[recipes.mine\n", "not valid TOML"),
        ('solver = "sdp"', r"\[recipes.NAME\]"),
        ('[recipes.mine]\nextends = "poled"', "did you mean 'pooled'"),
        ('[recipes.mine]\nslover = "sdp"', "did you mean 'solver'"),
        ('[recipes.mine]\nextends = ["pooled"]', "takes one recipe"),
        ("[recipes.mine]\n[recipe.other]", "`recipe` is outside"),
        ("[recipes.mine]\nsolver = 3", "takes a name"),
    ],
)
def test_a_broken_registry_is_explained(tmp_path, text, complaint):
    (tmp_path / "registry.toml").write_text(text)
    with pytest.raises((InputError, UsageError), match=complaint):
        resolved("mine", tmp_path / "registry.toml")


def test_a_run_record_repeats_the_run_and_notices_a_changed_input(tmp_path):
    table, record = tmp_path / "posts.csv", tmp_path / "run" / "run.toml"
    posts("ann bob>1 cy>2 ann>3 dee>2 cy>5").write_csv(table)
    first = stanceframe.compose(table, builder="reply", builder__power=0.5, solver="random", seed=7)
    first.save(record.parent)
    again = stanceframe.compose(recipe=record)
    assert_same(first, again)
    assert not any("changed" in note for note in again.notes)
    posts("ann bob>1").write_csv(table)
    assert any("changed" in note for note in stanceframe.compose(recipe=record).notes)


def test_the_default_builder_can_be_told_to_ignore_a_kind():
    table = stanceframe.synthetic_debates(200, 2, 15)

    def kinds(**settings):
        found = stanceframe.compose(table, prior="none", assessor="cone", **settings)
        return set(found.interactions["kind"])

    assert kinds() == {"reply", "quote"}
    assert kinds(builder__kinds="quote=ignore") == {"reply"}


@pytest.mark.parametrize("line", ['seed = "a"', 'inputs = ["posts.csv"]', "inputs = 3"])
def test_a_wrongly_edited_record_is_explained(tmp_path, line):
    (tmp_path / "run.toml").write_text(f"format_version = 1\n{line}\n[settings]")
    with pytest.raises(InputError, match="no longer as stanceframe wrote it"):
        load_recipe(tmp_path)


def test_a_record_notices_changed_seeds_and_can_be_evaluated(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    seeds, run = tmp_path / "seeds.csv", tmp_path / "run"
    seeds.write_text("speaker,stance\ncargo_bike,pro\n")
    cli("compose", "labeler=seeds", "labeler.file=~/seeds.csv", "--out", run, "--no-report")
    assert "has changed" not in str(cli("evaluate", "--recipe", run, "--json").json["notes"])
    seeds.write_text("speaker,stance\ncargo_bike,con\n")
    assert "has changed" in str(cli("evaluate", "--recipe", run, "--json").json["notes"])


def test_a_seed_may_be_numpys_but_must_be_whole(tmp_path):
    stanceframe.compose(posts("ann bob>1"), seed=np.int64(3)).save(tmp_path, report=False)
    assert load_recipe(tmp_path).seed == 3
    with pytest.raises(UsageError, match="whole number"):
        stanceframe.compose(posts("ann bob>1"), seed=1.5)


@pytest.mark.parametrize(
    ("setting", "mend"),
    [
        ("rounder.trials=5", "rounder=hyperplane"),
        ("recipe=pooled", "--recipe pooled"),
        ("solver=SDP", "did you mean 'sdp'"),
    ],
)
def test_a_setting_in_the_wrong_place_gets_its_mend(cli, setting, mend):
    ran = cli("compose", setting)
    assert ran.code == 2
    assert mend in ran.err


@pytest.mark.parametrize("is_removed", [False, True])
def test_a_record_never_vouches_for_an_input_changed_before_saving(tmp_path, is_removed):
    table = tmp_path / "posts.csv"
    posts("ann bob>1").write_csv(table)
    result = stanceframe.compose(table, recipe="stem-4forums")
    posts("ann cy>1").write_csv(table)
    if is_removed:
        table.unlink()
    result.save(tmp_path / "run")
    posts("ann cy>1").write_csv(table)
    assert any("changed" in note for note in stanceframe.compose(recipe=tmp_path / "run").notes)
