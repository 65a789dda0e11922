"""The checks for builders, priors, assessors and labelers, which see a corpus."""

from dataclasses import replace
from typing import Any, get_args
from unittest import SkipTest

import numpy as np
import polars as pl

from stanceframe.data.corpus import Corpus
from stanceframe.data.interactions import Interactions
from stanceframe.data.outcomes import Assessment, Labels
from stanceframe.data.priors import PriorScores
from stanceframe.data.source import Source
from stanceframe.errors import InputError
from stanceframe.pipeline.contracts import as_sides, of_type, with_rows
from stanceframe.pipeline.link_kinds import seen_by
from stanceframe.pipeline.priors import checked_scores
from stanceframe.pipeline.stages import Outcome
from stanceframe.pipeline.tables import output_tables
from stanceframe.plugin.context import Context
from stanceframe.plugin.descriptor import Need
from stanceframe.plugin.slots import Learner
from stanceframe.testing.comparing import expect_same, snapshot
from stanceframe.testing.subject import Subject, check, expect, links_among

SLOTS = ("builder", "prior", "assessor", "labeler")

_BELIEF = 2.0


def usual_inputs(subject: Subject, corpus: Corpus | None = None) -> dict[str, Any]:
    corpus = subject.corpus()[0] if corpus is None else corpus
    if subject.slot == "builder":
        return {"corpus": corpus}
    interactions = _weighed(corpus)
    split = subject.splitter(interactions, Context())
    given = {"beliefs": _BELIEF * split.sides} if subject.slot == "prior" else {"split": split}
    return {"corpus": corpus, "interactions": interactions, **given}


def _weighed(corpus: Corpus, context: Context | None = None) -> Interactions:
    """What stands in for the run's builder: a repost is support, and all else opposition."""
    is_repost = pl.col("kind").cast(pl.String) == "repost"
    return Interactions.weigh(corpus, pl.when(is_repost).then(-1.0).otherwise(1.0))


def learnt(subject: Subject, corpus: Corpus) -> Any:
    """The component after `summarize`, `gather` and `fit`, as a run calls them."""
    learner, context = subject.component, subject.context()
    corpus = seen_by(subject.choice, corpus)
    if type(learner).summarize is not Learner.summarize:
        builder = None if subject.slot == "builder" else _weighed
        table = learner.summarize(
            corpus, replace(context, units=corpus.units.height, builder=builder)
        )
        learner = of_type(learner.gather(of_type(table, pl.DataFrame), context), Learner)
    return of_type(learner.fit(corpus, context), Learner)


def call(
    subject: Subject,
    corpus: Corpus,
    interactions: Any = None,
    split: Any = None,
    beliefs: Any = None,
    fitted: Any = None,
) -> Any:
    """The fitted component's answer, which must have the form that its slot demands."""
    context, speakers = subject.context(), corpus.speakers.height
    fitted = learnt(subject, corpus) if fitted is None else fitted
    if subject.slot == "builder":
        built = of_type(fitted.build(seen_by(subject.choice, corpus), context), Interactions)
        _ = built.units, built.graph()
        return built.table
    if subject.slot == "prior":
        if not fitted.applies(interactions, np.sign(beliefs).astype(np.int8)):
            return PriorScores(np.zeros(speakers))
        return checked_scores(fitted.score(interactions, beliefs.copy(), context), speakers)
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


def _only(subject: Subject, rows: pl.Expr) -> Corpus:
    return subject.corpus(source=Source(subject.source().table.filter(rows)))[0]


def _skip_unless_posts(subject: Subject) -> None:
    if subject.source().kind != "posts":
        raise SkipTest("the given input has no posts")


@check("no-replies", *SLOTS)
def no_replies(subject: Subject) -> None:
    """It answers for posts of which none replies to another."""
    _skip_unless_posts(subject)
    corpus = _only(subject, pl.col("reply_to").is_null())
    try:
        fitted = learnt(subject, corpus)
    except InputError:
        # It may refuse a whole input that lacks what it needs, but not one batch.
        fitted = learnt(subject, subject.corpus()[0])
    call(subject, **usual_inputs(subject, corpus), fitted=fitted)


@check("other-links", *SLOTS)
def other_links(subject: Subject) -> None:
    """It answers for links of any kind, beside posts or alone. A repost is no opposition."""
    _skip_unless_posts(subject)
    posts = subject.source().table
    links = links_among(posts)
    for source in (Source(posts, links=links), Source(links, "links")):
        corpus = subject.corpus(subject.needs | {"links"}, source)[0]
        # A run refuses a network of which the builder would be given nothing.
        if seen_by(subject.choice, corpus).links.height:
            answer = call(subject, **usual_inputs(subject, corpus))
            if subject.slot == "builder":
                reposts = answer.filter(pl.col("kind").cast(pl.String) == "repost")
                expect(reposts["weight"].sum() <= 0, "it weighed reposts as opposition")


