"""Cut an input of any size into batches of whole units."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import polars as pl

from stanceframe.config.composition import create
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
from stanceframe.ingest.sampling import SAMPLE_SIZE as SAMPLE_SIZE
from stanceframe.ingest.sampling import sample as sample
from stanceframe.ingest.units import WHOLE_INPUT, group_conversations
from stanceframe.plugin.context import Context
from stanceframe.plugin.scope import Scope

BATCH_SIZE = 250_000


def partition(
    dataset: Dataset,
    scope: Scope | str,
    needs: Iterable[str],
    context: Context,
    batch_size: int = BATCH_SIZE,
) -> list[Batch]:
    """Batches of about `batch_size` posts and links in order of unit, with what `needs` asks for.

    More posts than that are sorted into batches on disk, so that no step holds all of them.
    """
    if isinstance(scope, str):
        scope = create("scope", scope)
    assert isinstance(scope, Scope)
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
    posts, links, survey = prepared.posts, prepared.links, prepared.survey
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
    rows = conversations["posts"].cast(pl.Int64) + conversations["links"]
    pool_start = pl.when(pl.col("pool").is_first_distinct()).then(rows.cum_sum() - rows)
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
        maintain_order=False,
    )
    no_posts = pl.DataFrame(schema=table.collect_schema())
    return [
        (folder / f"_batch={number}" if part["posts"].sum() else no_posts, part)
        for number, part in enumerate(parts)
    ]


def _share(links: LinkTable | None, conversations: pl.DataFrame) -> LinkTable | None:
    """The links of these conversations, which are consecutive, as the links are in their order."""
    if links is None or "key" not in links.rows.columns or conversations.is_empty():
        return links
    start = links.rows["key"].search_sorted(conversations["key"][0], side="left")
    return replace(links, rows=links.rows.slice(start, int(conversations["links"].sum())))
