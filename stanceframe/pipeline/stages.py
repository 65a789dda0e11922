"""Every stage after reading, on one corpus."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from stanceframe.config.composition import Composition
from stanceframe.data.corpus import Corpus
from stanceframe.data.interactions import Interactions
from stanceframe.data.outcomes import Assessment, Labels, Split
from stanceframe.data.sides import SIDE_NAMES
from stanceframe.pipeline.camps import with_more_camps
from stanceframe.pipeline.contracts import as_sides, of_type, running, with_rows
from stanceframe.pipeline.link_kinds import seen_by
from stanceframe.pipeline.priors import named_by_priors, split_speakers
from stanceframe.pipeline.splitting import Splitter
from stanceframe.pipeline.stage_cache import UNSHARED, Stages
from stanceframe.plugin.context import Context


@dataclass(frozen=True, eq=False)
class Outcome:
    interactions: Interactions
    split: Split
    assessment: Assessment
    labels: Labels


def lend(composition: Composition, context: Context) -> Context:
    """The context with the composition's own seed and solver."""
    sides = len(SIDE_NAMES) if composition.sides == "auto" else composition.sides
    return replace(context, seed=composition.seed, sides=sides, splitter=Splitter(composition))


def build(
    corpus: Corpus, composition: Composition, context: Context, stages: Stages = UNSHARED
) -> Interactions:
    choice = composition.choices["builder"]

    def work(own: Context) -> Interactions:
        with running(choice) as builder:
            seen = seen_by(choice, corpus)
            unseen = corpus.links.height - seen.links.height
            own.note(f"links left out, as {choice.descriptor} does not weigh their kind", unseen)
            built = of_type(builder.build(seen, own), Interactions)
            built = replace(built, corpus=corpus) if unseen else built
            # Summing the weights here checks them, so that a fault is put down to the builder.
            _ = built.units, built.network
            return built

    return stages.run("build", "builder", composition, context, work)


def run_stages(
    corpus: Corpus, composition: Composition, context: Context, stages: Stages = UNSHARED
) -> Outcome:
    """Run a fitted composition. Shared `stages` must have been used with no other corpus."""
    context = lend(composition, context)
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
            stances = as_sides(labels.stances, corpus.speakers.height)
        named = named_by_priors(split, interactions.network) * split.is_two_way
        return replace(labels, stances=np.where(stances == 0, named, stances))

    interactions = build(corpus, composition, context, stages)
    split = split_speakers(interactions, composition, context, stages)
    if context.sides > 2:
        divide = partial(with_more_camps, interactions, split, composition.sides == "auto")
        split = stages.run("camps", "propagator", composition, context, divide)
    assessment = stages.run("assess", "assessor", composition, context, assess)
    labels = stages.run("label", "labeler", composition, context, label)
    return Outcome(interactions, split, assessment, labels)
