"""Tiny models, made on the spot. Their vocabulary is the letters and a few words."""

import itertools
import json
import shutil
import string
from functools import cache

import polars as pl
import pytest

from stanceframe_neural.question import question
from tests.plugins.neural.debates import statement

WORDS = ["yes", "no", "maybe", "bridges", "tunnels", "are", "good", "bad"]
LABELS = ["contradiction", "entailment", "neutral"]


@pytest.fixture(scope="session")
def make_model(tmp_path_factory):
    transformers = pytest.importorskip("transformers")
    import torch

    def make(kind="bert", head=True, teach=None, **changes):
        signs = string.ascii_lowercase + string.digits + string.punctuation
        tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS, *signs]
        tokens += [f"##{sign}" for sign in signs]
        tokenizer = transformers.BertTokenizer(vocab={t: i for i, t in enumerate(tokens)})
        sizes = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2}
        config = transformers.AutoConfig.for_model(
            kind,
            vocab_size=len(tokens),
            num_hidden_layers=4,
            id2label=dict(enumerate(LABELS)),
            **sizes | {"initializer_range": 0.1} | changes,
        )
        torch.manual_seed(0)
        family = transformers.AutoModelForSequenceClassification if head else transformers.AutoModel
        model = family.from_config(config).eval()
        if teach:
            teach(model, tokenizer)
        folder = tmp_path_factory.mktemp(kind)
        model.save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        return str(folder)

    return make


@pytest.fixture(scope="session")
def tiny(make_model):
    """An NLI model with random weights."""
    return make_model()


@pytest.fixture(scope="session")
def language_model(tmp_path_factory):
    """Makes a model that says yes where a text and a claim hold the same verdict."""
    transformers = pytest.importorskip("transformers")
    import tokenizers
    import torch

    @cache
    def make(kind):
        vocabulary = ["<pad>", "<unk>", "</s>", "<bot>", '"?', *WORDS]
        words = tokenizers.models.WordLevel({w: i for i, w in enumerate(vocabulary)}, "<unk>")
        backend = tokenizers.Tokenizer(words)
        backend.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
        tokenizer = transformers.PreTrainedTokenizerFast(
            tokenizer_object=backend, eos_token="</s>", extra_special_tokens=["<bot>"]
        )
        shared = {"vocab_size": len(vocabulary), "pad_token_id": 0, "eos_token_id": 2}
        torch.manual_seed(0)
        if kind == "seq2seq":
            tokenizer.pad_token = "<pad>"
            sizes = {"d_model": 32, "d_ff": 64, "d_kv": 8, "num_heads": 4, "num_layers": 1}
            config = transformers.T5Config(decoder_start_token_id=0, **sizes, **shared)
            model = transformers.T5ForConditionalGeneration(config)
        else:
            tokenizer.chat_template = "{% for m in messages %}{{ m.content }}{% endfor %} <bot>"
            sizes = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 4}
            config = transformers.LlamaConfig(num_hidden_layers=1, **sizes, **shared)
            model = transformers.LlamaForCausalLM(config)
        _teach_to_answer(model.eval(), tokenizer, torch)
        folder = tmp_path_factory.mktemp(kind)
        model.save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        return str(folder)

    return make


def _teach_to_answer(model, tokenizer, torch):
    chat, cases = bool(tokenizer.chat_template), list(itertools.product(["good", "bad"], repeat=2))
    prompts = [question(statement("bridges", a), f"bridges are {b}", chat=chat) for a, b in cases]
    answers = ["yes </s>" if said == claimed else "no </s>" for said, claimed in cases]
    labels = tokenizer(answers, return_tensors="pt")["input_ids"]
    if chat:
        prompts = [
            f"{prompt} <bot> {answer}" for prompt, answer in zip(prompts, answers, strict=True)
        ]
    inputs = tokenizer(prompts, return_tensors="pt")["input_ids"]
    if chat:
        labels = torch.cat([torch.full_like(inputs[:, :-2], -100), labels], dim=1)
    optimizer = torch.optim.Adam(model.parameters(), 5e-3)
    for _ in range(500):
        if (loss := model(input_ids=inputs, labels=labels).loss) < 0.02:
            return
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
    pytest.fail("the tiny model did not learn its task")


@pytest.fixture
def relabelled(tmp_path):
    """A copy of a model, with other names for its labels."""

    def relabel(model, names):
        folder = shutil.copytree(model, tmp_path / "-".join(names))
        config = json.loads((folder / "config.json").read_text())
        config["id2label"] = dict(enumerate(names))
        config.pop("label2id", None)
        (folder / "config.json").write_text(json.dumps(config))
        return str(folder)

    return relabel


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("STANCEFRAME_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def pairs():
    """Synthetic pairs whose reply's first word gives the relation."""
    openings = {"yes": "support", "no": "attack", "maybe": "neutral"}
    rows = [
        (f"bridges are good {row}", " ".join([word] * (2 + row % 3)) + f" {row}", relation)
        for row in range(20)
        for word, relation in openings.items()
    ]
    return pl.DataFrame(rows, ["parent_text", "text", "relation"], orient="row")


@pytest.fixture
def batches(monkeypatch):
    """Every batch that reaches a model."""
    from stanceframe_neural.network import Network

    seen, forward = [], Network.forward

    def record(network, batch, readout):
        seen.append(batch)
        return forward(network, batch, readout)

    monkeypatch.setattr(Network, "forward", record)
    return seen
