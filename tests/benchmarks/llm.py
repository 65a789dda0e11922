"""A language model as a prior, on the three small topics of 4Forums.

python -m tests.benchmarks.llm [alone] [turned] [budget] [forum] [SETTING]...

A SETTING is one of the prior's, such as prior.llm.model=google/flan-t5-base. The model's answers
are cached, so only the first run is slow.
"""

import sys
from dataclasses import dataclass

import numpy as np
import polars as pl

import stanceframe
from stanceframe.config.settings import split_arguments
from stanceframe.evaluation.gold import scored_items
from stanceframe.evaluation.outside import read_predictions, with_predictions
from stanceframe.evaluation.scoring import judge
from stanceframe_neural.llm import Llm
from tests.benchmarks.harness import print_head, print_row
from tests.benchmarks.panel import CLAIMS, ROWS, answers_to, data_of

TURNED = {
    "climate change": "Global warming is not caused by humans",
    "death penalty": "The death penalty should be abolished",
    "marijuana legalization": "Marijuana should be illegal",
}
_SHARES = (0.1, 0.25, 0.5)
_DRAWS = 5
# The three topics have 495 speakers in the whole forum.
_QUARTER_OF_FORUM = 124
_scores = []


@stanceframe.register("llm-recorded", needs=("text",))
class Recorded(Llm):
    """Keeps the model's own scores."""

    def score(self, interactions, beliefs, context):
        scores, corpus = super().score(interactions, beliefs, context), interactions.corpus
        topics = corpus.units["topic"].gather(corpus.speakers["unit"])
        _scores.append(corpus.speakers.select("speaker", topic=topics, score=scores.values))
        return scores


@stanceframe.register("llm-random", needs=("text",))
@dataclass(kw_only=True)
class AtRandom(Llm):
    """Spends the budget on speakers drawn at random."""

    draw: int = 0

    def choose(self, questions, interactions, beliefs):
        return questions.sample(self.budget, seed=self.draw)


def accuracy(answers, protocol="topic-flip"):
    judged = judge(scored_items(answers).filter(level="authors"), protocol)
    return judged.select((pl.col("predicted") == pl.col("gold")).mean()).item()


def run(row, options, prior="llm", **changes):
    own = {f"prior.{prior}.{name}": value for name, value in (options | changes).items()}
    return answers_to(ROWS[row], {"prior": f"+{prior}"} | own)


def report(name, answers, turned=False):
    if turned:
        other = pl.col("stance").cast(pl.String).replace({"pro": "con", "con": "pro"})
        answers = answers.with_columns(other)
    print_row(name, accuracy(answers), accuracy(answers, "as-labelled"))


def with_and_without_graph(options, turned):
    _scores.clear()
    both = run("small-alone", options, "llm-recorded", claims=TURNED if turned else CLAIMS)
    alone = with_predictions(
        both, read_predictions(pl.concat(_scores).filter(pl.col("score") != 0))
    )
    suffix = ", claims turned round" if turned else ""
    report(f"model{suffix}", alone, turned)
    report(f"model and graph{suffix}", both, turned)


def by_budget(options):
    print_head("Authors by topic flip, against calls", "calls", "chosen", "random", "its deviation")
    speakers = data_of(ROWS["small-alone"]).select("topic", "speaker").n_unique()
    for share in _SHARES:
        own = options | {"claims": CLAIMS, "budget": round(share * speakers)}
        drawn = [accuracy(run("small-alone", own, "llm-random", draw=at)) for at in range(_DRAWS)]
        chosen = accuracy(run("small-alone", own))
        print_row(own["budget"], chosen, float(np.mean(drawn)), float(np.std(drawn, ddof=1)))


def main():
    parts, settings = split_arguments(sys.argv[1:])
    parts = [str(each) for each in parts] or ["alone", "turned", "forum", "budget"]
    options = {name.removeprefix("prior.llm."): value for name, value in settings.items()}
    print_head("Authors", "evidence", "topic flip", "as named")
    if "alone" in parts:
        print_row("graph", accuracy(answers_to(ROWS["small-alone"], {})), "")
        with_and_without_graph(options, turned=False)
    if "turned" in parts:
        with_and_without_graph(options, turned=True)
    if "forum" in parts:
        report("model, graph and the whole forum", run("forum-small", options, claims=CLAIMS))
        quarter = run("forum-small", options, claims=CLAIMS, budget=_QUARTER_OF_FORUM)
        report(f"the same with {_QUARTER_OF_FORUM} calls", quarter)
    if "budget" in parts:
        by_budget(options)


if __name__ == "__main__":
    main()
