"""Each call into an extractor or a classifier, held to its slot's contract."""

from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from stanceframe.config.composition import Choice
from stanceframe.data.arrays import Floats, Ints
from stanceframe.errors import InputError
from stanceframe.pipeline.contracts import running
from stanceframe.plugin.context import Context
from stanceframe.relations.pairs import RELATIONS, Examples, Matrix, Pairs

# What each extractor's `extract` gave, under its name.
Extracted = Mapping[str, Any]


def extract(extractors: Iterable[Choice], pairs: Pairs, context: Context) -> dict[str, Any]:
    extracted = {}
    for choice in extractors:
        with running(choice) as extractor, context.stage("extract"):
            rows = extractor.extract(pairs, context)
            if not isinstance(rows, pl.DataFrame):
                rows = _as_matrix(rows)
            if rows.shape[0] != len(pairs):
                raise ValueError(f"it gave {rows.shape[0]} rows for {len(pairs)} pairs")
            extracted[choice.name] = rows
    return extracted


def take(extracted: Extracted, rows: Ints | slice) -> Extracted:
    return {name: each[rows] for name, each in extracted.items()}


def join(parts: Sequence[Extracted]) -> Extracted:
    def stack(blocks: list[Any]) -> Any:
        if isinstance(blocks[0], pl.DataFrame):
            return pl.concat(blocks, how="vertical_relaxed")
        return sparse.vstack(blocks, "csr") if sparse.issparse(blocks[0]) else np.vstack(blocks)

    return {name: stack([part[name] for part in parts]) for name in parts[0]}


def learn_extractors(
    extractors: Iterable[Choice], extracted: Extracted, context: Context
) -> tuple[Choice, ...]:
    learnt = []
    for choice in extractors:
        with running(choice) as extractor, context.stage("learn"):
            fresh = deepcopy(extractor)
            fresh.learn(extracted[choice.name], context)
        learnt.append(replace(choice, component=fresh))
    return tuple(learnt)


def encode(
    extractors: Iterable[Choice], pairs: Pairs, extracted: Extracted, context: Context
) -> Examples:
    features = {}
    for choice in extractors:
        with running(choice) as extractor, context.stage("encode"):
            block = _as_matrix(extractor.encode(extracted[choice.name], context))
            if block.shape[0] != len(pairs):
                raise ValueError(f"it encoded {block.shape[0]} rows for {len(pairs)} pairs")
            if not np.isfinite(block.data if sparse.issparse(block) else block).all():
                raise ValueError("it gave a feature that is not a finite number")
            features[choice.name] = block
    return Examples(pairs, features)


def learn_classifier(
    choice: Choice, examples: Examples, relations: Ints, context: Context
) -> Choice:
    if examples.features and not any(block.shape[1] for block in examples.features.values()):
        raise InputError(
            f"features={'+'.join(examples.features)} finds no feature in these {len(examples)} "
            "pairs; give more pairs, or add features=info"
        )
    with running(choice) as classifier, context.stage("learn"):
        fresh = deepcopy(classifier)
        fresh.learn(examples, relations, context)
    return replace(choice, component=fresh)


def classify(choice: Choice, examples: Examples, context: Context) -> Floats:
    with running(choice) as classifier, context.stage("classify"):
        chances = np.asarray(classifier.predict(examples, context), np.float64)
        if chances.shape != (len(examples), len(RELATIONS)):
            raise ValueError(f"it gave the shape {chances.shape}, not ({len(examples)}, 3)")
        if not ((chances >= 0).all() and np.allclose(chances.sum(axis=1), 1, atol=1e-2)):
            raise ValueError("its rows are not probabilities that add up to 1")
    return chances


def _as_matrix(rows: Any) -> Matrix:
    matrix = sparse.csr_array(rows) if sparse.issparse(rows) else np.asarray(rows)
    if matrix.ndim != 2:
        raise ValueError(f"it gave {matrix.ndim} dimensions, not a row of features for each pair")
    return matrix if matrix.dtype.kind == "f" else matrix.astype(np.float64)
