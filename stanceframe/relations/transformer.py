"""Run one extractor outside any run, as scikit-learn's `fit` and `transform` do."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from stanceframe.config.recipes import load_recipe
from stanceframe.data.source import Source
from stanceframe.ingest.dataset import Dataset
from stanceframe.plugin.context import Context
from stanceframe.relations import steps
from stanceframe.relations.labelled import note_other_language
from stanceframe.relations.pairs import Pairs
from stanceframe.relations.reading import ORDER, PairReader
from stanceframe.relations.setup import Setup


@contextmanager
def extracting(extractor: Any, pairs: Pairs) -> Iterator[tuple[Any, Context]]:
    """Give the extracted rows and a context. With no report to go in, its notes become warnings."""
    setup = Setup.resolve(load_recipe(), {"features": [extractor], "classifier": "logistic"})
    context = setup.lend(Context())
    note_other_language(pairs, context)
    if "solve" in setup.needs and pairs.corpus is None:
        extracted = _with_graph(setup, pairs, context)
    else:
        extracted = steps.extract(setup.extractors, pairs, context)
    yield extracted[setup.extractors[0].name], context
    for note, count in context.notes.items():
        warnings.warn(f"{note}: {count:,}" if count else note, stacklevel=4)


def _with_graph(setup: Setup, pairs: Pairs, context: Context) -> steps.Extracted:
    """The reply graph is that of these pairs alone."""
    dataset = Dataset(Source(pairs.table.lazy(), "pairs"), "table", (), (), context.scratch)
    chunks = list(PairReader(dataset, setup.needs, setup.graph.scope).chunks(context))
    parts = [
        steps.extract(setup.extractors, replace(chunk.pairs, language=pairs.language), context)
        for chunk in chunks
    ]
    order = pl.concat(chunk.beside[ORDER] for chunk in chunks)
    return steps.take(steps.join(parts), np.argsort(order.to_numpy()))
