"""A ConvoKit corpus folder, read without ConvoKit."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import msgspec
import polars as pl

from stanceframe import GOLD_COLUMNS, POST_COLUMNS, Context, Source
from stanceframe_readers.bots import reddit_bots
from stanceframe_readers.files import walk
from stanceframe_readers.jsonfiles import JSON_SUFFIXES, has_keys, json_start, read_document
from stanceframe_readers.platforms.export import Export
from stanceframe_readers.platforms.reddit import GONE, reddit_text
from stanceframe_readers.platforms.tables import Tables
from stanceframe_readers.posts import from_platform, text_series
from stanceframe_readers.table.labels import with_labels

_Id = str | int | None
_SIDE_FILES = ("speakers.json", "users.json", "conversations.json", "corpus.json", "index.json")
_OF_A_CONVERSATION = ("title", "topic", "subreddit", "page_title")


class _Utterance(msgspec.Struct, gc=False):
    """Older corpora say `user`, `root` and `reply-to`."""

    id: str | int
    speaker: _Id = None
    user: _Id = None
    conversation_id: _Id = None
    root: _Id = None
    reply_to: _Id = None
    older_reply_to: _Id = msgspec.field(name="reply-to", default=None)
    text: str | None = None
    timestamp: int | float | str | None = None
    meta: dict[str, Any] | None = None


class ConvoKit(Export):
    record = _Utterance
    example = "convokit"
    same_in_copies = ("speaker", "timestamp", "text")

    def holds(self, file: Path) -> bool:
        if file.name in _SIDE_FILES:
            return any(map(self.holds, file.parent.glob("utterances.json*")))
        is_named = file.name.startswith("utterances.")
        start = json_start(file)
        return has_keys(start, "id reply-to|reply_to meta" if is_named else "id reply-to meta")

    def files(self, paths: Sequence[Path], context: Context) -> list[Path]:
        """Any file of a corpus stands for its utterances."""
        found: list[Path] = []
        for path in paths:
            if path.is_dir():
                files = walk(path, JSON_SUFFIXES)
                found += (
                    each for each in files if each.name not in _SIDE_FILES and self.holds(each)
                )
            else:
                found += (
                    path.parent.glob("utterances.json*") if path.name in _SIDE_FILES else [path]
                )
        return sorted(set(found))

    def parse_file(self, file: Path, repairs: Counter[str], context: Context) -> Iterator[Tables]:
        conversations = _conversations(file.with_name("conversations.json"))
        for part in super().parse_file(file, repairs, context):
            yield Tables(_with_conversations(part.posts, conversations))

    def parse(self, records: list[_Utterance], repairs: Counter[str]) -> Tables:
        columns: dict[str, list[Any]] = {
            "conversation_id": [_either(each.conversation_id, each.root) for each in records],
            "id": [each.id for each in records],
            "speaker": [_either(each.speaker, each.user) for each in records],
            "reply_to": [_either(each.reply_to, each.older_reply_to) for each in records],
            "text": [each.text for each in records],
            "timestamp": [each.timestamp for each in records],
        }
        for name, values in _plain_columns([each.meta or {} for each in records]):
            name = name.lower() if name.lower() in GOLD_COLUMNS else name
            columns[f"metadata_{name}" if name in POST_COLUMNS else name] = values
        posts = pl.LazyFrame([text_series(name, values) for name, values in columns.items()])
        return Tables(posts.with_columns(timestamp=from_platform(pl.col("timestamp"))))

    def finished(self, tables: Tables, repairs: Counter[str]) -> Source:
        posts = tables.posts
        names = posts.collect_schema().names()
        for gold in set(GOLD_COLUMNS).intersection(names):
            posts = with_labels(posts, gold, {})
        if posts.select(pl.col("conversation_id").has_nulls()).collect().item():
            posts = posts.drop("conversation_id")
        # The best known corpora are from Reddit, and not all of them say so.
        bots = reddit_bots(posts)
        if "subreddit" not in names:
            return Source(posts, bots=bots)
        posts = posts.with_columns(text=reddit_text(pl.col("text")))
        return Source(posts, bots=bots, markup="markdown")


def _either(value: _Id, older: _Id) -> _Id:
    return older if value is None else value


def _plain_columns(metas: list[dict[str, Any]]) -> Iterator[tuple[str, list[Any]]]:
    for name in dict.fromkeys(chain.from_iterable(metas)):
        values = [meta.get(name) for meta in metas]
        # Parses and vectors are large, and of no use here.
        if not {dict, list} & set(map(type, values)):
            yield name, values


def _conversations(file: Path) -> pl.DataFrame:
    """Each conversation's title, topic and forum. Older corpora have no `meta` around them."""
    found = read_document(file, dict[str, dict[str, Any]]) if file.is_file() else {}
    metas = [each.get("meta") or each for each in found.values()]
    facts = [text_series(*each) for each in _plain_columns(metas) if each[0] in _OF_A_CONVERSATION]
    return pl.DataFrame([text_series("conversation_id", list(found)), *facts])


def _with_conversations(posts: pl.LazyFrame, conversations: pl.DataFrame) -> pl.LazyFrame:
    """A conversation's title starts its opening post, and its other facts go to all its posts."""
    own = set(posts.collect_schema()) - {"conversation_id"}
    facts = conversations.lazy().rename({"title": "_title"}, strict=False).drop(own, strict=False)
    posts = posts.join(facts, on="conversation_id", how="left", maintain_order="left")
    if "title" not in conversations.columns:
        return posts
    text = pl.col("text")
    words = pl.when(~text.is_in(GONE)).then(text)
    titled = pl.concat_str("_title", words, separator="\n\n", ignore_nulls=True).str.strip_chars()
    is_opening = pl.col("id") == pl.col("conversation_id")
    return posts.with_columns(text=pl.when(is_opening).then(titled).otherwise(text)).drop("_title")
