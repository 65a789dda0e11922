import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from stanceframe import ComponentError, Context, UsageError, compose, create, relations
from stanceframe.relations import Pairs

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

DEBERTA = {
    "relative_attention": True,
    "position_buckets": 64,
    "pos_att_type": ["p2c", "c2p"],
    "share_att_key": True,
    "pooler_hidden_size": 32,
    "type_vocab_size": 2,
}


def extract(name, frame, model, context=None, **options):
    extractor = create("features", name, model=model, **{"precision": "float32"} | options)
    return extractor.extract(Pairs.of(frame, "en"), context or Context())


def one_pair(parent, reply):
    return {"parent_text": [parent], "text": [reply]}


def test_encoder_gives_mean_pooled_unit_vectors_and_their_comparison(tiny):
    model = transformers.AutoModel.from_pretrained(tiny)
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny)
    texts = ("bridges are good", "no, tunnels")
    states = [model(**tokenizer(t, return_tensors="pt")).last_hidden_state[0] for t in texts]
    u, v = (torch.nn.functional.normalize(s.mean(0), dim=0).detach().numpy() for s in states)
    expected = np.hstack([u, v, abs(u - v), u * v, u @ v])
    assert extract("encoder", one_pair(*texts), tiny)[0] == pytest.approx(expected, abs=1e-5)


# DeBERTa's distances are cut short for the first reply, and bucketed for the second.
@pytest.mark.parametrize("reply", ["no", "no " * 100], ids=["short", "long"])
@pytest.mark.parametrize(("kind", "config"), [("bert", {}), ("deberta-v2", DEBERTA)])
def test_nli_probabilities_are_the_librarys_with_entailment_first(make_model, kind, config, reply):
    folder = make_model(kind, **config)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(folder)
    inputs = transformers.AutoTokenizer.from_pretrained(folder)("yes", reply, return_tensors="pt")
    contradiction, entailment, neutral = model(**inputs).logits.softmax(1)[0].tolist()
    wording = {"premise": "{parent}", "hypothesis": "{reply}", "output": "probabilities"}
    got = extract("nli", one_pair("yes", reply), folder, **wording)
    assert got[0] == pytest.approx([entailment, neutral, contradiction], abs=1e-5)


@pytest.mark.parametrize(
    ("premise", "hypothesis", "opening"),
    [("{parent} {reply}", "bad", slice(2, 10)), ("{parent}", "bad {reply}", slice(4, 12))],
)
def test_nli_states_are_those_of_the_hypothesis_and_the_replys_opening(
    tiny, premise, hypothesis, opening
):
    texts = {"parent": "yes yes yes yes", "reply": "no tunnels are bad bad bad"}
    model = transformers.AutoModel.from_pretrained(tiny, output_hidden_states=True)
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny)
    inputs = tokenizer(premise.format(**texts), hypothesis.format(**texts), return_tensors="pt")
    states = model(**inputs).hidden_states[2][0]
    second = inputs["token_type_ids"][0] == 1
    expected = torch.cat([states[second].mean(0), states[opening].mean(0)])
    wording = {"premise": premise, "hypothesis": hypothesis, "depth": 0.5}
    got = extract("nli", one_pair(*texts.values()), tiny, **wording)
    assert got[0] == pytest.approx(expected.tolist(), abs=1e-5)


def test_nli_labels_are_mapped_by_name(tiny, relabelled, pairs):
    swapped = relabelled(tiny, ["ENTAILMENT", "Contradiction", "neutral"])
    first, second = (extract("nli", pairs, m, output="probabilities") for m in (tiny, swapped))
    assert second == pytest.approx(first[:, ::-1])
    assert second != pytest.approx(first)


@pytest.mark.parametrize("names", [["LABEL_0", "LABEL_1", "LABEL_2"], ["entailment", "a", "b"]])
def test_a_model_with_unknown_labels_is_refused(tiny, relabelled, pairs, names):
    with pytest.raises(ComponentError, match="which one means entailment is unknown"):
        extract("nli", pairs, relabelled(tiny, names), output="probabilities")


