"""Give one table's columns the names of their roles."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Literal

import polars as pl
import polars.selectors as cs

from stanceframe import GOLD_COLUMNS, LINK_COLUMNS, POST_COLUMNS
from stanceframe_readers.spooling import is_empty
from stanceframe_readers.table.aliases import COMMENTS_OWN, LABELS, key_of, keys_of
from stanceframe_readers.table.cells import with_accounts_opened, with_clock
from stanceframe_readers.table.headers import FILE, NESTED_OPENS, NESTED_PARENT, NESTED_THREAD, ROW
from stanceframe_readers.table.layouts import NO_ID, Layout, first_given, layout_of
from stanceframe_readers.table.people import NAMED_ROLES, NOTHING
from stanceframe_readers.table.roles import NO_COLUMN, Header, MissingColumnError
from stanceframe_readers.table.threads import path_separator, with_parents_from_paths, without_kind

Kind = Literal["posts", "pairs", "links"]

TEXTS = ("text", "parent_text")
OPENS = NESTED_OPENS

_SHARED = ("id", "speaker", "reply_to", "conversation_id", "text", "topic", *GOLD_COLUMNS)
_TARGETS = ("quotes", "reply_to_speaker", "quoted_speakers")
_ROLES = {
    "posts": (*_SHARED, *_TARGETS, "timestamp", "reposted_post", "reposted_speaker"),
    "pairs": (*_SHARED, "parent_text", "parent_speaker"),
    "links": tuple(LINK_COLUMNS),
}
_REQUIRED = {
    "posts": ("id", "speaker", "reply_to"),
    "pairs": TEXTS[::-1],
    "links": ("source", "target"),
}
_ORIGIN = pl.col(f"^({ROW}|{FILE})$")
_QUOTE_MARKS = r"(?im)\[quote|<blockquote|^(?:>|&gt;)"
_COMMENT_KEYS = ["commentid", *COMMENTS_OWN["speaker"], *COMMENTS_OWN["text"]]
_THREAD_KEYS = sorted(keys_of("id", "conversation_id") | {"url", "permalink", "number", "name"})


@dataclass(frozen=True)
class Part:
    """Rows under the names of their roles. `headers` has the file's own names."""

    place: str
    table: pl.LazyFrame
    kind: Kind
    headers: dict[str, str]
    layout: Layout
    # Whether the rows are opening posts, which the comments of other parts may answer.
    opens: bool = False


def parts_of(header: Header, repairs: Counter[str]) -> Iterator[Part]:
    """A table's posts, links or pairs, and apart from them any opening posts that it holds."""
    if not header.names:
        raise MissingColumnError(f"{header.place} is empty")
    if NESTED_OPENS in header.table.collect_schema():
        opens = pl.col(NESTED_OPENS).is_not_null()
        yield (openers := _openers(_only(header, opens), NESTED_THREAD))
        header = _only(header, ~opens)
        if "topic" in openers.headers:
            header = replace(header, settings={**header.settings, "topic": NO_COLUMN})
        if is_empty(header.table):
            return
        if NESTED_THREAD in header.table.collect_schema():
            header = replace(header, settings={"conversation_id": NO_COLUMN, **header.settings})
    layout = layout_of(header)
    header = layout.applied(header, repairs)
    if layout.opens and not header.has("reply_to") and not header.among(_COMMENT_KEYS):
        yield _openers(header, header.roles(["id"], ["id"])["id"], layout)
        return
    if layout.opener and header.has("conversation_id"):
        table = layout.openers(header)
        topic = {"topic": topic} if (topic := header.settings.get("topic")) else {}
        yield _openers(Header(header.place, table, topic), "id", layout)
    kind = _kind(header)
    if kind == "posts":
        yield _posts(header, layout)
    else:
        header = replace(header, last_resort={"relation": LABELS})
        yield _part(header, kind, header.roles(_ROLES[kind], _REQUIRED[kind]), layout)


def as_openers(header: Header, threads: pl.Series) -> Part | None:
    """The table as opening posts, if it has authors and words, and a column names the threads."""
    header = _with_fitting_settings(header)
    if not header.has("speaker") or not (header.has("text") or header.among(["title"])):
        return None
    speaker = header.values(header.columns_for("speaker")[0])
    for name in header.among(_THREAD_KEYS):
        authors = header.table.select(id=without_kind(header.values(name)), speaker=speaker)
        ids = authors.unique().collect()["id"]
        shared = ids.is_in(threads.implode()).sum()
        # Unlike comments, submissions have one author to a thread.
        if (
            shared
            and 2 * shared >= min(len(ids), len(threads))
            and 2 * ids.is_unique().sum() > len(ids)
        ):
            return _openers(header, name)
    return None


def _only(header: Header, rows: pl.Expr) -> Header:
    """Some rows, without the columns that only the others fill."""
    table = header.table.filter(rows)
    filled = table.select(pl.all().is_not_null().any()).collect()
    # The column of parents is empty where nobody answers a comment.
    parents = keys_of("reply_to")
    empty = [
        n
        for n in (*header.names, NESTED_THREAD)
        if not filled[n].item() and key_of(n) not in parents
    ]
    return replace(header, table=table.drop(cs.by_name(empty)))


def _with_fitting_settings(header: Header) -> Header:
    """Settings describe the main table. A table beside it follows those that fit."""
    fitting = {role: name for role, name in header.settings.items() if header.among([key_of(name)])}
    return replace(header, settings=fitting)


