"""Synthetic debates whose words give each speaker's view."""

import polars as pl

CLAIM = "bridges are good"


def statement(subject, verdict):
    return f"yes {subject} are {verdict} maybe."


def debate(subject="bridges", verdicts=("good", "bad"), size=8, signed=False):
    """A thread in which the sides x and y answer each other in turn, `signed` with their names."""
    rows = [
        {
            "conversation_id": subject,
            "topic": subject,
            "id": f"p{post}",
            "reply_to": f"p{post - 1}" if post else None,
            "speaker": f"{'xy'[post % 2]}{post // 2 % size}",
            "text": statement(subject, verdicts[post % 2]),
        }
        for post in range(4 * size)
    ]
    posts = pl.DataFrame(rows, infer_schema_length=None)
    return posts.with_columns(text=pl.format("{} {}", "text", "speaker")) if signed else posts


def stances(result):
    """For each topic, what the speakers of x and of y are called."""
    sides = result.speakers.select("unit", pl.col("speaker").str.head(1), "stance").unique()
    units = sides.sort("speaker").group_by("unit").agg("stance")
    return dict(units.iter_rows())


def noted(result, words):
    return sum(count for note, count in result.notes.items() if words in note)
