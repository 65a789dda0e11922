import json
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import skops.io
from polars.testing import assert_frame_equal
from safetensors.numpy import load_file, save_file
from scipy.sparse import csr_array
from sklearn.preprocessing import StandardScaler

from stanceframe import InputError, StanceframeError, relations
from stanceframe.relations import state, store
from tests.pairs import labelled

STORED = Path(__file__).parent / "stored"
UNSEEN = labelled(20, seed=1)
WEIGHTS = "learnt/classifier-logistic/state.safetensors"
EVERY_GROUP = "lexical+info+overlap+cues+thread+embedding+sentiment+topic"


class Trap:
    """Leaves a file behind if it is ever rebuilt."""

    def __init__(self, path):
        self.path = str(path)

    def __setstate__(self, held):
        Path(held["path"]).touch()


def edit_record(folder, change):
    record = json.loads((folder / "model.json").read_text())
    change(record)
    (folder / "model.json").write_text(json.dumps(record))


def reseal(folder):
    """Anyone can mend the hash, so it is no guard against a file made to do harm."""
    edit_record(folder, lambda record: record.pop("files"))
    edit_record(folder, lambda record: record.update(hash=store._hash(folder, record)))


def write_outline(path, outline):
    save_file({"outline": np.frombuffer(json.dumps(outline).encode(), np.uint8)}, path)


def test_a_new_process_predicts_the_same(pairs_file, tmp_path):
    model = relations.train(labelled(), features=EVERY_GROUP, features__topic__dimensions=5)
    model.save(folder := tmp_path / "model")
    command = "relations", "predict", folder, pairs_file, "--out", tmp_path / "out.parquet"
    subprocess.run([sys.executable, "-m", "stanceframe", *command], check=True)
    there = pl.read_parquet(tmp_path / "out.parquet")
    assert_frame_equal(there, model.predict(pairs_file).table, check_exact=True)
    assert {each.suffix for each in folder.rglob("*.*")} == {".json", ".safetensors"}


@pytest.mark.parametrize("name", ["logistic", "svm-rbf", "random-forest"])
def test_a_model_of_format_1_still_opens(name):
    table = relations.predict(STORED / f"format-1-{name}", STORED / "pairs.csv").table
    expected = pl.read_csv(STORED / "pairs.csv")[name]
    assert table["p_attack"].to_list() == pytest.approx(expected.to_list(), abs=1e-5)


def test_a_newer_format_is_refused(saved):
    edit_record(saved, lambda record: record.update(format_version=99))
    with pytest.raises(InputError, match="newer stanceframe"):
        relations.load(saved)


@pytest.mark.parametrize(
    "damage",
    [
        lambda folder: (folder / WEIGHTS).unlink(),
        lambda folder: (folder / WEIGHTS).write_bytes((folder / WEIGHTS).read_bytes()[:-1] + b"?"),
        lambda folder: (folder / "model.json").write_text('{"format_version": 1, "se'),
        lambda folder: (folder / "model.json").write_text("[" * 100_000),
        lambda folder: edit_record(
            folder, lambda record: record["settings"].update({"features.lexical.fade": 5})
        ),
    ],
)
def test_a_damaged_model_is_refused(saved, damage):
    damage(saved)
    with pytest.raises(InputError, match="damaged"):
        relations.load(saved)


def with_skops(path, trap):
    path.unlink()
    skops.io.dump({"weights_": trap}, path.with_suffix(".skops"))


@pytest.mark.parametrize(
    "plant",
    [
        lambda path, trap: path.write_bytes(pickle.dumps(trap)),
        with_skops,
        lambda path, trap: write_outline(path, ["pathlib.Path", ["dict", {}]]),
        lambda path, trap: write_outline(path, ["dict", {"predict": 1}]),
    ],
)
def test_a_hostile_model_is_refused(saved, tmp_path, plant):
    plant(saved / WEIGHTS, Trap(tmp_path / "sprung"))
    reseal(saved)
    with pytest.raises(InputError, match="refused to load"):
        relations.load(saved)
    assert not (tmp_path / "sprung").exists()


def test_a_sparse_matrix_with_a_wild_index_is_refused(tmp_path):
    matrix = csr_array(np.eye(2))
    matrix.indices[0] = 10**9
    state.write_state({"support_": matrix}, tmp_path, ())
    with pytest.raises(ValueError, match="indices"):
        state.read_state(tmp_path, ())


def test_a_forest_with_a_wild_branch_fails_cleanly(tmp_path):
    relations.train(labelled(), classifier="random-forest").save(tmp_path)
    path = tmp_path / "learnt/classifier-random-forest/state.safetensors"
    arrays = load_file(path)
    save_file(arrays | {"1": arrays["1"] + 10**9}, path)
    reseal(tmp_path)
    with pytest.raises(StanceframeError, match="out of bounds"):
        relations.predict(tmp_path, UNSEEN)


def test_a_plugins_estimator_goes_through_skops(tmp_path):
    state.write_state({"scaler_": StandardScaler().fit([[1], [3]])}, tmp_path, ())
    assert state.read_state(tmp_path, ())["scaler_"].mean_ == [2]
    with pytest.raises(TypeError, match=r"trusted_types.*Trap"):
        state.write_state({"own_": Trap(tmp_path)}, tmp_path, ())


def test_saving_replaces_a_model_and_nothing_else(saved):
    (saved / "notes.txt").write_text("mine")
    relations.train(labelled(), features="info").save(saved)
    assert relations.load(saved).training["features"].keys() == {"info"}
    learnt = {each.name for each in (saved / "learnt").iterdir()}
    assert learnt == {"features-info", "classifier-logistic", "training"}
    assert (saved / "notes.txt").read_text() == "mine"


def test_another_programs_model_json_is_kept(cli, pairs_file, tmp_path):
    (tmp_path / "model.json").write_text("{}")
    assert cli("relations", "train", pairs_file, "--out", tmp_path).code == 2
    assert (tmp_path / "model.json").read_text() == "{}"
