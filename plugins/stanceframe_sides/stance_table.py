"""A user's table of stances or scores, and the speakers that its rows stand for."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import polars as pl

from stanceframe import Context, Corpus, InputError
from stanceframe.toolkit import is_missing, read_table, stance_sign

_WHO = ("speaker", "id")
_WHERE = ("unit", "topic", "conversation_id")
# What in the input each column may match. A speaker may be given by their handle.
_SPELLINGS = {name: [f"{name}_found"] for name in (*_WHO, *_WHERE)} | {
    "speaker": ["speaker_found", "name_found"]
}
_UNDECIDED = ("neutral", "unclear", "unknown")
_SHOWN = 3


@dataclass(frozen=True, eq=False)
class StanceTable:
    path: Path
    # `row`, who and where, and `score` or else `stance`: pro, con, or a name of the user's.
    rows: pl.DataFrame

    @classmethod
    def read(cls, path: Path, *, scores: bool = False) -> Self:
        table = read_table(path, (*_WHO, *_WHERE, "stance"), ["score"] * scores)
        value = "score" if "score" in table and table["score"].count() else "stance"
        if value not in table or not set(_WHO) & set(table.columns):
            raise InputError(
                f"{path} needs the columns {'`score` or ' * scores}`stance` and `speaker` "
                "(or a post's `id`); name them in its first row"
            )
        absent = {name: pl.lit(None, pl.String) for name in (*_WHO, *_WHERE) if name not in table}
        rows = table.with_columns(**absent).select(*_WHO, *_WHERE, value, row="source_row")
        rows = _with_plain_stances(rows) if value == "stance" else rows.drop_nulls(value)
        for row in rows.filter(pl.coalesce(_WHO).is_null())["row"][:1]:
            raise InputError(f"row {row} of {path} has a {value}, but no speaker and no id")
        if rows.is_empty():
            raise InputError(f"{path} gives no stance; write pro or con beside a few speakers")
        return cls(path, rows)

    @property
    def is_polar(self) -> bool:
        """Whether it speaks of pro and con, and not of sides by other names."""
        return "score" in self.rows or bool(self.rows["stance"].is_in(["pro", "con"]).all())

    def match(self, corpus: Corpus) -> pl.DataFrame:
        """Each row with each `node` that it stands for, and the `place` that it was found in."""
        speakers = corpus.speakers.select(
            "node",
            "speaker",
            "name",
            unit=corpus.units["name"].gather(corpus.speakers["unit"]),
            topic=corpus.units["topic"].gather(corpus.speakers["unit"]),
            wrote=pl.col("posts") > 0,
        )
        posts = corpus.posts.select("node", "id", "conversation_id", "topic").drop_nulls("node")
        posts = posts.with_columns(speakers.select("speaker", "name", "unit")[posts["node"]])
        voices = pl.concat([posts, speakers.filter(~pl.col("wrote"))], how="diagonal").lazy()
        voices = voices.select("node", pl.exclude("node").name.suffix("_found"))
        fits = [
            pl.col(name).is_null()
            | pl.any_horizontal(pl.col(name) == pl.col(each) for each in found)
            for name, found in _SPELLINGS.items()
        ]
        by_post = pl.col("id").is_not_null()
        place = pl.when(by_post).then("conversation_id_found").otherwise("topic_found")
        matches = pl.concat(
            self.rows.lazy()
            .filter(by_post if key == "id" else ~by_post)
            .join(voices, left_on=key, right_on=found, coalesce=False)
            .filter(fits)
            .select(*self.rows.columns, "node", place=place)
            for key in _WHO
            for found in _SPELLINGS[key]
        )
        return matches.unique(["row", "node", "place"]).sort("node", "row", "place").collect()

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


def _with_plain_stances(rows: pl.DataFrame) -> pl.DataFrame:
    """Drop the rows that the user has not labelled, or could not, and spell each stance one way."""
    stance = pl.col("stance")
    word = stance.str.to_lowercase()
    rows = rows.filter(~is_missing(stance, any_case=True), ~word.is_in(_UNDECIDED))
    # Beside -1, a 0 is neutral; beside 1 alone, it is the other side.
    is_zero, sign = word.is_in(["0", "0.0"]), stance_sign(stance)
    rows = rows.filter(~(is_zero & (sign == -1).any()))
    polar = (
        pl.when(is_zero)
        .then(-1)
        .otherwise(sign)
        .replace_strict({1: "pro", -1: "con"}, default=None)
    )
    return rows.with_columns(stance=pl.coalesce(polar, stance.first().over(word)))
