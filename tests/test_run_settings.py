"""`prior`, `labels`, `sides` and `every`, as typed, in recipes and records, and in studies."""

import numpy as np
import polars as pl
import pytest

import stanceframe
from stanceframe import EXAMPLE, Prior, PriorScores, Solver, UsageError
from stanceframe.config.composition import Composition
from stanceframe.config.recipes import load_recipe
from tests.third_party import site

__all__ = ["site"]

USUAL = load_recipe().settings["prior"]


class Silent(Prior):
    def score(self, interactions, beliefs, context):
        return PriorScores(np.zeros(len(beliefs)))


def resolved(recipe="default", registry=None, **settings):
    return Composition.resolve(load_recipe(recipe, registry), settings).record()


@pytest.fixture
def labels(tmp_path):
    path = tmp_path / "labels.csv"
    path.write_text("id,stance\ntrial-1,pro\ntrial-2,con\n")
    return str(path)


@pytest.mark.parametrize(
    ("recipe", "prior", "expected"),
    [
        ("default", "none", "none"),
        ("default", [], "none"),
        ("default", "words+history", "words+history"),
        ("default", "+words", USUAL),
        ("pooled", "+words+history", "words+history"),
        ("default", Silent(), "Silent"),
        (
            "default",
            ["words", Silent, stanceframe.create("prior", "history")],
            "words+Silent+history",
        ),
    ],
)
def test_priors_are_listed_in_the_order_given(recipe, prior, expected):
    assert resolved(recipe, prior=prior)["prior"]["name"] == expected


def test_an_added_prior_takes_options_in_either_form(labels):
    flat = resolved(prior="+scores", prior__scores__file=labels)["prior"]
    assert flat == resolved()["prior"] | {"name": f"{USUAL}+scores", "scores": {"file": labels}}
    assert resolved(prior={"name": "+scores", "scores": {"file": labels}})["prior"] == flat


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"prior": "words+none"}, "write prior=none"),
        ({"prior": "words+"}, "join names by"),
        ({"prior": "words,history"}, "join them by"),
        ({"prior": "words+words"}, "twice"),
        ({"prior": "wrods"}, "did you mean 'words'"),
        ({"prior": "+seeds"}, "needs the setting prior.seeds.file"),
        ({"prior.scores.file": "a.csv"}, r"add prior=\+scores"),
        ({"prior.file": "a.csv"}, "write prior.NAME.option"),
        ({"labels": "a.csv", "labeler.file": "b.csv"}, "give the file once"),
        ({"labels": pl.DataFrame()}, "path of a table"),
        ({"sides": 1}, "from 2 to"),
        ({"sides": 2.5}, "from 2 to"),
        ({"sides.most": 3}, "has no options"),
        ({"every": "monthly"}, "did you mean 'month'"),
    ],
)
def test_a_wrong_setting_is_explained(settings, complaint):
    with pytest.raises(UsageError, match=complaint):
        resolved(**settings)


def test_a_solver_that_takes_only_positive_weights_is_refused_priors(site):
    stanceframe.register("plain", needs=("positive-weights",))(type("Plain", (Solver,), {}))
    assert resolved(solver="plain", builder="reply", prior="none")
    with pytest.raises(UsageError, match=r"prior 'history' gives signed.*prior=none"):
        resolved(solver="plain", builder="reply")


def test_labels_add_a_prior_and_a_labeler_but_replace_none_that_was_named(labels):
    found = resolved(labels=labels)
    added = {"name": f"{USUAL}+seeds", "seeds": {"file": labels}}
    assert found["prior"] == resolved()["prior"] | added
    assert found["labeler"] == {"name": "seeds", "file": labels}
    found = resolved(labels=labels, prior=[Silent()], labeler="op")
    assert (found["prior"]["name"], found["labeler"]["name"]) == ("Silent+seeds", "op")


def test_a_recipe_takes_what_a_call_takes(labels, tmp_path):
    (registry := tmp_path / "registry.toml").write_text(
        f"[recipes.mine]\nprior = '+scores'\nlabels = '{labels}'\nsides = 3\nevery = 'month'\n"
        f"[recipes.more]\nextends = 'mine'\nprior.scores.file = '{labels}'\n"
    )
    settings = {"labels": labels, "prior__scores__file": labels, "sides": 3, "every": "month"}
    assert resolved("more", registry) == resolved(prior="+scores", **settings)
    plain = resolved("more", registry, prior=USUAL, labeler="none", sides="2", every="none")
    assert plain == resolved()


def test_a_record_keeps_them_and_an_anonymized_one_asks_for_the_labels(labels, cli, tmp_path):
    run = "compose", "--labels", labels, "sides=auto", "--every", "month", "--no-report"
    assert cli(*run, "--out", tmp_path / "plain").code == 0
    assert cli(*run, "--anonymize", "--out", tmp_path / "hidden").code == 0
    expected = resolved(labels=labels, sides="auto", every="month")
    assert resolved(tmp_path / "plain") == resolved(tmp_path / "hidden", labels=labels) == expected
    assert "labels.csv" not in (tmp_path / "hidden" / "run.toml").read_text()
    for prior in (None, "+words"):
        with pytest.raises(UsageError, match=r"leaves out prior\.seeds\.file"):
            resolved(tmp_path / "hidden", prior=prior, labeler="none")
    assert resolved(tmp_path / "hidden", prior="none", labeler="none")["sides"] == "auto"


@pytest.mark.filterwarnings("error")
def test_a_study_sweeps_them(labels):
    sweeps = {"prior": ["none", "+words", Silent()], "labels": ["none", labels]}
    table = stanceframe.ablate(EXAMPLE, recipe="pooled", assessor="cone", **sweeps)
    assert table.height == table.select("prior", "labels").n_unique() == 6
    table = stanceframe.ablate(EXAMPLE, recipe="pooled", sides=[2, 3], every=["none", "month"])
    assert table.height == table.select("sides", "every").n_unique() == 4
