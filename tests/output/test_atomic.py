import errno
from pathlib import Path

import polars as pl
import pytest

from stanceframe import StanceframeError, UsageError
from stanceframe.io.guard import OutputFolder, output_file
from stanceframe.io.tables import scan_table, write_table


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


@pytest.fixture
def folder(tmp_path):
    rewrite(tmp_path, ["a"])
    (tmp_path / "mine").write_text("the user's")
    return tmp_path


@pytest.fixture
def earlier(folder):
    return contents(folder)


def rewrite(folder, names=("b",), failure=None):
    with OutputFolder(folder, "done.toml", 1).writing({}) as staging:
        for name in names:
            (staging / name).write_text("new")
        if failure:
            raise failure


def test_our_files_are_replaced_and_others_stay(folder):
    rewrite(folder)
    assert contents(folder).keys() == {"b", "done.toml", "mine"}


def test_a_file_that_we_did_not_write_is_never_replaced(folder, earlier):
    with pytest.raises(UsageError, match="mine is there already"):
        rewrite(folder, ["mine"])
    assert contents(folder) == earlier


def test_a_full_disk_leaves_earlier_output_intact(folder, earlier):
    with pytest.raises(StanceframeError, match="No space left"):
        rewrite(folder, failure=OSError(errno.ENOSPC, "No space left on device"))
    assert contents(folder) == earlier


@pytest.mark.parametrize("moves", range(4))
def test_an_interrupt_between_moves_is_undone(folder, earlier, monkeypatch, moves):
    move, left = Path.replace, iter(range(moves, -99, -1))

    def interrupted(origin, target):
        if next(left) == 0:
            raise KeyboardInterrupt
        return move(origin, target)

    monkeypatch.setattr(Path, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        rewrite(folder)
    assert contents(folder) == earlier


def test_of_two_runs_into_one_new_folder_the_later_stands_whole(tmp_path):
    with OutputFolder(tmp_path / "run", "done.toml", 1).writing({}) as staging:
        (staging / "slow").write_text("new")
        rewrite(tmp_path / "run", ["quick"])
    assert contents(tmp_path / "run").keys() == {"slow", "done.toml"}


def test_a_file_that_is_edited_during_the_work_is_kept(tmp_path):
    with pytest.raises(UsageError, match="there already"), output_file(tmp_path / "a") as staged:
        staged.write_text("new")
        (tmp_path / "a").write_text("mine")
    assert contents(tmp_path) == {"a": "mine"}


def test_a_link_stays_a_link(tmp_path):
    (link := tmp_path / "latest.csv").symlink_to(tmp_path / "first")
    for text in ("one", "two"):
        with output_file(link) as staged:
            staged.write_text(text)
    assert link.is_symlink() and (tmp_path / "first").read_text() == "two"


def test_a_failure_makes_no_folder(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        rewrite(tmp_path / "new" / "run", failure=KeyboardInterrupt())
    assert not list(tmp_path.iterdir())


def test_an_input_is_never_an_output(folder):
    with pytest.raises(UsageError, match="is an input"), output_file(folder / "a", [folder / "a"]):
        pass


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_formulas_stay_text_and_read_back_exactly(tmp_path, suffix):
    names = ["=1+1", "@x", "+1", "-2+3", "'=a", "-5", "007", "NA", 'a,\n"b']
    path = tmp_path / f"table.{suffix}"
    write_table(pl.DataFrame({"speaker": names}), path)
    assert scan_table(path).collect()["speaker"].to_list() == names
    if suffix == "csv":
        assert path.read_text().split()[1:5] == ["'=1+1", "'@x", "'+1", "'-2+3"]
