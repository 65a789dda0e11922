"""One composition over a whole input."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from stanceframe.config.composition import Composition
from stanceframe.data.corpus import Corpus
from stanceframe.ingest.batch import Batch
from stanceframe.ingest.dataset import Dataset
from stanceframe.ingest.partition import SAMPLE_SIZE, partition, sample
from stanceframe.pipeline.answers import answer_table
from stanceframe.pipeline.batches import Batches, Loaded
from stanceframe.pipeline.contracts import running
from stanceframe.pipeline.execution import Execution
from stanceframe.pipeline.learning import learn
from stanceframe.pipeline.stages import run_stages
from stanceframe.pipeline.tables import output_tables
from stanceframe.plugin.context import Context

# Each table of a batch, in memory or in a Parquet file, and the batch's repairs.
_Part = tuple[Mapping[str, pl.DataFrame | Path], Mapping[str, int]]


@dataclass(frozen=True)
class _Job:
    composition: Composition
    discussion: str
    on_disk: bool

    def __call__(self, loaded: Loaded, context: Context) -> _Part:
        corpus, gold = loaded.corpus, loaded.gold
        outcome = run_stages(corpus, self.composition, context, loaded.stages)
        with context.stage("tables"):
            tables = output_tables(outcome)
            tables["answers"] = answer_table(
                corpus, gold["stance"], tables["speakers"], tables["units"], self.discussion
            )
            return _stored(tables, context) if self.on_disk else tables, corpus.repairs


def run_pipeline(
    dataset: Dataset, composition: Composition, execution: Execution, context: Context
) -> tuple[dict[str, pl.LazyFrame], dict[str, int], list[Batch]]:
    """Return the tables, the repairs, and the batches that the input was cut into."""
    batches = partition(
        dataset, composition.scope, composition.needs, context, execution.posts_per_batch
    )
    passes = Batches(batches, execution)
    composition = learn(composition, passes, context)
    job = _Job(composition, dataset.source.discussion, on_disk=len(batches) > 1)
    parts = passes.map(job, context, "Batches")

    repairs = Counter(dataset.source.repairs)
    for _, counts in parts:
        repairs.update(counts)
    tables = {name: _joined([part[name] for part, _ in parts], context) for name in parts[0][0]}
    posts = tables["posts"].join(tables["units"].select("unit", "topic"), on="unit")
    with running(composition.choices["labeler"]) as labeler:
        labeler.review(posts, context)
    return tables, dict(+repairs), batches


def is_own_sample(batches: Sequence[Batch]) -> bool:
    return len(batches) == 1 and batches[0].size <= SAMPLE_SIZE


def load_sample(batches: Sequence[Batch], context: Context) -> Corpus:
    with context.stage("read"):
        return sample(batches).load()[0]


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
    return pl.concat(scans, how="vertical_relaxed")
