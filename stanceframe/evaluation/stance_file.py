"""A user's table of stances or scores, for speakers or posts: gold labels, or predictions."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from typing import Any, Self

import polars as pl
import xxhash

from stanceframe.errors import InputError
from stanceframe.ingest.stance_rows import plain_name, plain_spelling, read_stances

# A path, or a Polars or pandas data frame.
TableSource = str | PathLike[str] | pl.DataFrame | pl.LazyFrame | Any

_PLACES = ("conversation_id", "topic")
# From the narrowest. Where several rows fit a post, the narrowest holds.
_KEYS = ("id", *_PLACES, "speaker")


@dataclass(frozen=True, eq=False)
class StanceFile:
    # `source_row`, the `_KEYS`, and `value`: a stance or a score.
    rows: pl.DataFrame
    name: str

    @classmethod
    def read(cls, source: TableSource, role: str, *, scores: bool = False) -> Self:
        """Read `stance` or, if `scores` are allowed and the table has them, `score`."""
        name = str(source) if isinstance(source, str | PathLike) else f"the {role} data frame"
        return cls(read_stances(source, name, _PLACES, scores=scores), name)

    @cached_property
    def content_hash(self) -> str:
        return xxhash.xxh3_128_hexdigest(self.rows.write_ndjson().encode())

    def record(self) -> dict[str, str]:
        return {"name": self.name, "hash": self.content_hash}

    def match(self, posts: pl.DataFrame) -> tuple[pl.DataFrame, int]:
        """Add `value` to `posts`, and count the file's rows that fit none of them.

        A row with no `id` stands for a speaker with no post. A post with no topic takes the file's.
        """
        posts = posts.with_row_index("post")
        found = pl.concat(self._matches(posts))
        if found.is_empty() and posts.height:
            raise self._no_match()
        self._refuse_repeated_ids(found)
        best = found.filter(pl.col("rank") == pl.col("rank").max().over("post"))
        self._refuse_conflicts(best)
        best = best.sort("source_row").unique("post", keep="first").select("post", "topic", "value")
        posts = posts.join(best, on="post", how="left", maintain_order="left")
        posts = posts.with_columns(topic=pl.coalesce("topic", "topic_right"))
        return posts.drop("post", "topic_right"), self.rows.height - found["source_row"].n_unique()

    def _no_match(self) -> InputError:
        first = self.rows.row(0, named=True)
        said = ", ".join(f"{key} {first[key]!r}" for key in _KEYS if first[key] is not None)
        return InputError(
            f"no row of {self.name} fits a speaker or post that is scored; row "
            f"{first['source_row']} has {said}. Spell them as the input does"
        )

    def _matches(self, posts: pl.DataFrame) -> Iterator[pl.DataFrame]:
        """The posts that fit each row, joined once for each set of keys that rows fill in."""
        rows = self._as_in_input(posts).with_columns(pl.col(_KEYS).is_null().name.prefix("no_"))
        posts = posts.select("post", *_KEYS, conversation="conversation_id")
        for alike in rows.partition_by([f"no_{key}" for key in _KEYS]):
            keys = [key for key in _KEYS if alike[key][0] is not None]
            # Each key counts for more than all the wider ones.
            rank = sum(2**place for place, key in enumerate(reversed(_KEYS)) if key in keys)
            joins = [(posts, keys)]
            if "topic" in keys:
                # That a speaker debates a topic does not put all their threads in it.
                is_placed = pl.col("id").is_null() | (keys != ["topic", "speaker"])
                others = [key for key in keys if key != "topic"]
                joins.append((posts.filter(pl.col("topic").is_null(), is_placed), others))
            for candidates, on in joins:
                yield (
                    candidates.select("post", "conversation", *on)
                    .join(alike, on=on)
                    .select(
                        *("post", "conversation", "source_row", "id", "topic", "value"),
                        rank=pl.lit(rank, pl.UInt8),
                    )
                )

    def _as_in_input(self, posts: pl.DataFrame) -> pl.DataFrame:
        """The rows with the input's own speakers and topics, where only one can be meant."""
        rows = self.rows
        for key, spellings in (("speaker", ("speaker", "name")), ("topic", ("topic",))):
            strays = rows.select(key).drop_nulls().unique().join(posts, on=key, how="anti")
            if strays.height:
                known = pl.concat(
                    posts.select(plain=each, meant=key).unique() for each in spellings
                )
                known = (
                    known.with_columns(plain_name(pl.col("plain")))
                    .unique()
                    .unique("plain", keep="none")
                )
                found = strays.with_columns(plain=plain_name(pl.col(key))).join(known, on="plain")
                rows = rows.with_columns(pl.col(key).replace(found[key], found["meant"]))
        return rows

    def _refuse_repeated_ids(self, found: pl.DataFrame) -> None:
        is_repeated = pl.col("conversation").n_unique().over("source_row") > 1
        repeated = found.drop_nulls("id").filter(is_repeated).sort("source_row")
        for row in repeated.head(1).to_dicts():
            raise InputError(
                f"row {row['source_row']} of {self.name}: several conversations have a post "
                f"{row['id']!r}; add a `conversation_id` column that says which is meant"
            )

    def _refuse_conflicts(self, best: pl.DataFrame) -> None:
        value = plain_spelling(pl.col("value").cast(pl.String))
        clashes = best.filter(pl.col("post").is_duplicated()).filter(
            value.n_unique().over("post") > 1
        )
        if clashes.height:
            clash = clashes.filter(post=clashes["post"].min()).sort("source_row")
            one, other = clash.unique("value", keep="first", maintain_order=True)[:2].to_dicts()
            raise InputError(
                f"rows {one['source_row']} and {other['source_row']} of {self.name} give one "
                f"speaker or post both {one['value']!r} and {other['value']!r}; keep one, or add "
                "a `topic`, `conversation_id` or `id` column that tells them apart"
            )
