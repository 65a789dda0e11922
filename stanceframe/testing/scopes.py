"""The checks for scopes."""

import polars as pl

from stanceframe.config.composition import create
from stanceframe.data.source import GOLD_COLUMNS, REQUIRED_COLUMNS, Source
from stanceframe.ingest.units import group_conversations, survey_conversations
from stanceframe.testing.comparing import expect_same, snapshot
from stanceframe.testing.subject import Subject, batches_of, check, links_among

SLOTS = ("scope",)


def usual_inputs(subject: Subject) -> dict[str, pl.DataFrame]:
    """The posts with no topic, which leaves a scope the most to do."""
    whole = batches_of(subject.source(), create("scope", "conversation"))[0].whole_input
    posts = whole.drop("topic", *GOLD_COLUMNS, strict=False)
    return {"conversations": survey_conversations(posts), "posts": posts.collect()}


def call(subject: Subject, conversations: pl.DataFrame, posts: pl.DataFrame) -> pl.DataFrame:
    """Each conversation's unit. The core refuses an answer that lacks one or has it twice."""
    return group_conversations(conversations, subject.component, posts.lazy(), subject.context())


@check("any-order", "scope")
def any_order(subject: Subject) -> None:
    """The order of the posts changes no unit, and no unit's name."""
    conversations, posts = usual_inputs(subject).values()
    one, other = (snapshot(call(subject, conversations, each)) for each in (posts, posts.reverse()))
    expect_same(one, other, "its units depend on the order of the rows")


@check("bare-posts", "scope")
def bare_posts(subject: Subject) -> None:
    """It answers for posts with no text, time or topic, and for a single thread."""
    posts = usual_inputs(subject)["posts"].select("conversation_id", *REQUIRED_COLUMNS)
    for rows in (posts, posts.filter(conversation_id=posts["conversation_id"].first())):
        batches_of(Source(rows.lazy()), subject.component)


@check("no-posts", "scope")
def no_posts(subject: Subject) -> None:
    """It answers for a network, which has links and no posts."""
    links = links_among(usual_inputs(subject)["posts"].lazy())
    batches_of(Source(links, "links"), subject.component)
