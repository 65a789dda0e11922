"""Run a model over many texts: each once, in batches of one length, with progress."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from threading import Lock
from typing import Any, ClassVar, TypeVar

import numpy as np
import torch
from torch import Tensor

from stanceframe import ComponentError, Context
from stanceframe_neural.cache import STATES, Cache, Rows, key_of
from stanceframe_neural.hardware import computing
from stanceframe_neural.item import Item

T = TypeVar("T")

# Turns the model's output, and masks of shape (items, spans, tokens), into a row an item.
Readout = Callable[[Any, Tensor], Tensor]

_ITEMS_AT_ONCE = 8192
_CPU_BATCH_TOKENS = 2048
_GPU_BATCH_TOKENS = 16384
# An item's padding depends on its own length alone, so its neighbours do not change its result.
PADDING_STEP = 4
# No tokenizer packs more, so the rest of a long post need not be tokenised.
_CHARACTERS_PER_TOKEN = 32
# A tokenizer keeps its truncation settings between calls.
tokenizing = Lock()


def mean_states(output: Any, spans: Tensor) -> Tensor:
    """The mean state of each span, side by side."""
    weights = spans / spans.sum(2, keepdim=True).clamp(min=1)
    return (weights @ output.last_hidden_state.float()).flatten(1)


def log_probabilities(output: Any, spans: Tensor) -> Tensor:
    return output.logits.float().log_softmax(-1)


@dataclass(frozen=True)
class Tokens:
    """An item as the model's inputs, and where each of its spans starts and stops."""

    inputs: dict[str, list[int]]
    spans: list[tuple[int, int]]

    def __len__(self) -> int:
        return -(-len(self.inputs["input_ids"]) // PADDING_STEP) * PADDING_STEP


@dataclass(frozen=True, eq=False)
class Network:
    """A model with its tokenizer. Networks of the same `identity` share cached results."""

    cache: ClassVar[Cache] = STATES

    model: Any
    tokenizer: Any
    identity: str

    @property
    def adds_special_tokens(self) -> bool:
        return True

    def clip(self, texts: Sequence[str], tokens: int) -> list[str]:
        """Cut each text to its first `tokens`, so that a long parent cannot crowd out a reply."""
        clipped = []
        for _, chunk in _chunks(texts):
            heads = [text[: tokens * _CHARACTERS_PER_TOKEN] for text in chunk]
            with tokenizing:
                encoded = self.tokenizer(
                    heads, add_special_tokens=False, return_offsets_mapping=True, verbose=False
                )
            for head, spans in zip(heads, encoded["offset_mapping"], strict=True):
                clipped.append(head[: spans[tokens - 1][1]] if len(spans) > tokens else head)
        return clipped

    def tokenize(self, items: Sequence[Item]) -> list[Tokens]:
        sides = [list(side) for side in zip(*(item.texts for item in items), strict=True)]
        with tokenizing:
            encoded = self.tokenizer(
                *sides,
                truncation=True,
                max_length=self.longest(),
                add_special_tokens=self.adds_special_tokens,
            )
        return [
            Tokens({name: each[row] for name, each in encoded.items()}, item.spans(encoded[row]))
            for row, item in enumerate(items)
        ]

    def lengths(self, items: Sequence[Item]) -> list[int]:
        return [len(each) for _, chunk in _chunks(items) for each in self.tokenize(chunk)]

    def forward(self, batch: Sequence[Tokens], readout: Readout) -> Tensor:
        inputs = self.tokenizer.pad(
            [each.inputs for each in batch],
            padding="max_length",
            max_length=max(map(len, batch)),
            padding_side="right",
            return_tensors="pt",
            verbose=False,
        ).to(self.model.device)
        places = torch.arange(max(map(len, batch)), device=self.model.device)
        starts, stops = places.new_tensor([each.spans for each in batch]).split(1, dim=2)
        return readout(self.output(inputs), (starts <= places) & (places < stops))

    def output(self, inputs: Any) -> Any:
        return self.model(**inputs)

    def run(self, items: Sequence[Item], readout: Readout, label: str, context: Context) -> Rows:
        """A row for each of one or more items. Only those that the cache lacks reach the model."""
        keys = [key_of(self.identity, readout.__name__, item) for item in items]
        distinct = dict(zip(keys, items, strict=True))
        found = self.cache.recall(list(distinct))
        fresh = sorted(distinct.keys() - found.keys())
        with computing(context), torch.inference_mode():
            for places, batch in self._batches([distinct[key] for key in fresh]):
                context.progress(label, len(found), len(distinct))
                rows = self.forward(batch, readout).cpu().numpy()
                if not np.isfinite(rows).all():
                    raise ComponentError(
                        f"model {self.model.name_or_path} gave numbers that are not finite; "
                        "set precision=float32, or choose another model"
                    )
                done = [fresh[place] for place in places]
                self.cache.remember(done, rows)
                found.update(zip(done, rows, strict=True))
        context.progress(label, len(distinct), len(distinct))
        return np.stack([found[key] for key in keys])

    def _batches(self, items: Sequence[Item]) -> Iterator[tuple[list[int], list[Tokens]]]:
        budget = _CPU_BATCH_TOKENS if self.model.device.type == "cpu" else _GPU_BATCH_TOKENS
        for first, chunk in _chunks(items):
            tokens = dict(enumerate(self.tokenize(chunk), first))
            by_length = sorted((len(each), place) for place, each in tokens.items())
            for length, group in groupby(by_length, key=lambda each: each[0]):
                places, size = [place for _, place in group], max(1, budget // max(1, length))
                for at in range(0, len(places), size):
                    yield places[at : at + size], [tokens[each] for each in places[at : at + size]]

    def longest(self) -> int:
        """The most tokens of an item. RoBERTa's kind keeps two positions for itself."""
        positions = getattr(self.model.config, "max_position_embeddings", 512) - 2
        longest: int = min(self.tokenizer.model_max_length, positions)
        return longest - longest % PADDING_STEP


def _chunks(items: Sequence[T]) -> Iterator[tuple[int, Sequence[T]]]:
    """Runs that are few enough to tokenise at once, each with its first item's place."""
    for first in range(0, len(items), _ITEMS_AT_ONCE):
        yield first, items[first : first + _ITEMS_AT_ONCE]
