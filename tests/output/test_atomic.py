import errno
from pathlib import Path

import polars as pl
import pytest

from stanceframe import StanceframeError, UsageError
from stanceframe.io.atomic import atomic_file, atomic_folder
from stanceframe.io.tables import scan_table, write_table

EARLIER = {"a": "old", "done": "old", "mine": "the user's"}


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


@pytest.fixture
def folder(tmp_path):
    for name, text in EARLIER.items():
        (tmp_path / name).write_text(text)
    return tmp_path


def rewrite(folder, names=("b", "done"), failure=None):
    with atomic_folder(folder, "done", ours=["a", "done"]) as staging:
        for name in names:
            (staging / name).write_text("new")
        if failure:
            raise failure


def test_our_files_are_replaced_and_others_stay(folder):
    rewrite(folder)
    assert contents(folder) == {"b": "new", "done": "new", "mine": "the user's"}


def test_a_file_that_we_did_not_write_is_never_replaced(folder):
    with pytest.raises(UsageError, match="mine was not written by stanceframe"):
        rewrite(folder, ["mine", "done"])
    assert contents(folder) == EARLIER


def test_a_full_disk_leaves_earlier_output_intact(folder):
    with pytest.raises(StanceframeError, match="No space left"):
        rewrite(folder, failure=OSError(errno.ENOSPC, "No space left on device"))
    assert contents(folder) == EARLIER


@pytest.mark.parametrize("moves", range(4))
def test_an_interrupt_between_moves_is_undone(folder, monkeypatch, moves):
    move, left = Path.replace, iter(range(moves, -99, -1))

    def interrupted(origin, target):
        if next(left) == 0:
            raise KeyboardInterrupt
        return move(origin, target)

    monkeypatch.setattr(Path, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        rewrite(folder)
    assert contents(folder) == EARLIER


def test_a_failure_makes_no_folder(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        rewrite(tmp_path / "new" / "run", failure=KeyboardInterrupt())
    assert not list(tmp_path.iterdir())


def test_an_input_is_never_an_output(folder):
    with pytest.raises(UsageError, match="is an input"), atomic_file(folder / "a", [folder / "a"]):
        pass


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_formulas_stay_text_and_read_back_exactly(tmp_path, suffix):
    names = ["=1+1", "@x", "+1", "-2+3", "'=a", "-5", "007", "NA", 'a,\n"b']
    path = tmp_path / f"table.{suffix}"
    write_table(pl.DataFrame({"speaker": names}), path)
    assert scan_table(path).collect()["speaker"].to_list() == names
    if suffix == "csv":
        assert path.read_text().split()[1:5] == ["'=1+1", "'@x", "'+1", "'-2+3"]
