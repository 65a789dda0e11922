"""What the machine does to a run: a full disk, a hang-up, a pipe, a narrow encoding."""

import io
import os
import resource
import signal
import sys

import polars as pl
import pytest

import stanceframe
from stanceframe.output import run_folder
from tests.debates import posts, stem


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_full_scratch_folder_is_not_blamed_on_the_input(tmp_path, suffix):
    table = pl.concat([posts("ann bob>1", name) for name in "xyz"])
    path = tmp_path / f"posts.{suffix}"
    getattr(table, f"write_{suffix}")(path)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        with pytest.raises(stanceframe.StanceframeError, match=r"temporary files .* --scratch"):
            stem(path, batch_size=2, scratch=tmp_path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_a_hang_up_leaves_no_unfinished_output(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(run_folder, "write_table", lambda *_: signal.raise_signal(signal.SIGHUP))
    before = signal.signal(signal.SIGHUP, signal.SIG_DFL)
    assert cli("compose", "--out", tmp_path / "run").code != 0
    signal.signal(signal.SIGHUP, before)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_in_code_that_polars_calls_is_a_plain_interrupt(
    cli, tmp_path, monkeypatch, number
):
    make_frame, raised = pl.DataFrame._from_pydf, []

    def signalled(frame):
        monkeypatch.setattr(pl.DataFrame, "_from_pydf", make_frame)
        signal.raise_signal(number)
        return make_frame(frame)

    def write_table(table, path):
        # The other tables are written in the background, where no signal is handled.
        if path.name != run_folder.SEEDS:
            return
        monkeypatch.setattr(pl.DataFrame, "_from_pydf", signalled)
        try:
            table.lazy().sink_csv(path)
        finally:
            raised.append(type(sys.exception()))

    monkeypatch.setattr(run_folder, "write_table", write_table)
    before = signal.signal(number, signal.default_int_handler)
    ran = cli("compose", "--out", tmp_path / "run")
    signal.signal(number, before)
    assert (ran.code, raised) == (130, [KeyboardInterrupt])
    assert not list(tmp_path.iterdir())


def test_a_pipe_is_refused(cli, tmp_path):
    os.mkfifo(tmp_path / "posts.csv")
    assert "is a pipe" in cli("compose", tmp_path / "posts.csv").err


def test_names_that_the_output_cannot_encode_do_not_end_the_run(cli, tmp_path, monkeypatch):
    posts("张三 bob>1").write_csv(tmp_path / "posts.csv")
    narrow = io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True)
    monkeypatch.setattr(sys, "stdout", narrow)
    assert cli("compose", tmp_path / "posts.csv").code == 0
    assert b"??" in narrow.buffer.getvalue()


def test_what_a_component_prints_stays_out_of_the_json(cli, monkeypatch):
    labeler = stanceframe.installed().find("labeler", "none").load()
    monkeypatch.setattr(labeler, "review", lambda *_: print("debugging"))
    ran = cli("compose", "--json")
    assert ran.json["posts"]
    assert "debugging" in ran.err
