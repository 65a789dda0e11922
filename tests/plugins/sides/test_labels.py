"""Labels and scores as priors, on synthetic debates."""

import numpy as np
import polars as pl
import pytest

import stanceframe
from stanceframe import InputError
from stanceframe.testing.networks import synthetic_network
from tests.benchmarks.labels import Corpus
from tests.debates import column, posts


def network(links, **options):
    table, camps = synthetic_network(200, links, **options)
    return table, camps.with_columns(pl.col("stance").replace({"camp 0": "pro", "camp 1": "con"}))


LINKS, GOLD = network(2000)
ACTIVE = (
    GOLD.join(LINKS["source"].value_counts(), left_on="speaker", right_on="source")
    .sort("count", "speaker", descending=True)
    .drop("count")
)
FEW = ACTIVE.group_by("stance", maintain_order=True).head(2).select("speaker", "stance")


@pytest.fixture
def saved(tmp_path):
    def save(table, name="table.csv"):
        table.write_csv(tmp_path / name)
        return tmp_path / name

    return save


def accuracy(result, gold=GOLD, protocol="as-labelled"):
    return stanceframe.evaluate(result, gold=gold).accuracy(protocol=protocol)


def noisy_scores(right, gold=GOLD):
    is_right = np.random.default_rng(5).permutation(gold.height) < right * gold.height
    sign = np.where((gold["stance"] == "pro").to_numpy() == is_right, 1.0, -1.0)
    return gold.select("speaker", score=sign)


def with_scores(data, path):
    return stanceframe.compose(data, prior="+scores", prior__scores__file=path)


@pytest.mark.parametrize(
    "names", [("pro", "con"), ("pro-life", "pro-choice"), ("Labour", "Tory"), ("support", "deny")]
)
def test_a_few_labels_of_any_names_name_a_network(saved, names):
    renamed = pl.col("stance").replace(["pro", "con"], names)
    result = stanceframe.compose(LINKS, labels=saved(FEW.with_columns(renamed)))
    assert set(result.speakers["stance"].drop_nulls()) == set(names)
    assert accuracy(result, GOLD.with_columns(renamed)) > 0.95


def test_a_name_is_spelt_as_it_first_was(saved):
    labels = FEW.with_columns(stance=pl.Series(["Labour", " labour", "Tory", "TORY."]))
    result = stanceframe.compose(LINKS, labels=saved(labels))
    assert set(result.speakers["stance"].drop_nulls()) == {"Labour", "Tory"}


def test_a_misspelt_third_name_is_refused_with_its_row(saved):
    labels = FEW.with_columns(stance=pl.Series(["Labour", "Labor", "Tory", "Tory"]))
    with pytest.raises(InputError, match=r"'Labor' \(row 3\).*sides=3"):
        stanceframe.compose(LINKS, labels=saved(labels))


def test_a_contradicted_label_is_held_and_reported(saved):
    speaker, stance = ACTIVE.join(FEW, on="speaker", how="anti", maintain_order="left").row(0)
    wrong = {"speaker": speaker, "stance": "con" if stance == "pro" else "pro"}
    result = stanceframe.compose(LINKS, labels=saved(pl.concat([FEW, pl.DataFrame([wrong])])))
    assert column(result, "stance")[speaker] == wrong["stance"]
    assert result.scan("conflicts").collect()["speaker"].to_list() == [speaker]
    assert accuracy(result) > 0.95


def test_labels_move_the_speakers_who_depend_on_them(saved):
    chain = posts("ann bob>1 cy>2 dee>3 eve>4")
    before = column(stanceframe.compose(chain))
    assert before["ann"] != before["dee"] != before["eve"]
    labels = pl.DataFrame({"speaker": ["ann", "dee"], "stance": "pro"})
    after = column(stanceframe.compose(chain, labels=saved(labels)), "stance")
    assert (after["ann"], after["dee"], after["eve"]) == ("pro", "pro", "con")


def test_labels_spread_through_words_where_links_say_nothing(saved):
    rng = np.random.default_rng(0)
    words = {side: [f"{side}word{letter}" for letter in "abcdefgh"] for side in ("pro", "con")}
    stances = rng.choice(["pro", "con"], 80).tolist()
    common = [f"any{one}{other}" for one in "abcde" for other in "abcde"]
    texts = [
        " ".join(rng.choice(words[side] * 2 + common, rng.integers(6, 30))) for side in stances
    ]
    script = " ".join(f"s{at}>{rng.integers(1, at + 1) if at else ''}" for at in range(80))
    debate = posts(script, stance=stances, text=texts)
    labels = saved(debate.select("speaker", "stance").head(24))
    with_words, without = (
        stanceframe.evaluate(debate, labels=labels, prior=prior).accuracy(protocol="as-labelled")
        for prior in ("words", "majority")
    )
    assert with_words > 0.8 > 0.7 > without


def test_labels_choose_the_weaker_of_two_divides(saved):
    weaker, gold = network(1300, seed=1)
    links = pl.concat([LINKS, weaker])
    assert accuracy(stanceframe.compose(links), gold, "topic-flip") < 0.65
    result = stanceframe.compose(links, labels=saved(gold.sample(40, seed=0)))
    assert (right := accuracy(result, gold)) > 0.8
    assert result.speakers["confidence"].mean() == pytest.approx(right, abs=0.1)


