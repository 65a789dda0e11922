"""A few speakers or posts whose stance the user knows, and the labeler that names sides by them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
import polars as pl

from stanceframe import Assessment, Context, Corpus, InputError, Labeler, Labels, Split
from stanceframe.toolkit import stance_sign
from stanceframe_sides.stance_table import StanceTable, places_found

# A seed's vote is the log-odds that its side is right, within these bounds on that chance.
_LEAST_SURE, _SUREST = 0.51, 0.95


@dataclass
class SeedFile:
    """What `prior=seeds` and `labeler=seeds` share."""

    file: Annotated[
        Path,
        "A table with `stance` (pro, con, or any names) and `speaker` or a post's `id`; "
        "`unit`, `topic` or `conversation_id` narrow a row.",
    ]

    @classmethod
    def example_options(cls, folder: Path) -> dict[str, Any]:
        (folder / "seeds.csv").write_text("speaker,stance\ncargo_bike,pro\n")
        return {"file": folder / "seeds.csv"}

    def __post_init__(self) -> None:
        self._table = StanceTable.read(Path(self.file))

    def summarize(self, corpus: Corpus, context: Context) -> pl.DataFrame:
        return places_found(self._table.match(corpus))

    def gather(self, table: pl.DataFrame, context: Context) -> Self:
        self._table.account_for(table, "seeds", context, one_topic=True)
        return self

    def _seeds_in(self, corpus: Corpus, context: Context) -> pl.DataFrame:
        """`node`, `unit`, and `stance`, which is null for one who is given two."""
        claims = self._table.match(corpus)
        is_crowded = pl.col("stance").n_unique().over("unit") > context.sides
        for unit in claims.filter(is_crowded)["unit"][:1]:
            own = (
                claims.filter(unit=unit)
                .sort("row")
                .unique("stance", keep="first", maintain_order=True)
            )
            said = ", ".join(
                f"{name!r} (row {row})" for name, row in own.select("stance", "row").rows()
            )
            raise InputError(
                f"{self.file} gives {own.height} stances in one unit: {said}. "
                f"Mend the spelling, or set sides={own.height}"
            )
        stance = pl.when(pl.col("stance").n_unique() == 1).then(pl.col("stance").first())
        return claims.group_by("node", "unit", maintain_order=True).agg(stance=stance)


class Seeds(SeedFile, Labeler):
    def label(
        self, corpus: Corpus, split: Split, assessment: Assessment, context: Context
    ) -> Labels:
        seeds = self._seeds_in(corpus, context)
        context.note("conflicting seeds, given two stances", seeds["stance"].null_count())
        confidence = np.asarray(assessment.speakers.get("confidence", np.ones(len(split.sides))))
        sureness = np.clip(np.nan_to_num(confidence, nan=_SUREST), _LEAST_SURE, _SUREST)
        speakers = (
            pl.DataFrame(
                {"group": split.groups, "camp": split.camps, "is_two_way": split.is_two_way}
            )
            .with_row_index("node")
            .with_columns(vote=np.log(sureness / (1 - sureness)))
            .join(seeds, on="node", how="left", maintain_order="left")
        )
        voters = speakers.filter(pl.col("stance").is_not_null(), pl.col("camp") >= 0)
        of_two, of_many = voters.filter("is_two_way"), voters.filter(is_two_way=False)
        names = pl.concat([_names_of_two(of_two, seeds), _names_of_many(of_many)])
        speakers = speakers.join(names, on=["group", "camp"], how="left", maintain_order="left")

        outvoted = (speakers["stance"] != speakers["name"]).sum()
        seeded, named = voters["group"].n_unique(), names["group"].n_unique()
        context.note("conflicting seeds, outvoted by the others in their group", outvoted)
        context.note("groups left unnamed, as their conflicting seeds tie", seeded - named)
        context.note(
            "groups left unnamed, as no seed is in them",
            np.sum(split.graph.sizes > 1)
            - np.sum(split.graph.sizes[voters["group"].unique().to_numpy()] > 1),
        )
        stances = speakers["stance"].fill_null(speakers["name"])
        signs = pl.select(stance_sign(pl.lit(stances)).fill_null(0)).to_series().to_numpy()
        given = speakers["unit"].is_not_null().to_numpy()
        return Labels(signs, given, None if self._table.is_polar else stances)


def _names_of_two(voters: pl.DataFrame, seeds: pl.DataFrame) -> pl.DataFrame:
    """The `name` of each `group` and `camp`. A seed of one side also names the other."""
    stance = pl.col("stance")
    is_polar = stance.is_in(["pro", "con"]).all()
    pairs = (
        seeds.drop_nulls()
        .group_by("unit")
        .agg(
            first=pl.when(is_polar).then(pl.lit("con")).otherwise(stance.min()),
            second=pl.when(is_polar)
            .then(pl.lit("pro"))
            .when(stance.n_unique() > 1)
            .then(stance.max()),
        )
    )
    agrees = (stance == pl.col("first")) == (pl.col("camp") == 0)
    groups = (
        voters.join(pairs, on="unit")
        .group_by("group", "first", "second")
        .agg(lead=pl.when(agrees).then("vote").otherwise(-pl.col("vote")).sum().round(9))
        .filter(pl.col("lead") != 0)
    )
    return pl.concat(
        groups.select(
            "group",
            camp=pl.lit(camp, pl.Int8),
            name=pl.when((pl.col("lead") > 0) == (camp == 0)).then("first").otherwise("second"),
        )
        for camp in range(2)
    )


def _names_of_many(voters: pl.DataFrame) -> pl.DataFrame:
    """Each camp takes the name that most of its own seeds have."""
    votes = voters.group_by("group", "camp", name="stance").agg(pl.col("vote").sum().round(9))
    leading = votes.filter(pl.col("vote") == pl.col("vote").max().over("group", "camp"))
    return leading.unique(["group", "camp"], keep="none").drop("vote")
