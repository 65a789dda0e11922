"""Say which conversation each post belongs to."""

import numpy as np
import polars as pl
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from stanceframe.data.arrays import Ints
from stanceframe.ingest.arranging import ROOT_MARKS


def with_conversations(table: pl.LazyFrame) -> pl.LazyFrame:
    """Where the input names none, a conversation is the posts that replies and quotes connect."""
    schema = table.collect_schema()
    if "conversation_id" in schema:
        return table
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
    posts = posts.with_columns(part=connected_components(joins, directed=False)[1])
    roots = posts.filter(~is_answer).group_by("part").agg(root=pl.col("id").min())
    names = posts.join(roots, on="part", how="left").select(
        "id", conversation_id=pl.coalesce("root", pl.col("id").min().over("part"))
    )
    return table.join(names.lazy(), on="id", how="left")


def _siblings(table: pl.LazyFrame, ids: pl.LazyFrame) -> Ints:
    """Pairs of posts that answer one absent post. A word such as "root" is no post's id."""
    parent = pl.col("reply_to")
    orphans = (
        table.select("id", "reply_to")
        .filter(~parent.is_in(ROOT_MARKS), parent.str.contains(r"^\d|^[^-].*\d"))
        .join(ids, left_on="reply_to", right_on="id", how="anti")
        .join(ids, on="id")
    )
    pairs = orphans.select("number", first=pl.col("number").min().over("reply_to"))
    return pairs.collect().to_numpy().T
