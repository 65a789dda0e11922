"""What is scored: each labelled post, and each author once a discussion."""

import polars as pl

from stanceframe.data.sides import SIDE_NAMES
from stanceframe.evaluation.numbering import number_gold, number_stances

LEVELS = ("authors", "posts")
AUTHOR = ("discussion", "speaker")
SIDE_NUMBER = pl.col("side").replace_strict(
    {name: number for number, name in enumerate(SIDE_NAMES, 1)}, default=0, return_dtype=pl.Int8
)
ALL_GIVEN = (
    "every speaker with a gold stance was also given as a label, so nobody is left to score; "
    "keep some speakers out of the labels"
)


def scored_items(answers: pl.DataFrame | pl.LazyFrame) -> pl.DataFrame:
    """A row for each post and each (discussion, author), told apart by `level`.

    `gold`, `side` and `stance` become numbers from 1, and 0 is no prediction. Speakers whose stance
    the user gave are left out. Text becomes categories, which take a fraction of the memory.
    """
    rows = _numbered(_compact(answers.lazy()))
    authors = rows.drop("gold", "side", "stance").unique(AUTHOR, keep="first", maintain_order=True)
    for name, weight in (("gold", pl.lit(1)), ("side", pl.col("vote")), ("stance", pl.col("vote"))):
        authors = authors.join(
            _plurality(rows, name, weight), on=AUTHOR, how="left", maintain_order="left"
        ).with_columns(pl.col(name).fill_null(0))
    levels = authors.filter(pl.col("gold") != 0), rows.filter("is_post")
    return pl.concat(
        [
            items.drop("vote", "is_post").with_columns(level=pl.lit(level, pl.Enum(LEVELS)))
            for level, items in zip(LEVELS, levels, strict=True)
        ],
        how="diagonal",
    )


def _compact(answers: pl.LazyFrame) -> pl.DataFrame:
    schema = answers.collect_schema()
    side = SIDE_NUMBER if schema["side"] == pl.String else pl.col("side")
    return (
        answers.filter(~pl.col("given"))
        .with_columns(
            side=side.fill_null(0).cast(pl.Int32),
            in_core=pl.col("origin").eq_missing("core"),
            is_post=pl.col("id").is_not_null(),
            # How much a post counts towards its author's side.
            vote=pl.col("vote") if "vote" in schema else pl.lit(1, pl.UInt8),
        )
        .drop("id", "name", "origin", "given", strict=False)
        .cast({pl.String: pl.Categorical})
        .collect(engine="streaming")
    )


def _numbered(rows: pl.DataFrame) -> pl.DataFrame:
    """Labels are read once for each distinct value, not once a post."""

    def distinct(keys: list[str]) -> pl.DataFrame:
        return rows.select(keys).unique().cast(pl.String)

    def replaced(keys: list[str], numbers: pl.DataFrame) -> pl.DataFrame:
        numbers = numbers.cast({pl.String: pl.Categorical})
        joined = rows.join(numbers, on=keys, nulls_equal=True, maintain_order="left")
        return joined.drop(keys[-1]).rename({"number": keys[-1]})

    keys = ["topic", "conversation_id", "gold"]
    gold = number_gold(distinct(keys))
    rows = replaced(keys, gold.drop("label"))
    keys = ["pool", "stance"]
    return replaced(keys, number_stances(distinct(keys), gold))


def _plurality(rows: pl.DataFrame, name: str, weight: pl.Expr) -> pl.DataFrame:
    """For each author, the value of `name` with the most weight. A tie has none."""
    total = pl.col("total")
    return (
        rows.select(*AUTHOR, name, total=weight)
        .filter(pl.col(name) != 0)
        .group_by(*AUTHOR, name)
        .agg(total.sum())
        .filter(total == total.max().over(AUTHOR))
        .unique(AUTHOR, keep="none")
        .drop("total")
    )
