import networkx as nx
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import stanceframe
from stanceframe import relations
from stanceframe.relations import reading, steps
from tests.debates import posts
from tests.pairs import labelled

UNSEEN = labelled(40, seed=1)
THREAD = posts(
    "ann bob>1 cy>1 dee>9",
    text=["The bridge costs too much.", "No, that is wrong:\x00 <b>", "Yes, I agree that", "Lost."],
)


def test_pairs_come_back_in_order_whatever_the_chunks(model):
    whole = model.predict(UNSEEN).table
    assert whole["relation"].equals(UNSEEN["relation"])
    assert whole["confidence"].equals(whole["p_attack", "p_neutral", "p_support"].max_horizontal())
    assert_frame_equal(model.predict(UNSEEN.drop("relation"), batch_size=7, jobs=2).table, whole)


def test_posts_give_a_row_for_each_reply_with_a_parent(model):
    table = model.predict(THREAD.reverse()).table
    assert table["id", "reply_to", "relation"].rows() == [
        ("3", "1", "support"),
        ("2", "1", "attack"),
    ]


def test_posts_come_back_in_order_across_batches(model):
    debate = stanceframe.synthetic_debates(60, 6, 8).with_columns(text=labelled(60)["text"])
    table = model.predict(debate, batch_size=20).table
    assert table["id"].equals(debate.drop_nulls("reply_to")["id"])
    assert_frame_equal(table, model.predict(debate).table)


def test_the_columns_named_in_training_are_used_again():
    def with_decoy(pairs):
        return pairs.with_columns(cleaned="text", text=pl.col("parent_text"))

    model = relations.train(with_decoy(labelled()), reader__text="cleaned")
    assert model.predict(with_decoy(UNSEEN)).table["relation"].equals(UNSEEN["relation"])
    assert model.predict(UNSEEN).table["relation"].equals(UNSEEN["relation"])
    told = model.predict(UNSEEN.with_columns(cleaned="parent_text"), reader__text="text")
    assert told.table["relation"].equals(UNSEEN["relation"])


def test_train_then_predict_on_the_command_line(cli, pairs_file, tmp_path):
    model, out = tmp_path / "model", tmp_path / "out.csv"
    assert "90 pairs" in cli("relations", "train", pairs_file, "--out", model).out
    report = cli("relations", "predict", model, pairs_file, "--out", out, "--json").json
    assert report["relations"] == {"attack": 45, "neutral": 22, "support": 23}
    assert pl.read_csv(out)["relation"].equals(labelled()["relation"])


def test_blank_rows_are_counted_and_ids_kept(model, tmp_path):
    (path := tmp_path / "pairs.csv").write_text("pair_id,parent_text,text\n01,a,No\n,,\n02,,\n")
    predictions = model.predict(path)
    assert predictions.table["id"].to_list() == ["01", "02"]
    assert predictions.repairs == {"blank rows between pairs, skipped": 1}


def test_the_input_is_never_overwritten(cli, saved, pairs_file):
    before = pairs_file.read_bytes()
    assert cli("relations", "predict", saved, pairs_file, "--out", pairs_file).code == 2
    assert pairs_file.read_bytes() == before


def test_the_argument_graph_has_posts_as_nodes(model, tmp_path):
    model.predict(THREAD).save(tmp_path / "graph.graphml")
    graph = nx.read_graphml(tmp_path / "graph.graphml")
    assert sorted(graph.edges.data("relation")) == [("2", "1", "attack"), ("3", "1", "support")]
    assert graph.nodes["1"]["speaker"] == "ann"
    assert graph.nodes["2"]["text"] == "No, that is wrong:\ufffd <b>"


def test_ids_that_repeat_across_conversations_stay_apart(model):
    both = pl.concat([THREAD, THREAD.with_columns(conversation_id=pl.lit("d"))])
    graph = model.predict(both).to_networkx()
    assert nx.number_weakly_connected_components(graph) == 2 and len(graph) == 6


def test_without_ids_a_text_is_a_node(model):
    chain = pl.DataFrame({"parent_text": ["Yes", "No"], "text": ["No", "Exactly"]})
    graph = model.predict(chain).to_networkx()
    texts = [graph.nodes[node]["text"] for node in nx.topological_sort(graph)]
    assert texts == ["Exactly", "No", "Yes"]


def test_a_graph_past_the_limit_is_refused(model, monkeypatch):
    monkeypatch.setattr("stanceframe.relations.predictions.MOST_GRAPH_PAIRS", 10)
    with pytest.raises(stanceframe.UsageError, match="at most 10 pairs"):
        model.predict(UNSEEN).to_networkx()


@pytest.mark.parametrize("suffix", ["csv", "parquet", "graphml"])
def test_predictions_replace_only_predictions(cli, saved, pairs_file, tmp_path, suffix):
    out = tmp_path / f"out.{suffix}"
    predict = ("relations", "predict", saved, pairs_file, "--out", out)
    assert [cli(*predict).code for _ in range(2)] == [0, 0]
    out.write_text("id,relation\n1,attack\n")
    assert cli(*predict).code == 2
    assert out.read_text() == "id,relation\n1,attack\n"


def test_long_texts_go_in_small_runs_with_the_same_result(model, monkeypatch):
    whole, sizes = model.predict(labelled(50)).table, []
    encode = steps.encode
    monkeypatch.setattr(
        steps, "encode", lambda *given: sizes.append(len(given[1])) or encode(*given)
    )
    monkeypatch.setattr(reading, "CHUNK_BYTES", 400)
    assert model.predict(labelled(50)).table.equals(whole)
    assert sum(sizes) == 50 and max(sizes) < 10


def test_the_papers_recipe_has_its_nine_counts():
    model = relations.train(labelled(), recipe="basile-2016", features="lexical+info")
    assert model.training["features"]["info"] == 9
    assert model.setup.extractors[0].component.fade is None
