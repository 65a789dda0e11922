"""Find each post's parent where a table does not give its id."""

from collections.abc import Sequence

import polars as pl

from stanceframe_readers.table.layouts import NO_ID

_PATH_SEPARATORS = "._/"
_ID, _PARENT, _THREAD = pl.col("id"), pl.col("reply_to"), pl.col("conversation_id")


def path_separator(table: pl.LazyFrame, ids: pl.Expr) -> str | None:
    """The separator in ids such as 1_2_1 or top.reply, most of which extend another post's id."""
    for separator in _PATH_SEPARATORS:
        extends = _path_above(ids, separator).drop_nulls().is_in(ids.implode())
        if (table.select(extends.mean()).collect().item() or 0) >= 0.5:
            return separator
    return None


def with_parents_from_paths(table: pl.LazyFrame, path: pl.Expr, separator: str) -> pl.LazyFrame:
    """A post whose parent is absent keeps the parent's path."""
    thread = [_THREAD] if "conversation_id" in table.collect_schema() else []
    above = _path_above(path, separator)
    parents = table.group_by(*thread, parent_path=path).agg(reply_to=_ID.cast(pl.String).min())
    table = table.drop("reply_to", strict=False).with_columns(parent_path=above)
    keys = [*(each.meta.output_name() for each in thread), "parent_path"]
    table = table.join(parents, on=keys, how="left", maintain_order="left", nulls_equal=True)
    return table.with_columns(pl.coalesce("reply_to", "parent_path")).drop("parent_path")


def _path_above(path: pl.Expr, separator: str) -> pl.Expr:
    return path.str.extract(f"^(.+)[{separator}][^{separator}]+$")


def with_openers_answered(table: pl.LazyFrame, opens: pl.Expr) -> pl.LazyFrame:
    """A comment with no parent answers its thread's opening post, which has the thread's id.

    Where comments are numbered apart from the opening posts, one may have that id too.
    """
    is_double = ((_ID == _THREAD) & ~opens).any().over(_THREAD)
    opener = pl.when(is_double).then("post " + _THREAD).otherwise(_THREAD)
    is_top = (_PARENT.is_in(NO_ID) | (_PARENT == _ID)).fill_null(True)
    answers = ~opens & is_top & opens.any().over(_THREAD)
    return table.with_columns(
        id=pl.when(opens).then(opener).otherwise(_ID),
        reply_to=pl.when(answers).then(opener).otherwise(_PARENT),
    )


def thread_ids(tables: Sequence[pl.LazyFrame]) -> pl.Series:
    """What these comments call their threads or, failing that, the parents that they lack."""
    found = []
    for table in tables:
        ids, parents = (without_kind(each.cast(pl.String)) for each in (_ID, _PARENT))
        if "conversation_id" in table.collect_schema():
            threads = without_kind(_THREAD.cast(pl.String))
        else:
            threads = parents.filter(~parents.is_in(ids.implode()) & ~parents.is_in(NO_ID))
        found.append(table.select(thread=threads.unique()))
    return pl.concat(found).collect().to_series().drop_nulls().unique()


def without_kind(ids: pl.Expr) -> pl.Expr:
    """Reddit puts t1_ before a comment's id and t3_ before a submission's."""
    return ids.str.replace(r"^t[13]_", "")
