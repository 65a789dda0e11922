"""Number the speakers, and find who replied to and who quoted whom."""

from collections import Counter

import numpy as np
import polars as pl

from stanceframe.data.corpus import POST_KINDS
from stanceframe.ingest.arranging import find_posts
from stanceframe.ingest.numbering import number_rows

_MENTION = pl.Schema(
    {"post": pl.UInt32, "target_post": pl.UInt32, "named": pl.String, "offset": pl.UInt32}
)


def link(
    posts: pl.DataFrame, bots: pl.Series, others: pl.DataFrame, repairs: Counter[str]
) -> tuple[pl.Series, pl.DataFrame, pl.DataFrame]:
    """Number the authors, those whom they name, and `others` (a `unit` and a `speaker` each).

    Return the node of each post and then of each of `others`, the speakers, and the posts' links.
    """
    is_bot = posts["speaker"].is_in(bots.implode()).fill_null(False)
    repairs["posts by unknown speakers, which make no edge"] += posts["speaker"].null_count()
    repairs["posts by bots, which make no edge"] += int(is_bot.sum())

    parent, named = pl.col("parent"), pl.col("reply_to_speaker")
    if "addressee" in posts.columns:
        parent = pl.when(pl.col("addressee").is_null()).then(parent)
        named = pl.coalesce("addressee", named)
    replies = posts.select("post", target_post=parent, named=named, offset=None).cast(_MENTION)
    mentions = pl.concat(
        [
            replies.with_columns(kind=pl.lit("reply", pl.Enum(POST_KINDS))),
            _quotes(posts, repairs).with_columns(kind=pl.lit("quote", pl.Enum(POST_KINDS))),
        ]
    )
    mentions = mentions.with_columns(
        unit=posts["unit"].gather(mentions["post"]),
        speaker=posts["speaker"].gather(mentions["target_post"]).fill_null(mentions["named"]),
    ).filter(~pl.col("speaker").is_in(bots.implode()))

    # Someone who is only named, or who wrote in another unit, is a speaker with no posts.
    at_home = posts["unit"].gather(mentions["target_post"]).eq_missing(mentions["unit"])
    at_home &= posts["speaker"].gather(mentions["target_post"]).is_not_null()
    visitors = mentions.filter(~at_home)
    voices = posts.select("unit", speaker=pl.when(~is_bot).then("speaker"), wrote=True)
    silent = [each.select("unit", "speaker", wrote=False) for each in (others, visitors)]
    voices = pl.concat([voices, *silent])
    speakers, nodes = _number_speakers(voices)

    own_nodes = nodes[: posts.height].alias("node")
    targets = own_nodes.gather(mentions["target_post"])
    targets.scatter((~at_home).arg_true(), nodes[posts.height + others.height :])
    links = mentions.select(
        "post",
        "target_post",
        source=own_nodes.gather(mentions["post"]),
        target=targets,
        kind="kind",
        count=pl.lit(1, pl.Float32),
        thread=posts["thread"].gather(mentions["post"]),
        timestamp=posts["timestamp"].gather(mentions["post"]),
        offset="offset",
    )
    links = links.filter(pl.col("source") != pl.col("target"))
    links = links.sort("post", maintain_order=True)
    return nodes[: posts.height + others.height], speakers, links


def _number_speakers(voices: pl.DataFrame) -> tuple[pl.DataFrame, pl.Series]:
    codes, firsts = number_rows(voices.select("unit", "speaker"))
    posts = np.bincount(codes.filter(voices["wrote"]).to_numpy(), minlength=len(firsts))
    found = voices[firsts].select("unit", "speaker", posts=pl.Series(posts, dtype=pl.UInt32))
    speakers = found.with_row_index("code").drop_nulls("speaker").sort("unit", maintain_order=True)
    speakers = speakers.with_row_index("node")
    nodes = pl.repeat(None, len(firsts), dtype=pl.UInt32, eager=True)
    nodes.scatter(speakers["code"], speakers["node"])
    return speakers.drop("code"), nodes.gather(codes).alias("node")


def _quotes(posts: pl.DataFrame, repairs: Counter[str]) -> pl.DataFrame:
    def each(column: str) -> pl.DataFrame:
        return posts.select("post", "thread", column).explode(column).drop_nulls(column)

    found = [_MENTION.to_frame()]
    if "quote_spans" in posts.columns:
        span = pl.col("quote_spans").struct
        spans = each("quote_spans").with_columns(
            id=span["post"], named=span["speaker"], offset=span["offset"]
        )
        found.append(_resolved(posts, spans))
    if "quotes" in posts.columns:
        listed = each("quotes").with_columns(id="quotes", named=None, offset=None)
        found.append(_resolved(posts, listed))
    quotes = pl.concat(found)
    lost = quotes["target_post"].is_null() & quotes["named"].is_null()
    repairs["quotes of a post that is not in the conversation"] += int(lost.sum())
    if "quoted_speakers" not in posts.columns:
        return quotes
    # A table may name a quoted speaker as well as their post; that is one quote.
    counted = quotes.select("post", named=posts["speaker"].gather(quotes["target_post"]))
    named = each("quoted_speakers").select(
        "post", target_post=None, named="quoted_speakers", offset=None
    )
    others = named.cast(_MENTION).join(
        counted, on=counted.columns, how="anti", maintain_order="left"
    )
    return pl.concat([quotes, others])


def _resolved(posts: pl.DataFrame, quotes: pl.DataFrame) -> pl.DataFrame:
    quotes = quotes.cast({"named": pl.String}).filter(pl.coalesce("id", "named").is_not_null())
    return quotes.select(
        "post", target_post=find_posts(posts, quotes), named="named", offset="offset"
    ).cast(_MENTION)
