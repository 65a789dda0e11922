import pytest

import stanceframe
from stanceframe.testing import parametrize_checks

# Those with an extra need a model, so their own tests run the checks.
OWN = [
    f"{each.slot}={each.name}"
    for each in stanceframe.installed().descriptors
    if each.distribution == "stanceframe" and not each.extra
]


@parametrize_checks(*OWN)
def test_conforms(check):
    check()


@pytest.mark.parametrize("name", [each for each in OWN if each.startswith("reader=")])
def test_each_reader_has_an_example_to_be_checked_on(name, tmp_path):
    assert stanceframe.create(*name.split("=")).example_input(tmp_path).exists()


def test_the_command_takes_options_and_an_input(cli, tmp_path):
    stanceframe.synthetic_debates(60, 2, 8, words=0).write_parquet(path := tmp_path / "a.parquet")
    report = cli("plugin", "check", "reply-quote", path, "builder.beta=0", "--json").json
    assert report["failed"] == 0 and report["passed"] > 8
    assert cli("plugin", "check", "reply-quote", "builder.gamma=0").code == 2
    assert "builder.OPTION" in cli("plugin", "check", "reply-quote", "solver.beta=0").err
    assert "did you mean 'sdp'" in cli("plugin", "check", "spd").err


def test_a_priors_options_stand_under_its_name(cli, tmp_path):
    (path := tmp_path / "known.csv").write_text("speaker,stance\nvan_driver,con\n")
    assert cli("plugin", "check", "prior=seeds", f"prior.seeds.file={path}").code == 0
    assert "prior.seeds.OPTION" in cli("plugin", "check", "prior=seeds", f"prior.file={path}").err


def test_a_name_is_checked_in_each_slot_that_has_it(cli):
    checks = cli("plugin", "check", "none", "--json").json["checks"]
    slots = {each["component"].partition("=")[0] for each in checks}
    assert slots == {"builder", "reducer", "propagator", "labeler"}
