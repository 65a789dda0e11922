"""Polarity and subjectivity, from an English lexicon or from a transformers model."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from threading import Lock
from typing import Annotated, Any

import numpy as np
import polars as pl

from stanceframe import ComponentError, Context, Floats, UsageError, require
from stanceframe.relations import UNDETERMINED, Extractor, Matrix, Pairs, detect_language

_MULTILINGUAL_MODEL = "nlptown/bert-base-multilingual-uncased-sentiment"
_ITS_LANGUAGES = ("de", "es", "fr", "it", "nl")
_POLARITY_OF_LABEL = {
    "very negative": -1.0,
    "negative": -1.0,
    "neutral": 0.0,
    "positive": 1.0,
    "very positive": 1.0,
} | {f"{stars} star": (stars - 3) / 2 for stars in range(1, 6)}
# The lexicon's time grows with the square of a text's length, and a model reads less than this.
_READ_CHARACTERS = 5000
# A polarity nearer to 0 than this is neutral. The lexicon's is VADER's own.
_LEXICON_MARGIN, _MODEL_MARGIN = 0.05, 0.25
_ONE_MODEL_CALL_AT_A_TIME = Lock()

# The columns that say whether each side is negative, neutral or positive.
PARENT_LABEL, REPLY_LABEL = slice(2, 5), slice(7, 10)


@dataclass(kw_only=True)
class Sentiment(Extractor):
    model: Annotated[
        str | None,
        "A transformers sentiment model. By default English has the VADER lexicon, and "
        f"{', '.join(_ITS_LANGUAGES)} have {_MULTILINGUAL_MODEL}.",
    ] = None
    product: Annotated[bool, "Add the product of the two polarities."] = True

    def extract(self, pairs: Pairs, context: Context) -> Matrix:
        texts, parents, replies = pairs.distinct_texts()
        scores = self._score(texts, pairs.language, context)
        parent, reply = scores[parents], scores[replies]
        # A linear classifier cannot see by itself that the two polarities agree.
        agreement = [parent[:, 0] * reply[:, 0]] if self.product else []
        return np.column_stack([parent, reply, *agreement])

    def valence(
        self, texts: Iterable[str], context: Context, language: str | None = None
    ) -> Floats:
        """Each text's polarity, from -1 to 1. The language is detected unless given."""
        series = pl.Series(list(texts), dtype=pl.String).fill_null("")
        if language in (None, "auto"):
            language = detect_language(series)
        return self._score(series, str(language), context)[:, 0]

    def _score(self, texts: pl.Series, language: str, context: Context) -> Floats:
        """For each text: polarity, subjectivity, and whether negative, neutral or positive."""
        openings = texts.str.head(_READ_CHARACTERS).to_list()
        if model := self._model_for(language):
            scores, margin = _ask_model(model, openings, context), _MODEL_MARGIN
        else:
            scores, margin = _ask_lexicon(openings, context), _LEXICON_MARGIN
        polarity = scores[:, 0]
        labels = polarity <= -margin, np.abs(polarity) < margin, polarity >= margin
        return np.column_stack([scores, *labels])

    def _model_for(self, language: str) -> str | None:
        if self.model or language in ("en", UNDETERMINED):
            return self.model
        if language in _ITS_LANGUAGES:
            return _MULTILINGUAL_MODEL
        raise UsageError(
            f"features 'sentiment' has no lexicon or model for text in {language!r}; name a "
            "transformers model with features.sentiment.model, or set language if that is wrong"
        )


def _ask_lexicon(texts: list[str], context: Context) -> Floats:
    scores = map(_lexicon().polarity_scores, context.track("Sentiment", texts))
    return np.reshape([(each["compound"], each["pos"] + each["neg"]) for each in scores], (-1, 2))


@cache
def _lexicon() -> Any:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    return SentimentIntensityAnalyzer()


def _ask_model(name: str, texts: list[str], context: Context) -> Floats:
    """The expected polarity, and the probability of any label but the neutral one."""
    scores = np.zeros((len(texts), 2))
    # Texts of like length need little padding.
    order = sorted(
        (at for at, text in enumerate(texts) if text.strip()), key=lambda at: len(texts[at])
    )
    with _ONE_MODEL_CALL_AT_A_TIME:
        classify, polarities = _load(name)
        shown = (texts[at] for at in context.track("Sentiment", order))
        answers = classify(shown, batch_size=16, top_k=None, truncation=True, max_length=512)
        for at, answer in zip(order, answers, strict=True):
            chances = np.array([each["score"] for each in answer])
            values = np.array([polarities[each["label"]] for each in answer])
            scores[at] = chances @ values, chances @ (values != 0)
    return scores


@cache
def _load(name: str) -> tuple[Any, dict[str, float]]:
    require(f"the sentiment model {name}", "torch", "transformers", extra="neural")
    from transformers import logging, pipeline

    # Its bar for loading weights would tear the run's own.
    hook = logging.set_tqdm_hook(lambda bar, args, named: bar(*args, **named | {"disable": True}))
    try:
        classify = pipeline(
            "text-classification",
            model=name,
            trust_remote_code=False,
            model_kwargs={"use_safetensors": True},
        )
    except (OSError, ValueError) as error:
        raise ComponentError(
            f"cannot load the sentiment model {name}: {str(error).splitlines()[0]} "
            "features.sentiment.model takes a model with safetensors weights, in a folder or to "
            "download"
        ) from None
    finally:
        logging.set_tqdm_hook(hook)
    labels = list(classify.model.config.id2label.values())
    names = [re.sub("s$", "", label.lower().replace("_", " ")) for label in labels]
    if not set(names) <= _POLARITY_OF_LABEL.keys():
        raise UsageError(
            f"the labels of {name} are {', '.join(labels)}; features.sentiment.model takes a model "
            "whose labels are negative, neutral and positive, or 1 to 5 stars"
        )
    return classify, dict(zip(labels, map(_POLARITY_OF_LABEL.__getitem__, names), strict=True))
