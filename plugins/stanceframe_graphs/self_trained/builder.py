"""The `self-trained` builder: its options, and the order of its steps."""

from copy import copy
from dataclasses import dataclass, field, replace
from typing import Annotated, Self

import numpy as np
import polars as pl
from annotated_types import Interval

from stanceframe import Builder, Context, Corpus, Floats, Interactions, unknown
from stanceframe_graphs.self_trained.cues import Cues
from stanceframe_graphs.self_trained.kinds import USUAL_KINDS, Meanings, Reading
from stanceframe_graphs.self_trained.responses import Responses, is_response
from stanceframe_graphs.self_trained.signs import SignModel
from stanceframe_graphs.self_trained.sizes import link_sizes, pooled

# With up to this many responses that have words, nothing is learnt; with the next, half counts.
_FEWEST_RESPONSES, _HALF_TRUSTED = 100, 800
# Independent evidence would call for 1/2, but the responses around one speaker are not that.
_SHARPNESS = 0.3
# The text model learns the tone that each target draws, but only from its sample. Where that
# lacks a target, their habit counts this many times more.
_UNMET_HABIT = 3
# A target's usual tone is shrunk as if they had also got this many ordinary responses.
_ORDINARY_RESPONSES = 2


@dataclass(frozen=True)
class _Learnt:
    # The log-odds of crossing of each kind that the sample could tell.
    kinds: dict[str, float]
    model: SignModel | None = None
    # How far the text model counts, from 0 towards 1.
    trust: float = 0.0
    # As `_targets` gives it, for the sample.
    met: pl.DataFrame | None = None


@dataclass(kw_only=True)
class SelfTrained(Builder):
    """A link weighs the log-odds that it crosses sides. docs/accuracy.md has the method."""

    kinds: Annotated[
        dict[str, Reading], "What kinds of link mean, as in `reply=oppose,like=ignore`."
    ] = field(default_factory=dict)
    rounds: Annotated[
        int, Interval(ge=0, le=10), "How often to find the sides and then train the text model."
    ] = 2
    words: Annotated[bool, "Whether that model reads a response's words."] = True
    traits: Annotated[bool, "Whether it sees a response's kind, length and target."] = True
    power: Annotated[
        float, Interval(ge=0, le=1), "A duel of n responses weighs as n to this power would."
    ] = 0.5
    habit: Annotated[
        float, Interval(ge=0, le=10), "The weight of the tone in which others answer the target."
    ] = 0.5

    _learnt: _Learnt | None = field(default=None, init=False, repr=False, compare=False)

    def fit(self, sample: Corpus, context: Context) -> Self:
        fitted = copy(self)
        fitted._learnt = self._learn(sample, context)
        return fitted

    def build(self, corpus: Corpus, context: Context) -> Interactions:
        learnt = self._learnt or self._learn(corpus, context)
        links, meanings = self._read_kinds(corpus, learnt.kinds, context)
        weights = plain = meanings.of_links(links) * links.weights
        if learnt.model and (rows := is_response(links) & (plain != 0)).any():
            responses = Responses.of(links, rows)
            cues = Cues.of(responses, context, words=self.words, traits=self.traits)
            tones = learnt.model.log_odds(cues, context)
            habit = self.habit * (1 + _UNMET_HABIT * _unmet_shares(responses, learnt.met))
            tones += habit * _habits(responses, tones, self.power)
            weights = self._with_tones(responses, meanings, plain, tones, learnt.trust)
        built = replace(links, readings=meanings.table(links, self.kinds)).with_weights(weights)
        return built if weights.all() else built.filter(weights != 0)

    def _read_kinds(
        self, corpus: Corpus, expected: dict[str, float], context: Context
    ) -> tuple[Interactions, Meanings]:
        links = link_sizes(corpus)
        return links, Meanings.expected(links, self.kinds, expected).learn(links, context)

    def _learn(self, sample: Corpus, context: Context) -> _Learnt:
        learnt = _Learnt(self._kinds_of_corpus(sample, context))
        trust = _trust(sample) if self.rounds else 0
        if not trust:
            return learnt
        links, meanings = self._read_kinds(sample, learnt.kinds, context)
        weights = plain = meanings.of_links(links) * links.weights
        if not (rows := is_response(links) & (plain != 0)).any():
            return learnt
        responses = Responses.of(links, rows)
        cues = Cues.of(responses, context, words=self.words, traits=self.traits)
        learnt = replace(learnt, trust=trust, met=_targets(responses).unique())
        for _ in context.track("Learning signs", range(self.rounds)):
            crossing = _crossing(links.with_weights(weights), responses, context)
            counts = np.abs(crossing).round(6) * responses.shares(self.power)
            if not counts.any():
                break
            model = SignModel.learn(cues, (crossing > 0).astype(np.float64), counts, context)
            tones = model.log_odds(cues, context)
            # What is usual for a kind is its meaning, so a tone is only the departure from that.
            learnt = replace(learnt, model=replace(model, bias=model.bias - tones.mean()))
            weights = self._with_tones(responses, meanings, plain, tones - tones.mean(), trust)
        return learnt

    def _kinds_of_corpus(self, sample: Corpus, context: Context) -> dict[str, float]:
        """What the kinds mean with all units as one, since each alone may be too small to tell."""
        present = sample.links["kind"].dtype.categories.to_list()  # type: ignore[attr-defined]
        for kind in self.kinds.keys() - {*present, *USUAL_KINDS}:
            raise unknown("kind of link", kind, present)
        if not Meanings.can_learn(sample.links["kind"].unique().cast(pl.String), self.kinds):
            return {}
        links = link_sizes(pooled(sample))
        found = Meanings.expected(links, self.kinds, {}).learn(links, context, whole_corpus=True)
        return {
            kind: float(weight)
            for kind, weight, is_learnt in zip(
                found.kinds, found.weights[0], found.from_data[0], strict=True
            )
            if is_learnt
        }

    def _with_tones(
        self, responses: Responses, meanings: Meanings, plain: Floats, tones: Floats, trust: float
    ) -> Floats:
        """Each link's weight, with that of a response spread evenly over its replies and quotes."""
        rows, of_link = responses.rows, responses.of_link
        usual = meanings.of_links(responses.links)[rows]
        shares = responses.shares(self.power) / np.bincount(of_link)
        weights = plain.copy()
        weights[rows] += trust * ((usual + tones[of_link]) * shares[of_link] - plain[rows])
        return weights


