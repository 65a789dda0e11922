"""Clean a reader's table of links: fold the kinds, check the weights and number the ends."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Self

import polars as pl

from stanceframe.data.corpus import POST_KINDS
from stanceframe.data.source import LINK_COLUMNS, Source
from stanceframe.errors import InputError
from stanceframe.ingest.numbering import number
from stanceframe.ingest.speakers import Roster
from stanceframe.text.missing import is_missing

ENDS = ("source", "target")

_SYNONYMS = {
    "repost": "reposts reposted retweet retweets retweeted rt share shares shared boost boosts "
    "boosted reblog reblogs reblogged",
    "like": "likes liked favorite favorites favorited favourite favourites favourited fav",
    "follow": "follows followed following",
    "reply": "replies replied reply_to replies_to replied_to in_reply_to",
    "quote": "quotes quoted quote_tweet quote_post",
    "mention": "mentions mentioned",
    "link": "links",
}
_KIND_OF = {word: kind for kind, words in _SYNONYMS.items() for word in words.split()}
_MOST_KINDS = 100


@dataclass(frozen=True, eq=False)
class LinkTable:
    """`source` and `target` are positions in `ends`, the speakers' names.

    `rows` also has `kind` and `count`, and the other `LINK_COLUMNS` where the input has them.
    """

    rows: pl.DataFrame
    ends: pl.Series

    def identified(self, roster: Roster, repairs: Counter[str]) -> Self:
        """With each speaker once in `ends`, in natural order, and without nobodies and bots."""
        if roster.changes.is_empty() and roster.bots.is_empty():
            return self
        names = pl.select(roster.identify(pl.lit(self.ends))).to_series()
        is_bot = names.is_in(roster.bots.implode()).fill_null(False)
        rows = self.rows
        for who, flags in (("an unknown speaker", names.is_null()), ("a bot", is_bot)):
            if flags.any():
                dropped = flags.gather(rows["source"]) | flags.gather(rows["target"])
                rows = _without(rows, dropped, f"links from or to {who}, left out", repairs)
        [positions], distinct = number(names.fill_null(""))
        rows = rows.with_columns(positions.gather(rows[end]).alias(end) for end in ENDS)
        return replace(self, rows=rows, ends=distinct)


def read_links(source: Source, every_kind: bool, repairs: Counter[str]) -> LinkTable | None:
    """The source's links, if it has any: all of them, or only the replies and quotes."""
    table = source.table if source.kind == "links" else source.links
    if table is None:
        return None
    schema = table.collect_schema()
    if missing := [end for end in ENDS if end not in schema]:
        raise InputError(f"the links have no column {' or '.join(missing)}")
    types = {name: kind for name, kind in LINK_COLUMNS.items() if name in schema}
    # Whole numbers are numbered far faster than text.
    if all(schema[end].is_integer() for end in ENDS) and schema["source"] == schema["target"]:
        types |= dict.fromkeys(ENDS, schema["source"])
    table = table.select(pl.col(name).cast(kind) for name, kind in types.items())
    rows = _with_counts(table.with_columns(kind=_kinds(table)).collect(), repairs)
    if not every_kind and source.kind != "links":
        rows = rows.filter(pl.col("kind").is_in(POST_KINDS)).cast({"kind": pl.Enum(POST_KINDS)})
    if rows["source"].has_nulls() or rows["target"].has_nulls():
        blank = rows["source"].is_null() | rows["target"].is_null()
        rows = _without(rows, blank, "links from or to an unknown speaker, left out", repairs)
    positions, ends = number(rows["source"], rows["target"])
    if ends.dtype.is_integer() and (ends < 0).any():
        # These must come in the order of their digits, as they would from a CSV file.
        [order], ends = number(ends.cast(pl.String))
        positions = [order.gather(each).alias(each.name) for each in positions]
    return LinkTable(_without_repeats(rows.with_columns(positions), repairs), ends.cast(pl.String))


def _with_counts(rows: pl.DataFrame, repairs: Counter[str]) -> pl.DataFrame:
    if "weight" not in rows.columns:
        return rows.with_columns(count=pl.lit(1, pl.Float32))
    rows = rows.with_columns(pl.col("weight").cast(pl.Float32).fill_nan(None))
    if rows["weight"].is_infinite().any():
        raise InputError("a link's weight is infinite or above 1e38; a weight is a count")
    is_zero = rows["weight"].eq_missing(0)
    rows = _without(rows, is_zero, "links of weight 0, left out", repairs)
    weight = pl.col("weight")
    if (rows["weight"] < 0).any():
        blank = rows["weight"].is_null()
        rows = _without(rows, blank, "links with no weight in a signed network, left out", repairs)
        signs = pl.Series(["negative", "positive"], dtype=_kind_type(["negative", "positive"]))
        rows = rows.with_columns(kind=signs.gather((rows["weight"] > 0).cast(pl.UInt32)))
    repairs["links with no weight, counted as 1"] += rows["weight"].null_count()
    return rows.with_columns(count=weight.abs().fill_null(1)).drop("weight")


def _kind_type(kinds: list[str]) -> pl.Enum:
    return pl.Enum([*POST_KINDS, *sorted(set(kinds) - set(POST_KINDS))])


def _kinds(table: pl.LazyFrame) -> pl.Expr:
    if "kind" not in table.collect_schema():
        return pl.lit("link", _kind_type(["link"]))
    written = table.select("kind").unique().collect().to_series()
    word = pl.col("kind").str.strip_chars().str.to_lowercase().str.replace_all(r"[\s-]+", "_")
    named = pl.when(is_missing(pl.col("kind"), any_case=True)).then(pl.lit("link")).otherwise(word)
    kinds = written.to_frame().select(named.replace(_KIND_OF)).to_series()
    if kinds.n_unique() > _MOST_KINDS:
        raise InputError(
            f"the links are of {kinds.n_unique():,} kinds, and the limit is {_MOST_KINDS}; "
            "the column `kind` should hold words such as repost, reply or mention"
        )
    kinds = kinds.cast(_kind_type(kinds.unique().to_list()))
    if kinds.n_unique() == 1:
        return pl.lit(kinds[0], kinds.dtype)
    return pl.col("kind").replace_strict(written, kinds, return_dtype=kinds.dtype)


def _without_repeats(rows: pl.DataFrame, repairs: Counter[str]) -> pl.DataFrame:
    """Pages of an export overlap. Only a link that has an id can be told from a second one."""
    if "post" not in rows.columns:
        return rows
    repeated = rows["post"].is_not_null() & ~rows.to_struct().is_first_distinct()
    return _without(rows, repeated, "repeated links counted once", repairs)


def _without(
    rows: pl.DataFrame, dropped: pl.Series, repair: str, repairs: Counter[str]
) -> pl.DataFrame:
    repairs[repair] += int(dropped.sum())
    return rows.filter(~dropped) if dropped.any() else rows
