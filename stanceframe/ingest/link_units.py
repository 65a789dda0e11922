"""Say which unit each of a reader's links serves."""

from collections import Counter
from dataclasses import replace

import numpy as np
import polars as pl

from stanceframe.ingest.link_table import ENDS, LinkTable
from stanceframe.ingest.units import WHOLE_INPUT, in_order, survey_conversations

UNSHARED = "links between speakers who share no unit, left out"
# A median conversation of this many posts is a post and its answer: no debate of its own.
_THIN_CONVERSATION = 2


def conversations_of(links: LinkTable) -> pl.DataFrame:
    """The survey of the conversations that a table of links names, which hold no posts."""
    rows = links.rows.lazy()
    if "conversation_id" not in links.rows.columns:
        rows = pl.LazyFrame(schema={"conversation_id": pl.String})
    survey = survey_conversations(rows.drop_nulls("conversation_id"))
    return survey.with_columns(posts=pl.lit(0, pl.UInt32))


def is_one_network(survey: pl.DataFrame, links: LinkTable) -> bool:
    """Whether there is no topic, and links rather than threads hold the input together."""
    if survey["topic"].is_not_null().any():
        return False
    posts = int(survey["posts"].sum())
    if not posts or (links.rows["kind"].cast(pl.String) == "repost").sum() > posts:
        return True
    is_thin = survey.select(pl.col("posts").median() <= _THIN_CONVERSATION).item()
    return bool(is_thin) and links.rows.height > posts - survey.height


def place_links(
    links: LinkTable, conversations: pl.DataFrame, posts: pl.LazyFrame, repairs: Counter[str]
) -> tuple[LinkTable, pl.DataFrame]:
    """Give each link the `key` of a row of the conversations, and each of those its `links`.

    A link goes to the conversation that it names, or else to that of its post or its target post.
    The others are kept in a row for their unit that has no `conversation_id`.
    """
    rows = links.rows
    if conversations.is_empty() and "topic" not in rows.columns:
        whole = pl.DataFrame({"pool": [WHOLE_INPUT], "posts": [0], "links": [rows.height]})
        return links, in_order(conversations, whole)
    absent = [name for name in ("conversation_id", "topic") if name not in rows.columns]
    rows = rows.with_columns(pl.lit(None, pl.String).alias(name) for name in absent)
    rows = _with_conversations(rows, conversations, posts)
    is_loose = rows["conversation_id"].is_null()
    held = rows.filter(~is_loose)
    loose = _with_pools(rows.filter(is_loose), held, links.ends, conversations, posts, repairs)

    counts = held.group_by("conversation_id").agg(links=pl.len())
    counted = conversations.drop("links").join(counts, on="conversation_id", how="left")
    extra = loose.group_by("pool", "topic").len().group_by("pool")
    outside = extra.agg(pl.col("topic").min(), posts=0, links=pl.col("len").sum())
    conversations = in_order(counted.with_columns(pl.col("links").fill_null(0)), outside)
    named = pl.col("conversation_id")
    placed = [
        _keyed(held, "conversation_id", conversations.filter(named.is_not_null())),
        _keyed(loose, "pool", conversations.filter(named.is_null())),
    ]
    rows = pl.concat(placed, rechunk=True)
    # NumPy sorts 16-bit numbers in linear time.
    keys = rows["key"].shrink_dtype().to_numpy()
    return replace(links, rows=rows[np.argsort(keys, kind="stable")]), conversations


def _keyed(rows: pl.DataFrame, by: str, conversations: pl.DataFrame) -> pl.DataFrame:
    key = rows[by].replace_strict(conversations[by], conversations["key"]).cast(pl.UInt32)
    return rows.drop("conversation_id", "topic", "pool", strict=False).with_columns(key=key)


def where_both_speak(links: pl.LazyFrame, members: pl.LazyFrame, on: list[str]) -> pl.LazyFrame:
    """A copy of each link for each place that holds both its ends.

    `members` has `end`, the columns `on`, which the links have too, and those that name a place.
    """
    places = members.drop("end").collect_schema().names()
    joined = links.join(members.rename({"end": "source"}), on=[*on, "source"])
    return joined.join(members.rename({"end": "target"}), on=[*places, "target"], how="semi")


def _with_conversations(
    rows: pl.DataFrame, conversations: pl.DataFrame, posts: pl.LazyFrame
) -> pl.DataFrame:
    named = pl.col("conversation_id")
    found: list[pl.Expr] = [
        pl.when(named.is_in(conversations["conversation_id"].implode())).then(named)
    ]
    if columns := [name for name in ("post", "target_post") if name in rows.columns]:
        wanted = pl.concat(rows[name].alias("id") for name in columns).unique().to_frame()
        homes = posts.select("id", named).join(wanted.lazy(), on="id", how="semi").unique()
        # An id that several conversations use names none of them.
        known = homes.collect().filter(pl.col("id").is_unique())
        found += (
            pl.col(name).replace_strict(*known, default=None, return_dtype=pl.String)
            for name in columns
        )
    return rows.with_columns(conversation_id=pl.coalesce(found))


def _with_pools(
    loose: pl.DataFrame,
    held: pl.DataFrame,
    ends: pl.Series,
    conversations: pl.DataFrame,
    posts: pl.LazyFrame,
    repairs: Counter[str],
) -> pl.DataFrame:
    """A link goes to its topic's unit or the only unit, or else wherever both its ends speak."""
    topic, pool = pl.col("topic"), pl.col("pool")
    topics = conversations.group_by("topic").agg(pl.when(pool.n_unique() == 1).then(pool.first()))
    pools = conversations["pool"].unique()
    only = None if len(pools) > 1 else pools[0] if len(pools) else WHOLE_INPUT
    # A topic that no post has is a unit of its own.
    of_topic = topic.replace(*topics.drop_nulls("topic"))
    loose = loose.with_columns(pool=pl.when(topic.is_null()).then(pl.lit(only)).otherwise(of_topic))
    if not loose["pool"].has_nulls():
        return loose
    placed = loose.drop_nulls("pool")
    free = loose.filter(pool.is_null()).drop("pool").with_row_index("link").lazy()
    homes = conversations.lazy().select("conversation_id", "pool")
    numbers = ends.to_frame("speaker").with_row_index("end").lazy()
    linked = pl.concat([held.lazy().join(homes, on="conversation_id"), placed.lazy()])
    authors = posts.select("conversation_id", "speaker").join(numbers, on="speaker")
    members = pl.concat(
        [
            authors.join(homes, on="conversation_id").select("pool", "end"),
            *(linked.select("pool", end=end) for end in ENDS),
        ]
    )
    copies = where_both_speak(free, members.unique(), []).collect()
    repairs[UNSHARED] += loose["pool"].null_count() - copies["link"].n_unique()
    return pl.concat([placed, copies.drop("link")])
