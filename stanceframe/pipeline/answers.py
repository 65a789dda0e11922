"""Set predictions beside gold labels, once every component has done its work."""

import polars as pl

from stanceframe.data.corpus import Corpus

_PREDICTED = ("unit", "side", "stance", "confidence", "cone_distance", "origin")


def answer_table(
    corpus: Corpus, gold: pl.Series, speakers: pl.DataFrame, units: pl.DataFrame, discussion: str
) -> pl.DataFrame:
    """A row for each labelled post of the scored population.

    That is the posts by known speakers, in discussions with at least two of them: one speaker
    alone is always right once sides are flipped to suit. Speakers whose stance the user gave are
    left out. `speakers` and `units` are the output tables of `corpus`.
    """
    posts = corpus.posts if gold.null_count() < len(gold) else corpus.posts.clear()
    name = pl.col("conversation_id")
    if discussion == "tree":
        name = pl.format("{}/{}", name, pl.col("id").gather("tree"))
    posts = posts.select(
        "conversation_id", "id", "topic", "speaker", "node", "unit", discussion=name
    ).with_columns(gold=gold[: posts.height])
    scored = posts.drop_nulls("node").filter(
        pl.col("speaker").n_unique().over("discussion") > 1, pl.col("gold").is_not_null()
    )
    if "given" in speakers.columns:
        scored = scored.filter(~speakers["given"].gather(scored["node"]))
    return scored.drop("node").with_columns(
        *(speakers[column].gather(scored["node"]) for column in _PREDICTED),
        units["core_size"].gather(scored["unit"]),
    )
