"""A user's table of stances or scores, and the speakers that its rows stand for."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import polars as pl

from stanceframe import Context, Corpus, InputError
from stanceframe.toolkit import plain_name, plain_stances, polar_name, read_stances, stance_sign

_PLACES = ("unit", "topic", "conversation_id")
_SHOWN = 3


@dataclass(frozen=True, eq=False)
class StanceTable:
    path: Path
    # `row`, who and where, and `score` or else `stance`: pro, con, or a name of the user's.
    rows: pl.DataFrame

    @classmethod
    def read(cls, path: Path, *, scores: bool = False) -> Self:
        rows = read_stances(path, str(path), _PLACES, scores=scores).rename({"source_row": "row"})
        if rows["value"].dtype.is_numeric():
            return cls(path, rows.rename({"value": "score"}))
        rows = plain_stances(rows, "value")
        if rows.is_empty():
            raise InputError(f"{path} gives no stance; write pro or con beside a few speakers")
        # Each stance is spelt as it first was, unless its unit speaks only of pro and con.
        polar = polar_name(pl.col("label"))
        is_polar = polar.is_not_null().all().over("unit", "topic")
        first = pl.col("value").first().over(pl.coalesce(polar, "label"))
        stance = pl.when(is_polar).then(polar).otherwise(first)
        return cls(path, rows.with_columns(stance=stance).drop("value", "label"))

    @property
    def is_polar(self) -> bool:
        """Whether it speaks of pro and con, and not of sides by other names."""
        return "score" in self.rows or bool(self.rows["stance"].is_in(["pro", "con"]).all())

    def match(self, corpus: Corpus) -> pl.DataFrame:
        """Each row with each `node` that it stands for, its `unit`, and the `place` found."""
        speakers = corpus.speakers.select(
            "node",
            "speaker",
            handle=plain_name(pl.col("name").cast(pl.String)),
            unit=corpus.units["name"].gather(corpus.speakers["unit"]),
            topic=corpus.units["topic"].gather(corpus.speakers["unit"]),
            wrote=pl.col("posts") > 0,
        )
        posts = corpus.posts.select("node", "id", "conversation_id", "topic").drop_nulls("node")
        posts = posts.with_columns(speakers.select("speaker", "handle", "unit")[posts["node"]])
        voices = pl.concat([posts, speakers.filter(~pl.col("wrote"))], how="diagonal").lazy()
        voices = voices.select("node", pl.exclude("node").name.suffix("_found"))
        # A speaker may be given by their id or their handle, with or without an @.
        speaker = pl.col("speaker")
        spellings = [
            (speaker, pl.col("speaker_found")),
            (speaker.str.strip_prefix("@"), pl.col("speaker_found")),
            (plain_name(speaker), pl.col("handle_found")),
        ]
        fits = {name: pl.col(name) == pl.col(f"{name}_found") for name in _PLACES} | {
            "speaker": pl.any_horizontal(given == found for given, found in spellings),
            "topic": plain_name(pl.col("topic")) == plain_name(pl.col("topic_found")),
        }
        by_post = pl.col("id").is_not_null()
        joins = [(by_post, pl.col("id"), pl.col("id_found"))]
        joins += [(~by_post, given, found) for given, found in spellings]
        place = pl.when(by_post).then("conversation_id_found").otherwise("topic_found")
        matches = pl.concat(
            self.rows.lazy()
            .filter(which)
            .join(voices, left_on=given, right_on=found, coalesce=False)
            .filter(pl.col(name).is_null() | fit for name, fit in fits.items())
            .select(*self.rows.columns, "node", place=place)
            for which, given, found in joins
        )
        found = matches.unique(["row", "node", "place"]).sort("node", "row", "place").collect()
        return found.with_columns(unit=corpus.speakers["unit"].gather(found["node"]))

    def account_for(
        self, found: pl.DataFrame, what: str, context: Context, *, one_topic: bool
    ) -> None:
        """Say which rows matched, given each `row` and `place` that any batch found."""
        found = found.unique().join(self.rows, on="row").sort("row")
        is_post = pl.col("id").is_not_null()
        spread = found.filter(pl.col("place").count().over("row") > 1, is_post | one_topic)
        for row in spread[:1].to_dicts():
            place, column = ("conversation", "conversation_id") if row["id"] else ("topic", "topic")
            raise InputError(
                f"{self.path}: {row['id'] or row['speaker']!r} is in more than one {place}; "
                f"add a `{column}` or `unit` column that says which is meant"
            )
        lost = self.rows.join(found, on="row", how="anti", maintain_order="left")
        names = lost.select(pl.coalesce("id", "speaker")).to_series()
        shown = ", ".join(map(repr, names[:_SHOWN])) + (", ..." if lost.height > _SHOWN else "")
        counts = {
            f"{what} found in the input": self.rows.height - lost.height,
            f"{what} left out, as they match no post in the input ({shown})": lost.height,
        }
        # A prior and a labeler may read the same file.
        for message, count in counts.items():
            if message not in context.notes:
                context.note(message, count)


def places_found(matches: pl.DataFrame) -> pl.DataFrame:
    """What `StanceTable.account_for` needs of one batch's matches."""
    return matches.select("row", "place").unique(maintain_order=True)


def two_signs(table: pl.DataFrame) -> pl.Series:
    """+1 for each `stance` that is pro or its `unit`'s commonest, and -1 for con or the next."""
    stance = pl.col("stance")
    counted = table.with_columns(count=stance.count().over("unit", "stance").cast(pl.Int64))
    rank = pl.struct(-pl.col("count"), stance).rank("dense").over("unit")
    by_rank = rank.replace_strict({1: 1, 2: -1}, default=0, return_dtype=pl.Int8)
    is_polar = stance.is_in(["pro", "con"]).all().over("unit")
    sign = (
        pl.when(stance.is_null())
        .then(0)
        .when(is_polar)
        .then(stance_sign(stance))
        .otherwise(by_rank)
    )
    return counted.select(sign.cast(pl.Float64)).to_series()
