"""Cut an input of any size into batches of whole units."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import polars as pl

from stanceframe.config.composition import create
from stanceframe.data.source import GOLD_COLUMNS, POST_COLUMNS, QUOTE_COLUMNS, REQUIRED_COLUMNS
from stanceframe.errors import InputError
from stanceframe.ingest.batch import Batch, refuse_blank
from stanceframe.ingest.conversations import with_conversations
from stanceframe.ingest.dataset import Dataset, reading
from stanceframe.ingest.link_table import LinkTable, read_links
from stanceframe.ingest.link_units import (
    WHOLE_NETWORK,
    conversations_of,
    is_one_network,
    place_links,
)
from stanceframe.ingest.sampling import SAMPLE_SIZE as SAMPLE_SIZE
from stanceframe.ingest.sampling import sample as sample
from stanceframe.ingest.speakers import Roster, make_roster, written_names
from stanceframe.ingest.units import group_conversations, survey_conversations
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
        whole = _posts_table(dataset)
        links = read_links(dataset.source, "links" in needs, repairs)
        roster = _roster(dataset, whole, links, repairs)
        whole = with_conversations(roster.applied(whole))
        table = whole.select(_columns(whole.collect_schema().names(), needs))
        survey = _survey(table)
        if survey.is_empty() and (links is None or links.rows.is_empty()):
            raise InputError(f"{dataset.name} holds no {dataset.source.kind}")
        has_posts = not survey.is_empty()
        if links is None:
            conversations = group_conversations(survey, scope, whole, context, None)
        else:
            links = links.identified(roster, repairs)
            survey = survey if has_posts else conversations_of(links)
            topic = WHOLE_NETWORK if is_one_network(survey, links) else None
            conversations = group_conversations(survey, scope, whole, context, topic)
            if topic and survey.height > 1 and has_posts and conversations["pool"].n_unique() == 1:
                context.note("the input is mostly links and has no topic, so it is one network")
            links, conversations = place_links(links, conversations, table, repairs)
        handles = roster.handles.unique("speaker", keep="first")
        by_tree, markup = scope.by_tree and has_posts, dataset.source.markup
        batches = [
            Batch(
                rows, held, by_tree, needs, roster.bots, handles, _share(links, held), markup, whole
            )
            for rows, held in _cut(table, conversations, batch_size, context)
        ]
        context.progress("Reading", 1, 1)
    return [replace(batches[0], repairs=dict(+repairs)), *batches[1:]]


def _roster(
    dataset: Dataset, posts: pl.LazyFrame, links: LinkTable | None, repairs: Counter[str]
) -> Roster:
    written = written_names(posts)
    if links is not None:
        ends = links.ends.to_frame("written").with_columns(posts=pl.lit(0, pl.UInt32))
        written = pl.concat([written, ends])
    return make_roster(written, dataset.source.names, dataset.bots, dataset.keep, repairs)


def _survey(table: pl.LazyFrame) -> pl.DataFrame:
    survey = survey_conversations(table)
    if survey["conversation_id"].has_nulls():
        blank = table.filter(pl.col("conversation_id").is_null()).head(1).collect()
        refuse_blank(blank, "id")
        refuse_blank(blank, "conversation_id")
    return survey


def _posts_table(dataset: Dataset) -> pl.LazyFrame:
    if dataset.source.kind == "pairs":
        raise InputError(
            f"{dataset.name} holds pairs of texts; finding sides needs posts, with the columns "
            f"{', '.join(REQUIRED_COLUMNS)}"
        )
    if dataset.source.kind == "links":
        columns = ("conversation_id", *REQUIRED_COLUMNS)
        return pl.LazyFrame(schema=dict.fromkeys(columns, pl.String))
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
