import errno
import shutil
from datetime import UTC, date, datetime
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import stanceframe
from stanceframe.report import page
from tests.debates import TABLES, assert_same, column, posts, stem

STORED = Path(__file__).parent / "stored" / "run-format-1"


def contents(folder):
    return {path.name: path.is_file() and path.read_bytes() for path in folder.iterdir()}


@pytest.fixture(scope="module")
def result():
    table = posts("007 NA>1 =1+1>2 '=2>3 007>4 1.50>2 alone >3", "001", stance="gold-label")
    return stem(table.with_columns(pl.col("speaker").replace("1.50", 'a,"b"\nc')))


@pytest.mark.parametrize("format", ["csv", "parquet"])
def test_a_saved_run_loads_exactly_and_holds_no_gold(result, tmp_path, format):
    result.save(tmp_path, format=format)
    loaded = stanceframe.load(tmp_path)
    assert_same(loaded, result)
    assert loaded.record == result.record
    assert not any("gold-label" in loaded.scan(name).collect().write_json() for name in TABLES)
    assert len(contents(tmp_path)) == len(result.tables) + 5


def test_the_record_repeats_the_run(cli, tmp_path):
    stanceframe.synthetic_debates(200, 2).write_parquet(tmp_path / "posts.parquet")
    first, second = tmp_path / "first", tmp_path / "second"
    cli("compose", tmp_path / "posts.parquet", "solver=random", "--seed", 7, "--out", first)
    assert cli("compose", "--recipe", first / "run.toml", "--out", second).code == 0
    assert contents(first) == contents(second)


def test_a_new_run_replaces_the_old_one_and_nothing_else(result, tmp_path):
    result.save(tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    result.save(tmp_path, format="parquet", report=False)
    tables = {f"{name}.parquet" for name in result.tables}
    paper = "methods.md", "references.bib"
    assert set(contents(tmp_path)) == {*tables, *paper, "run.toml", "seeds.csv", "notes.txt"}


@pytest.mark.parametrize("name", ["posts.csv", "report.html", "run.toml"])
@pytest.mark.parametrize("earlier_run", [False, True])
def test_a_users_file_stops_the_run_before_any_work(result, cli, tmp_path, name, earlier_run):
    if earlier_run:
        result.save(tmp_path)
    (tmp_path / name).write_text("mine")
    before = contents(tmp_path)
    ran = cli("compose", "absent.csv", "--out", tmp_path)
    assert ran.code == 2
    assert "another folder" in ran.err
    assert contents(tmp_path) == before


@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "No space left"), KeyboardInterrupt()])
def test_a_failure_part_way_leaves_things_as_they_were(result, tmp_path, monkeypatch, failure):
    def fail(*arguments, **options):
        raise failure

    result.save(tmp_path / "old")
    before = contents(tmp_path / "old")
    monkeypatch.setattr(page, "report_page", fail)
    for name in ("old", "new"):
        with pytest.raises((stanceframe.StanceframeError, KeyboardInterrupt)):
            stem(posts("cyd dee>1")).save(tmp_path / name)
    assert contents(tmp_path / "old") == before
    assert list(contents(tmp_path)) == ["old"]


def test_a_wrong_format_is_refused(cli, tmp_path):
    assert "did you mean 'parquet'" in cli("compose", "--format", "parqet").err


def test_a_format_1_folder_opens_whole(tmp_path):
    loaded = stanceframe.load(STORED)
    assert [loaded.scan(name).collect().height for name in TABLES] == [5, 7, 1, 5, 4]
    assert column(loaded) == {"ann": "A", "007": "B", "=cyd": "A", "dee": "B", "eve": None}
    assert loaded.speakers.schema["confidence"] == pl.Float64
    assert loaded.record["settings"]["solver"]["name"] == "sdp"
    assert loaded.explain("=cyd")[0].agreement == 1
    # It can also be shown and saved in its own place.
    copy = Path(shutil.copytree(STORED, tmp_path / "run"))
    assert "report.html" in stanceframe.load(copy).save(copy)
    assert_same(stanceframe.load(copy), loaded)


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        (
            "run.toml",
            lambda old: old.replace(b"format_version = 1", b"format_version = 99"),
            "newer",
        ),
        ("interactions.parquet", lambda old: old[:100], "no longer as"),
        ("speakers.csv", lambda old: old.replace(b",", b";"), "no longer as"),
        ("speakers.csv", lambda old: old + b"c,one,zed\n", "no longer as"),
        ("units.csv", lambda old: None, "missing"),
    ],
)
def test_a_damaged_folder_gets_a_message(cli, tmp_path, name, change, message):
    file = Path(shutil.copytree(STORED, tmp_path / "run")) / name
    changed = change(file.read_bytes())
    file.unlink() if changed is None else file.write_bytes(changed)
    ran = cli("explain", file.parent, "ann")
    assert ran.code == 1
    assert message in ran.err


def test_any_table_is_written_read_back_and_removed_with_its_run(result, tmp_path):
    extra = {
        "priors": pl.DataFrame({"speaker": "=a", "log_odds": 0.25}),
        "periods": pl.DataFrame(
            {"day": date(2020, 3, 1), "at": datetime(2020, 3, 1, tzinfo=UTC), "name": "007"}
        ),
        "lists": pl.DataFrame({"values": [[1, 2]]}),
        "empty": pl.DataFrame(schema={"count": pl.UInt16}),
    }
    tables = {name: result.scan(name) for name in TABLES}
    tables |= {name: table.lazy() for name, table in extra.items()}
    files = stanceframe.Result(tables, result.record).save(tmp_path, report=False)
    added = {"priors.parquet", "periods.csv", "lists.parquet", "empty.csv"}
    assert added <= set(files)
    for name, table in extra.items():
        assert_frame_equal(stanceframe.load(tmp_path).scan(name).collect(), table)
    result.save(tmp_path, report=False)
    assert contents(tmp_path).keys() & added <= {"priors.parquet"}
    assert set(stanceframe.load(tmp_path).tables) == set(result.tables)