@pytest.mark.parametrize("typed", ["{}", "@{}", "Handle_{}", "@HANDLE_{}"])
def test_a_speaker_is_found_by_id_or_handle(saved, typed):
    debate = posts("u1 u2>1 u3>2").rename({"speaker": "user_id"})
    debate = debate.with_columns(username="handle_" + pl.col("user_id"))
    labels = saved(pl.DataFrame({"speaker": [typed.format("u2")], "stance": "pro"}))
    result = stanceframe.compose(debate, labels=labels)
    assert column(result, "stance") == {"u1": "con", "u2": "pro", "u3": "con"}


def test_a_run_takes_its_own_form_back(tmp_path, saved):
    debate = stanceframe.synthetic_debates(400, 6, 40, topics=1, seed=0)
    stanceframe.compose(debate).save(tmp_path / "run")
    form = pl.read_csv(tmp_path / "run" / "seeds.csv")
    known = debate.select("speaker", "stance").unique("speaker")
    filled = form.update(known, on="speaker")
    result = stanceframe.compose(debate, labels=saved(filled))
    assert stanceframe.evaluate(result).accuracy(protocol="as-labelled") > 0.9
    assert not set(result.suggestions()["speaker"]) & set(form["speaker"])


def test_suggestions_open_with_sure_speakers_and_go_on_to_doubtful_ones():
    result = stanceframe.compose(synthetic_network(300, 1500)[0])
    confidence = result.suggestions(20)["confidence"]
    assert confidence[:2].min() > result.speakers["confidence"].median() > confidence[4:].median()


def test_labels_of_doubtful_speakers_alone_get_a_warning(saved):
    links, gold = network(500)
    speakers = stanceframe.compose(links).speakers.drop_nulls("confidence")
    doubtful = speakers.bottom_k(1, by="confidence").select(pl.col("speaker").cast(str))
    for labels, is_noted in ((gold.join(doubtful, on="speaker"), True), (gold, False)):
        notes = stanceframe.compose(links, labels=saved(labels)).notes
        assert any("wrong way round" in note for note in notes) == is_noted


def test_the_commands_take_labels(cli, saved):
    links, gold, labels = saved(LINKS, "links.csv"), saved(GOLD, "gold.csv"), saved(FEW)
    assert "As labelled" in cli("evaluate", links, "--gold", gold, "--labels", labels).out
    for command in (["compose"], ["ablate", "--gold", gold, "--labels", "none"]):
        ran = cli(*command, links, "--labels", labels)
        assert ran.code == 0, ran.err


def test_a_study_scores_one_population_with_and_without_labels(saved):
    study = stanceframe.ablate(LINKS, gold=GOLD, labels=[None, saved(FEW)])
    assert study["authors_topic_flip_n"].to_list() == [GOLD.height - FEW.height] * 2


def test_good_scores_beat_both_sources_and_name_the_sides(saved):
    networks = [network(1500, strength=0.3, seed=seed) for seed in range(3)]
    alone = [accuracy(stanceframe.compose(links), gold, "topic-flip") for links, gold in networks]
    both = [
        accuracy(with_scores(links, saved(noisy_scores(0.8, gold))), gold)
        for links, gold in networks
    ]
    assert np.mean(both) > max(np.mean(alone), 0.8) + 0.02


def test_scores_choose_the_weaker_of_two_divides(saved):
    weaker, gold = network(1300, seed=1)
    result = with_scores(pl.concat([LINKS, weaker]), saved(noisy_scores(0.8, gold)))
    assert accuracy(result, gold) > 0.85


def test_useless_scores_do_no_harm_and_name_nothing(saved):
    result = with_scores(LINKS, saved(noisy_scores(0.5)))
    alone = accuracy(stanceframe.compose(LINKS), protocol="topic-flip")
    assert accuracy(result, protocol="topic-flip") >= alone - 0.01
    assert result.speakers["stance"].count() == 0


@pytest.mark.parametrize("kind", ["score", "stance"])
def test_scores_of_posts_count_for_their_speakers(saved, kind):
    debate = stanceframe.synthetic_debates(400, 6, 40, topics=1, seed=0)
    scores = debate.select("conversation_id", "id", score=noisy_scores(0.7, debate)["score"])
    if kind == "stance":
        word = pl.when(pl.col("score") > 0).then(pl.lit("FAVOR")).otherwise(pl.lit("AGAINST"))
        scores = scores.with_columns(stance=word).drop("score")
    result = with_scores(debate, saved(scores))
    assert stanceframe.evaluate(result).accuracy(protocol="as-labelled") > 0.9


@pytest.mark.parametrize(
    ("speakers", "scores", "complaint"),
    [
        (["s1", "s2"], [0.2, 0.9], "subtract 0.5"),
        (["x", "y"], [-1.0, 1.0], "no row of .* fits"),
        (["s1", "s2"], [-1.0, np.inf], "row 3"),
    ],
)
def test_wrong_scores_are_explained(saved, speakers, scores, complaint):
    with pytest.raises(InputError, match=complaint):
        with_scores(LINKS, saved(pl.DataFrame({"speaker": speakers, "score": scores})))


def test_five_suggested_speakers_a_topic_name_the_sides(real_data, tmp_path):
    corpus = Corpus("fourforums", tmp_path)
    unnamed = corpus.flipped(corpus.answers(corpus.plain))
    assert corpus.with_labels(5, draw=0, suggested=True) >= unnamed - 0.01
