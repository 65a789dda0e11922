"""Set predictions beside gold labels, once every component has done its work."""

import polars as pl

from stanceframe.data.corpus import Corpus

_PREDICTED = ("unit", "side", "stance", "confidence", "cone_distance", "origin")
# One speaker alone in a discussion is always right, once sides are flipped to suit.
HAS_COMPANY = pl.col("speaker").n_unique().over("discussion") > 1


def predictions_of(speakers: pl.Schema) -> list[pl.Expr]:
    """The columns of the `speakers` table that scoring reads."""
    absent = {"name": pl.lit(None, pl.String), "given": pl.lit(False)}
    return [
        *map(pl.col, _PREDICTED),
        *(pl.col(name) if name in speakers else each.alias(name) for name, each in absent.items()),
    ]


def answer_table(
    corpus: Corpus, gold: pl.Series, speakers: pl.DataFrame, discussion: str
) -> pl.DataFrame:
    """A row for each labelled post by a known speaker, in a discussion with at least two of them.

    `speakers` is the output table of `corpus`.
    """
    posts = corpus.posts if gold.null_count() < len(gold) else corpus.posts.clear()
    name = pl.col("conversation_id")
    if discussion == "tree":
        name = pl.format("{}/{}", name, pl.col("id").gather("tree"))
    posts = posts.select(
        "conversation_id", "id", "topic", "speaker", "node", discussion=name
    ).with_columns(gold=gold[: posts.height])
    scored = posts.drop_nulls("node").filter(HAS_COMPANY, pl.col("gold").is_not_null())
    return scored.drop("node").hstack(
        speakers.select(predictions_of(speakers.schema))[scored["node"]]
    )
