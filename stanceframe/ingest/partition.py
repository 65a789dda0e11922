"""Cut an input of any size into batches of whole units."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import polars as pl

from stanceframe.data.source import GOLD_COLUMNS, POST_COLUMNS, QUOTE_COLUMNS
from stanceframe.ingest.batch import Batch
from stanceframe.ingest.dataset import Dataset, reading
from stanceframe.ingest.link_table import LinkTable
from stanceframe.ingest.link_units import (
    conversations_of,
    is_one_network,
    place_links,
)
from stanceframe.ingest.preparing import Prepared, prepare
from stanceframe.ingest.units import WHOLE_INPUT, group_conversations
from stanceframe.plugin.context import Context
from stanceframe.plugin.scope import Scope

BATCH_SIZE = 250_000
# Towards the size of a batch, this much text counts as a post.
_BYTES_A_POST = 500
_LEAST_ROW_GROUP = 100


def partition(
    dataset: Dataset,
    scope: Scope,
    needs: Iterable[str],
    context: Context,
    batch_size: int = BATCH_SIZE,
) -> list[Batch]:
    """Batches of about `batch_size` posts and links in order of unit, with what `needs` asks for.

    Long texts make for fewer posts. The posts of several batches are sorted on disk, so that no
    step holds all of them.
    """
    needs = frozenset(needs)
    repairs: Counter[str] = Counter()
    with context.stage("read"), reading(dataset.name):
        context.progress("Reading", 0, None)
        prepared = prepare(dataset, "links" in needs, repairs, context)
        links, conversations = _in_units(prepared, scope, repairs, context)
        present = prepared.posts.collect_schema().names()
        table = prepared.posts.select(_columns(present, needs, prepared.two_levels))
        batches = [
            Batch(
                rows,
                held,
                _share(links, held),
                by_tree=scope.by_tree and not prepared.survey.is_empty(),
                needs=needs,
                bots=prepared.roster.bots,
                handles=prepared.roster.handles,
                markup=dataset.source.markup,
                two_levels=prepared.two_levels,
                whole_input=prepared.posts,
            )
            for rows, held in _cut(table, conversations, batch_size, context)
        ]
        context.progress("Reading", 1, 1)
    return [replace(batches[0], repairs=dict(+repairs)), *batches[1:]]


def _in_units(
    prepared: Prepared, scope: Scope, repairs: Counter[str], context: Context
) -> tuple[LinkTable | None, pl.DataFrame]:
    """The links and the conversations, each placed in its unit."""
    links, survey = prepared.links, prepared.survey
    # A bot is in every thread, and would pass for someone whom the threads share.
    is_person = ~pl.col("speaker").is_in(prepared.roster.bots.implode())
    posts = prepared.posts.with_columns(speaker=pl.when(is_person).then("speaker"))
    if links is None:
        return None, group_conversations(survey, scope, posts, context)
    has_posts = not survey.is_empty()
    survey = survey if has_posts else conversations_of(links)
    topic = WHOLE_INPUT if is_one_network(survey, links) else None
    conversations = group_conversations(survey, scope, posts, context, topic)
    if topic and has_posts and survey.height > conversations["pool"].n_unique():
        context.note("the input is mostly links and has no topic, so it is one network")
    return place_links(links, conversations, posts, repairs)


def _columns(present: list[str], needs: frozenset[str], two_levels: bool) -> list[str]:
    quotes_in_text = "quotes" in needs and not set(QUOTE_COLUMNS) & set(present)
    unwanted = set() if "text" in needs or quotes_in_text or two_levels else {"text"}
    if "metadata" not in needs:
        unwanted |= set(present) - {*POST_COLUMNS, *GOLD_COLUMNS}
    return [name for name in present if name not in unwanted]


def _cut(
    table: pl.LazyFrame, conversations: pl.DataFrame, batch_size: int, context: Context
) -> list[tuple[pl.DataFrame | Path, pl.DataFrame]]:
    """The posts and the conversations of each batch."""
    conversations, size = _with_sizes(conversations, table), pl.col("size")
    pool_start = pl.when(pl.col("pool").is_first_distinct()).then(size.cum_sum() - size)
    numbered = conversations.with_columns(_batch=(pool_start.forward_fill() // batch_size).rle_id())
    parts = numbered.partition_by("_batch", include_key=False)
    if len(parts) <= 1:
        return [(table.collect(), conversations)]
    folder = context.temporary_folder()
    table.join(
        numbered.lazy().select("conversation_id", "_batch"), on="conversation_id"
    ).sink_parquet(
        pl.PartitionBy(folder, key="_batch", include_key=False),
        compression="lz4",
        statistics=False,
        # Every batch's file holds back a row group. Together these come to about one batch.
        row_group_size=max(_LEAST_ROW_GROUP, int(conversations["posts"].sum()) // len(parts) ** 2),
        maintain_order=False,
    )
    no_posts = pl.DataFrame(schema=table.collect_schema())
    return [
        (folder / f"_batch={number}" if part["posts"].sum() else no_posts, part)
        for number, part in enumerate(parts)
    ]


def _with_sizes(conversations: pl.DataFrame, table: pl.LazyFrame) -> pl.DataFrame:
    posts = pl.col("posts").cast(pl.Int64)
    if "text" not in table.collect_schema():
        return conversations.with_columns(size=posts + pl.col("links"))
    lengths = table.select("conversation_id", length=pl.col("text").str.len_bytes().cast(pl.Int64))
    totals = lengths.group_by("conversation_id").sum().collect()
    sized = conversations.join(totals, on="conversation_id", how="left", maintain_order="left")
    size = pl.max_horizontal(posts, pl.col("length") // _BYTES_A_POST) + pl.col("links")
    return sized.with_columns(size=size).drop("length")


def _share(links: LinkTable | None, conversations: pl.DataFrame) -> LinkTable | None:
    """The links of these conversations, which are consecutive, as the links are in their order."""
    if links is None or "key" not in links.rows.columns or conversations.is_empty():
        return links
    start = links.rows["key"].search_sorted(conversations["key"][0], side="left")
    return replace(links, rows=links.rows.slice(start, int(conversations["links"].sum())))
