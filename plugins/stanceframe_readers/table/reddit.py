"""Tables saved from Reddit, as with PRAW: parents have a kind, as in t1_abc, and ids have none."""

import polars as pl

from stanceframe_readers.table.threads import without_kind

_KIND = r"^t[13]_"
_ROWS_TO_SNIFF = 1000


def is_from_reddit(posts: pl.LazyFrame) -> bool:
    parents = posts.select("reply_to").head(_ROWS_TO_SNIFF).collect().to_series()
    return parents.cast(pl.String).str.contains(_KIND).any()


def with_matching_ids(posts: pl.LazyFrame) -> pl.LazyFrame:
    """Ids stay as the table has them, so that results can be joined to it."""
    own, parent = pl.col("id"), pl.col("reply_to")
    if "conversation_id" in posts.collect_schema():
        thread = pl.coalesce("conversation_id", pl.when(parent.is_null()).then(own))
        posts = posts.with_columns(conversation_id=without_kind(thread))
    if posts.select(own.str.contains(_KIND).all()).collect().item():
        return posts
    # A comment may have its submission's number. The submission then keeps its kind.
    submissions = parent.filter(parent.str.starts_with("t3_")).str.strip_prefix("t3_").implode()
    comments = without_kind(own).filter(parent.is_not_null())
    doubles = posts.select(comments.filter(comments.is_in(submissions))).collect()["id"].implode()
    full_name = pl.when(parent.is_null()).then("t3_" + without_kind(own)).otherwise(own)
    return posts.with_columns(
        pl.when(each.str.starts_with("t3_") & without_kind(each).is_in(doubles))
        .then(each)
        .otherwise(without_kind(each))
        .alias(name)
        for name, each in (("id", full_name), ("reply_to", parent))
    )
