"""Load a model and its tokenizer: from safetensors, and never with the model's own code."""

import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import Any, Literal

import torch
from transformers import (
    AutoConfig,
    AutoModel,
    AutoModelForCausalLM,
    AutoModelForSeq2SeqLM,
    AutoModelForSequenceClassification,
    AutoTokenizer,
)
from transformers.utils import cached_file, logging

from stanceframe import ComponentError, UsageError
from stanceframe_neural.cache import key_of
from stanceframe_neural.deberta import skip_unreachable_positions
from stanceframe_neural.hardware import placement
from stanceframe_neural.language_model import LanguageModel
from stanceframe_neural.network import Network
from stanceframe_neural.pretrained import Pretrained

Head = Literal["none", "nli", "seq2seq", "causal"]

# The class that loads each head, and what to choose if a model lacks its weights.
_HEADS = {
    "none": (AutoModel, "a complete encoder"),
    "nli": (AutoModelForSequenceClassification, "an NLI model"),
    "seq2seq": (AutoModelForSeq2SeqLM, "an NLI or instruction-tuned model"),
    "causal": (AutoModelForCausalLM, "an NLI or instruction-tuned model"),
}
_MODELS_KEPT = 2
_lock = Lock()


def frozen(options: Pretrained, head: Head, depth: float = 1.0) -> Network:
    """A network that callers share: whole with a head, or its lower `depth` with none."""
    device, dtype = placement(options)
    with _lock:
        return _frozen(options.model, _stamp(Path(options.model)), head, depth, device, dtype)


def answering(options: Pretrained) -> Network:
    """An NLI model or a language model, with the head that it was trained with."""
    with _lock, _loading(options.model):
        config = AutoConfig.from_pretrained(options.model, trust_remote_code=False)
    if any(name.endswith("ForSequenceClassification") for name in config.architectures or ()):
        return frozen(options, "nli")
    return frozen(options, "seq2seq" if config.is_encoder_decoder else "causal")


@lru_cache(_MODELS_KEPT)
def _frozen(
    name: str, stamp: str, head: Head, depth: float, device: torch.device, dtype: torch.dtype
) -> Network:
    """`stamp` makes a folder that has changed load again."""
    model, tokenizer = read(name, dtype, head=head, depth=depth)
    with _loading(name):
        files = _stamp(Path(cached_file(name, "config.json")).parent)
    identity = key_of(files, head, depth, device.type, str(dtype)).hex()
    kind = LanguageModel if head in ("seq2seq", "causal") else Network
    return kind(model.to(device), tokenizer, identity)


def read(
    name: str, dtype: torch.dtype, *, head: Head = "none", depth: float = 1.0
) -> tuple[Any, Any]:
    """A model of the caller's own, and its tokenizer."""
    # Otherwise, where a model has only pickled weights, transformers asks a hosted service to
    # convert them, and loads the result from a pull request that nobody has reviewed.
    os.environ["DISABLE_SAFETENSORS_CONVERSION"] = "1"
    family, wanted = _HEADS[head]
    with _loading(name):
        model, report = family.from_pretrained(
            name,
            use_safetensors=True,
            trust_remote_code=False,
            output_loading_info=True,
            dtype=dtype,
        )
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    if head == "causal":
        tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise ComponentError(f"model {name} has no tokenizer; save one in the same folder")
    if not tokenizer.is_fast or tokenizer.pad_token is None:
        raise ComponentError(f"model {name} has no fast tokenizer that pads; choose an encoder")
    # The pooler is part of the head, which a bare encoder does not use.
    unused = ("pooler.",) if head == "none" else ()
    if lacking := [key for key in report["missing_keys"] if not key.startswith(unused)]:
        raise ComponentError(
            f"model {name} has no trained weights for {min(lacking)}; choose {wanted}"
        )
    if depth < 1:
        _keep_lower_layers(model, depth)
    skip_unreachable_positions(model)
    return model, tokenizer


def _keep_lower_layers(model: Any, depth: float) -> None:
    layers, config = layers_of(model), model.config
    config.num_hidden_layers = math.ceil(depth * len(layers))
    del layers[config.num_hidden_layers :]
    if getattr(config, "layer_types", None):
        config.layer_types = config.layer_types[: len(layers)]


def layers_of(model: Any) -> torch.nn.ModuleList:
    """The model's one stack of transformer layers, lowest first."""
    count = model.config.num_hidden_layers
    lists = (each for each in model.modules() if isinstance(each, torch.nn.ModuleList))
    stacks = [each for each in lists if len(each) == count]
    if len(stacks) != 1:
        raise UsageError(
            f"model {model.name_or_path} is not one stack of layers, so it cannot be cut short "
            "or fine-tuned; choose an encoder of BERT's kind, or set depth=1"
        )
    return stacks[0]


@contextmanager
def quietly() -> Iterator[None]:
    """Hide the library's bars and its reports of unused weights. Downloads keep their bars."""
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    hook = logging.set_tqdm_hook(lambda bar, args, named: bar(*args, **named | {"disable": True}))
    try:
        yield
    finally:
        logging.set_tqdm_hook(hook)
        logging.set_verbosity(verbosity)


@contextmanager
def _loading(name: str) -> Iterator[None]:
    if name.startswith((".", "~", os.sep)) and not Path(name).is_dir():
        raise ComponentError(f"model {name}: no such folder; give one, or a Hugging Face Hub name")
    try:
        with quietly():
            yield
    # The libraries raise a dozen kinds, among them a bare Exception for a damaged tokenizer.
    except Exception as error:
        reason = str(error).strip().partition("\n")[0].partition(". Please")[0].rstrip(". ")
        raise ComponentError(
            f"model {name} cannot be loaded ({reason}); give a name on the Hugging Face Hub or a "
            "folder, with safetensors weights and no code of its own"
        ) from error


def _stamp(folder: Path) -> str:
    files = sorted([*folder.glob("*.json"), *folder.glob("*.safetensors")])
    facts = [(str(file.absolute()), file.stat()) for file in files if file.exists()]
    return repr([(path, stat.st_size, stat.st_mtime_ns) for path, stat in facts])
