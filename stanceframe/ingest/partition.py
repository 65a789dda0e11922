"""Cut an input of any size into batches of whole units."""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from stanceframe.data.source import GOLD_COLUMNS, POST_COLUMNS, QUOTE_COLUMNS, REQUIRED_COLUMNS
from stanceframe.errors import InputError
from stanceframe.ingest.batch import Batch, refuse_blank
from stanceframe.ingest.conversations import survey_conversations, with_conversations
from stanceframe.ingest.dataset import Dataset, reading
from stanceframe.plugin.context import Context

BATCH_SIZE = 250_000
SAMPLE_SIZE = 100_000


def partition(
    dataset: Dataset,
    scope: str,
    needs: Iterable[str],
    context: Context,
    batch_size: int = BATCH_SIZE,
) -> list[Batch]:
    """Batches of about `batch_size` posts in order of unit, with only the columns in `needs`.

    A larger input is sorted into batches on disk, so that no step holds all of it.
    """
    needs = frozenset(needs)
    with context.stage("read"), reading(dataset.name):
        context.progress("Reading", 0, None)
        whole = _posts_table(dataset)
        columns = _columns(whole.collect_schema().names(), needs)
        head = whole.select(columns).head(batch_size + 1).collect()
        if head.is_empty():
            raise InputError(f"{dataset.name} holds no posts")
        fits = head.height <= batch_size
        table = with_conversations(head.lazy() if fits else whole)
        if "conversation_id" not in columns:
            columns.append("conversation_id")
            ids = table.select("id", "conversation_id").unique()
            whole = whole.join(ids, on="id") if fits else table
        table = table.select(columns)
        conversations = survey_conversations(table, scope)
        if conversations["conversation_id"].has_nulls():
            blank = table.filter(pl.col("conversation_id").is_null()).head(1).collect()
            refuse_blank(blank, "id")
            refuse_blank(blank, "conversation_id")
        parts: Sequence[tuple[pl.DataFrame | Path, pl.DataFrame]]
        if fits:
            parts = [(table.collect(), conversations)]
        else:
            parts = _spill(table, conversations, batch_size, context.temporary_folder())
        context.progress("Reading", 1, 1)
    return [Batch(rows, held, scope, needs, dataset.bots, whole) for rows, held in parts]


def sample(batches: Sequence[Batch], size: int = SAMPLE_SIZE) -> Batch:
    """Whole conversations, about `size` posts in all, picked by a hash of their ids."""
    if len(batches) == 1 and batches[0].size <= size:
        return batches[0]
    conversations = pl.concat([batch.conversations for batch in batches])
    draws = pl.Series([zlib.crc32(name.encode()) for name in conversations["conversation_id"]])
    before = (pl.col("posts").cum_sum() - pl.col("posts")).over(order_by="draw")
    picked = conversations.with_columns(draw=draws).filter(before < size).drop("draw")
    wanted = pl.col("conversation_id").is_in(picked["conversation_id"].implode())
    rows = pl.concat([batch.scan().filter(wanted).collect() for batch in batches])
    return replace(batches[0], rows=rows, conversations=picked)


def _posts_table(dataset: Dataset) -> pl.LazyFrame:
    if dataset.source.kind == "pairs":
        raise InputError(
            f"{dataset.name} holds pairs of texts; finding sides needs posts, with the columns "
            f"{', '.join(REQUIRED_COLUMNS)}"
        )
    table = dataset.source.table
    schema = table.collect_schema()
    if missing := [name for name in REQUIRED_COLUMNS if name not in schema]:
        raise InputError(f"reader {dataset.reader!r} gave no column {', '.join(missing)}")
    kinds = POST_COLUMNS | dict.fromkeys(GOLD_COLUMNS, pl.String())
    return table.cast({name: kind for name, kind in kinds.items() if name in schema})


def _columns(present: list[str], needs: frozenset[str]) -> list[str]:
    quotes_in_text = "quotes" in needs and not set(QUOTE_COLUMNS) & set(present)
    unwanted = set() if "text" in needs or quotes_in_text else {"text"}
    if "metadata" not in needs:
        unwanted |= set(present) - {*POST_COLUMNS, *GOLD_COLUMNS}
    return [name for name in present if name not in unwanted]


def _spill(
    table: pl.LazyFrame, conversations: pl.DataFrame, batch_size: int, folder: Path
) -> list[tuple[Path, pl.DataFrame]]:
    posts = conversations["posts"].cast(pl.Int64)
    pool_start = pl.when(pl.col("pool").is_first_distinct()).then(posts.cum_sum() - posts)
    numbered = conversations.with_columns(_batch=(pool_start.forward_fill() // batch_size).rle_id())
    table.join(
        numbered.lazy().select("conversation_id", "_batch"), on="conversation_id"
    ).sink_parquet(
        pl.PartitionBy(folder, key="_batch", include_key=False),
        compression="lz4",
        statistics=False,
        maintain_order=False,
    )
    parts = numbered.partition_by("_batch", include_key=False)
    return [(folder / f"_batch={number}", part) for number, part in enumerate(parts)]
