"""What components learn across the corpus, before any batch is split."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any

import polars as pl

from stanceframe.config.composition import Choice, Composition
from stanceframe.data.corpus import Corpus
from stanceframe.pipeline.batches import Batches, Loaded
from stanceframe.pipeline.contracts import of_type, running
from stanceframe.pipeline.execution import single_threaded_blas
from stanceframe.pipeline.link_kinds import refuse_unusable_network, seen_by
from stanceframe.pipeline.stage_cache import UNSHARED, Stages
from stanceframe.pipeline.stages import build, lend
from stanceframe.plugin.context import Context
from stanceframe.plugin.slots import Learner


def learn(
    composition: Composition, batches: Batches, context: Context, stages: Stages = UNSHARED
) -> Composition:
    """The composition with each learner replaced by its fitted copy.

    The builder learns first, so that the other slots can use it in their pass over the batches.
    Shared `stages` must have been used with no other batches.
    """
    refuse_unusable_network(composition.choices["builder"], batches.batches)
    context = lend(composition, context)
    # Drawn on first use: a study may have the outcome of every fit already.
    sample = cache(lambda: batches.sample(context))
    others = [slot for slot in composition.choices if slot != "builder"]
    for slots in (["builder"], others):
        if readers := _overriding("summarize", composition, slots):
            read = partial(_summarize_all, composition, readers, batches)
            tables = stages.run("summarize", readers[-1], composition, context, read)
            for slot, table in zip(readers, tables, strict=True):
                composition = _step("gather", slot, table, composition, context, stages)
        for slot in _overriding("fit", composition, slots):
            composition = _step("fit", slot, sample, composition, context, stages)
    return composition


def _overriding(method: str, composition: Composition, slots: Sequence[str]) -> list[str]:
    return [
        slot
        for slot in slots
        if isinstance(composition[slot], Learner)
        and getattr(type(composition[slot]), method) is not getattr(Learner, method)
    ]


def _step(
    method: str,
    slot: str,
    given: Callable[[], Corpus] | pl.DataFrame,
    composition: Composition,
    context: Context,
    stages: Stages,
) -> Composition:
    def call(own: Context) -> Choice:
        data = (
            given
            if isinstance(given, pl.DataFrame)
            else seen_by(composition.choices[slot], given())
        )
        with running(composition.choices[slot]) as learner, single_threaded_blas():
            learnt: Any = of_type(getattr(learner, method)(data, own), Learner)
        return replace(composition.choices[slot], component=learnt)

    learnt = stages.run(method, slot, composition, context, call)
    return replace(composition, choices={**composition.choices, slot: learnt})


def _summarize_all(
    composition: Composition, slots: Sequence[str], batches: Batches, context: Context
) -> list[pl.DataFrame]:
    parts = batches.map(partial(_summarize, composition, slots), context, "Surveying")
    return [pl.concat(tables, how="vertical_relaxed") for tables in zip(*parts, strict=True)]


def _summarize(
    composition: Composition, slots: Sequence[str], loaded: Loaded, context: Context
) -> list[pl.DataFrame]:
    context = lend(composition, context)
    loaded.stages.keep_for(composition)
    if "builder" not in slots:

        def built(corpus: Corpus, own: Context) -> Any:
            stages = loaded.stages if corpus is loaded.corpus else UNSHARED
            return build(corpus, composition, own, stages)

        context = replace(context, builder=built)
    tables = []
    for slot in slots:
        with running(composition.choices[slot]) as learner:
            seen = seen_by(composition.choices[slot], loaded.corpus)
            tables.append(of_type(learner.summarize(seen, context), pl.DataFrame))
    return tables
