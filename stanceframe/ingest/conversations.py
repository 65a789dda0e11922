"""Say which conversation each post belongs to."""

from collections import Counter

import numpy as np
import polars as pl
from scipy.sparse import coo_array

from stanceframe.data.arrays import Ints
from stanceframe.data.connected import component_labels
from stanceframe.ingest.arranging import NAMES_PARENT
from stanceframe.ingest.repeats import refuse_blank
from stanceframe.ingest.units import WHOLE_INPUT


def with_conversations(table: pl.LazyFrame) -> pl.LazyFrame:
    """Where the input names none, a conversation is the posts that replies and quotes connect."""
    schema = table.collect_schema()
    if "conversation_id" in schema:
        return table
    if _names_only_speakers(table):
        topic = ["topic"] if "topic" in schema else []
        return table.with_columns(conversation_id=pl.coalesce(*topic, pl.lit(WHOLE_INPUT)))
    targets = [table.select("id", target="reply_to")]
    if "quotes" in schema:
        targets.append(table.select("id", target="quotes").explode("target"))
    ids = table.select("id").unique().with_row_index("number").collect().lazy()
    links = pl.concat(targets).join(ids, on="id").join(ids, left_on="target", right_on="id")
    ends = links.select("number", "number_right").collect().to_numpy().T
    posts = ids.collect()
    is_answer = np.zeros(posts.height, np.bool_)
    is_answer[ends[0]] = True
    ends = np.hstack([ends, _siblings(table, ids)])
    joins = coo_array((np.ones(ends.shape[1], np.bool_), tuple(ends)), shape=(posts.height,) * 2)
    posts = posts.with_columns(part=component_labels(joins.tocsr()))
    roots = posts.filter(~is_answer).group_by("part").agg(root=pl.col("id").min())
    names = posts.join(roots, on="part", how="left").select(
        "id", conversation_id=pl.coalesce("root", pl.col("id").min().over("part"))
    )
    return table.join(names.lazy(), on="id", how="left", maintain_order="left")


def _names_only_speakers(table: pl.LazyFrame) -> bool:
    """Then nothing parts the posts into threads, and each alone would be no debate."""
    if "reply_to_speaker" not in table.collect_schema():
        return False
    has_parent = NAMES_PARENT.any()
    has_name = pl.col("reply_to_speaker").is_not_null().any()
    return bool(table.select(has_name & ~has_parent).collect().item())


def with_blanks_filled(table: pl.LazyFrame, repairs: Counter[str]) -> pl.LazyFrame:
    """Posts that name no conversation join that of their parent or replies, or else start one."""
    thread = pl.col("conversation_id")
    rows = table.filter(thread.is_null()).collect()
    refuse_blank(rows, "id")
    blank = with_conversations(rows.lazy().drop("conversation_id"))
    blank = blank.rename({"conversation_id": "part"}).select("id", "reply_to", "part")
    known = table.drop_nulls("conversation_id").select("id", "reply_to", thread)
    neighbours = [
        blank.join(known, left_on=own, right_on=other).select("part", thread)
        for own, other in (("reply_to", "id"), ("id", "reply_to"))
    ]
    homes = pl.concat(neighbours).unique().collect()
    parts = blank.select("id", "part").unique().collect()
    # Where ids repeat across conversations, a parent's id names several.
    unclear = parts.join(homes.filter(pl.col("part").is_duplicated()), on="part", how="semi")
    refuse_blank(rows.join(unclear, on="id", how="semi"), "conversation_id")
    part = pl.col("part")
    taken = known.select(thread.unique()).collect().to_series().implode()
    alone = pl.when(part.is_in(taken)).then("post " + part).otherwise(part)
    filled = parts.join(homes, on="part", how="left").select("id", pl.coalesce(thread, alone))
    repairs["posts with no conversation_id, placed by their replies and parents"] += rows.height
    found = pl.col("id").replace_strict(*filled, default=None, return_dtype=pl.String)
    return table.with_columns(thread.fill_null(found))


def _siblings(table: pl.LazyFrame, ids: pl.LazyFrame) -> Ints:
    """Pairs of posts that answer one absent post. A word such as "root" is no post's id."""
    parent = pl.col("reply_to")
    orphans = (
        table.select("id", "reply_to")
        .filter(NAMES_PARENT, parent.str.contains(r"^\d|^[^-].*\d"))
        .join(ids, left_on="reply_to", right_on="id", how="anti")
        .join(ids, on="id")
    )
    pairs = orphans.select("number", first=pl.col("number").min().over("reply_to"))
    return pairs.collect().to_numpy().T
