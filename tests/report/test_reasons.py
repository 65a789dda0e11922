import polars as pl
import pytest

import stanceframe
from tests.debates import posts, stem


@pytest.fixture(scope="module")
def result():
    # Ann and Bob clash three times, Cyd answers both, Dee hangs off Bob, and Eve is alone.
    return stem(posts("ann bob>1 ann>2 bob>3 cyd>1 cyd>2 cyd>4 dee>2 eve"))


def test_the_reasons_weigh_the_ties_for_and_against(result):
    (reasons,) = result.explain("cyd")
    assert (reasons.side, reasons.origin, reasons.partners) == ("A", "core", 2)
    assert reasons.agreement == pytest.approx(2 / 3, abs=1e-6)
    assert [(tie.partner, tie.interactions, tie.weight, tie.points_to) for tie in reasons.ties] == [
        ("bob", "2 replies", 2, "A"),
        ("ann", "1 reply", 1, "B"),
    ]


def test_speakers_outside_the_core_are_told_apart(result):
    assert "follows from their partners" in result.explain("dee")[0].sentences[0]
    (alone,) = result.explain("eve")
    assert (alone.headline, alone.ties, alone.agreement) == ("No side", [], None)


def test_support_points_to_the_partners_own_side():
    class Friendly(stanceframe.Builder):
        def build(self, corpus, context):
            weight = pl.when(pl.col("post") == 2).then(-1.0).otherwise(1.0)
            return stanceframe.Interactions.weigh(corpus, weight)

    (reasons,) = stem(posts("ann bob>1 cyd>2"), builder=Friendly()).explain("cyd")
    assert (reasons.side, reasons.ties[0].side, reasons.ties[0].points_to) == ("B", "B", "B")


def test_the_command_gives_the_same_reasons_from_a_saved_run(result, cli, tmp_path):
    result.save(tmp_path, report=False)
    (reasons,) = result.explain("cyd")
    assert cli("explain", tmp_path, "cyd", "--json").json["reasons"] == [reasons.to_dict()]
    printed = cli("explain", tmp_path, "cyd").out
    assert all(each in printed for each in (reasons.headline, *reasons.sentences, "2 replies"))


def test_a_speaker_of_several_units_is_explained_in_each(cli, tmp_path):
    stem(pl.concat([posts("ann bob>1", "x"), posts("bob ann>1 bob>2", "y")])).save(tmp_path)

    def sides(*options):
        found = cli("explain", tmp_path, "bob", "--json", *options).json["reasons"]
        return [(each["unit"], each["side"]) for each in found]

    assert sides() == [("y", "A"), ("x", "B")]
    assert sides("--unit", "x") == [("x", "B")]
    assert "1 of their 2 units" in cli("explain", tmp_path, "bob", "--limit", 1).out


def test_a_wrong_name_gets_the_nearest(result, cli, tmp_path):
    result.save(tmp_path, report=False)
    ran = cli("explain", tmp_path, "Cyd")
    assert (ran.code, ran.err) == (2, "error: there is no speaker 'Cyd'; did you mean 'cyd'?\n")
    assert "unknown unit" in cli("explain", tmp_path, "cyd", "--unit", "z").err
    assert "has no run.toml" in cli("explain", tmp_path / "nowhere", "cyd").err


def test_each_kind_of_link_and_each_prior_is_evidence_of_its_own(study):
    (reasons,) = study.explain("did:ann", "Parking fees")
    assert [(e.type, e.description, e.points_to, e.strength) for e in reasons.evidence] == [
        ("link", "3 replies", "A", "75% by weight"),
        ("link", "1 repost", "A", "100% by weight"),
        ("prior", "Sides in other debates (a prior)", "A", "odds of 3 to 1"),
        ("prior", "Choice of words (a prior)", None, "no weight"),
    ]
    assert [(tie.partner, tie.interactions, tie.weight) for tie in reasons.ties] == [
        ("bob", "2 replies", 3),
        ("cyd", "1 reply, 1 repost", -0.5),
    ]


def test_a_speaker_with_no_link_is_explained_by_priors(study):
    (reasons,) = study.explain("dee")
    assert "priors alone" in reasons.sentences[0]
    assert [(each.source, each.points_to) for each in reasons.evidence] == [("words", "B")]


def test_among_three_sides_opposition_only_rules_one_out(study):
    (reasons,) = study.explain("fay")
    assert [(tie.partner, tie.points_to) for tie in reasons.ties] == [
        ("eve", "not B"),
        ("gus", "C"),
    ]
    assert reasons.agreement == 1


def test_a_speaker_is_found_by_a_name_that_only_they_have(study, cli, tmp_path):
    study.save(tmp_path, report=False)
    printed = cli("explain", tmp_path, "@José").out
    assert "José (did:ann) in Parking fees: Side A" in printed
    assert "José (did:ann) in New homes: Side B" in printed
    assert "odds of 3 to 1" in printed
    assert "give an id: 'cyd', 'dee'" in cli("explain", tmp_path, "twin").err
    assert "did you mean 'José'" in cli("explain", tmp_path, "Jose").err
