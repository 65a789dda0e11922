"""Number the gold stances from 1, and read predicted stances by the same numbers."""

import polars as pl

from stanceframe.ingest.stance_rows import plain_spelling, plain_stances, polar_name

PRO, CON = 1, 2
# The number of a predicted stance that the gold labels do not have.
_OTHER = -1
_LABEL = pl.col("label")


def number_gold(labels: pl.DataFrame) -> pl.DataFrame:
    """Number each `topic`, `conversation_id` and `gold` that names a stance.

    `pool` is what shares a topic flip, `choices` how many stances it has, and `polar` whether
    those are pro and con.
    """
    topic, conversation = "topic:" + pl.col("topic"), "conversation:" + pl.col("conversation_id")
    labels = (
        plain_stances(labels, "gold")
        .with_columns(pool=pl.coalesce(topic, conversation, pl.lit("network")))
        .with_columns(polar=polar_name(_LABEL).is_not_null().all().over("pool"))
        .with_columns(label=pl.when("polar").then(polar_name(_LABEL)).otherwise(_LABEL))
    )
    is_local = pl.col("pool").is_in(_pools_of_local_labels(labels).implode())
    pool = pl.when(is_local).then(pl.coalesce(conversation, "pool")).otherwise("pool")
    labels = labels.with_columns(pool=pool).with_columns(
        choices=_LABEL.n_unique().over("pool").clip(2)
    )
    # Of several parties, each has one number everywhere, though some pools lack a party.
    rank = _LABEL.rank("dense")
    number = (
        pl.when("polar")
        .then(pl.when(_LABEL == "pro").then(PRO).otherwise(CON))
        .otherwise(rank if (labels["choices"] > 2).any() else rank.over("pool"))
    )
    return labels.with_columns(number=number.cast(pl.Int32))


def _pools_of_local_labels(labels: pl.DataFrame) -> pl.Series:
    """The topics whose threads each have two labels of their own, such as cats and dogs.

    Several parties differ from that: three meet in one thread, or each meets two others.
    """
    thread = ["pool", "conversation_id"]
    labels = labels.filter(_LABEL.n_unique().over("pool") > 2).select(*thread, "label").unique()
    sized = labels.with_columns(size=pl.len().over(thread))
    in_twos = sized.filter(pl.col("size").max().over("pool") <= 2)
    met = in_twos.join(in_twos, on=thread).group_by("pool", "label")
    # Each label meets itself, too.
    return met.agg(met=pl.col("label_right").n_unique()).filter(pl.col("met") <= 2)["pool"]


def number_stances(stances: pl.DataFrame, gold: pl.DataFrame) -> pl.DataFrame:
    """Number each `pool` and predicted `stance` as `number_gold` did the same word.

    A pool is `named` if its gold labels and the predictions use the same words.
    """
    pools = gold.select("pool", "polar").unique()
    known = pl.concat(
        [gold.select("pool", "label", "number")]
        + [
            pools.filter("polar").select("pool", label=pl.lit(name), number=pl.lit(number))
            for name, number in (("pro", PRO), ("con", CON))
        ],
        how="vertical_relaxed",
    ).unique()
    word = plain_spelling(pl.col("stance"))
    stances = stances.join(pools, on="pool").with_columns(
        label=pl.when("polar").then(pl.coalesce(polar_name(word), word)).otherwise(word)
    )
    named = known.join(stances, on="label", how="semi")["pool"]
    return stances.join(known, on=["pool", "label"], how="left").select(
        "pool",
        "stance",
        named=pl.col("pool").is_in(named.implode()),
        number=pl.when(_LABEL.is_null()).then(0).otherwise(pl.col("number").fill_null(_OTHER)),
    )
