"""Discourse: a topic's pages (/t/ID.json, /t/ID/posts.json), /posts.json, or single posts."""

import html
import re
from collections import Counter
from typing import NamedTuple

import msgspec
import polars as pl

from stanceframe import Source
from stanceframe_readers.platforms.export import Export, count_incomplete
from stanceframe_readers.platforms.tables import Link, Tables, link_table, text_table
from stanceframe_readers.posts import from_platform

# The other types are notices ("closed this topic") and whispers among the staff.
_SPOKEN = (1, 2)
_HOST = re.compile(r"/user_avatar/([^/]+)/")
_TAG = re.compile(r"<(/?)([a-zA-Z][\w-]*)([^<>]*)>")
_ATTRIBUTE = re.compile(r'([\w-]+)="([^"]*)"')
_BLANK_LINES = re.compile(r"\n\s*\n")
_LINE_ENDS = {"p", "br", "li", "div", "pre", "tr", "h1", "h2", "h3", "h4", "h5", "h6"}


class _User(msgspec.Struct, gc=False):
    username: str | None = None


class _Post(msgspec.Struct, gc=False):
    topic_id: int = 0
    post_number: int = 0
    username: str | None = None
    user_id: int | None = None
    avatar_template: str | None = None
    cooked: str | None = None
    cooked_hidden: bool | None = None
    user_deleted: bool | None = None
    created_at: str | float | None = None
    post_type: int | None = None
    action_code: str | None = None
    reply_to_post_number: int | str | None = None
    reply_to_user: _User | None = None
    reply_count: int | None = None
    reads: int | None = None
    topic_title: str | None = None
    category_id: int | None = None


class _Stream(msgspec.Struct, gc=False):
    posts: list[_Post] = []
    # The ids of all the topic's posts.
    stream: list[int] = []


class _Page(_Post):
    """Several posts or, with a number of its own, one."""

    title: str | None = None
    post_stream: _Stream = msgspec.field(default_factory=_Stream)
    latest_posts: list[_Post] = []


class _Row(NamedTuple):
    conversation_id: int
    id: int
    speaker: str | None
    reply_to: int | str | None
    reply_to_speaker: str | None
    text: str | None
    timestamp: str | float | None
    category: int | None
    replies: int | None
    reads: int | None
    title: str | None
    account: int | None
    unnumbered_account: str | None
    posts_in_topic: int
    is_spoken: str
    host: str | None


class Discourse(Export):
    """A post's id is its number in the topic, which is how replies and quotes name it."""

    record = _Page
    signatures = ("post_stream|latest_posts", "cooked post_number")
    example = "discourse.json"
    # A user who is renamed keeps their number.
    same_in_copies = ("account", "unnumbered_account", "timestamp")

    def parse(self, records: list[_Page], repairs: Counter[str]) -> Tables:
        links: list[Link] = []
        rows = [
            _row(post, page, links)
            for page in records
            for post in (*page.post_stream.posts, *page.latest_posts, page)
            if post.post_number
        ]
        return Tables(text_table(rows, _Row._fields).rename({"host": "_host"}), link_table(links))

    def finished(self, tables: Tables, repairs: Counter[str]) -> Source:
        posts = tables.posts
        lacks_replies = pl.col("posts_in_topic").cast(pl.Int64) > pl.len().over("conversation_id")
        count_incomplete(posts, lacks_replies, repairs)
        is_spoken = pl.col("is_spoken") == "true"
        notices = posts.select((~is_spoken).sum()).collect().item()
        repairs["notices and whispers left out"] += notices
        # Only some of a topic's pages say these.
        posts = posts.with_columns(pl.col("title", "category").max().over("conversation_id"))
        titled = pl.concat_str("title", "text", separator="\n\n", ignore_nulls=True)
        posts = posts.filter(is_spoken).with_columns(
            text=pl.when(pl.col("id") == "1").then(titled).otherwise("text"),
            timestamp=from_platform(pl.col("timestamp")),
        )
        posts = posts.drop("account", "unnumbered_account", "posts_in_topic", "is_spoken")
        return Source(posts, links=tables.links, bots=("system", "discobot"), markup="tags")


