"""Every stage after reading, on one corpus."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from stanceframe.config.composition import Choice, Composition
from stanceframe.data.corpus import Corpus
from stanceframe.data.interactions import Interactions
from stanceframe.data.outcomes import Assessment, Labels, Split
from stanceframe.pipeline.contracts import as_sides, of_type, running, with_rows
from stanceframe.pipeline.splitting import Splitter, split_graph
from stanceframe.pipeline.stage_cache import UNSHARED, Stages
from stanceframe.plugin.context import Context
from stanceframe.plugin.slots import Learner


@dataclass(frozen=True, eq=False)
class Outcome:
    interactions: Interactions
    split: Split
    assessment: Assessment
    labels: Labels


def learners(composition: Composition) -> list[str]:
    """The slots whose components declare a fit step."""
    return [
        slot
        for slot, choice in composition.choices.items()
        if isinstance(choice.component, Learner) and type(choice.component).fit is not Learner.fit
    ]


def fit(
    composition: Composition, sample: Corpus, context: Context, stages: Stages = UNSHARED
) -> Composition:
    """The composition with each learner replaced by its fitted copy."""
    context = replace(context, seed=composition.seed, splitter=Splitter(composition))

    def fit_one(choice: Choice, own: Context) -> Any:
        with running(choice) as learner:
            return of_type(learner.fit(sample, own), Learner)

    choices = dict(composition.choices)
    for slot in learners(composition):
        fitted = stages.run("fit", slot, composition, context, partial(fit_one, choices[slot]))
        choices[slot] = replace(choices[slot], component=fitted)
    return replace(composition, choices=choices)


def lend(composition: Composition, context: Context) -> Context:
    """The context with the composition's own seed and solver."""
    return replace(context, seed=composition.seed, splitter=Splitter(composition))


def build(
    corpus: Corpus, composition: Composition, context: Context, stages: Stages = UNSHARED
) -> Interactions:
    def work(own: Context) -> Interactions:
        with running(composition.choices["builder"]) as builder:
            built = of_type(builder.build(corpus, own), Interactions)
            built.graph(own.seed)
            return built

    return stages.run("build", "builder", composition, context, work)


def run_stages(
    corpus: Corpus, composition: Composition, context: Context, stages: Stages = UNSHARED
) -> Outcome:
    """Run a fitted composition. Shared `stages` must have been used with no other corpus."""
    context = replace(context, seed=composition.seed, splitter=Splitter(composition))
    choices = composition.choices

    def assess(own: Context) -> Assessment:
        with running(choices["assessor"]) as assessor:
            assessed = of_type(assessor.assess(interactions, split, own), Assessment)
            for column in assessed.speakers.values():
                with_rows(column, corpus.speakers.height)
            for column in assessed.units.values():
                with_rows(column, corpus.units.height)
            return assessed

    def label(own: Context) -> Labels:
        with running(choices["labeler"]) as labeler:
            labels = of_type(labeler.label(corpus, split, assessment, own), Labels)
            return replace(labels, stances=as_sides(labels.stances, corpus.speakers.height))

    interactions = build(corpus, composition, context, stages)
    split = split_graph(interactions.graph(context.seed), composition, context, stages)
    assessment = stages.run("assess", "assessor", composition, context, assess)
    labels = stages.run("label", "labeler", composition, context, label)
    return Outcome(interactions, split, assessment, labels)
