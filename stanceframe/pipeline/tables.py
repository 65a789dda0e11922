"""Turn one batch's arrays into the tables that users read."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from stanceframe.data.arrays import Floats, Ints, Sides
from stanceframe.data.corpus import Corpus
from stanceframe.data.interactions import Interactions
from stanceframe.data.outcomes import Split
from stanceframe.data.sides import SIDE_NAMES, SIDE_SIZES, side_letters
from stanceframe.errors import ComponentError
from stanceframe.pipeline.evidence import evidence_table, prior_table
from stanceframe.pipeline.stages import Outcome

_PLACEMENT = ("group", "side", "stance", "confidence")
# Weights keep about 12 digits, so later ones are noise.
_DIGITS = 11
# More than any row number.
_ROWS = 2**32
_TABLE_NAME, _RESERVED_NAMES = re.compile("[a-z][a-z0-9_]*"), ("answers", "seeds")
_ORIGINS = "core", "propagated", "prior", "unplaced", "isolated"


def output_tables(outcome: Outcome) -> dict[str, pl.DataFrame]:
    corpus = outcome.interactions.corpus
    speakers = speaker_table(outcome)
    nodes = corpus.posts["node"]
    posts = corpus.posts.select(
        "conversation_id",
        "id",
        "speaker",
        corpus.units["name"].gather(corpus.posts["unit"]).alias("unit"),
        *(speakers[name].gather(nodes) for name in _PLACEMENT),
    )
    tables = {
        "speakers": speakers,
        "posts": posts,
        "units": unit_table(outcome),
        "embeddings": _embedding_table(speakers, outcome.split),
        "interactions": _interaction_table(outcome.interactions, speakers),
        "priors": prior_table(outcome.split, speakers),
        "evidence": evidence_table(outcome.interactions, outcome.split),
    }
    added = outcome.assessment.tables | outcome.labels.tables
    for name in added:
        if name in tables or not _TABLE_NAME.fullmatch(name) or name in _RESERVED_NAMES:
            raise ComponentError(f"a component may not add a table named {name!r}")
    return tables | added


def speaker_table(outcome: Outcome) -> pl.DataFrame:
    corpus, split, labels = outcome.interactions.corpus, outcome.split, outcome.labels
    connected = split.graph.sizes > 1
    group_units = _group_units(corpus, split)
    passed = np.cumsum(connected)
    numbers: Ints = passed - (passed - connected)[np.searchsorted(group_units, group_units)]
    linked, placed = outcome.interactions.network.degrees > 0, split.sides != 0
    origins = np.select([linked & split.solved, linked & placed, placed, linked], range(4), 4)
    stances = _named(labels.stances, "pro", "con")
    speakers = corpus.speakers.select(
        unit=corpus.units["name"].gather(corpus.speakers["unit"]),
        group=pl.Series(numbers * connected, dtype=pl.UInt32).replace(0, None).gather(split.groups),
        speaker="speaker",
        name="name",
        side=side_letters(split.camps),
        stance=stances if labels.names is None else labels.names,
        confidence=pl.lit(None, pl.Float64),
        cone_distance=pl.lit(None, pl.Float64),
        origin=pl.Series(_ORIGINS).gather(origins),
        posts="posts",
    )
    offered = [labels.given, *(each.scores.fixed for each in split.priors)]
    masks = [each for each in offered if each is not None]
    given = {"given": np.any(masks, axis=0)} if masks else {}
    return _with_columns(speakers, outcome.assessment.speakers | given)


def unit_table(outcome: Outcome) -> pl.DataFrame:
    corpus, split = outcome.interactions.corpus, outcome.split
    speaker_units, group_units = corpus.speakers["unit"].to_numpy(), _group_units(corpus, split)

    camps = split.camps

    def total(units: Any, values: Any = None) -> Floats:
        if corpus.units.height == 1 and values is None:
            return np.array([len(units)], np.float64)
        return np.bincount(units, values, corpus.units.height).astype(np.float64)

    def count(units: Any) -> pl.Series:
        return pl.Series(total(units)).cast(pl.UInt32)

    def weight(of_groups: Floats) -> pl.Series:
        return pl.Series(total(group_units, of_groups)).fill_nan(None).round_sig_figs(_DIGITS)

    units = corpus.units.select(
        unit="name",
        title="title",
        topic="topic",
        conversations=count(_thread_units(corpus)),
        posts=count(corpus.posts["unit"].to_numpy()),
        speakers=count(speaker_units),
        **{
            SIDE_SIZES[letter]: count(speaker_units[camps == camp])
            for camp, letter in enumerate(SIDE_NAMES[: max(camps.max(initial=0) + 1, 2)])
        },
        interactions=count(outcome.interactions.units),
        groups=count(group_units[split.graph.sizes > 1]),
        core_size=count(speaker_units[split.in_core]),
        cut=weight(split.cut),
        relaxation=weight(split.relaxation),
        bound=weight(split.bound),
        optimal=total(group_units, ~split.optimal) == 0,
        cone_diameter=pl.lit(None, pl.Float64),
    )
    status = (
        pl.when(pl.Series(total(speaker_units, outcome.interactions.network.degrees) == 0))
        .then(pl.lit("no-edges"))
        .when(pl.col("core_size") == 0)
        .then(pl.lit("no-core"))
        .otherwise(pl.lit("solved"))
    )
    return _with_columns(units.with_columns(status=status), outcome.assessment.units)


def _thread_units(corpus: Corpus) -> np.ndarray[Any, Any]:
    """The unit of each thread, or of each part of one. One number is far faster than a pair."""
    pairs = corpus.posts["unit"].cast(pl.Int64) * _ROWS + corpus.posts["thread"]
    return (pairs.unique() // _ROWS).to_numpy()


def _group_units(corpus: Corpus, split: Split) -> np.ndarray[Any, Any]:
    return corpus.speakers["unit"].to_numpy()[split.graph.nodes[split.graph.offsets[:-1]]]


def _named(signs: Sides, plus: str, minus: str) -> pl.Series:
    return pl.Series([minus, None, plus]).gather(signs + 1)


def _with_columns(table: pl.DataFrame, columns: Mapping[str, Any]) -> pl.DataFrame:
    added = (pl.Series(name, values) for name, values in columns.items())
    return table.with_columns(
        column.cast(pl.Float64).fill_nan(None) if column.dtype.is_float() else column
        for column in added
    )


def _embedding_table(speakers: pl.DataFrame, split: Split) -> pl.DataFrame:
    names = speakers.select("unit", "group", "speaker")
    if split.vectors is None:
        return names.clear().with_columns(vector=pl.lit(None, pl.List(pl.Float32)))
    vectors = split.vectors[split.in_core].astype(np.float32)
    # Trim to each group's own rank, since the padding depends on the rest of the batch.
    widths = vectors.shape[1] - np.argmax(vectors[:, ::-1] != 0, axis=1)
    ranks = np.zeros(split.graph.n_parts, np.int64)
    np.maximum.at(ranks, split.groups[split.in_core], widths)
    return names.filter(split.in_core).with_columns(
        vector=pl.lit(pl.Series(vectors).arr.to_list()).list.head(
            pl.lit(ranks[split.groups[split.in_core]])
        )
    )


def _interaction_table(interactions: Interactions, speakers: pl.DataFrame) -> pl.DataFrame:
    # Links in no post come last in a batch. In order of unit, the cut into batches does not show.
    if interactions.corpus.units.height > 1 and np.any(np.diff(interactions.units) < 0):
        order = np.argsort(interactions.units, kind="stable")
        interactions = Interactions(interactions.corpus, interactions.table[order])
    corpus, table = interactions.corpus, interactions.table
    return table.select(
        unit=_names_at(corpus.units["name"], pl.Series(interactions.units)),
        conversation_id=_names_at(corpus.conversation_ids, interactions.threads),
        post=_names_at(corpus.posts["id"], table["post"]),
        source=speakers["speaker"].gather(table["source"]),
        target=speakers["speaker"].gather(table["target"]),
        kind=_kind_names(table["kind"]),
        weight=pl.col("weight").cast(pl.Float64),
        count=pl.col("count").cast(pl.Float64) if "count" in table.columns else 1.0,
    )


def _names_at(names: pl.Series, rows: pl.Series) -> pl.Series | pl.Expr:
    """Where all are the same, a literal, which Polars stores once and not at 16 bytes a row."""
    if rows.null_count() == len(rows):
        return pl.lit(None, pl.String)
    if not rows.has_nulls() and rows.min() == rows.max():
        return pl.lit(names[rows[0]], pl.String)
    return names.gather(rows)


def _kind_names(kinds: pl.Series) -> pl.Series | pl.Expr:
    if isinstance(kinds.dtype, pl.Enum):
        return _names_at(kinds.dtype.categories, kinds.to_physical())
    return kinds.cast(pl.String)