def _row(post: _Post, page: _Page, links: list[Link]) -> _Row:
    is_spoken = (post.post_type or 1) in _SPOKEN and not post.action_code
    # The site puts a notice of its own in place of such a post's words.
    is_withheld = post.cooked_hidden or post.user_deleted
    text, quoted = (None, []) if is_withheld else _words(post.cooked or "", post.topic_id)
    if is_spoken and quoted:
        own, topic = str(post.post_number), str(post.topic_id)
        links += (
            Link("quote", post.username, name, own, None, topic, post.created_at) for name in quoted
        )
    host = _HOST.search(post.avatar_template or "")
    return _Row(
        conversation_id=post.topic_id,
        id=post.post_number,
        speaker=post.username,
        # Discourse records no parent for an answer to the opening post.
        reply_to=post.reply_to_post_number or (1 if post.post_number > 1 else None),
        reply_to_speaker=post.reply_to_user.username if post.reply_to_user else None,
        text=text,
        timestamp=post.created_at,
        category=post.category_id or page.category_id,
        replies=post.reply_count,
        reads=post.reads,
        title=post.topic_title or page.title or None,
        account=post.user_id,
        unnumbered_account=None if post.user_id else post.username,
        posts_in_topic=len(page.post_stream.stream),
        is_spoken="true" if is_spoken else "false",
        host=host[1] if host else None,
    )


def _words(cooked: str, topic: int) -> tuple[str, list[str]]:
    """The words of a post's HTML with its quotes in BBCode, and whom it quotes in other topics."""
    pieces: list[str] = []
    quoted_elsewhere: list[str] = []
    # For each open <aside>, the tag that opens its quote; None for one that is skipped.
    asides: list[str | None] = []
    in_heading, done = False, 0
    for tag in _TAG.finditer(cooked):
        is_skipped = None in asides
        if not (in_heading or is_skipped):
            pieces.append(cooked[done : tag.start()])
        closes, name, done = tag[1], tag[2].lower(), tag.end()
        if name in _LINE_ENDS and not is_skipped:
            pieces.append("\n")
        if name not in ("aside", "blockquote", "img"):
            continue
        attributes = dict(_ATTRIBUTE.findall(tag[3]))
        classes = attributes.get("class", "").split()
        if name == "aside" and not closes:
            is_quote = "quote" in classes and not _is_preview(attributes, cooked, done)
            opening = _quote_tag(attributes, topic) if is_quote else None
            if is_quote and not opening and not asides and "data-username" in attributes:
                quoted_elsewhere.append(html.unescape(attributes["data-username"]))
            asides.append(opening)
            in_heading = True
        elif name == "aside" and asides:
            asides.pop()
            in_heading = False
        elif is_skipped:
            continue
        elif name == "blockquote":
            pieces.append("[/quote]" if closes else (in_heading and asides[-1]) or "[quote]")
            in_heading = False
        elif "emoji" in classes and not in_heading:
            pieces.append(attributes.get("alt", ""))
    text = html.unescape("".join(pieces) + cooked[done:])
    return _BLANK_LINES.sub("\n\n", text).strip(), quoted_elsewhere


def _is_preview(attributes: dict[str, str], cooked: str, start: int) -> bool:
    """A link to a post is shown like a quote of it, but under the topic's title, with no name."""
    heading = cooked[start : cooked.find("<blockquote", start)]
    return "data-username" not in attributes and "<a " in heading


def _quote_tag(attributes: dict[str, str], topic: int) -> str | None:
    """None for a quote from another topic."""
    speaker, post = attributes.get("data-username"), attributes.get("data-post")
    if attributes.get("data-topic", str(topic)) != str(topic):
        return None
    cited = f", post:{post}" if post else ""
    return f'[quote="{speaker or ""}{cited}"]'
