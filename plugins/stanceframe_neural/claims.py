"""Give each unit its claim, and ask a model whether texts agree with it."""

import re
from copy import copy
from dataclasses import dataclass, field
from typing import Annotated, ClassVar, Self

import numpy as np
import polars as pl

from stanceframe import Context, Corpus, Floats, UsageError, unknown
from stanceframe_neural.item import Item
from stanceframe_neural.pretrained import Pretrained
from stanceframe_neural.sentences import words_of, words_used

_TOPIC = "{topic}"
# How often a debate on the claim uses its key word, beside the debate that uses it most.
_ON_TOPIC = 1 / 3
# A smaller unit with no topic says too little about its subject to be compared with others.
_FEWEST_POSTS = 50


@dataclass(kw_only=True)
class ClaimReader(Pretrained):
    """What `labeler=zero-shot` and `prior=llm` share."""

    prefix: ClassVar[str]

    claim: Annotated[str, "A statement that the pro side holds. {topic} is filled in."] = ""
    claims: Annotated[dict[str, str], "A claim for each topic, as topic=claim,topic=claim."] = (
        field(default_factory=dict)
    )

    def __post_init__(self) -> None:
        if not self.claim and not self.claims:
            raise UsageError(
                f"{self.prefix} needs a statement that the pro side holds, as in "
                f'{self.prefix}.claim="Abortion should be legal", '
                f"or one for each topic in {self.prefix}.claims"
            )
        for claim in (*self.claims.values(), *([self.claim] if self.claim else [])):
            if not re.search(r"\w", claim):
                raise UsageError(f"{self.prefix}: the claim {claim!r} has no word in it")
        self._claims = {_key(topic): claim for topic, claim in self.claims.items()}
        # The names of the units that `claim` is not about.
        self._off_topic: set[str] = set()

    def summarize(self, corpus: Corpus, context: Context) -> pl.DataFrame:
        """Each unit's posts, and how many of them use each word of a single claim."""
        units, count = corpus.posts["unit"].to_numpy(), corpus.units.height
        words = words_of(self.claim) if _TOPIC not in self.claim else []
        used = words_used(corpus.posts["text"].fill_null(""), words).T
        uses = {f"uses_{at}": np.bincount(units, each, count) for at, each in enumerate(used)}
        posts = np.bincount(units, minlength=count)
        return corpus.units.select("name", "topic").with_columns(posts=posts, **uses)

    def gather(self, table: pl.DataFrame, context: Context) -> Self:
        """Check `claims` against the whole input, and keep `claim` to the debates about it."""
        topics = table["topic"].drop_nulls().unique().sort().to_list()
        known = {*map(_key, topics), *map(_key, table["name"])}
        strays = sorted(topic for topic in self.claims if _key(topic) not in known)
        if not self.claim and len(strays) == len(self.claims):
            if not topics:
                raise UsageError(
                    f"{self.prefix}.claims needs topics or the names of units, but the input "
                    f"has none such; use {self.prefix}.claim"
                )
            raise UsageError(f"{self.prefix}.claims: {unknown('topic', strays[0], topics)}")
        context.note(f"topics in {self.prefix}.claims that the input lacks", len(strays))
        gathered = copy(self)
        if self.claim and _TOPIC not in self.claim:
            gathered._off_topic = _off_topic(table)
        return gathered

    def claim_for(self, topic: str | None, unit: str = "") -> str | None:
        for name in (unit, topic):
            if name and _key(name) in self._claims:
                return self._claims[_key(name)]
        if _TOPIC in self.claim:
            return self.claim.replace(_TOPIC, topic) if topic else None
        return self.claim if self.claim and unit not in self._off_topic else None

    def claims_of(self, corpus: Corpus, context: Context) -> pl.Series:
        """Each unit's claim, or null."""
        units = corpus.units
        claims = pl.Series(map(self.claim_for, units["topic"], units["name"]), dtype=pl.String)
        context.note(
            f"units not read, as no claim is about their topic (see {self.prefix}.claims)",
            claims.null_count(),
        )
        return claims

    def verdicts(self, questions: pl.DataFrame, context: Context) -> Floats:
        """The log-probabilities of yes and of no: does each `text` agree with its `claim`?"""
        from stanceframe_neural.entailment import judge
        from stanceframe_neural.language_model import LanguageModel
        from stanceframe_neural.loading import answering

        network = answering(self)
        texts, claims = questions["text"].to_list(), questions["claim"].to_list()
        if isinstance(network, LanguageModel):
            return network.ask(texts, claims, self.max_tokens, context).astype(np.float64)
        pairs = zip(network.clip(texts, self.max_tokens), claims, strict=True)
        labels = judge(network, [Item(pair) for pair in pairs], "Asking the model", context)
        return labels[:, [0, -1]].astype(np.float64)


def _off_topic(units: pl.DataFrame) -> set[str]:
    """The units that seldom use the claim's key word: the one whose use differs most by debate.

    A debate is a topic, or a unit that has none.
    """
    debate = pl.coalesce("topic:" + pl.col("topic"), "name")
    posts = pl.col("posts").sum().over(debate)
    shares = units.select(pl.col(r"^uses_\d+$").sum().over(debate) / posts).to_numpy()
    comparable = units.select(pl.col("topic").is_not_null() | (posts >= _FEWEST_POSTS))
    compared = comparable.to_series().to_numpy()
    if not compared.any():
        return set()
    key = shares[:, np.ptp(shares[compared], axis=0).argmax()]
    off = key < _ON_TOPIC * key[compared].max()
    # Where all comparable debates are about the claim, the small ones are taken to be too.
    return set(units["name"].filter(off)) if off[compared].any() else set()


def _key(topic: str) -> str:
    return topic.strip().casefold()
