import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import stanceframe
from stanceframe.studies.comparing import interval, resample
from tests.debates import posts

STEM = {"recipe": "stem-4forums"}


@pytest.mark.parametrize("batch_size", [None, 250])
def test_each_row_has_the_scores_of_its_own_evaluation(debates, batch_size):
    table = stanceframe.ablate(
        debates,
        recipe=["stem-4forums", "default"],
        solver=["sdp", "random"],
        scope=["conversation", "topic"],
        seed=7,
        batch_size=batch_size,
    )
    assert table.height == 8
    for row in table.to_dicts():
        settings = {key: row[key] for key in ("recipe", "solver", "scope")}
        alone = stanceframe.evaluate(debates, seed=7, batch_size=batch_size, **settings)
        assert row["authors_best_flip"] == alone.accuracy()
        assert row["posts_topic_flip"] == alone.accuracy("posts", "topic-flip")
        assert row["cut"] == pytest.approx(alone.result.units["cut"].sum())


def test_seeds_are_averaged_and_differences_are_from_the_baseline(debates):
    grid = {"solver": ["greedy", "random"], "baseline": {"solver": "random"}}
    greedy, coin = stanceframe.ablate(debates, seeds=3, **grid, **STEM).to_dicts()
    each = [
        stanceframe.evaluate(debates, solver="random", seed=s, **STEM).accuracy() for s in range(3)
    ]
    name = "authors_best_flip"
    assert (coin[name], coin[f"{name}_seed_sd"]) == pytest.approx(
        (np.mean(each), np.std(each, ddof=1))
    )
    assert coin[f"{name}_diff_low"] == coin[f"{name}_diff_high"] == greedy[f"{name}_seed_sd"] == 0
    assert greedy[f"{name}_diff"] == pytest.approx(greedy[name] - coin[name])
    assert 0 < greedy[f"{name}_diff_low"] < greedy[f"{name}_diff"] < greedy[f"{name}_diff_high"]
    assert greedy[f"{name}_low"] < greedy[name] < greedy[f"{name}_high"]


def tally(right, n=100):
    return pl.DataFrame({"conversation_id": map(str, range(len(right))), "right": right, "n": n})


def test_intervals_are_over_conversations_and_differences_are_paired():
    right = np.random.default_rng(0).integers(20, 90, 200)
    draws = resample({0: tally(right), 1: tally(right + 1).reverse()})
    half_width = 1.96 * (right / 100).std() / np.sqrt(len(right))
    expected = right.mean() / 100 + np.array([-half_width, half_width])
    assert interval(draws[0]) == pytest.approx(expected, abs=0.003)
    assert interval(draws[1] - draws[0]) == pytest.approx((0.01, 0.01))


def test_one_conversation_gives_no_interval():
    assert interval(resample({0: tally([70])})[0]) == (None, None)


def test_without_gold_labels_cuts_and_agreement_are_compared(tmp_path):
    # The weak edge of the triangle is the one left uncut; ignoring quotes moves it.
    triangle = posts("a b>1 a>2 c>3 a>4 b>4", quotes=[[]] * 5 + [["4"]])
    grid = {"builder__alpha": 1, "builder__beta": [0, 9], "solver": "exact", "reducer": "none"}
    table = stanceframe.ablate(triangle, out=tmp_path, **grid, **STEM)
    assert "authors_best_flip" not in table.columns
    assert table["cut"].to_list() == [4, 12]
    assert table["cut_share"].to_list() == pytest.approx([4 / 5, 12 / 14])
    assert table["agreement"].to_list() == pytest.approx([1, 2 / 3])
    matrix = pl.read_csv(tmp_path / "agreement.csv").drop("composition").to_numpy()
    assert matrix == pytest.approx(np.array([[1, 2 / 3], [2 / 3, 1]]))


def test_a_shared_stage_runs_once(debates, events):
    table = stanceframe.ablate(
        debates,
        builder="spy",
        solver=["spy", "greedy"],
        rounder=["hyperplane", "principal-axis"],
        propagator=["alternate", "none"],
        **STEM,
    )
    assert table.height == 6 and events() == ["build", "solve"]


def test_failed_cells_are_all_listed_and_the_rest_go_on(data, events, cli, tmp_path):
    grid = "--recipe", "stem-4forums", "solver=spy", "solver.tag=fail-1,fine,fail-2"
    ran = cli("ablate", data, *grid, "--out", tmp_path / "out")
    assert ran.code == 1 and "2 of 3 compositions failed" in ran.err
    assert "ValueError: fail-1" in ran.err and "in solver.tag=fail-2" in ran.err
    table = pl.read_csv(tmp_path / "out" / "results.csv")
    assert table["error"].is_null().to_list() == [False, True, False]
    assert table["authors_best_flip"].is_null().to_list() == [True, False, True]
    with pytest.warns(UserWarning, match="1 of 2 compositions failed"):
        stanceframe.ablate(data, solver="spy", solver__tag=["fine", "fail"], **STEM)
    with pytest.raises(stanceframe.StanceframeError, match="1 of 1 compositions failed"):
        stanceframe.ablate(data, solver="spy", solver__tag="fail", **STEM)


def test_threads_and_a_cluster_give_the_same_table(debates, tmp_path):
    distributed = pytest.importorskip("distributed")
    grid = {"builder": ["reply", "quote"], "solver": ["greedy", "random"], "seeds": 2, **STEM}
    local = stanceframe.ablate(debates, jobs=1, **grid).drop("seconds")
    assert_frame_equal(stanceframe.ablate(debates, jobs=3, **grid).drop("seconds"), local)
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
        distributed.get_task_stream(client) as stream,
    ):
        for way in ({"out": tmp_path / "out"}, {"batch_size": 250, "scratch": tmp_path}):
            remote = stanceframe.ablate(debates, scheduler=cluster.scheduler_address, **way, **grid)
            assert_frame_equal(remote.drop("seconds"), local)
    assert len({each["worker"] for each in stream.data}) == 2
