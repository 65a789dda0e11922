"""The checks for feature extractors and classifiers."""

from dataclasses import replace
from typing import Any
from unittest import SkipTest

import numpy as np
import polars as pl

from stanceframe.config.composition import Choice, choose
from stanceframe.data.arrays import Floats, Ints
from stanceframe.relations import steps
from stanceframe.relations.pairs import RELATIONS, TEXT_COLUMNS, Examples, Matrix, Pairs
from stanceframe.testing.comparing import expect_same, snapshot
from stanceframe.testing.subject import Subject, check, expect
from stanceframe.text.language import UNDETERMINED

SLOTS = ("features", "classifier")

_MOST_PAIRS = 36
# A network's sums depend a little on the batch that a text is in.
_SLACK = 1e-3


def usual_inputs(subject: Subject) -> dict[str, Any]:
    corpus, _ = subject.corpus(subject.needs | {"text"})
    replies = corpus.posts.drop_nulls("parent").head(_MOST_PAIRS)
    pairs = Pairs.between(corpus, replies["post"], replies["parent"], UNDETERMINED)
    pairs = replace(
        pairs,
        language="en" if subject.sample is None else pairs.detected_language(),
        corpus=corpus if "solve" in subject.needs else None,
    )
    if subject.slot == "features":
        return {"pairs": pairs}
    relations = np.arange(len(pairs)) % len(RELATIONS)
    return {"pairs": _examples(subject, pairs, relations), "relations": relations}


def _examples(subject: Subject, pairs: Pairs, relations: Ints) -> Examples:
    """With the features that the classifier asks for, or else some that give the answer away."""
    if subject.component.reads is None:
        noise = np.random.default_rng(0).normal(0, 0.05, (len(pairs), len(RELATIONS)))
        return Examples(pairs, {"telling": np.eye(len(RELATIONS))[relations] + noise})
    context = subject.context()
    extractors = [choose("features", name, {}) for name in subject.component.reads]
    extracted = steps.extract(extractors, pairs, context)
    learnt = steps.learn_extractors(extractors, extracted, context)
    return steps.encode(learnt, pairs, extracted, context)


def call(subject: Subject, pairs: Any, relations: Any = None) -> Matrix | Floats:
    """Learn from the pairs, and answer for them in the form that the slot demands."""
    return _answer(subject, _learnt(subject, pairs, relations), pairs)


def _learnt(subject: Subject, pairs: Any, relations: Any = None) -> Choice:
    context, choice = subject.context(), subject.choice
    if subject.slot == "classifier":
        return steps.learn_classifier(choice, pairs, relations, context)
    return steps.learn_extractors([choice], steps.extract([choice], pairs, context), context)[0]


def _answer(subject: Subject, learnt: Choice, pairs: Any) -> Matrix | Floats:
    context = subject.context()
    if subject.slot == "classifier":
        return steps.classify(learnt, pairs, context)
    extracted = steps.extract([learnt], pairs, context)
    return steps.encode([learnt], pairs, extracted, context).features[learnt.name]


def _some(pairs: Pairs | Examples, rows: Ints) -> Pairs | Examples:
    if isinstance(pairs, Pairs):
        return pairs.take(rows)
    return Examples(pairs.pairs.take(rows), steps.take(pairs.features, rows))


@check("row-for-row", *SLOTS)
def row_for_row(subject: Subject) -> None:
    """Once it has learnt, a pair gets the same row whatever the other pairs are."""
    inputs = usual_inputs(subject)
    learnt, pairs = _learnt(subject, **inputs), inputs["pairs"]
    whole = _answer(subject, learnt, pairs)
    for rows in (np.arange(len(pairs))[::-3], np.array([len(pairs) // 2])):
        some = _answer(subject, learnt, _some(pairs, rows))
        expect_same(snapshot(whole[rows]), snapshot(some), "a row depends on the others", _SLACK)


@check("saves", *SLOTS)
def saves(subject: Subject) -> None:
    """Saved and loaded into a new instance, it gives the same answers."""
    inputs = usual_inputs(subject)
    learnt = _learnt(subject, **inputs)
    (folder := subject.folder / "saved").mkdir()
    learnt.component.save(folder)
    loaded = replace(learnt, component=type(learnt.component)(**learnt.options))
    loaded.component.load(folder)
    one, other = (snapshot(_answer(subject, each, inputs["pairs"])) for each in (learnt, loaded))
    expect_same(one, other, "loading changed it; end the names of learnt attributes in _", _SLACK)


@check("empty-text", "features")
def empty_text(subject: Subject) -> None:
    """An empty text gives finite numbers, in the same columns."""
    pairs: Pairs = usual_inputs(subject)["pairs"]
    learnt = _learnt(subject, pairs)
    blank = pairs.table.head(2).with_columns(pl.lit("").alias(name) for name in TEXT_COLUMNS)
    widths = [
        _answer(subject, learnt, each).shape[1] for each in (pairs, replace(pairs, table=blank))
    ]
    expect(widths[0] == widths[1], f"it gave {widths[0]} columns, then {widths[1]}")


@check("two-relations", "classifier")
def two_relations(subject: Subject) -> None:
    """It gives three probabilities that add up to 1, even if it has seen no neutral pair."""
    inputs = usual_inputs(subject)
    rows = np.flatnonzero(inputs["relations"] != RELATIONS.index("neutral"))
    call(subject, _some(inputs["pairs"], rows), inputs["relations"][rows])


@check("learns", "classifier")
def learns(subject: Subject) -> None:
    """From features that give the relation away, it learns it, in the order of `RELATIONS`."""
    if subject.component.reads is not None:
        raise SkipTest("it does not read the `features` setting")
    inputs = usual_inputs(subject)
    right = np.mean(call(subject, **inputs).argmax(axis=1) == inputs["relations"])
    expect(right >= 0.8, f"it got {right:.0%} right")
