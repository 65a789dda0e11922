"""A language model's reading of each speaker's posts, as a prior that also names the sides."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

import numpy as np
import polars as pl
from annotated_types import Ge, Interval
from pydantic import BeforeValidator

from stanceframe import (
    Context,
    Corpus,
    Floats,
    Interactions,
    Prior,
    PriorScores,
    relations,
    require,
)
from stanceframe_neural.budget import most_useful, share_out
from stanceframe_neural.claims import ClaimReader
from stanceframe_neural.pretrained import LANGUAGE_MODEL, located
from stanceframe_neural.sentences import excerpts, has_words

_BYTES_A_TOKEN = 4
# The log-odds that a typical score is expected to be worth, and how far off that may be. Only the
# default model has been measured; any other has to earn its weight in each unit.
_MEASURED_TRUST, _UNKNOWN_TRUST = (1.5, 0.5), (1.0, 1.15)
# In log-odds. No answer counts for more, whatever a post told the model to say.
_SUREST = 5.0
# In log-odds. Beyond this, a unit's lean to yes or to no is its speakers', not the model's.
_LARGEST_BIAS = 2.0
# Added to the divisor, so that a few speakers' median is not all taken for the model's bias.
_BIAS_SMOOTHING = 2
# A smaller probability of either yes or no is no answer.
_FAINTEST_ANSWER = 0.05


@dataclass(kw_only=True)
class Llm(ClaimReader, Prior):
    """Asks once for each speaker whether they agree with the claim."""

    prefix: ClassVar[str] = "prior.llm"

    model: Annotated[
        str,
        BeforeValidator(lambda name: str(name) if isinstance(name, Path) else name),
        f"A model's Hugging Face name, folder or name on the server. If empty, {LANGUAGE_MODEL}, "
        "or the server's only model.",
    ] = ""
    max_tokens: Annotated[int, Ge(16), "About how much of each speaker's text is read."] = 450
    url: Annotated[
        str, "An OpenAI-compatible server to send the text to, as in http://localhost:8080/v1."
    ] = ""
    budget: Annotated[
        Annotated[int, Ge(1)] | None, "The most speakers to ask about in the run, one call each."
    ] = None
    concurrency: Annotated[int, Interval(ge=1, le=256), "Requests to the server at one time."] = 4

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.url:
            require("prior.llm.url", "openai", extra="llm")
            from stanceframe_neural.server import check_url

            check_url(self.url)
        else:
            require("prior 'llm' with no prior.llm.url", "torch", "transformers", extra="neural")
            self.model = str(located(self.model or LANGUAGE_MODEL))
        # Each unit's share of the budget, by name.
        self._calls: dict[str, int] = {}

    @classmethod
    def example_options(cls, folder: Path) -> dict[str, Any]:
        claim = "High Street should be closed to cars"
        return {"claim": claim, "model": "google/flan-t5-small", "max_tokens": 32}

    def summarize(self, corpus: Corpus, context: Context) -> pl.DataFrame:
        writers = corpus.posts.filter(has_words(pl.col("text")))["node"].drop_nulls().unique()
        units = corpus.speakers["unit"].gather(writers).to_numpy()
        speakers = np.bincount(units, minlength=corpus.units.height)
        return super().summarize(corpus, context).with_columns(speakers=speakers)

    def gather(self, table: pl.DataFrame, context: Context) -> Self:
        gathered = super().gather(table, context)
        if self.budget:
            claimed = [bool(gathered.claim_for(*unit)) for unit in table["topic", "name"].rows()]
            calls = share_out(self.budget, table["speakers"].to_numpy() * claimed)
            gathered._calls = dict(zip(table["name"], calls.tolist(), strict=True))
        return gathered

    def score(self, interactions: Interactions, beliefs: Floats, context: Context) -> PriorScores:
        corpus = interactions.corpus
        questions = self._questions(corpus, context)
        if self.budget and questions.height:
            everyone, questions = questions.height, self.choose(questions, interactions, beliefs)
            context.note("speakers not read, for prior.llm.budget", everyone - questions.height)
        values = np.zeros(corpus.speakers.height)
        if questions.height:
            verdicts = self.verdicts(questions, context)
            values[questions["node"]] = _agreement(verdicts, questions["unit"])
        context.note("speakers read by the language model", questions.height)
        weight, spread = _MEASURED_TRUST if self.model == LANGUAGE_MODEL else _UNKNOWN_TRUST
        return PriorScores(values, is_stance=True, weight=weight, spread=spread)

    def choose(
        self, questions: pl.DataFrame, interactions: Interactions, beliefs: Floats
    ) -> pl.DataFrame:
        """The questions to spend the budget on."""
        calls = pl.Series([self._calls.get(name, 0) for name in interactions.corpus.units["name"]])
        questions = questions.with_columns(calls=calls.gather(questions["unit"]))
        return most_useful(questions, interactions, beliefs)

    def verdicts(self, questions: pl.DataFrame, context: Context) -> Floats:
        if not self.url:
            self.check_language(relations.detect_language(questions["text"]), self.prefix)
            return super().verdicts(questions, context)
        from stanceframe_neural.server import ask_server

        return ask_server(self.url, self.model, self.concurrency, questions, context)

    def _questions(self, corpus: Corpus, context: Context) -> pl.DataFrame:
        """The `node`, `unit`, `text`, `relevance` and `claim` of each speaker who can be read."""
        claims = self.claims_of(corpus, context).gather(corpus.posts["unit"])
        posts = corpus.posts.select("post", "node", "thread", "text", claim=claims)
        by_claim = posts.drop_nulls("claim").partition_by("claim", as_dict=True)
        parts = [
            excerpts(own, claim, self.max_tokens * _BYTES_A_TOKEN).with_columns(claim=pl.lit(claim))
            for (claim,), own in by_claim.items()
        ]
        if not parts:
            return pl.DataFrame()
        questions = pl.concat(parts).sort("node")
        return questions.with_columns(corpus.speakers["unit"].gather(questions["node"]))


def _agreement(verdicts: Floats, units: pl.Series) -> Floats:
    """The log-odds of yes, less the model's bias in that unit, and 0 where it said neither."""
    yes, no = verdicts.T
    answers = pl.DataFrame(
        {"unit": units, "log_odds": yes - no, "answered": np.exp(verdicts).sum(axis=1)}
    )
    log_odds = pl.col("log_odds").clip(-_SUREST, _SUREST)
    given = log_odds.filter(pl.col("answered") > _FAINTEST_ANSWER)
    bias = (given.median() * given.len() / (given.len() + _BIAS_SMOOTHING)).over("unit")
    centred = log_odds - bias.fill_null(0).clip(-_LARGEST_BIAS, _LARGEST_BIAS)
    agreement = pl.when(pl.col("answered") > _FAINTEST_ANSWER).then(centred * pl.col("answered"))
    return answers.select(agreement.otherwise(0.0)).to_series().to_numpy()
