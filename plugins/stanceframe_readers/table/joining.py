"""Clean the values of several tables' parts, and join them into one source."""

from collections import Counter, defaultdict
from dataclasses import replace

import polars as pl

from stanceframe import GOLD_COLUMNS, Context, InputError, Source
from stanceframe_readers.bots import reddit_bots
from stanceframe_readers.platforms.export import without_copies
from stanceframe_readers.platforms.reddit import reddit_text
from stanceframe_readers.posts import counted
from stanceframe_readers.spooling import is_empty, stacked
from stanceframe_readers.table.aliases import key_of
from stanceframe_readers.table.headers import FILE, NESTED_PARENT, NESTED_THREAD, ROW
from stanceframe_readers.table.identifiers import with_identifiers
from stanceframe_readers.table.labels import with_labels
from stanceframe_readers.table.layouts import IS_BOT
from stanceframe_readers.table.mail import with_parent_messages
from stanceframe_readers.table.numbers import with_numbers
from stanceframe_readers.table.options import TableOptions
from stanceframe_readers.table.parts import OPENS, TEXTS, Part
from stanceframe_readers.table.people import (
    NAMED_ROLES,
    bots_in,
    id_for_name,
    names_in,
    split_reposts,
    with_account_ids,
)
from stanceframe_readers.table.reddit import is_from_reddit, with_matching_ids
from stanceframe_readers.table.threads import with_openers_answered
from stanceframe_readers.table.times import with_times

_SPENT = (OPENS, IS_BOT, NESTED_PARENT, NESTED_THREAD, "reposted_post", "reposted_speaker")
_SPENT_NAMES = tuple(f"{role}_name" for role in NAMED_ROLES)
_X_WORDS = ("tweet", "screenname", "statusid")
# Gephi's `Type` is no kind of link.
_DIRECTIONS = ["Directed", "Undirected", "Mutual", "directed", "undirected"]


def source_of(
    parts: list[Part], options: TableOptions, repairs: Counter[str], context: Context
) -> Source:
    links = None
    if link_parts := [part for part in parts if part.kind == "links"]:
        links = _joined(link_parts, options, context).drop(ROW, FILE, strict=False)
    if not (parts := [part for part in parts if part.kind != "links"]) and links is not None:
        source = Source(links, "links")
    elif parts[0].kind == "pairs":
        source = Source(_joined(parts, options, context), "pairs")
    else:
        source = _posts(parts, options, repairs, context)
        if links is not None and source.links is not None:
            links = stacked([links, source.links])
        source = source if links is None else replace(source, links=links)
    return replace(source, repairs=counted(repairs), topic_applied=True)


def _posts(
    parts: list[Part], options: TableOptions, repairs: Counter[str], context: Context
) -> Source:
    table = _joined(parts, options, context)
    comments = [part.table.collect_schema() for part in parts if not part.opens]
    if comments and not any("conversation_id" in schema for schema in comments):
        table = table.drop("conversation_id", strict=False)
    bots = bots_in(table)
    markup = parts[0].layout.markup
    has_kinds = any(is_from_reddit(part.table) for part in parts)
    if has_kinds or any(part.layout.reddit for part in parts):
        markup, bots = "markdown", bots + reddit_bots(table)
        table = table.with_columns(reddit_text(pl.col("^text$")))
    if has_kinds:
        table = with_matching_ids(table)
    elif {OPENS, "conversation_id"} <= set(table.collect_schema()):
        table = with_openers_answered(table, pl.col(OPENS).is_not_null())
    if any(part.layout.mail for part in parts):
        table = with_parent_messages(table)
    names = names_in(table)
    if names is not None and OPENS in table.collect_schema():
        opener = pl.when(pl.col(OPENS)).then(id_for_name(pl.col("speaker"), names))
        table = table.with_columns(opener.otherwise("speaker"))
    keys = [key_of(name) for part in parts for name in part.headers.values()]
    is_from_x = any(word in key for key in keys for word in _X_WORDS)
    table, reposts = split_reposts(table, is_from_x, repairs)
    if reposts is not None and names is not None:
        reposts = reposts.with_columns(id_for_name(pl.col("target"), names))
    table = table.drop(*_SPENT, *_SPENT_NAMES, strict=False)
    if reposts is not None and is_empty(table):
        return Source(reposts, "links", names=names)
    if all(part.layout.signature for part in parts) and _has_versions(table):
        table = without_copies(table, repairs)
    return Source(table, bots=bots, markup=markup, links=reposts, names=names)


def _has_versions(table: pl.LazyFrame) -> bool:
    """Whether ids repeat, and only as where exports overlap: each with one speaker."""
    schema = table.collect_schema()
    ids = table.group_by(name for name in ("conversation_id", "id") if name in schema)
    most = (
        ids.agg(pl.len(), pl.col("speaker").drop_nulls().n_unique()).select("len", "speaker").max()
    )
    rows, speakers = most.fill_null(0).collect().row(0)
    return "text" in schema and rows > 1 >= speakers


def _joined(parts: list[Part], options: TableOptions, context: Context) -> pl.LazyFrame:
    """Files of one layout are cleaned together: a date in one may tell how to read all."""
    layouts = defaultdict(list)
    for part in parts:
        if part.kind != parts[0].kind:
            raise InputError(
                f"{parts[0].place} holds {parts[0].kind}, but {part.place} holds {part.kind}; "
                "name the files of one kind"
            )
        schema = part.table.collect_schema()
        layouts[*((*each, schema[each[0]]) for each in sorted(part.headers.items()))].append(part)
    return stacked([_cleaned(alike, options, context) for alike in layouts.values()])


def _cleaned(parts: list[Part], options: TableOptions, context: Context) -> pl.LazyFrame:
    headers, layout = parts[0].headers, parts[0].layout
    table = with_identifiers(stacked([part.table for part in parts]), headers)
    if "speaker_name" in headers:
        table = with_account_ids(table, layout.nobody)
    if "timestamp" in headers:
        table = with_times(table, headers, options.date_format, context)
    if "weight" in headers:
        table = with_numbers(table, "weight", headers)
    if key_of(headers.get("kind", "")) == "type":
        table = table.with_columns(pl.col("kind").replace(_DIRECTIONS, None))
    for role in headers.keys() & GOLD_COLUMNS:
        table = with_labels(table, role, options.labels)
    table = table.cast({role: pl.String for role in TEXTS if role in headers})
    if layout.replace and "text" in headers:
        table = table.with_columns(pl.col("text").str.replace_many(dict(layout.replace)))
    return table