@check("declared-needs", *SLOTS)
def declared_needs(subject: Subject) -> None:
    """Text, quotes and metadata that it does not declare in `needs` make no difference to it."""
    # After the builder, quotes and the other kinds are links like any other.
    needs = subject.needs | ({"links"} if subject.slot == "builder" else {"links", "quotes"})
    declared, whole = (
        snapshot(call(subject, **usual_inputs(subject, subject.corpus(each)[0])))
        for each in (needs, get_args(Need))
    )
    shared = {place: whole.get(place) for place in declared}
    expect_same(declared, shared, "its answer depends on data that it does not declare in needs")


@check("fit-copies", *SLOTS)
def fit_copies(subject: Subject) -> None:
    """`gather` and `fit` return a copy, and leave the component itself as it was."""
    before = dict(vars(subject.component))
    learnt(subject, subject.corpus()[0])
    for name, value in vars(subject.component).items():
        expect(name in before and before[name] is value, f"it set self.{name}; set it on a copy")


@check("units-apart", *SLOTS)
def units_apart(subject: Subject) -> None:
    """Once it has learnt, a unit gets the same answer alone as beside others."""
    if subject.sample is not None:
        raise SkipTest("it runs on the bundled example only")
    whole = subject.corpus()[0]
    alone = _only(subject, pl.col("conversation_id") == whole.posts["conversation_id"][-1])
    fitted = learnt(subject, whole)
    one, other = (
        snapshot(_of_last_unit(call(subject, **usual_inputs(subject, each), fitted=fitted), each))
        for each in (whole, alone)
    )
    expect_same(one, other, "a unit's answer depends on the others; learn in `fit`", 1e-6)


def _of_last_unit(answer: Any, corpus: Corpus) -> Any:
    first = corpus.speakers["unit"].search_sorted(corpus.units.height - 1)
    if isinstance(answer, Assessment):
        return {name: column[first:] for name, column in answer.speakers.items()}
    if isinstance(answer, Labels):
        return answer.stances[first:]
    if isinstance(answer, PriorScores):
        return answer.values[first:]
    own = answer.filter(pl.col("source") >= first)
    return own.select(pl.col("source", "target") - first, "weight").sort(pl.all())


@check("own-posts", "builder")
def own_posts(subject: Subject) -> None:
    """Each interaction has a finite weight, and stays within the unit of its post."""
    corpus = subject.corpus()[0]
    table = call(subject, corpus).drop_nulls("post")
    units = corpus.posts["unit"].gather(table["post"]), corpus.speakers["unit"][table["source"]]
    expect(units[0].eq_missing(units[1]).all(), "an interaction names a post of another unit")


@check("declared-signs", "builder")
def declared_signs(subject: Subject) -> None:
    """It gives negative weights only if it says so."""
    if "signed-weights" not in subject.choice.descriptor.gives:
        weights = call(subject, **usual_inputs(subject))["weight"]
        expect((weights >= 0).all(), "it gave a negative weight; declare gives=('signed-weights',)")


@check("own-evidence", "prior")
def own_evidence(subject: Subject) -> None:
    """Its scores follow `beliefs` only if it has `rounds` above 1, and a stance never does."""
    inputs = usual_inputs(subject)
    inputs["fitted"] = learnt(subject, inputs["corpus"])
    one, other = (call(subject, **inputs | {"beliefs": by * inputs["beliefs"]}) for by in (1, -1))
    if one.is_stance or subject.component.rounds == 1:
        mend = "a stance cannot" if one.is_stance else "set rounds = 2, or they pass for evidence"
        expect(one.values @ other.values >= 0, f"its scores turn with the beliefs; {mend}")


@check("output", "assessor", "labeler")
def output(subject: Subject) -> None:
    """Its columns and tables fit into a result, and `conclude` keeps a row for each unit."""
    inputs = usual_inputs(subject)
    fitted, split = learnt(subject, inputs["corpus"]), inputs["split"]
    answer = call(subject, **inputs, fitted=fitted)
    if subject.slot == "labeler":
        output_tables(Outcome(inputs["interactions"], split, Assessment(), answer))
        return
    units = output_tables(Outcome(inputs["interactions"], split, answer, Labels(split.sides)))[
        "units"
    ]
    concluded = of_type(fitted.conclude(units.lazy(), subject.context()), pl.LazyFrame).collect()
    expect(concluded["unit"].equals(units["unit"]), "`conclude` changed the list of units")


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
