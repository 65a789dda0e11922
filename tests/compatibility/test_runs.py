"""The results, run folders and settings of 0.1.0."""

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import stanceframe
from stanceframe import UsageError
from tests.debates import TABLES, assert_same


@pytest.mark.parametrize(
    "recipe", ["stem-4forums", "stem-createdebate", "stem-convinceme", "greedy-speaker"]
)
def test_the_papers_recipes_give_the_same_tables(recipe, stored):
    result = stanceframe.compose("debate.csv", recipe=recipe)
    for name in TABLES:
        old = pl.read_parquet(f"tables/{name}.parquet").filter(recipe=recipe).drop("recipe")
        # The solver's last digits depend on the processor.
        assert_frame_equal(result.scan(name).select(old.columns).collect(), old, abs_tol=2e-3)


@pytest.mark.parametrize("name", ["options", "anonymized"])
def test_a_run_folder_opens_whole_and_can_be_shown_and_saved(name, stored, cli):
    folder = stored / "runs" / name
    result = stanceframe.load(folder)
    for table in ("speakers", "posts", "units"):
        written = pl.read_csv(folder / f"{table}.csv", schema=result.scan(table).collect_schema())
        assert_frame_equal(result.scan(table).collect(), written)
    assert result.summary().posts == 75
    assert cli("explain", folder, result.speakers["speaker"][0]).code == 0
    assert cli("export", folder, "sides.graphml").code == 0
    result.save("again")
    assert_same(result, stanceframe.load("again"))


def test_a_record_of_the_papers_method_repeats_its_run(stored):
    result = stanceframe.compose(recipe="runs/random/run.toml")
    assert result.speakers["side"].equals(pl.read_csv("runs/random/speakers.csv")["side"])
    assert not any("differ" in note or "changed" in note for note in result.notes)


def test_a_record_of_the_default_runs_with_its_options_moved(stored):
    result = stanceframe.compose(recipe="runs/options/run.toml")
    settings = result.record["settings"]
    # It had builder.beta=0, builder.majority=0 and builder.rounds=1.
    assert (settings["builder"]["kinds"], settings["builder"]["rounds"]) == ({"quote": "ignore"}, 1)
    assert settings["prior"]["name"] == "words"
    assert settings["scope"]["discover"] is False
    assert (result.record["seed"], result.speakers["given"].sum()) == (3, 2)
    assert any("may differ" in note for note in result.notes)


def test_an_anonymized_record_asks_for_what_it_left_out(stored):
    with pytest.raises(UsageError, match=r"leaves out reader\.pool"):
        stanceframe.compose("debate.csv", recipe="runs/anonymized")
    again = {"reader__pool": "street", "labeler__file": "labels.csv"}
    assert stanceframe.compose("debate.csv", recipe="runs/anonymized", **again).units.height == 1


@pytest.mark.parametrize(
    ("setting", "advice"),
    [
        ("builder.alpha", "builder.kinds=reply=ignore"),
        ("builder.beta", "builder=reply-quote"),
        ("builder.majority", "prior=majority"),
        ("builder.vocabulary", "prior=words"),
        ("builder.passes", "prior=none"),
        ("builder.answered", "leave it out"),
        ("builder.discount", "leave it out"),
        ("builder.exposure", "leave it out"),
        ("assessor.halvings", "leave it out"),
    ],
)
def test_a_retired_option_says_what_to_write_now(setting, advice, stored, cli):
    (stored / "registry.toml").write_text(f"[recipes.mine]\n{setting} = 1\n")
    for command in (
        ("compose", f"{setting}=1"),
        ("compose", "--registry", "registry.toml", "--recipe", "mine"),
        ("ablate", "debate.csv", f"{setting}=0,1"),
    ):
        ran = cli(*command)
        assert ran.code == 2 and advice in ran.err