def test_a_model_with_no_trained_head_is_refused(make_model, pairs):
    with pytest.raises(ComponentError, match="no trained weights"):
        extract("nli", pairs, make_model(head=False), output="probabilities")


def test_pickled_weights_are_refused(tiny, pairs, tmp_path):
    folder = Path(shutil.copytree(tiny, tmp_path / "pickled"))
    weights = transformers.AutoModel.from_pretrained(tiny).state_dict()
    torch.save(weights, folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()
    with pytest.raises(ComponentError, match="safetensors"):
        extract("encoder", pairs, str(folder))


def test_no_service_is_asked_to_convert_pickled_weights(pairs, monkeypatch):
    """The Hub is a mock that has no safetensors."""
    from transformers import modeling_utils

    asked = []
    monkeypatch.delenv("DISABLE_SAFETENSORS_CONVERSION", raising=False)
    monkeypatch.setattr(modeling_utils, "cached_file", lambda *_, **__: None)
    monkeypatch.setattr(modeling_utils, "is_offline_mode", lambda: False)
    monkeypatch.setattr(modeling_utils, "auto_conversion", lambda *name, **_: asked.append(name))

    def from_hub(name, use_safetensors, **_):
        return modeling_utils._get_resolved_checkpoint_files(
            "someone/pickled", None, None, use_safetensors, {}, False
        )

    monkeypatch.setattr(transformers.AutoModel, "from_pretrained", from_hub)
    with pytest.raises(ComponentError, match="does not appear to have a file named"):
        extract("encoder", pairs, "someone/pickled")
    assert not asked


@pytest.mark.parametrize("damaged", ["model.safetensors", "config.json", "tokenizer.json"])
def test_a_damaged_model_gets_a_message(tiny, pairs, tmp_path, damaged):
    folder = Path(shutil.copytree(tiny, tmp_path / "damaged"))
    (folder / damaged).write_bytes((folder / damaged).read_bytes()[:100])
    with pytest.raises(ComponentError, match="cannot be loaded"):
        extract("encoder", pairs, str(folder))


def test_a_missing_model_gets_one_message(cli, pairs, tmp_path):
    pairs.write_csv(tmp_path / "pairs.csv")
    setting = f"features.nli.model={tmp_path / 'absent'}"
    ran = cli("relations", "evaluate", tmp_path / "pairs.csv", "features=nli", setting)
    assert ran.code == 1
    assert "no such folder" in " ".join(ran.err.split())
    assert "Traceback" not in ran.err


def test_a_missing_extra_gets_the_install_command(monkeypatch):
    monkeypatch.setattr("stanceframe.plugin.descriptor.find_spec", lambda name: None)
    with pytest.raises(ComponentError, match=r"pip install .*\[neural\]"):
        create("features", "encoder")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"device": "abacus"}, "device=abacus cannot be used"),
        ({"premise": "{parent}"}, "must hold {reply}"),
        ({"premise": "{reply} {child}"}, "no other field"),
    ],
)
def test_wrong_options_are_refused(tiny, pairs, options, message):
    with pytest.raises(UsageError, match=message):
        extract("nli", pairs, tiny, **options)


def test_an_english_model_is_kept_from_other_text(pairs):
    with pytest.raises(UsageError, match=r"English only.*features\.nli\.model="):
        create("features", "nli").extract(Pairs.of(pairs, "it"), Context())


def test_each_text_is_read_once_in_batches_of_one_length(tiny, pairs, batches):
    first = extract("encoder", pairs, tiny)
    assert sum(map(len, batches)) == len({*pairs["parent_text"], *pairs["text"]})
    assert all(len(set(map(len, batch))) == 1 for batch in batches)
    assert len(batches) < 5
    batches.clear()
    assert np.array_equal(extract("encoder", pairs.reverse(), tiny)[::-1], first)
    assert not batches


