from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import stanceframe
from stanceframe import InputError, create, relations
from tests.debates import column, posts
from tests.pairs import labelled

DEBATE = stanceframe.synthetic_debates(300, 3, 12, topics=1, words=0).with_columns(text=pl.lit(""))
THREAD = posts(
    "ann bob>1 cy>1",
    text=["The bridge costs too much.", "No, that is wrong:", "Yes, I agree that it costs."],
)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    relations.train(labelled()).save(folder := tmp_path_factory.mktemp("model"))
    return folder


def signed(data, model, **options):
    return stanceframe.compose(data, builder={"name": "signed", "model": model} | options)


def test_structure_finds_relations_with_no_text():
    evaluation = relations.evaluate(DEBATE, features="structure", folds=3)
    assert evaluation.scores.macro_f1 > 0.9


def test_structure_reads_no_gold_stance():
    model = relations.train(DEBATE, features="structure")
    blind = model.predict(DEBATE.drop("stance", "relation"))
    assert blind.table.equals(model.predict(DEBATE).table)


def test_structure_is_a_transformer_of_pairs_with_speakers():
    ends = {"speaker": list("bcdaaa"), "parent_speaker": [*"abcdb", None]}
    rows = create("features", "structure").fit_transform(
        labelled(6)
        .drop("conversation_id")
        .with_columns(**{name: pl.Series(each) for name, each in ends.items()})
    )
    cosine, same_side, answers, answers_back = rows[:, [3, 4, 8, 9]].T
    assert cosine == pytest.approx([-1] * 5 + [0], abs=1e-2)
    assert same_side.tolist() == [-1] * 5 + [0]
    assert np.expm1(answers + answers_back).round().tolist() == [3, 1, 1, 1, 3, 0]


def test_coreas_own_columns_are_features(tmp_path):
    header = "#0Mid 1Pid 4under 5manual-topics 6text 10refer-to-M 13likes 14agree-disagree"
    rows = [f"{n} {n % 7} 1 tasse;voto ciao 1 {n % 2 * 50} {n % 2 * 2 - 1}" for n in range(2, 30)]
    lines = [header, "1 9 1 tasse articolo NA 0 NA", *rows]
    (path := tmp_path / "CorEA-message-level.csv").write_text("\n".join(lines).replace(" ", "\t"))
    metadata = {"columns": "likes,parent_likes,manual_topics", "separator": ";"}
    evaluation = relations.evaluate(
        path, features="metadata", features__metadata=metadata, language="it", fold_by="row"
    )
    assert evaluation.scores.accuracy == 1 and evaluation.scores.features == 6


def test_thread_facts():
    corpus = posts("ann bob>1 ann>2 ann>3 cy>1 dee>9 eve>6", text=["Yes"] * 7)
    labels = pl.Series([None, "attack", "attack", "support", "neutral", None, "neutral"])
    model = relations.train(corpus.with_columns(relation=labels), features="thread", language="en")
    means = model.setup.extractors[0].component.means_ * 5 / np.log(2)
    same_speaker, parent_is_root, answers_back, replies_to_parent, replies_to_reply = means
    assert [same_speaker, parent_is_root, answers_back, replies_to_reply] == pytest.approx(
        [1, 2, 1, 2]
    )
    assert replies_to_parent == pytest.approx(3 + 2 * np.log2(3))


def test_a_model_of_posts_predicts_for_bare_pairs():
    debate = DEBATE.with_columns(text=labelled(300)["text"], relation=labelled(300)["relation"])
    table = relations.train(debate).predict(labelled(30, seed=1)).table
    assert table["relation"].equals(labelled(30, seed=1)["relation"])


def test_support_pulls_speakers_together(model):
    assert column(signed(THREAD, model)) == {"ann": "A", "bob": "B", "cy": "A"}


def test_with_no_text_the_graph_is_the_plain_one(model):
    result = signed(THREAD.drop("text"), model)
    assert column(result) == {"ann": "A", "bob": "B", "cy": "B"}
    assert result.interactions["weight"].min() > 0
    assert any("no text" in note for note in result.notes)


def test_a_missing_model_fails_before_the_input_is_read(tmp_path):
    with pytest.raises(InputError, match="is not a model"):
        signed(tmp_path / "absent.csv", tmp_path / "model")


def test_a_model_that_learnt_this_inputs_relations_is_flagged_as_a_leak(cli, model, tmp_path):
    def leaks(command, folder):
        ran = cli(command, stanceframe.EXAMPLE, "builder=signed", f"builder.model={folder}")
        assert ran.code == 0, ran.err
        return "leak: " in ran.out

    relations.train(stanceframe.EXAMPLE, features="info").save(tmp_path)
    assert leaks("evaluate", tmp_path) and leaks("ablate", tmp_path)
    assert not leaks("evaluate", model)


def test_another_kind_of_link_is_never_weighed_as_a_quote(model):
    corpus = signed(THREAD, model).run.corpus(THREAD["conversation_id"].unique())
    links = corpus.links.with_columns(kind=pl.Series(["reply", "like"]))
    built = create("builder", "signed", model=model).build(
        replace(corpus, links=links), context := stanceframe.Context()
    )
    assert built.table["kind"].to_list() == ["reply"]
    assert any("neither replies nor quotes" in note for note in context.notes)
