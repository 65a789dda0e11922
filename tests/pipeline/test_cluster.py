"""Two Dask workers on loopback give the tables of a local run."""

import os
import pickle
import signal
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pytest

import stanceframe
from stanceframe import Reducer, StanceframeError
from stanceframe.pipeline import execution
from tests.debates import assert_all_same, assert_same, forum, written

distributed = pytest.importorskip("distributed")

DEBATES = stanceframe.synthetic_debates(3000, 24, 25, topics=24)


@pytest.fixture(scope="module")
def scheduler():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        yield cluster.scheduler_address


@dataclass
class CoreThatKillsOneWorker(Reducer):
    flag: Path

    def reduce_batch(self, graph, context):
        with suppress(FileExistsError):
            self.flag.touch(exist_ok=False)
            os.kill(os.getpid(), signal.SIGKILL)
        return stanceframe.create("reducer", "core").reduce_batch(graph, context)


def test_the_default_recipe_gives_the_same_tables(scheduler, tmp_path):
    paths = written(tmp_path, *forum())
    remote = stanceframe.compose(paths, batch_size=400, scheduler=scheduler)
    assert len(remote.run.batches) > 2
    assert "history" in remote.scan("priors").collect()["prior"]
    assert_all_same(remote, stanceframe.compose(paths))


def test_a_worker_killed_part_way_changes_nothing(scheduler, tmp_path):
    reducer = CoreThatKillsOneWorker(tmp_path / "killed")
    remote = stanceframe.compose(
        DEBATES, recipe="pooled", reducer=reducer, batch_size=500, scheduler=scheduler
    )
    assert reducer.flag.exists()
    assert_same(remote, stanceframe.compose(DEBATES, recipe="pooled"))


def test_bad_input_on_a_worker_is_the_same_clear_error(scheduler):
    clash = DEBATES.vstack(DEBATES[0].with_columns(speaker=DEBATES["speaker"][0:1] + "!"))
    with pytest.raises(StanceframeError, match="two different posts"):
        stanceframe.compose(clash, recipe="pooled", batch_size=800, scheduler=scheduler)


def test_workers_find_an_input_named_from_another_folder(scheduler, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # A repeated post makes the worker look up its text.
    DEBATES[:200].vstack(DEBATES[0]).write_parquet("posts.parquet")
    remote = stanceframe.compose("posts.parquet", recipe="pooled", scheduler=scheduler)
    assert remote.posts.height == 200


def test_a_batch_travels_without_the_rest_of_a_data_frame():
    run = stanceframe.compose(DEBATES, assessor="cone", batch_size=500).run
    assert len(pickle.dumps(run.batches[0])) < DEBATES.estimated_size() / 20


def test_a_lost_scheduler_is_one_line(caplog, monkeypatch):
    monkeypatch.setattr(execution, "_CONNECT_SECONDS", 1)
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp"}
    with (
        pytest.importorskip("dask").config.set({"distributed.comm.timeouts.connect": "1s"}),
        distributed.LocalCluster(n_workers=0, processes=False, **options) as cluster,
    ):

        def close_when_waiting(label, done, total):
            if label == "Batches":
                cluster.sync(cluster.scheduler.close)

        with pytest.raises(StanceframeError, match="lost the Dask scheduler"):
            stanceframe.compose(
                DEBATES,
                recipe="stem-4forums",
                scheduler=cluster.scheduler_address,
                progress=close_when_waiting,
            )
    assert not any(each.exc_info for each in caplog.records if each.name == "distributed.client")