def test_the_cache_tells_depths_and_wordings_apart(tiny, pairs):
    changes = [{}, {"depth": 0.5}, {"hypothesis": "good"}, {"precision": "bfloat16"}]
    assert len({extract("nli", pairs, tiny, **each).tobytes() for each in changes}) == len(changes)


def test_a_model_that_changes_in_place_is_read_again(tiny, make_model, pairs, tmp_path):
    folder = str(shutil.copytree(tiny, tmp_path / "model"))
    before = extract("encoder", pairs, folder)
    shutil.copytree(make_model(initializer_range=0.3), folder, dirs_exist_ok=True)
    assert not np.allclose(extract("encoder", pairs, folder), before)


def test_the_cache_holds_no_text(tiny, pairs, tmp_path):
    extract("encoder", pairs, tiny)
    (file,) = (tmp_path / "cache").iterdir()
    assert file.stat().st_size > 80 * 32 * 4
    assert b"bridges" not in file.read_bytes()


def test_a_damaged_cache_gets_a_message(tiny, pairs, tmp_path):
    (tmp_path / "cache").mkdir()
    (tmp_path / "cache" / "neural-1.sqlite").write_text("not a database" * 100)
    with pytest.raises(ComponentError, match=r"delete neural-1\.sqlite"):
        extract("encoder", pairs, tiny)


def test_progress_runs_to_the_end(tiny, pairs):
    shown = []
    extract("nli", pairs, tiny, Context(progress=lambda label, *state: shown.append(state)))
    assert (shown[0], shown[-1]) == ((0, 60), (60, 60))


@pytest.mark.parametrize("name", ["encoder", "nli"])
def test_odd_texts_give_finite_features(tiny, name):
    texts = ["", " ", None, "{reply} {x}", "\x00\U0001f600", "good " * 100_000]
    frame = pl.DataFrame({"parent_text": texts, "text": texts[::-1]})
    features = extract(name, frame, tiny, max_tokens=5000)
    assert len(features) == len(texts)
    assert np.isfinite(features).all()
    assert extract(name, frame.clear(), tiny).shape == (0, features.shape[1])


def test_a_long_parent_leaves_room_for_the_reply(tiny):
    frame = {"parent_text": ["good " * 2000] * 2, "text": ["yes", "no"]}
    assert not np.allclose(*extract("nli", frame, tiny))


@pytest.mark.parametrize("retired", ["int8", "fastest"])
def test_precisions_that_stored_models_may_name_mean_auto(tiny, retired):
    assert create("features", "nli", model=tiny, precision=retired).precision == "auto"


def test_neural_features_train_a_model_that_can_be_saved(tiny, pairs, tmp_path):
    settings = {"features__nli__model": tiny, "features__encoder__model": tiny, "language": "en"}
    relations.train(pairs, features="encoder+nli", **settings).save(tmp_path / "model")
    chances = relations.load(tmp_path / "model").probabilities(Pairs.of(pairs, "en"), Context())
    assert [relations.RELATIONS[each] for each in chances.argmax(1)] == pairs["relation"].to_list()


def test_the_neural_recipe_trains_and_signs_edges(tiny, pairs, tmp_path):
    settings = {"recipe": "neural", "features__nli__model": tiny, "language": "en"}
    model = relations.train(pairs, **settings)
    assert model.training["features"]["nli"] == 2 * 32
    model.save(tmp_path / "model")
    posts = {
        "id": ["a", "b", "c"],
        "speaker": ["opener", "ally", "foe"],
        "reply_to": [None, "a", "a"],
        "text": ["bridges are good", "yes yes", "no no"],
    }
    builder = {"name": "signed", "model": tmp_path / "model"}
    speakers = compose(pl.DataFrame(posts), builder=builder).speakers
    assert dict(speakers["speaker", "side"].rows()) == {"opener": "A", "ally": "A", "foe": "B"}
