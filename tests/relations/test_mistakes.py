from unittest import mock

import polars as pl
import pytest

from stanceframe import relations
from tests.pairs import labelled

PAIRS = labelled(30)
ONE_SUPPORT = pl.Series(["support"] + ["attack"] * 29)


@pytest.mark.parametrize(
    ("table", "arguments", "code", "message"),
    [
        (PAIRS.with_columns(relation=pl.lit("attack")), [], 1, "at least two relations"),
        (PAIRS.with_columns(relation=ONE_SUPPORT), [], 1, "training part of a fold"),
        (PAIRS.head(6), [], 1, "6 labelled pairs, too few for 10 folds"),
        (PAIRS, ["--folds", 20], 1, "only 10 groups"),
        (PAIRS, ["--folds", 1], 2, "at least 2 folds"),
        (PAIRS, ["--fold-by", "topik"], 2, "unknown column 'topik'"),
        (PAIRS.with_columns(pl.col("relation").replace("neutral", "meh")), [], 1, "'meh'"),
        (PAIRS.with_columns(relation=pl.int_range(30) % 3), [], 1, "reader.labels="),
        (PAIRS.drop("relation"), [], 1, "reader.relation=COLUMN"),
        (PAIRS.head(0), [], 1, "no "),
        (PAIRS, ["features=lexicl"], 2, "did you mean 'lexical'"),
        (PAIRS, ["language=english"], 2, "ISO 639"),
        (PAIRS, ["solver=greedy"], 2, "no use here"),
        (PAIRS, ["features=structure"], 1, "reader.parent_speaker"),
        (PAIRS.with_columns(text=None, parent_text=None), ["features=lexical"], 1, "no feature"),
    ],
)
def test_a_mistake_gets_one_line(cli, tmp_path, table, arguments, code, message):
    table.write_csv(tmp_path / "pairs.csv")
    ran = cli("relations", "evaluate", tmp_path / "pairs.csv", *arguments)
    assert ran.code == code
    assert message in ran.err and ran.err.count("\n") == 1


def test_a_missing_model(cli, pairs_file, tmp_path):
    ran = cli("relations", "predict", tmp_path / "gone", pairs_file, "--out", tmp_path / "out.csv")
    assert ran.code == 1 and "no such folder" in ran.err and "relations train" in ran.err
    assert not (tmp_path / "out.csv").exists()


@pytest.mark.parametrize(
    ("settings", "extra"),
    [(["features=syntactic"], "syntax"), (["features=sentiment", "language=it"], "neural")],
)
def test_a_missing_extra(cli, pairs_file, settings, extra):
    with mock.patch("stanceframe.plugin.descriptor.find_spec", return_value=None):
        ran = cli("relations", "evaluate", pairs_file, *settings)
    assert ran.code == 1 and "pip install" in ran.err and f"[{extra}]" in ran.err


def test_empty_texts_are_kept_and_counted():
    blank = pl.when(pl.int_range(30) >= 3).then("text")
    model = relations.train(PAIRS.with_columns(blank), features="lexical+overlap+sentiment+topic")
    assert sum(model.training["relations"].values()) == 30
    assert model.training["notes"]["pairs in which a text is empty"] == 3
    table = model.predict(pl.DataFrame({"parent_text": ["", None], "text": [" ", ""]})).table
    assert table.height == 2 and table.row(0) == table.row(1)


def test_unlabelled_pairs_are_left_out_and_counted():
    model = relations.train(PAIRS.with_columns(pl.when(pl.int_range(30) >= 4).then("relation")))
    assert sum(model.training["relations"].values()) == 26
    assert model.training["notes"]["pairs with no label, left out"] == 4


def test_a_relation_that_was_never_seen_is_never_predicted():
    model = relations.train(PAIRS.filter(pl.col("relation") != "neutral"))
    assert model.predict(PAIRS).table["p_neutral"].max() == 0
