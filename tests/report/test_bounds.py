"""What the report and the summary leave out of a large result, and that they say so."""

import subprocess
import sys

import pytest

import stanceframe
from stanceframe.report import page, summary, views
from tests.debates import stem


@pytest.fixture
def threads():
    return stem(stanceframe.synthetic_debates(900, 60, 6), batch_size=400)


def test_the_summary_of_a_large_input_does_not_read_it_again(threads, monkeypatch):
    monkeypatch.setattr(summary, "_MOST_POSTS_READ_AGAIN", 100)
    found = threads.summary()
    assert not any(side.typical_posts for unit in found.details for side in unit.sides)
    assert "in the report only" in found.left_out[-1]
    page.report_page(threads)
    assert all(side.typical_posts for unit in threads.summary().details for side in unit.sides)


def test_the_form_for_labels_stays_short(threads):
    assert threads.suggestions(2).group_by("unit").len()["len"].to_list() == [2] * 20


def test_a_sample_of_a_huge_units_links_finds_its_most_central_speaker(monkeypatch):
    def most_central():
        (unit,) = stem(stanceframe.synthetic_debates(4000, 1, 300, words=0)).summary().details
        return [side.central_speakers for side in unit.sides]

    exact = most_central()
    monkeypatch.setattr(views, "MOST_LINKS", 2000)
    monkeypatch.setattr(views, "_SAMPLED_LINKS", 1000)
    assert all(one[0] in other for one, other in zip(exact, most_central(), strict=True))


def test_an_input_that_is_gone_costs_only_its_words(tmp_path):
    stanceframe.synthetic_debates(100).write_parquet(tmp_path / "posts.parquet")
    result = stem(tmp_path / "posts.parquet")
    (tmp_path / "posts.parquet").unlink()
    assert "could not be read again" in result.summary().left_out[-1]


def test_a_saved_run_has_its_words_only_while_its_input_is_unchanged(tmp_path):
    stanceframe.synthetic_debates(100).write_parquet(tmp_path / "posts.parquet")
    result = stem(tmp_path / "posts.parquet")
    result.save(tmp_path / "run", report=False)
    assert stanceframe.load(tmp_path / "run").summary().details == result.summary().details
    assert result.summary().details[0].sides[0].typical_posts
    stanceframe.synthetic_debates(101).write_parquet(tmp_path / "posts.parquet")
    stale = stanceframe.load(tmp_path / "run").summary()
    assert not stale.details[0].sides[0].typical_posts
    assert "gone or changed" in stale.left_out[-1]


def test_compose_imports_no_plotting_or_learning_library(tmp_path):
    code = (
        "import sys, stanceframe; r = stanceframe.compose(recipe='stem-4forums'); "
        "r.summary(); r.save(sys.argv[1]); "
        "print([name for name in ('matplotlib', 'sklearn', 'networkx') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", code, tmp_path], text=True) == "[]\n"
