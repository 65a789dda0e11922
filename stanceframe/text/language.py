"""Tell the language of a body of text, so that no resource meets text it was not made for."""

import re
import warnings
from collections import Counter
from collections.abc import Iterable
from threading import Lock
from typing import Any

import polars as pl

from stanceframe.errors import UsageError

AUTO = "auto"
UNDETERMINED = "und"
# How the notes start that tell of text in a language other than the model's.
MISMATCH = "language mismatch"

_SAMPLED_TEXTS = 200
_SAMPLED_CHARACTERS = 400
# One short comment is easily mistaken; several together are not.
_PASSAGES, _TEXTS_IN_A_PASSAGE = 9, 8
# In log-likelihood. On "lol ok", the detector prefers Volapük to English by less.
_BENEFIT_OF_DOUBT = 10
# The detector is slow, so it is spared the texts that have these.
_PLAINLY_ENGLISH = r"(?i)\b(?:the|and|that|this|with|you|they|have|are|not|it)\b"
# Less than either is no more than the detector's mistakes on single comments.
_MINORITY_SHARE, _MINORITY_CHARACTERS = 0.05, 300
_ONE_DETECTION_AT_A_TIME = Lock()


class LanguageWarning(UserWarning):
    """Text was read as a language that it does not seem to be in."""


def language_code(setting: Any) -> str:
    """The `language` setting as "auto" or an ISO 639 code: "pt-BR" is "pt"."""
    found = re.fullmatch(rf"({AUTO}|[a-z]{{2,3}})([-_]\w+)?", str(setting).lower())
    if not found:
        raise UsageError(f"language={setting}: give an ISO 639 code, such as en or it, or {AUTO}")
    return found[1]


def detect_language(texts: pl.Series, expected: str | None = None) -> str:
    """The ISO 639 code of most of the text, or "und". Text too short to tell counts as `expected`.

    The order of the texts does not matter.
    """
    sample = _sample(texts).head(_PASSAGES * _TEXTS_IN_A_PASSAGE).to_list()
    starts = range(0, len(sample), _TEXTS_IN_A_PASSAGE)
    passages = (" ".join(sample[start : start + _TEXTS_IN_A_PASSAGE]) for start in starts)
    characters = _characters_by_language(passages, expected)
    return characters.most_common(1)[0][0] if characters else UNDETERMINED


def language_beside_english(texts: pl.Series) -> str | None:
    """A second language in which a fair part of the texts are written."""
    sample = _sample(texts)
    least = max(_MINORITY_CHARACTERS, _MINORITY_SHARE * sum(map(len, sample)))
    doubtful = sample.filter(sample.str.count_matches(_PLAINLY_ENGLISH) < 2)
    characters = _characters_by_language(doubtful, "en")
    return next((code for code, n in characters.most_common() if code != "en" and n >= least), None)


def warn_of_mismatch(notes: Iterable[str]) -> None:
    """In Python, nobody need look at a result's notes."""
    for note in notes:
        if note.startswith(MISMATCH):
            warnings.warn(note, LanguageWarning, stacklevel=3)


def _sample(texts: pl.Series) -> pl.Series:
    openings = texts.str.head(_SAMPLED_CHARACTERS).drop_nulls().unique()
    openings = openings.gather(openings.hash().arg_sort())
    return openings.filter(openings.str.contains(r"\p{L}")).head(_SAMPLED_TEXTS)


def _characters_by_language(passages: Iterable[str], expected: str | None) -> Counter[str]:
    import py3langid

    characters: Counter[str] = Counter()
    with _ONE_DETECTION_AT_A_TIME:
        for passage in passages:
            scores = dict(py3langid.rank(passage))
            if expected in scores:
                scores[expected] += _BENEFIT_OF_DOUBT
            characters[max(scores, key=scores.__getitem__)] += len(passage)
    return characters
