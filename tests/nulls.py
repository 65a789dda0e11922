"""Posts tables that have structure, but no camps."""

import numpy as np
import polars as pl

from stanceframe import synthetic_debates


def table(threads, parents, speakers, **columns):
    """Post n answers post `parents[n]`, or nobody where that is negative."""
    ids = pl.Series(np.arange(len(threads)))
    reply_to = pl.select(pl.when(pl.lit(parents) >= 0).then(pl.lit(parents))).to_series()
    named = {"conversation_id": threads, "id": ids, "reply_to": reply_to, "speaker": speakers}
    return pl.DataFrame(named).cast(pl.String).with_columns(**columns)


def shuffled(posts, seed=0, within="conversation_id"):
    """With the authors dealt out again."""
    draws = np.random.default_rng(seed).random(posts.height)
    moved = pl.col("speaker").sort_by(pl.col("draw")).over(within)
    return posts.with_columns(draw=draws).with_columns(moved).drop("draw")


def shuffled_forum(threads, posts=100, seed=0):
    debates = synthetic_debates(posts * threads, threads, 25, words=0, seed=seed)
    return shuffled(debates, seed).drop("stance", "relation")


def star(replies):
    """Everyone answers the opening post."""
    everyone = np.arange(replies + 1)
    return table(0 * everyone, -(everyone == 0).astype(int), everyone)


def celebrities(replies, stars=30, seed=0):
    """A crowd answers a few people, in one topic."""
    rng = np.random.default_rng(seed)
    openers, chosen = np.arange(stars), zipf(rng, stars, replies)
    crowd = stars + zipf(rng, replies // 5, replies)
    parents = np.r_[np.full(stars, -1), chosen]
    return table(np.r_[openers, chosen], parents, np.r_[openers, crowd], topic=pl.lit("news"))


def questions(count, seed=0):
    """Helpers answer askers, who thank them."""
    rng = np.random.default_rng(seed)
    asked, askers = np.arange(count), zipf(rng, count // 2, count)
    answered = rng.integers(count, size=3 * count)
    helpers = count + zipf(rng, count // 10, len(answered))
    thanked = np.flatnonzero(rng.random(len(answered)) < 0.5)
    return table(
        np.r_[asked, answered, answered[thanked]],
        np.r_[np.full(count, -1), answered, count + thanked],
        np.r_[askers, helpers, askers[answered[thanked]]],
        topic=pl.lit("help"),
    )


def two_circles(posts, threads=20, seed=0):
    """One topic, in which two circles chat in threads of their own and seldom visit the other's."""
    chat = synthetic_debates(posts, threads, 60, topics=2, crossing=None, words=0, seed=seed)
    visits = np.random.default_rng(seed).random(posts) < 0.03
    visitor = pl.col("speaker").shuffle(seed)
    speaker = pl.when(pl.lit(visits)).then(visitor).otherwise("speaker")
    return chat.with_columns(speaker=speaker, topic=pl.lit("chat")).drop("stance", "relation")


def subthreads(posts, seed=0):
    """One thread, whose two branches are the chats of two circles."""
    chat = two_circles(posts, 2, seed)
    first = pl.col("id").filter(pl.col("reply_to").is_null()).first()
    reply_to = pl.when(pl.col("id") != first).then(pl.col("reply_to").fill_null(first))
    return chat.with_columns(reply_to=reply_to, conversation_id=pl.lit("one")).drop("topic")


def zipf(rng, choices, size):
    chances = 1 / (np.arange(choices) + 2)
    return rng.choice(choices, size, p=chances / chances.sum())
