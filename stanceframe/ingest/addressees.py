"""Find whom a reply answers where the platform files every reply under the top comment."""

from collections import Counter

import polars as pl

from stanceframe.ingest.speakers import name_key

# What stands before the name: `@`, Weibo's "reply to", Slack's `<@`, old YouTube's `+` or VK's
# `[id`. Before that may come tags, or the apostrophe that keeps a spreadsheet from computing it.
_LEAD = (
    r"^(?:[\s\p{Cf}']|<[a-z][^>]*>)*"
    r"(?:(?:回复|回覆)\s*@?|(?i:reply(?:ing)? to )?[@\x{FF20}]+|<@!?|\+|\[id)"
)
_LONGEST_NAME = 64
# More of a name, as in `@anna` or `@ann.b` after `@ann`. These scripts put no space after one.
_NAME_GOES_ON = r"^[.-]?[\w--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]]"
# After its doubled `@`, YouTube may run the words straight on from the name.
_RUNS_ON = r"^[\s\p{Cf}']*@@"
_SHORTEST_RUN_ON = 6
# Replies to one post, which may be absent.
_SIBLINGS = ("thread", "reply_to")


def with_addressees(
    posts: pl.DataFrame, handles: pl.DataFrame, repairs: Counter[str]
) -> pl.DataFrame:
    """A reply that names the author of a sibling answers that speaker's last one before it.

    The name starts the text or is in `reply_to_speaker`. Where the speaker has no such post,
    the reply keeps its parent and gains an `addressee`. `posts` is in order of time.
    """
    is_reply = pl.col("parent").is_not_null() | pl.col("orphan")
    is_nested = is_reply.gather(pl.col("parent")).fill_null(False)
    listed = pl.col("reply_to_speaker")
    above = pl.when("orphan").then(listed).otherwise(pl.col("speaker").gather(pl.col("parent")))
    replies = (
        posts.with_columns(above=above, is_nested=is_nested)
        .filter(is_reply & pl.col("reply_to").is_not_null())
        # Where comments answer an opening post, a name in a comment only draws someone's notice.
        .filter(pl.col("is_nested") == pl.col("is_nested").any().over("thread"))
    )
    authors = replies.select(*_SIBLINGS, addressee="speaker", sibling="post").drop_nulls()
    in_text = _named_in_text(replies, authors, handles)
    given = pl.when(listed != pl.col("above")).then(listed)
    named = (
        replies.join(in_text, on="post", how="left", maintain_order="left")
        .select("post", *_SIBLINGS, "speaker", "above", addressee=pl.coalesce(given, "addressee"))
        .filter(pl.col("addressee") != pl.col("speaker"))
    )
    # On X every reply starts with its parent's author. That alone says nothing new.
    is_other = pl.col("addressee") != pl.col("above")
    named = named.filter(is_other.fill_null(True).any().over(_SIBLINGS))
    found = named.join_asof(
        authors,
        left_on="post",
        right_on="sibling",
        by=[*_SIBLINGS, "addressee"],
        check_sortedness=False,
    )
    moved = found.drop_nulls("sibling")
    loose = found.filter(pl.col("sibling").is_null(), is_other.fill_null(True))
    repairs["replies linked to the speaker whom they name, not to the top comment"] += (
        moved.height + loose.height
    )
    addressees = pl.repeat(None, posts.height, dtype=pl.String, eager=True)
    return posts.with_columns(
        parent=posts["parent"].clone().scatter(moved["post"], moved["sibling"]),
        addressee=addressees.scatter(loose["post"], loose["addressee"]),
    )


def _named_in_text(
    replies: pl.DataFrame, authors: pl.DataFrame, handles: pl.DataFrame
) -> pl.DataFrame:
    """Each `post` that starts with the name of a sibling's author, and that `addressee`."""
    text = pl.col("text") if "text" in replies.columns else pl.lit(None, pl.String)
    opening = text.str.extract(rf"{_LEAD}(.{{1,{_LONGEST_NAME + 2}}})").str.to_lowercase()
    calls = replies.select("post", *_SIBLINGS, opening=opening, runs_on=text.str.contains(_RUNS_ON))
    calls = calls.drop_nulls()
    people = authors.join(calls, on=_SIBLINGS, how="semi").drop("sibling").unique()
    by_handle = people.join(handles, left_on="addressee", right_on="speaker")
    names = pl.concat([people.with_columns(name="addressee"), by_handle])
    names = names.with_columns(name=name_key(pl.col("name"))).unique()
    # Two siblings may share a display name, which then names neither.
    names = names.unique([*_SIBLINGS, "name"], keep="none")
    found = [replies.clear().select("post", addressee="speaker")]
    # A name may hold spaces, so it cannot be cut out. The longest that fits is meant.
    for length in names["name"].str.len_chars().unique().sort(descending=True):
        rest = pl.col("opening").str.slice(length)
        runs_on = pl.col("runs_on") & rest.str.contains(r"^\p{L}") & (length >= _SHORTEST_RUN_ON)
        whole = calls.filter(runs_on | ~rest.str.contains(_NAME_GOES_ON))
        cut = whole.with_columns(name=pl.col("opening").str.head(length))
        found.append(cut.join(names, on=[*_SIBLINGS, "name"]).select("post", "addressee"))
    return pl.concat(found).unique("post", keep="first")
