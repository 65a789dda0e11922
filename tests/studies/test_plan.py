from dataclasses import dataclass

import pytest

import stanceframe
from stanceframe import InputError, Prior, UsageError
from stanceframe.studies.grid import split_sweep


def planned(data="absent.csv", **settings):
    return stanceframe.ablate(data, dry_run=True, **settings)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("0,0.5,1", ["0", "0.5", "1"]),
        ("guns, not laws=safety", ["guns, not laws=safety"]),
        ('"a,b",c', ["a,b", "c"]),
        (",x", ["", "x"]),
    ],
)
def test_commas_make_a_sweep_except_in_prose_or_quotes(text, values):
    assert split_sweep(text) == values


def test_cells_that_mean_the_same_collapse(cli):
    grid = "solver=sdp,greedy", "rounder=hyperplane,principal-axis", "rounder.trials=1,100,100.0"
    plan = cli("ablate", "absent.csv", *grid, "--seeds", 2, "--dry-run", "--json").json
    assert [each["composition"] for each in plan["results"]] == [
        "solver=sdp rounder=hyperplane rounder.trials=1",
        "solver=sdp rounder=hyperplane rounder.trials=100",
        "solver=sdp rounder=principal-axis",
        "solver=greedy",
    ]
    assert (plan["cells"], plan["collapsed"]) == (8, 4)


def test_priors_their_options_and_sides_are_swept():
    @dataclass
    class Hunch(Prior):
        strength: float = 1

    table = planned(
        recipe="pooled",
        prior=["none", Hunch],
        prior__Hunch__strength=[1, 2],
        sides=[2, "auto"],
        baseline="prior.Hunch.strength=2 sides=auto",
    )
    assert table["prior", "sides", "prior.Hunch.strength", "baseline"].rows() == [
        ("none", "2", None, False),
        ("none", "auto", None, False),
        ("Hunch", "2", 1, False),
        ("Hunch", "2", 2, False),
        ("Hunch", "auto", 1, False),
        ("Hunch", "auto", 2, True),
    ]


def test_recipes_are_swept_and_may_be_the_baseline(cli):
    arguments = "--recipe", "pooled,stem-4forums", "--recipe", "greedy-speaker", "--dry-run"
    rows = cli("ablate", "x.csv", *arguments, "--baseline", "stem-4forums", "--json").json[
        "results"
    ]
    assert [each["scope"] for each in rows] == ["topic", "conversation", "conversation"]
    assert [each["baseline"] for each in rows] == [False, True, False]
    assert "greedy-speaker" in cli("ablate", "x.csv", *arguments).out


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"solver": ["sdp", "gredy"]}, "did you mean 'greedy'"),
        ({"builder": "reply-quote", "builder__beta": [1, "much"]}, "builder.beta=much"),
        ({"builder": "reply-quote", "builder__betta": [1]}, "did you mean 'beta'"),
        ({"scope": ["topic", "forum"]}, "unknown scope 'forum'"),
        ({"classifier": "logistic"}, "no use here"),
        ({"solver": []}, "no value"),
        ({"baseline": "solver=exact"}, "no cell has"),
        ({"seeds": 0}, "at least 1"),
        ({"seeds": [-1]}, "each seed"),
        ({"seeds": 10**9}, "at most 10,000"),
        ({"reducer__k": range(1, 10**6)}, "at most 10,000"),
    ],
)
def test_a_bad_grid_is_refused_before_the_input_is_opened(settings, cause):
    with pytest.raises(UsageError, match=cause):
        stanceframe.ablate("absent.csv", **settings)


def test_a_study_file_holds_grids_and_paths_from_its_own_folder(data, tmp_path):
    (tmp_path / "own.toml").write_text('[recipes.mine]\nextends = "greedy-speaker"')
    (tmp_path / "known.csv").write_text("speaker,stance\ns1,pro\n")
    (study := tmp_path / "study.toml").write_text(
        f'inputs = "{data.name}"\nregistry = "own.toml"\nseeds = [3, 5]\n'
        'baseline = "solver=random"\n'
        '[[grid]]\nrecipe = "mine"\nsolver = ["greedy", "random"]\n'
        '[[grid]]\nrecipe = "mine"\nbuilder.beta = [0, 2]\n'
        'labeler = { name = "seeds", file = "known.csv" }\n'
    )
    table = stanceframe.ablate(study)
    assert table["solver", "builder.beta", "labeler", "baseline", "seeds"].rows() == [
        ("greedy", 1, "none", False, 2),
        ("random", 1, "none", True, 2),
        ("greedy", 0, "seeds", False, 2),
        ("greedy", 2, "seeds", False, 2),
    ]
    assert table["posts_as_labelled"].is_null().to_list() == [True, True, False, False]
    assert planned(study, solver="random", seeds=1)["solver", "seeds"].rows() == [("random", 1)] * 3


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('solver = ["sdp"]', r"needs a \[grid\]"),
        ('solver = ["sdp"]\n[grid]', r"settings go under \[grid\]"),
        ('seeds = "many"\n[grid]', "seeds cannot be"),
        ("inputs = [1]\n[grid]", "inputs cannot be"),
        ("[grid]\nsolver = sdp", "not valid TOML.*line 2"),
    ],
)
def test_a_bad_study_file_is_named(text, cause, tmp_path):
    (study := tmp_path / "study.toml").write_text(text)
    with pytest.raises(InputError, match=f"study.toml.*{cause}"):
        planned(study)
