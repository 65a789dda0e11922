"""Ask the scope which unit each conversation belongs to."""

import polars as pl

from stanceframe.data.source import GOLD_COLUMNS
from stanceframe.errors import ComponentError, blaming
from stanceframe.plugin.context import Context
from stanceframe.plugin.scope import Scope

# The name of a unit or conversation that is the whole input, such as a network with no topic.
WHOLE_INPUT = "all"
# `pool` is the scope's name for the unit: what must stay in one batch.
_CONVERSATIONS = pl.Schema(
    dict.fromkeys(("conversation_id", "topic", "pool", "title"), pl.String())
    | dict.fromkeys(("posts", "links"), pl.UInt32())
)


def survey_conversations(table: pl.LazyFrame) -> pl.DataFrame:
    """A row for each conversation, as `Scope.group` takes it."""
    topic = pl.col("topic")
    threads = table.group_by("conversation_id")
    if "topic" in table.collect_schema():
        survey = threads.agg(posts=pl.len(), topic=topic.min(), other_topic=topic.max())
        survey = survey.with_columns(
            other_topic=pl.when(pl.col("other_topic") != topic).then("other_topic")
        )
    else:
        nothing = pl.lit(None, pl.String)
        survey = threads.agg(posts=pl.len()).with_columns(topic=nothing, other_topic=nothing)
    return survey.sort("conversation_id").collect()


def group_conversations(
    survey: pl.DataFrame,
    scope: Scope,
    posts: pl.LazyFrame,
    context: Context,
    topic: str | None = None,
) -> pl.DataFrame:
    """The survey with `pool` and `title`. With `topic`, the scope is told that all have it."""
    if survey.is_empty():
        return in_order()
    asked = survey.with_columns(topic=pl.lit(topic)) if topic else survey
    # An error of Polars may be the lazy input's.
    with (
        context.stage("scope"),
        blaming(f"scope {type(scope).__name__!r}", pl.exceptions.PolarsError),
    ):
        groups = scope.group(asked, posts.drop(GOLD_COLUMNS, strict=False), context)
    rule = f"the scope {type(scope).__name__} must give each conversation_id once, with a unit"
    if not isinstance(groups, pl.DataFrame) or {"conversation_id", "unit"} - set(groups.columns):
        raise ComponentError(rule)
    groups = groups.select(pl.col("^(conversation_id|unit|title)$").cast(pl.String))
    grouped = survey.join(groups.rename({"unit": "pool"}), on="conversation_id", how="left")
    if grouped.height != survey.height or grouped["pool"].has_nulls():
        raise ComponentError(rule)
    return in_order(grouped.with_columns(links=0))


def in_order(*parts: pl.DataFrame) -> pl.DataFrame:
    """One table of conversations in order of unit, each with its row number as `key`."""
    table = pl.concat([_CONVERSATIONS.to_frame(), *parts], how="diagonal_relaxed")
    table = table.select(_CONVERSATIONS.names()).cast(_CONVERSATIONS)
    return table.sort("pool", "conversation_id", nulls_last=True).with_row_index("key")


def unit_table(threads: pl.DataFrame) -> pl.DataFrame:
    """`Corpus.units`. A unit has a topic only if all its conversations have that one."""
    if threads["unit"].n_unique() == threads.height:
        return threads.select("unit", name="pool", topic="topic", title="title")
    is_named = pl.col("conversation_id").is_not_null()
    topics = pl.col("topic").filter(is_named | ~is_named.any())
    return threads.group_by("unit", maintain_order=True).agg(
        name=pl.col("pool").first(),
        topic=pl.when(topics.n_unique() == 1).then(topics.first()),
        title=pl.col("title").min(),
    )
