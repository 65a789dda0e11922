"""Set apart what a table of posts says about people: their names, and whom they repost."""

from collections import Counter

import polars as pl

from stanceframe.toolkit import is_missing
from stanceframe_readers.table.layouts import IS_BOT, NO_ID

NAMED_ROLES = ("speaker", "reply_to_speaker", "reposted_speaker")
NOTHING = pl.lit(None, pl.String)


def with_account_ids(table: pl.LazyFrame, nobody: str) -> pl.LazyFrame:
    """Guests have no id, or all the same one, and so go by their names."""
    speaker, name = pl.col("speaker"), pl.col("speaker_name")
    shared = table.filter(speaker.is_in(NO_ID)).group_by("speaker").agg(name.n_unique())
    guests = shared.filter(name > 1).collect()["speaker"].implode()
    chosen = pl.when(is_missing(speaker) | speaker.is_in(guests)).then(name).otherwise(speaker)
    return table.with_columns(speaker=pl.when(name.ne_missing(nobody)).then(chosen))


def names_in(table: pl.LazyFrame) -> pl.LazyFrame | None:
    schema = table.collect_schema()
    pairs = [
        table.select(speaker=role, name=f"{role}_name").unique()
        for role in NAMED_ROLES
        if f"{role}_name" in schema
    ]
    if not pairs:
        return None
    speaker, name = pl.col("speaker"), pl.col("name")
    names = pl.concat(pairs).filter(~is_missing(speaker), ~is_missing(name), speaker != name)
    return names.unique().sort(pl.all()).collect().lazy()


def id_for_name(person: pl.Expr, names: pl.LazyFrame) -> pl.Expr:
    """An opening post or a repost may give only the name of someone known elsewhere by an id."""
    clear = names.unique("name", keep="none").collect()
    return person.replace(clear["name"], clear["speaker"])


def bots_in(table: pl.LazyFrame) -> tuple[str, ...]:
    if IS_BOT not in table.collect_schema():
        return ()
    bots = table.filter(IS_BOT).select(pl.col("speaker").drop_nulls().unique().sort())
    return tuple(bots.collect().to_series())


def split_reposts(
    table: pl.LazyFrame, is_from_x: bool, repairs: Counter[str]
) -> tuple[pl.LazyFrame, pl.LazyFrame | None]:
    """The posts without the reposts, and those as links. One that is answered stays, wordless."""
    schema = table.collect_schema()
    if not is_from_x and "reposted_post" not in schema and "reposted_speaker" not in schema:
        return table, None

    def given(role: str) -> pl.Expr:
        return pl.when(~pl.col(role).is_in(NO_ID)).then(role) if role in schema else NOTHING

    post, account = given("reposted_post"), given("reposted_speaker")
    handle = given("text").str.extract(r"^RT @(\w+):") if is_from_x else NOTHING
    # A channel forwards its own posts to its discussion group.
    is_repost = pl.coalesce(post, account, handle).is_not_null() & account.ne_missing(
        pl.col("speaker")
    )
    is_repost &= (account != given("speaker_name")).fill_null(True)
    originals = table.select(target_post="id", author="speaker", thread=given("conversation_id"))
    links = (
        table.filter(is_repost)
        .select(
            pl.col("^(topic|timestamp)$"),
            source="speaker",
            post="id",
            target_post=post,
            account=account,
            handle=handle,
            own_thread=given("conversation_id"),
        )
        .join(originals.unique("target_post"), on="target_post", how="left", maintain_order="left")
        .select(
            pl.col("^(topic|timestamp|source|post|target_post)$"),
            target=pl.coalesce("account", "author", "handle"),
            kind=pl.lit("repost"),
            # X makes each repost a conversation of its own.
            conversation_id=pl.coalesce(
                "thread", pl.when(pl.col("own_thread") != pl.col("post")).then("own_thread")
            ),
        )
        .collect()
    )
    if links.is_empty():
        return table, None
    repairs["reposts of an account that the table does not name"] += links["target"].null_count()
    answered = table.select(pl.col("reply_to").unique()).collect().to_series()
    table = table.filter(~is_repost | pl.col("id").is_in(answered.implode()))
    table = table.with_columns(pl.when(~is_repost).then(pl.col("^text$")).name.keep())
    unknown = [name for name in ["conversation_id"] if name not in schema]
    return table, links.drop_nulls("target").drop(unknown).lazy()
