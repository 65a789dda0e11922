"""Read a yes or a no from a server's reply, with or without log-probabilities."""

import math
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stanceframe_neural.cache import Rows
from stanceframe_neural.question import ANSWER_WORDS

# The probability of a word that the reply does not list.
_UNLISTED = 1e-6
# Below this probability of either word, the model's answer was something else.
_ANSWERED = 0.5
_THOUGHTS = re.compile(r"<think>.*?(?:</think>|$)", re.DOTALL)
# "No clear view" is not a no.
_ANSWER = re.compile(r"\W*(?:(?:the )?answer(?: is)?\W*)?(yes\b|no\b(?! +\w))", re.IGNORECASE)

NO_ANSWER: Rows = np.log(np.full(len(ANSWER_WORDS), _UNLISTED, np.float32))


def is_cut_short(choice: Any) -> bool:
    """Whether the model spent all its tokens on reasoning."""
    return choice.finish_reason == "length" and not _text_of(choice)


def is_unanswered(verdicts: Rows) -> NDArray[np.bool_]:
    return np.asarray(np.exp(verdicts).sum(axis=-1) < _ANSWERED)


def verdict_of(choice: Any) -> Rows:
    """The log-probabilities of yes and of no. An answer in words alone counts as certain."""
    chances = _listed_chances(choice)
    if sum(chances) < _ANSWERED and (answer := _ANSWER.match(_text_of(choice))):
        chances = [float(word == answer[1].lower()) for word in ANSWER_WORDS]
    return np.asarray(np.log(np.clip(chances, _UNLISTED, 1)), np.float32)


def _text_of(choice: Any) -> str:
    return _THOUGHTS.sub("", choice.message.content or "").strip()


def _listed_chances(choice: Any) -> list[float]:
    """The probability of each answer at the reply's first word, past any space or markup."""
    tokens = (choice.logprobs and choice.logprobs.content) or ()
    first = next((each for each in tokens if _word(each)), None)
    listed = (first.top_logprobs or [first]) if first else ()
    return [
        sum(
            math.exp(each.logprob)
            for each in listed
            if _word(each) == word and each.logprob is not None
        )
        for word in ANSWER_WORDS
    ]


def _word(token: Any) -> str:
    # Some servers show a leading space as the tokenizer spells it.
    return re.sub(r"[\W\u0120\u010a]", "", token.token).lower()