def _crossing(links: Interactions, responses: Responses, context: Context) -> Floats:
    """For each response, from -1 (surely between allies) to +1 (surely across sides).

    Each end is placed by everyone else. A solver cuts a heavy edge, and the only edge of a
    newcomer, whatever was said on it, so its own sides would teach a model nothing.
    """
    adjacency = links.network.adjacency
    sides = context.solve(links).sides.astype(np.float64)
    sides = np.tanh(-_SHARPNESS * (adjacency @ sides))
    pulls = -(adjacency @ sides)
    sources, targets = responses.sources.copy(), responses.targets.copy()
    between = adjacency[sources, targets]
    source_sides = np.tanh(_SHARPNESS * (pulls[sources] + between * sides[targets]))
    target_sides = np.tanh(_SHARPNESS * (pulls[targets] + between * sides[sources]))
    return np.asarray(-source_sides * target_sides)


def _habits(responses: Responses, tones: Floats, power: float) -> Floats:
    """How much more hostile than usual the other responses to each one's target are."""
    targets, shares = responses.targets, responses.shares(power)
    total, count = (np.bincount(targets, x)[targets] - x for x in (tones * shares, shares))
    return np.asarray(total / (count + _ORDINARY_RESPONSES))


def _targets(responses: Responses) -> pl.DataFrame:
    """For each response, a `key` for its target in their unit, and how many responses they got."""
    counts = np.bincount(responses.targets)[responses.targets]
    return pl.DataFrame({"key": responses.speaker_keys[responses.targets], "count": counts})


def _unmet_shares(responses: Responses, met: pl.DataFrame | None) -> Floats:
    """For each response, the share of its target's responses that the sample did not hold."""
    targets = _targets(responses)
    both = targets.join(targets if met is None else met, "key", "left", maintain_order="left")
    return (1 - both["count_right"].fill_null(0) / both["count"]).clip(0).to_numpy()


def _trust(corpus: Corpus) -> float:
    if corpus.posts.is_empty():
        return 0.0
    has_words = corpus.posts["text"].str.contains(r"\w").gather(corpus.links["post"].unique())
    spare = max(int(has_words.sum()) - _FEWEST_RESPONSES, 0)
    return spare / (spare + _HALF_TRUSTED - _FEWEST_RESPONSES)
