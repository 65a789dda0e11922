"""The checks for builders, assessors and labelers, which see a corpus."""

from dataclasses import replace
from typing import Any, get_args
from unittest import SkipTest

import numpy as np
import polars as pl

from stanceframe.data.corpus import Corpus
from stanceframe.data.interactions import Interactions
from stanceframe.data.outcomes import Assessment, Labels
from stanceframe.pipeline.contracts import as_sides, of_type, with_rows
from stanceframe.plugin.context import Context
from stanceframe.plugin.descriptor import Need
from stanceframe.plugin.slots import Learner
from stanceframe.testing.comparing import expect_same, snapshot
from stanceframe.testing.subject import Subject, check, expect

SLOTS = ("builder", "assessor", "labeler")


def usual_inputs(subject: Subject, corpus: Corpus | None = None) -> dict[str, Any]:
    corpus = subject.corpus()[0] if corpus is None else corpus
    if subject.slot == "builder":
        return {"corpus": corpus}
    interactions = Interactions.weigh(corpus, 1.0)
    split = subject.splitter(interactions, Context())
    return {"corpus": corpus, "interactions": interactions, "split": split}


def call(subject: Subject, corpus: Corpus, interactions: Any = None, split: Any = None) -> Any:
    """The fitted component's answer, which must have the form that its slot demands."""
    context, speakers = subject.context(), corpus.speakers.height
    fitted: Any = of_type(subject.component.fit(corpus, context), Learner)
    if subject.slot == "builder":
        built = of_type(fitted.build(corpus, context), Interactions)
        built.graph()
        return built.table
    if subject.slot == "assessor":
        assessed = of_type(fitted.assess(interactions, split, context), Assessment)
        for columns, rows in ((assessed.speakers, speakers), (assessed.units, corpus.units.height)):
            for column in columns.values():
                with_rows(column, rows)
        return assessed
    labels = of_type(fitted.label(corpus, split, Assessment(), context), Labels)
    if labels.given is not None:
        with_rows(labels.given, speakers)
    return replace(labels, stances=as_sides(labels.stances, speakers))


@check("no-replies", *SLOTS)
def no_replies(subject: Subject) -> None:
    """It answers for posts of which none replies to another."""
    corpus, _ = subject.corpus(rows=pl.col("reply_to").is_null())
    call(subject, **usual_inputs(subject, corpus))


@check("declared-needs", *SLOTS)
def declared_needs(subject: Subject) -> None:
    """Text, quotes and metadata that it does not declare in `needs` make no difference to it."""
    # After the builder, quotes are links like any other.
    needs = subject.needs if subject.slot == "builder" else subject.needs | {"quotes"}
    declared, whole = (
        snapshot(call(subject, **usual_inputs(subject, subject.corpus(each)[0])))
        for each in (needs, get_args(Need))
    )
    shared = {place: whole.get(place) for place in declared}
    expect_same(declared, shared, "its answer depends on data that it does not declare in needs")


@check("fit-copies", *SLOTS)
def fit_copies(subject: Subject) -> None:
    """`fit` returns a copy, and leaves the component itself as it was."""
    before = dict(vars(subject.component))
    subject.component.fit(subject.corpus()[0], subject.context())
    for name, value in vars(subject.component).items():
        expect(name in before and before[name] is value, f"fit set self.{name}; set it on a copy")


@check("units-apart", *SLOTS)
def units_apart(subject: Subject) -> None:
    """Without a `fit` step, a unit gets the same answer alone as beside others."""
    if type(subject.component).fit is not Learner.fit:
        raise SkipTest("it has a fit step")
    whole = subject.corpus()[0]
    if subject.sample is not None:
        raise SkipTest("it runs on the bundled example only")
    last = whole.posts["conversation_id"][-1]
    alone = subject.corpus(rows=pl.col("conversation_id") == last)[0]
    answers = (
        _of_last_unit(call(subject, **usual_inputs(subject, each)), each) for each in (whole, alone)
    )
    one, other = map(snapshot, answers)
    expect_same(one, other, "a unit's answer depends on the others; learn in `fit`", 1e-6)


def _of_last_unit(answer: Any, corpus: Corpus) -> Any:
    first = corpus.speakers["unit"].search_sorted(corpus.units.height - 1)
    if isinstance(answer, Assessment):
        return {name: column[first:] for name, column in answer.speakers.items()}
    if isinstance(answer, Labels):
        return answer.stances[first:]
    own = answer.filter(pl.col("source") >= first)
    return own.select(pl.col("source", "target") - first, "weight").sort(pl.all())


@check("own-posts", "builder")
def own_posts(subject: Subject) -> None:
    """Each interaction has a finite weight, and stays within the unit of its post."""
    corpus = subject.corpus()[0]
    table = call(subject, corpus)
    units = corpus.posts["unit"].gather(table["post"]), corpus.speakers["unit"][table["source"]]
    expect(units[0].eq_missing(units[1]).all(), "an interaction names a post of another unit")


@check("declared-signs", "builder")
def declared_signs(subject: Subject) -> None:
    """It gives negative weights only if it says so."""
    if "signed-weights" not in subject.choice.descriptor.gives:
        weights = call(subject, **usual_inputs(subject))["weight"]
        expect((weights >= 0).all(), "it gave a negative weight; declare gives=('signed-weights',)")


@check("probabilities", "assessor")
def probabilities(subject: Subject) -> None:
    """A `confidence` is from 0 to 1, or NaN."""
    assessed = call(subject, **usual_inputs(subject))
    confidence = np.asarray(assessed.speakers.get("confidence", []), np.float64)
    expect(not np.any((confidence < 0) | (confidence > 1)), "a confidence is no probability")


@check("no-vectors", "assessor", "labeler")
def no_vectors(subject: Subject) -> None:
    """It answers after a solver that gives sides, not vectors."""
    inputs = usual_inputs(subject)
    call(subject, **inputs | {"split": replace(inputs["split"], vectors=None)})


@check("names-sides", "labeler")
def names_sides(subject: Subject) -> None:
    """Within a group, one side is pro and the other con, except where a stance was given."""
    inputs = usual_inputs(subject)
    labels, split = call(subject, **inputs), inputs["split"]
    turns = labels.stances * split.sides * (True if labels.given is None else ~labels.given)
    mixed = np.intersect1d(split.groups[turns > 0], split.groups[turns < 0])
    expect(not len(mixed), "its stances cut across the sides of a group")
