"""One composition over a whole input: cut, learn, run each batch, join. Studies do the same."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import polars as pl

from stanceframe.config.composition import Composition
from stanceframe.data.sides import SIDE_SIZES
from stanceframe.findings.alignment import alignment_table, own_sides
from stanceframe.findings.periods import time_tables
from stanceframe.ingest.batch import Batch
from stanceframe.ingest.dataset import Dataset
from stanceframe.pipeline.answers import answer_table
from stanceframe.pipeline.batches import Batches, Loaded
from stanceframe.pipeline.contracts import running
from stanceframe.pipeline.execution import Execution
from stanceframe.pipeline.learning import learn
from stanceframe.pipeline.stages import Outcome, run_stages
from stanceframe.pipeline.tables import output_tables
from stanceframe.plugin.context import Context

# A table that only passes from the batches to `join_parts`.
_OWN_SIDES = "own-sides"


@dataclass(frozen=True)
class Part:
    """Each table of a batch, in memory or in a Parquet file, and the batch's repairs."""

    tables: Mapping[str, pl.DataFrame | Path]
    repairs: Mapping[str, int]


def run_pipeline(
    dataset: Dataset, composition: Composition, execution: Execution, context: Context
) -> tuple[dict[str, pl.LazyFrame], dict[str, int], list[Batch]]:
    """Return the tables, the repairs, and the batches that the input was cut into."""
    batches = Batches.cut(dataset, composition, execution, context)
    composition = learn(composition, batches, context)
    parts = batches.map(batch_job(composition, batches), context, "Batches")
    tables, repairs = join_parts(parts, composition, context)
    return tables, dict(Counter(dataset.source.repairs) + repairs), batches.batches


def batch_job(composition: Composition, batches: Batches) -> partial[Part]:
    """What to do with each loaded batch, once the composition has learnt."""
    return partial(_run_batch, composition, batches.discussion, len(batches.batches) > 1)


def _run_batch(
    composition: Composition, discussion: str, on_disk: bool, loaded: Loaded, context: Context
) -> Part:
    corpus = loaded.corpus
    loaded.stages.keep_for(composition)
    outcome = run_stages(corpus, composition, context, loaded.stages)
    with context.stage("tables"):
        tables = output_tables(outcome) | _findings(outcome, composition, context)
        tables["answers"] = answer_table(
            corpus, loaded.gold["stance"], tables["speakers"], discussion
        )
        return Part(_stored(tables, context) if on_disk else tables, corpus.repairs)


def _findings(
    outcome: Outcome, composition: Composition, context: Context
) -> dict[str, pl.DataFrame]:
    interactions, split, tables = outcome.interactions, outcome.split, {}
    if context.units != 1:
        tables[_OWN_SIDES] = own_sides(interactions, split)
    if composition.every:
        with context.stage("periods"):
            seeded = replace(context, seed=composition.seed)
            tables |= time_tables(interactions, split.camps, composition.every, seeded)
    return tables


def join_parts(
    parts: Sequence[Part], composition: Composition, context: Context
) -> tuple[dict[str, pl.LazyFrame], Counter[str]]:
    """The whole tables, which the labeler reviews, and the repairs. A batch may lack a table."""
    tables = {
        name: _joined([part.tables[name] for part in parts if name in part.tables], context)
        for name in dict.fromkeys(name for part in parts for name in part.tables)
    }
    for name in tables.keys() & {"units", "periods"}:
        tables[name] = _with_every_side(tables[name])
    with running(composition.choices["assessor"]) as assessor:
        tables["units"] = assessor.conclude(tables["units"], context)
    if (sides := tables.pop(_OWN_SIDES, None)) is not None:
        alignment = alignment_table(sides, tables["units"], context)
        tables |= {} if alignment is None else {"alignment": alignment.lazy()}
    posts = tables["posts"].join(tables["units"].select("unit", "topic"), on="unit")
    with running(composition.choices["labeler"]) as labeler:
        labeler.review(posts, context)
    return tables, sum((Counter(part.repairs) for part in parts), Counter())


def _with_every_side(table: pl.LazyFrame) -> pl.LazyFrame:
    """A batch that had fewer sides than another has nobody on the rest."""
    names = table.collect_schema().names()
    sizes = [name for name in SIDE_SIZES.values() if name in names]
    first = names.index(sizes[0])
    return table.select(
        *names[:first], pl.col(sizes).fill_null(0), pl.exclude(names[:first] + sizes)
    )


def _stored(tables: Mapping[str, pl.DataFrame], context: Context) -> dict[str, Path]:
    folder = context.temporary_folder()
    for name, table in tables.items():
        table.write_parquet(folder / name, compression="lz4", statistics=False)
    return {name: folder / name for name in tables}


def _joined(parts: Sequence[pl.DataFrame | Path], context: Context) -> pl.LazyFrame:
    scans = [
        pl.scan_parquet(part, glob=False) if isinstance(part, Path) else part.lazy()
        for part in parts
    ]
    if isinstance(parts[0], Path):
        # An empty last part holds the scratch folder, so that the table can outlive its result.
        empty = pl.LazyFrame(schema=scans[0].collect_schema())
        scans.append(empty.map_batches(lambda rows, held=context.scratch: rows))  # type: ignore[misc]
    return pl.concat(scans, how="diagonal_relaxed")
