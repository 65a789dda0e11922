"""Trace each row of the user's table to the post or link that it became."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

import polars as pl
import polars.selectors as cs

from stanceframe import Context, Rows, Source
from stanceframe_readers.spooling import stacked
from stanceframe_readers.table.headers import FILE, ROW
from stanceframe_readers.table.identifiers import with_identifiers
from stanceframe_readers.table.joining import source_of
from stanceframe_readers.table.options import TableOptions
from stanceframe_readers.table.parts import Part
from stanceframe_readers.table.roles import Header

_POST = ("conversation_id", "id")
_LINK = ("source", "target", "conversation_id", "topic")


def numbered_throughout(headers: Iterable[Header]) -> list[Header]:
    """With a number for each row that no other has, not even in the same record of JSON."""
    numbered, start = [], 0
    for header in headers:
        numbered.append(replace(header, table=header.table.drop(ROW).with_row_index(ROW, start)))
        start += header.table.select(pl.len()).collect().item()
    return numbered


def rows_of(
    headers: Sequence[Header], parts: list[Part], options: TableOptions, context: Context
) -> Rows:
    """The rows of the files that hold posts or, if none does, of those that hold links."""
    parts = [part for part in parts if part.kind != "links"] or parts
    # Where each row repeats its thread's opening post, the row stands for the comment.
    parts = [
        replace(part, table=part.table.with_columns(pl.lit(None, pl.UInt32).alias(ROW)))
        if part.opens and part.layout.opener
        else part
        for part in parts
    ]
    keys = stacked([_as_written(part) for part in parts])
    if parts[0].kind == "posts":
        keys = _as_read(keys, source_of(parts, options, Counter(), context))
    used = [each for each in headers if any(each.place == part.place for part in parts)]
    origin = [FILE] if used[1:] else []
    table = stacked([each.table.select(cs.by_name(ROW, *each.names, *origin)) for each in used])
    keys = table.select(ROW).join(keys, on=ROW, how="left", maintain_order="left")
    return Rows(table.drop(ROW), keys.drop(ROW))


def _as_written(part: Part) -> pl.LazyFrame:
    roles = [role for role in (_LINK if part.kind == "links" else _POST) if role in part.headers]
    table = with_identifiers(part.table, {role: part.headers[role] for role in roles})
    return table.select(ROW, pl.col(roles).cast(pl.String)).drop_nulls(ROW)


def _as_read(written: pl.LazyFrame, source: Source) -> pl.LazyFrame:
    """A copy that was left out takes the keys of the one that was kept, and a repost its link's."""
    ids = [name for name in _POST if name in written.collect_schema()]
    keys = written.select(ROW, written=pl.struct(ids), post="id")
    if source.kind == "posts":
        posts = source.table.select(ROW, cs.by_name(_POST, require_all=False).cast(pl.String))
        kept = keys.select(ROW, "written").join(posts, on=ROW, maintain_order="left")
        copies = keys.join(kept, on=ROW, how="anti").join(kept.drop(ROW), on="written")
        found = pl.concat([kept, copies], how="diagonal").drop("written", "post")
        keys = keys.join(found.unique(ROW, keep="first"), on=ROW, how="left")
    links = source.table if source.kind == "links" else source.links
    if links is not None:
        reposts = links.select("post", cs.by_name(_LINK, require_all=False)).unique("post")
        keys = keys.join(reposts, on="post", how="left")
        if "conversation_id_right" in keys.collect_schema():
            keys = keys.with_columns(pl.coalesce("conversation_id", "conversation_id_right"))
    return keys.select(ROW, cs.by_name(dict.fromkeys(_POST + _LINK), require_all=False))
