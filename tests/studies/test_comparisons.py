"""Rows are compared fairly: on one population, beside outside systems, with corrected tests."""

from dataclasses import dataclass

import numpy as np
import polars as pl
import pytest
from scipy.stats import ttest_1samp

import stanceframe
from stanceframe import InputError, Labeler, Labels, Solution, Solver
from stanceframe.pipeline.execution import Execution
from stanceframe.studies.comparing import holm, p_value, resample
from stanceframe.studies.study import Study
from tests.studies.test_scores import STEM, tally

GREEDY = {"recipe": "greedy-speaker"}
SCORE = "authors_topic_flip"


@pytest.fixture
def gold(debates):
    return debates.select("topic", "speaker", "stance").unique(maintain_order=True)


def test_speakers_given_in_one_row_are_left_out_of_all(debates, gold, tmp_path):
    gold[:8].write_csv(file := tmp_path / "labels.csv")
    seeded = {"labeler": "seeds", "labeler__file": file}
    table = stanceframe.ablate(debates, **GREEDY, **seeded | {"labeler": ["none", "seeds"]})
    alone = stanceframe.evaluate(debates, **GREEDY, **seeded)
    assert table[SCORE].to_list() == [alone.accuracy(protocol="topic-flip")] * 2
    assert table[f"{SCORE}_n"][0] < stanceframe.evaluate(debates, **GREEDY).scores["n"][0]
    assert table[f"{SCORE}_diff_high", f"{SCORE}_p_holm"].row(1) == (0, 1)


def test_rows_with_no_author_in_common_are_refused(debates, gold, tmp_path):
    gold[:8].write_csv(one := tmp_path / "one.csv")
    gold[8:].write_csv(other := tmp_path / "other.csv")
    with pytest.raises(InputError, match="scored in every row"):
        stanceframe.ablate(debates, labeler="seeds", labeler__file=[one, other], **GREEDY)


def test_outside_systems_are_rows_and_a_changed_file_is_scored_again(data, gold, cli, tmp_path):
    gold.write_csv(file := tmp_path / "model.csv")
    arguments = "ablate", data, "--recipe", "greedy-speaker", "--predictions", f"llm={file}"
    arguments += "--baseline", "llm", "--seeds", 2, "--out", tmp_path / "out"
    ours, theirs = cli(*arguments, "--json").json["results"]
    assert (theirs["composition"], theirs["solver"]) == ("predictions=llm", None)
    assert (theirs["baseline"], theirs["authors_as_labelled"], theirs["cut"]) == (True, 1, None)
    assert ours[f"{SCORE}_diff_high"] < 0 and ours[f"{SCORE}_p_holm"] < 0.01

    gold[::2].write_csv(file)
    again = cli(*arguments, "--json").json
    alone = stanceframe.evaluate(data, predictions=file)
    assert again["results"][1][SCORE] == alone.accuracy(protocol="topic-flip") < 1
    assert again["reused"] == 2


@pytest.mark.parametrize("by", ["topic", "core-size", "cone"])
def test_a_breakdown_has_the_baselines_bands_and_its_evaluation(debates, by):
    table = stanceframe.ablate(debates, solver=["sdp", "random"], by=by, **STEM)
    ours, coin = table.partition_by("solver")
    assert ours[by, f"{SCORE}_n"].equals(coin[by, f"{SCORE}_n"])
    alone = stanceframe.evaluate(debates, by=by, **STEM).breakdown
    alone = alone.filter(protocol="topic-flip", level="authors").unique(by, keep="first")
    assert dict(ours[by, SCORE].rows()) == pytest.approx(dict(alone[by, "accuracy"].rows()))


def test_a_network_is_studied_against_a_gold_file(cli, tmp_path):
    links = pl.DataFrame({"source": range(40), "target": [*range(1, 40), 0], "kind": "reply"})
    links.write_csv(tmp_path / "links.csv")
    links.select(speaker="source", stance=pl.col("source") % 2).write_csv(tmp_path / "gold.csv")
    (study := tmp_path / "study.toml").write_text(
        'inputs = "links.csv"\ngold = "gold.csv"\nby = "topic"\n'
        '[grid]\nrecipe = "greedy-speaker"\nsolver = ["greedy", "random"]\n'
    )
    ran = cli("ablate", study, "--out", tmp_path / "out")
    assert ran.code == 0 and "<0.001" in ran.out and "posts" not in ran.out
    for name in ("results.csv", "breakdown.csv"):
        greedy, coin = pl.read_csv(tmp_path / "out" / name).to_dicts()
        assert greedy[SCORE] == 1 and coin[f"{SCORE}_low"] < coin[SCORE] < coin[f"{SCORE}_high"] < 1


def test_p_values_are_a_paired_t_test_with_holms_correction():
    rng = np.random.default_rng(0)
    right, gain = rng.integers(20, 80, 30), rng.integers(-5, 8, 30)
    draws = resample({0: tally(right), 1: tally(right + gain)})
    found = p_value(gain.mean() / 100, draws[1] - draws[0], 30)
    assert found == pytest.approx(ttest_1samp(gain, 0).pvalue, rel=0.2)
    corrected = pl.DataFrame({"p": [0.04, None, 0.01, 0.03, 0.6]}).select(holm(pl.col("p")))["p"]
    assert corrected.to_list() == pytest.approx([0.09, None, 0.04, 0.09, 0.6])


@pytest.mark.parametrize("in_memory", [True, False])
def test_a_cell_learns_from_all_batches_and_is_reviewed(debates, in_memory, monkeypatch):
    @dataclass
    class Counting(Labeler):
        threshold: int = 0

        def summarize(self, corpus, context):
            return pl.DataFrame({"posts": [corpus.posts.height]})

        def gather(self, table, context):
            context.note("surveyed", table["posts"].sum())
            return self

        def label(self, corpus, split, assessment, context):
            return Labels(split.sides)

        def review(self, posts, context):
            context.note("reviewed", posts.collect().height)

    monkeypatch.setattr("stanceframe.pipeline.batches._MOST_KEPT", 10**6 * in_memory)
    grid = {"labeler": Counting, "labeler.threshold": range(10), **GREEDY}
    results = Study.prepare(debates, grid).run(Execution(batch_size=250))
    counts = [(notes["surveyed"], notes["reviewed"]) for notes in results.notes.values()]
    assert counts == [(600, 600)] * 10


def test_a_third_partys_first_call_is_not_timed(debates):
    class SlowAtFirst(Solver):
        calls = []  # noqa: RUF012

        def solve_batch(self, graph, context):
            self.calls.append(graph.n_nodes)
            return Solution(sides=np.ones(graph.n_nodes))

    stanceframe.ablate(debates, solver=SlowAtFirst, **GREEDY)
    warm_up, timed = SlowAtFirst.calls
    assert warm_up <= 4 < timed
