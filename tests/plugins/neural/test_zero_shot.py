import itertools

import polars as pl
import pytest

from stanceframe import UsageError, compose, create
from stanceframe.ingest.sampling import sample
from stanceframe_neural.sentences import sentences_of, telling
from tests.plugins.neural.debates import CLAIM, debate, noted, stances, statement

torch = pytest.importorskip("torch")
pytest.importorskip("transformers")


@pytest.fixture(scope="module")
def judge(make_model):
    """Taught that a verdict entails the same one and contradicts the other."""

    def teach(model, tokenizer):
        cases = list(itertools.product(["bridges", "tunnels"], ["good", "bad"], ["good", "bad"]))
        premises = [statement(subject, said) for subject, said, _ in cases]
        claims = [f"{subject} are {claimed}" for subject, _, claimed in cases]
        inputs = tokenizer(premises, claims, return_tensors="pt")
        labels = torch.tensor([int(said == claimed) for _, said, claimed in cases])
        optimizer = torch.optim.Adam(model.parameters(), 2e-3)
        for _ in range(300):
            if (loss := model(**inputs, labels=labels).loss) < 0.05:
                return
            loss.backward()
            optimizer.step()
            optimizer.zero_grad()
        pytest.fail("the tiny model did not learn its task")

    return make_model(teach=teach)


def label(posts, model, **options):
    labeler = {"name": "zero-shot", "model": model, "precision": "float32"} | options
    return compose(posts, recipe="pooled", labeler=labeler, jobs=1)


@pytest.mark.parametrize(
    ("verdicts", "claim", "expected"),
    [
        (("good", "bad"), CLAIM, ["pro", "con"]),
        (("bad", "good"), CLAIM, ["con", "pro"]),
        (("good", "bad"), "bridges are bad", ["con", "pro"]),
    ],
)
def test_the_side_that_agrees_with_the_claim_is_pro(judge, verdicts, claim, expected):
    result = label(debate(verdicts=verdicts), judge, claim=claim)
    assert stances(result) == {"bridges": expected}


def test_a_model_of_two_labels_names_the_sides_too(judge, tmp_path):
    import transformers

    model = transformers.AutoModelForSequenceClassification.from_pretrained(judge)
    head = model.classifier
    head.weight.data, head.bias.data = head.weight.data[:2], head.bias.data[:2]
    model.config.id2label = {0: "not_entailment", 1: "entailment"}
    model.save_pretrained(tmp_path / "two")
    transformers.AutoTokenizer.from_pretrained(judge).save_pretrained(tmp_path / "two")
    result = label(debate(), str(tmp_path / "two"), claim=CLAIM)
    assert stances(result) == {"bridges": ["pro", "con"]}


def test_sides_that_think_alike_stay_unnamed(judge):
    result = label(debate(verdicts=("good", "good")), judge, claim=CLAIM)
    assert stances(result) == {"bridges": [None, None]}
    assert noted(result, "do not differ clearly") == 1


def test_too_few_speakers_stay_unnamed_and_no_model_runs(judge, batches):
    result = label(debate(size=2), judge, claim=CLAIM)
    assert stances(result) == {"bridges": [None, None]}
    assert noted(result, "speakers on the claim") == 1
    assert not batches


@pytest.mark.parametrize(
    ("options", "tunnels"),
    [
        ({"claim": CLAIM}, [None, None]),
        ({"claims": {"bridges": CLAIM}}, [None, None]),
        ({"claim": "{topic} are good"}, ["con", "pro"]),
        ({"claim": CLAIM, "claims": " Tunnels =tunnels are bad"}, ["pro", "con"]),
    ],
)
def test_each_topic_is_named_by_its_own_claim_only(judge, options, tunnels):
    posts = pl.concat([debate(), debate("tunnels", ("bad", "good"))])
    assert stances(label(posts, judge, **options)) == {
        "bridges": ["pro", "con"],
        "tunnels": tunnels,
    }


def test_a_claim_needs_no_topic(judge):
    result = label(debate().drop("topic"), judge, claim=CLAIM)
    assert list(stances(result).values()) == [["pro", "con"]]


@pytest.mark.parametrize("text", [None, "", "an unrelated remark on the weather."])
def test_posts_that_say_nothing_on_the_claim_leave_the_sides_unnamed(judge, text):
    posts = debate().with_columns(
        text=pl.when(pl.col("id") == "p0").then("text").otherwise(pl.lit(text))
    )
    assert stances(label(posts, judge, claim=CLAIM)) == {"bridges": [None, None]}


def test_the_order_of_rows_does_not_change_what_is_read(judge, batches):
    posts = debate(size=20).with_columns(pl.format("{} {}", "id", "text").alias("text"))
    label(posts, judge, claim=CLAIM, sentences=9)
    assert sum(map(len, batches)) == 2 * 9
    batches.clear()
    label(posts.reverse(), judge, claim=CLAIM, sentences=9)
    assert not batches


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "needs a statement"),
        ({"claim": "?!"}, "has no word"),
        ({"claims": {"brigdes": CLAIM}}, "did you mean 'bridges'"),
    ],
)
def test_wrong_claims_are_refused(judge, options, message):
    with pytest.raises(UsageError, match=message):
        label(debate(), judge, **options)


def test_a_claim_is_passed_whole():
    claim = "guns, not laws=safety"
    assert create("labeler", "zero-shot", claim=claim).claim_for("guns") == claim


def test_the_english_model_is_kept_from_other_text():
    italian = "Non credo che i ponti siano una buona idea per la nostra città, perché costano."
    with pytest.raises(UsageError, match=r"English only.*labeler\.model="):
        compose(
            debate().with_columns(text=pl.lit(italian)),
            recipe="pooled",
            labeler={"name": "zero-shot", "claim": "I ponti sono utili"},
        )


def test_questions_quotations_and_fragments_are_not_statements():
    text = 'No. Bridges are worth their cost. Are bridges worth it all? He said "bridges are OK"'
    posts = pl.DataFrame({"node": [0, 0], "text": [text, text]})
    assert sentences_of(posts)["text"].to_list() == ["Bridges are worth their cost."]


def test_telling_sentences_are_on_the_claim_and_no_speaker_has_most():
    texts = [f"Guns kill {count} people a day." for count in range(10)]
    texts += ["Fewer guns would be safer.", "The meeting has begun at last."]
    sentences = pl.DataFrame({"node": [0] * 10 + [1, 2], "text": texts})
    chosen = telling(sentences.with_columns(side=1, trust=1.0), "Ban every gun", 10)
    assert chosen["node"].sort().to_list() == [0, 0, 0, 1]


def test_a_claim_reaches_topics_outside_the_sample(judge, monkeypatch):
    monkeypatch.setattr(sample, "__defaults__", (40,))
    posts = pl.concat([debate(), debate("tunnels", ("bad", "good"))])
    for subject, expected in (("bridges", ["pro", "con"]), ("tunnels", ["con", "pro"])):
        for options in (
            {"claim": f"{subject} are good"},
            {"claims": f"{subject}={subject} are good"},
        ):
            labeler = {"name": "zero-shot", "model": judge} | options
            result = compose(posts, recipe="pooled", labeler=labeler, jobs=1, batch_size=32)
            assert stances(result)[subject] == expected


def test_a_language_model_names_the_sides_too(language_model):
    result = label(debate(), language_model("causal"), claim=CLAIM)
    assert stances(result) == {"bridges": ["pro", "con"]}
