"""Read a local language model's yes or no from the logits of its first token."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, ClassVar

import torch
from torch import Tensor

from stanceframe import ComponentError, Context
from stanceframe_neural.cache import ANSWERS, Cache, Rows
from stanceframe_neural.item import Item
from stanceframe_neural.network import PADDING_STEP, Network, tokenizing
from stanceframe_neural.question import ANSWER_WORDS, question

# Room for a text that takes more tokens inside the question than alone.
_SPARE_TOKENS = 16


class LanguageModel(Network):
    """An encoder-decoder such as T5, or a causal model with or without a chat template."""

    cache: ClassVar[Cache] = ANSWERS

    def ask(
        self, texts: Sequence[str], claims: Sequence[str], max_tokens: int, context: Context
    ) -> Rows:
        """The log-probabilities of yes and of no, for each text and its claim."""
        # The question comes last, so the tokenizer must have nothing to cut off.
        bare = [self._item("", claim) for claim in set(claims)]
        room = self.longest() - max(self.lengths(bare)) - _SPARE_TOKENS
        if room < 1:
            raise ComponentError(f"the claim is too long for model {self.model.name_or_path}")
        items = list(map(self._item, self.clip(texts, min(max_tokens, room)), claims))
        return self.run(items, self.yes_and_no, "Asking the model", context)

    def yes_and_no(self, output: Any, spans: Tensor) -> Tensor:
        logits = output.logits
        if self.model.config.is_encoder_decoder:
            first = logits[:, 0]
        else:
            padding = (~spans[:, 0]).sum(1)
            first = logits[torch.arange(len(logits), device=logits.device), -1 - padding]
        chances = first.float().log_softmax(-1)
        return torch.stack([chances[:, tokens].logsumexp(1) for tokens in self._answer_tokens], 1)

    def output(self, inputs: Any) -> Any:
        if not self.model.config.is_encoder_decoder:
            return self.model(**inputs, logits_to_keep=PADDING_STEP, use_cache=False)
        start = self.model.generation_config.decoder_start_token_id
        starts = torch.full_like(inputs["input_ids"][:, :1], start)
        return self.model(**inputs, decoder_input_ids=starts, use_cache=False)

    @property
    def adds_special_tokens(self) -> bool:
        """A chat template writes its own."""
        return not self.tokenizer.chat_template

    def _item(self, text: str, claim: str) -> Item:
        chat = bool(self.tokenizer.chat_template)
        prompt = question(text, claim, chat=chat)
        if chat:
            prompt = self.tokenizer.apply_chat_template(
                [{"role": "user", "content": prompt}],
                tokenize=False,
                add_generation_prompt=True,
                enable_thinking=False,
            )
        elif not self.model.config.is_encoder_decoder:
            prompt += "\nAnswer:"
        return Item((prompt,))

    @cached_property
    def _answer_tokens(self) -> list[list[int]]:
        return [self._tokens_for(word) for word in ANSWER_WORDS]

    def _tokens_for(self, word: str) -> list[int]:
        """The single tokens that spell a word, in either case, with or without a space."""
        spellings = [space + each for space in ("", " ") for each in (word, word.title())]
        with tokenizing:
            encoded = self.tokenizer(spellings, add_special_tokens=False)["input_ids"]
        tokens = {token for each in encoded for token in each}
        whole = sorted(t for t in tokens if self.tokenizer.decode(t).strip().lower() == word)
        if not whole:
            raise ComponentError(
                f"model {self.model.name_or_path} has no token for {word!r}; choose another"
            )
        return whole