def _openers(header: Header, thread: str, layout: Layout | None = None) -> Part:
    header = _with_fitting_settings(header)
    headers = header.roles(("speaker", "text", "timestamp", "topic", *GOLD_COLUMNS), ["speaker"])
    headers |= {"id": thread, "conversation_id": thread}
    words = header.among(["title"])[:1] + [name for role, name in headers.items() if role == "text"]
    text = (
        pl.concat_str(*map(header.values, words), separator="\n\n", ignore_nulls=True)
        if words
        else NOTHING
    )
    part = _part(header, "posts", headers, layout or Layout(), {"words": text})
    table = part.table.with_columns(
        pl.lit(True).alias(OPENS), reply_to=NOTHING, text="source_words"
    )
    return replace(part, table=table.drop("source_words"), opens=True)


def _kind(header: Header) -> Kind:
    if _holds_links(_with_fitting_settings(header)):
        return "links"
    if not header.has("parent_text"):
        # With an end and no id or speaker, the error should ask for the other end.
        has_end = header.among(_REQUIRED["links"]) or header.settings.keys() & _REQUIRED["links"]
        return "links" if has_end and not any(map(header.has, ("id", "speaker"))) else "posts"
    if "parent_text" in header.settings or not all(map(header.has, _REQUIRED["posts"])):
        return "pairs"
    # Posts may carry their parents' texts. Unlike pairs, they include opening posts.
    parent, reply_to = (
        header.values(header.columns_for(each)[0]) for each in ("parent_text", "reply_to")
    )
    opens = parent.is_in(NO_ID).fill_null(True) & reply_to.is_in(NO_ID).fill_null(True)
    return "posts" if header.table.select(opens.any()).collect().item() else "pairs"


def _holds_links(header: Header) -> bool:
    source, target = (header.columns_for(role) for role in _REQUIRED["links"])
    if not source or not target or "source" in header.settings:
        return bool(source and target)
    # Posts may have a `source`, the app, and a `target`, the topic.
    others = replace(header, table=header.table.drop(cs.by_name({*source, *target})), settings={})
    has_speaker = "speaker" in header.settings or others.has("speaker")
    is_posts = header.has("id") and (header.has("reply_to") or has_speaker)
    return not is_posts and not header.has("parent_text")


def _posts(header: Header, layout: Layout) -> Part:
    schema = header.table.collect_schema()
    header = with_clock(with_accounts_opened(header))
    tree = None if header.has("reply_to") else _tree(header, layout)
    is_linked = (
        tree
        or NESTED_PARENT in schema
        or header.settings.get("reply_to") == NO_COLUMN
        or any(map(header.has, _TARGETS))
    )
    required = _REQUIRED["posts"][:2] if is_linked else _REQUIRED["posts"]
    headers = header.roles(_ROLES["posts"], required, "" if is_linked else _advice(header))
    extra = {"path": header.values(tree[0])} if tree else {}
    part = _part(header, "posts", headers, layout, extra)
    table = part.table
    if "reply_to" not in headers:
        table = table.with_columns(reply_to=NOTHING)
    if NESTED_THREAD in schema and "conversation_id" not in headers:
        table = table.with_columns(conversation_id=NESTED_THREAD)
    if NESTED_PARENT in schema:
        table = table.with_columns(
            reply_to=first_given([pl.col("reply_to"), pl.col(NESTED_PARENT)])
        )
    if tree:
        table = with_parents_from_paths(table, pl.col("source_path"), tree[1]).drop("source_path")
    return replace(part, table=table.drop(NESTED_PARENT, NESTED_THREAD, strict=False))


def _tree(header: Header, layout: Layout) -> tuple[str, str] | None:
    """The column that holds each post's path from the top, and the separator in it."""
    if layout.tree:
        return header.among([key_of(layout.tree[0])])[0], layout.tree[1]
    for name in header.columns_for("id")[:1] + header.among(["structure", "path"]):
        if separator := path_separator(header.table, header.values(name)):
            return name, separator
    return None


def _advice(header: Header) -> str:
    """Another way to read the table, only where its values show that it would give a graph."""
    if header.has("reply_to"):
        return ""
    if not header.has("speaker"):
        return (
            "; for links, set reader.source=COLUMN reader.target=COLUMN, and for pairs of texts, "
            "reader.parent_text=COLUMN reader.text=COLUMN"
        )
    texts = [
        header.values(name).str.contains(_QUOTE_MARKS).any() for name in header.columns_for("text")
    ]
    if texts and header.table.select(texts[0]).collect().item():
        return " or, where only the quotes in the text link the posts, reader.reply_to=none"
    return " or, if no column says what each post answers, export the posts again with that"


def _part(
    header: Header,
    kind: Kind,
    headers: dict[str, str],
    layout: Layout,
    extra: Mapping[str, pl.Expr] | None = None,
) -> Part:
    columns = dict(headers)
    if kind == "posts":
        for role in headers.keys() & NAMED_ROLES:
            if name := header.name_beside(role, headers[role]):
                columns[f"{role}_name"] = name
    # Pairs keep their own names for ids and speakers too, so that folds can be named by them.
    spent = headers if kind == "posts" else (*GOLD_COLUMNS, *TEXTS)
    hidden = {*(headers.get(role) for role in spent), *GOLD_COLUMNS}
    hidden |= {name for role, name in headers.items() if role == name}
    taken = {*POST_COLUMNS, *columns, *_ROLES["posts"], *(f"{role}_name" for role in NAMED_ROLES)}
    metadata = {
        f"metadata_{name}" if name in taken else name: name
        for name in header.names
        if name not in hidden and kind != "links"
    }
    table = header.table.select(
        *(cs.by_name(old).alias(new) for new, old in (columns | metadata).items()),
        _ORIGIN,
        pl.col(f"^({NESTED_PARENT}|{NESTED_THREAD})$"),
        **{f"source_{name}": value for name, value in (extra or {}).items()},
    )
    return Part(header.place, table, kind, columns, layout)
