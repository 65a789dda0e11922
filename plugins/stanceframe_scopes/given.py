"""Units that the input itself marks out."""

from typing import ClassVar

import polars as pl

from stanceframe import Context, InputError, Scope


class Conversation(Scope):
    def group(
        self, conversations: pl.DataFrame, posts: pl.LazyFrame, context: Context
    ) -> pl.DataFrame:
        return conversations.select("conversation_id", unit="conversation_id")


class Tree(Conversation):
    by_tree: ClassVar[bool] = True


class Topic(Scope):
    def group(
        self, conversations: pl.DataFrame, posts: pl.LazyFrame, context: Context
    ) -> pl.DataFrame:
        _refuse_mixed_topics(conversations)
        name = pl.col("conversation_id")
        # A conversation with no topic must not join a topic that has its id for a name.
        clashes = name.is_in(conversations["topic"].drop_nulls().unique().implode())
        alone = pl.when(clashes).then("conversation " + name).otherwise(name)
        return conversations.select("conversation_id", unit=pl.coalesce("topic", alone))


def _refuse_mixed_topics(conversations: pl.DataFrame) -> None:
    if "other_topic" not in conversations:
        return
    mixed = conversations.drop_nulls("conversation_id").filter(
        pl.col("topic") != pl.col("other_topic")
    )
    for row in mixed.sort("conversation_id").head(1).to_dicts():
        raise InputError(
            f"conversation {row['conversation_id']!r} has two topics, {row['topic']!r} and "
            f"{row['other_topic']!r}; give it one, or set scope=conversation. If its ids repeat "
            "across threads, name the column that tells them apart with "
            "reader.conversation_id=COLUMN"
        )
