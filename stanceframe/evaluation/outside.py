"""Put gold labels from a file, or another system's predictions, into the table of answers."""

from collections.abc import Callable
from dataclasses import replace

import polars as pl

from stanceframe.errors import InputError
from stanceframe.evaluation.gold import AUTHOR
from stanceframe.evaluation.numbering import CON, PRO
from stanceframe.evaluation.stance_file import StanceFile, TableSource
from stanceframe.ingest.stance_rows import plain_stances, polar_name
from stanceframe.pipeline.answers import HAS_COMPANY, predictions_of

# An author whose posts tie has the stance of the first, which gets this much more weight.
_TIE_BREAK = 1e-9


def answers_by_file(
    gold: StanceFile, scan: Callable[[str], pl.LazyFrame], topics: pl.DataFrame | None
) -> tuple[pl.DataFrame, int]:
    """The answers of a run's tables against `gold`, and how many of its rows fit nobody.

    `topics` has each conversation's own topic. Without it, a conversation has its unit's.
    """
    speakers = scan("speakers")
    speakers = speakers.select("speaker", "posts", *predictions_of(speakers.collect_schema())).join(
        scan("units").select("unit", "topic"), on="unit", maintain_order="left"
    )
    posts = (
        scan("posts")
        .select("conversation_id", "id", "unit", "speaker", discussion="conversation_id")
        .join(speakers.drop("posts"), on=["unit", "speaker"], maintain_order="left")
    )
    if topics is not None:
        own = topics.lazy().select("conversation_id", "topic")
        posts = posts.drop("topic").join(own, on="conversation_id", maintain_order="left")
    posts = posts.with_columns(is_scored=HAS_COMPANY)
    # In a network, each speaker with no scored post counts once a topic.
    in_network = (
        speakers.filter((pl.col("posts") == 0).any().over("topic"))
        .join(posts.filter("is_scored"), on=["unit", "speaker"], how="anti", maintain_order="left")
        .drop("posts")
        .with_columns(discussion="network:" + pl.col("topic").fill_null(""), is_scored=True)
    )
    rows, lost = gold.match(pl.concat([posts, in_network], how="diagonal").collect())
    rows = rows.rename({"value": "gold"}).drop_nulls("gold")
    return rows.filter("is_scored").drop("is_scored"), lost


def read_predictions(source: TableSource) -> StanceFile:
    """The file's scores, or its stances in plain words."""
    file = StanceFile.read(source, "predictions", scores=True)
    if file.rows["value"].dtype == pl.String:
        label = pl.col("label")
        is_polar = polar_name(label).is_not_null().all()
        rows = plain_stances(file.rows, "value").with_columns(
            value=pl.when(is_polar).then(polar_name(label)).otherwise(label)
        )
        if rows.is_empty():
            raise InputError(f"{file.name} predicts no stance: each is blank or neutral")
        return replace(file, rows=rows.drop("label"))
    return file


def with_predictions(answers: pl.DataFrame, file: StanceFile) -> pl.DataFrame:
    """The answers with the file's predictions in place of the run's."""
    rows, _ = file.match(answers)
    value = pl.col("value")
    if file.rows["value"].dtype == pl.String:
        names = file.rows["value"].unique().sort()
        side = value.cast(pl.Enum(names)).to_physical().cast(pl.Int32) + 1
        stance, vote = value, pl.lit(1.0)
    else:
        side = pl.when(value > 0).then(PRO).when(value < 0).then(CON)
        stance = side.replace_strict({PRO: "pro", CON: "con"}, default=None, return_dtype=pl.String)
        vote = value.abs()
    is_first = pl.struct(*AUTHOR, side.is_null().alias("abstains")).is_first_distinct()
    rows = rows.with_columns(
        pl.lit(None, pl.Float64).alias("confidence"),
        pl.lit(None, pl.Float64).alias("cone_distance"),
        pl.lit(None, pl.String).alias("origin"),
        # The file's topics must not change what shares a flip.
        topic=answers["topic"],
        side=side,
        stance=stance,
        vote=vote * (1 + _TIE_BREAK * is_first),
    )
    return rows.drop("value")
