"""Make a unit of each tree, thread, topic or discovered debate."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

import polars as pl
from annotated_types import Gt, Le

from stanceframe import Context, InputError, Scope
from stanceframe_scopes.discovery import FEWEST_POSTS


class Conversation(Scope):
    def group(
        self, conversations: pl.DataFrame, posts: pl.LazyFrame, context: Context
    ) -> pl.DataFrame:
        return conversations.select("conversation_id", unit="conversation_id")


class Tree(Conversation):
    by_tree: ClassVar[bool] = True


@dataclass(kw_only=True)
class Discovered(Scope):
    forum: Annotated[str, "The column of sub-forums: its name, auto or none."] = "auto"
    resolution: Annotated[float, Gt(0), Le(3), "Higher gives more and narrower debates."] = 1.0

    def group(
        self, conversations: pl.DataFrame, posts: pl.LazyFrame, context: Context
    ) -> pl.DataFrame:
        return self._discover(conversations, posts, set(), context)

    def _discover(
        self, conversations: pl.DataFrame, posts: pl.LazyFrame, topics: set[str], context: Context
    ) -> pl.DataFrame:
        """Group the conversations, under names that are none of the `topics`."""
        alone = _alone(conversations, topics)
        threads = conversations.filter(pl.col("posts") > 0)
        if threads.height < 2 or threads["posts"].sum() < FEWEST_POSTS:
            return alone
        from stanceframe_scopes.discovery.debates import find_debates

        taken = pl.concat([alone["unit"], pl.Series(list(topics), dtype=pl.String)])
        found = find_debates(threads, posts, taken, self.forum, self.resolution, context)
        return alone.update(found, on="conversation_id")


@dataclass(kw_only=True)
class Topic(Discovered):
    discover: Annotated[bool, "If false, each thread that has no topic stands alone."] = True

    def group(
        self, conversations: pl.DataFrame, posts: pl.LazyFrame, context: Context
    ) -> pl.DataFrame:
        _refuse_mixed_topics(conversations)
        given = conversations.drop_nulls("topic").select("conversation_id", unit="topic")
        rest, topics = conversations.filter(pl.col("topic").is_null()), set(given["unit"].unique())
        found = (
            self._discover(rest, posts, topics, context) if self.discover else _alone(rest, topics)
        )
        return pl.concat([given, found], how="diagonal")


def _alone(conversations: pl.DataFrame, topics: set[str]) -> pl.DataFrame:
    """A unit for each conversation, which must not join a topic that has its id for a name."""
    name = pl.col("conversation_id")
    unit = pl.when(name.is_in(list(topics))).then("conversation " + name).otherwise(name)
    return conversations.select(name, unit=unit, title=pl.lit(None, pl.String))


def _refuse_mixed_topics(conversations: pl.DataFrame) -> None:
    for row in conversations.drop_nulls("other_topic").head(1).to_dicts():
        raise InputError(
            f"conversation {row['conversation_id']!r} has two topics, {row['topic']!r} and "
            f"{row['other_topic']!r}; give it one, or set scope=conversation. If its ids repeat "
            "across threads, name the column that tells them apart with "
            "reader.conversation_id=COLUMN"
        )
