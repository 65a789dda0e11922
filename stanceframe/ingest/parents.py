"""Check that `reply_to` holds the ids of posts, and mend it where it holds something else."""

from collections import Counter
from collections.abc import Callable

import polars as pl

from stanceframe.errors import InputError
from stanceframe.ingest.arranging import NAMES_PARENT
from stanceframe.ingest.speakers import is_placeholder, name_key

_PROBE_SIZE = 50_000
# Of the distinct parents: up to this share are ids by chance, and a mend must explain this many.
_CHANCE = 0.05
_MOST = 0.5
_LEAST_PARENTS = 3
# The end of an id, after any chat's name or address: `2` in `townchat-2`.
_TAIL = r"[[:alnum:]]+$"
_ID = pl.col("id")


def probe_of(posts: pl.LazyFrame) -> pl.DataFrame:
    """Enough whole conversations to tell how the input's replies are linked."""
    present = posts.collect_schema()
    wanted = ("conversation_id", "id", "reply_to", "speaker", "reply_to_speaker")
    posts = posts.select(name for name in wanted if name in present)
    if "conversation_id" not in present:
        return posts.collect()
    step = posts.select(pl.len()).collect().item() // _PROBE_SIZE
    if step > 1:
        some = posts.filter(pl.col("conversation_id").hash() % step == 0).collect()
        if 2 * some.height >= _PROBE_SIZE:
            return some
    return posts.collect()


def mend_parents(
    posts: pl.LazyFrame, probe: pl.DataFrame, names: pl.LazyFrame | None, repairs: Counter[str]
) -> pl.LazyFrame | None:
    """The posts with a `reply_to` that matches, or None if it needs no mending.

    Parents that look like the ids are taken for absent posts, as in part of a dump.
    """
    replies = probe.filter(NAMES_PARENT)
    if "conversation_id" in probe.columns:
        replies = replies.filter(pl.col("reply_to").ne_missing(pl.col("conversation_id")))
    parent, ids = pl.col("reply_to"), probe["id"].implode()
    replies = replies.filter(parent.hash() % max(1, replies.height // _PROBE_SIZE) == 0)
    replies = replies.unique("reply_to", keep="any")

    def share(condition: pl.Expr) -> float:
        return float(replies.select(condition.mean()).item() or 0)

    if replies.is_empty() or share(parent.is_in(ids)) > _CHANCE:
        _refuse_parted(probe, replies)
        return None
    people = probe["speaker"]
    if names is not None:
        people = pl.concat([people, names.select(pl.col("name").cast(pl.String)).collect()["name"]])
    keys = pl.select(name_key(pl.lit(people)).implode()).to_series()
    is_name = name_key(parent).is_in(keys) | parent.str.starts_with("@")
    # A few numbers may equal speakers' ids by chance.
    is_clear = replies.height >= _LEAST_PARENTS or share(parent.str.contains(r"\D")) == 1
    with_prefix = pl.col("id").str.replace(_TAIL, "") + parent
    tails = probe["id"].str.extract(_TAIL, 0).implode()
    fits_ids = share(_shape(parent).is_in(pl.select(_shape(pl.lit(probe["id"])).implode())[:, 0]))

    if share(with_prefix.is_in(ids)) > _MOST:
        repair = "parents' ids given the prefix that the posts' ids have"
        mended = posts.with_columns(reply_to=pl.when(NAMES_PARENT).then(with_prefix))
    elif share(_unpadded(parent).is_in(probe.select(_unpadded(_ID).implode())[:, 0])) > _MOST:
        repair = "parents matched to ids that differ in case or in leading zeros"
        mended = _matched_by(_unpadded, posts)
    elif is_clear and share(is_name) > _MOST:
        repair, mended = "parents read as the names of speakers", _with_named_parents(posts)
    elif fits_ids < _MOST and share(_tail(parent).is_in(tails)) > _MOST:
        repair, mended = "parents matched by the ends of their ids", _matched_by(_tail, posts)
    else:
        if fits_ids < _MOST and replies.height >= _LEAST_PARENTS:
            _refuse_unmatched(probe, replies)
        return None
    repairs[repair] += posts.select(NAMES_PARENT.sum()).collect().item()
    return mended


def _shape(ids: pl.Expr) -> pl.Expr:
    """What the ids of one platform share: their punctuation, and whether they are numbers."""
    marks = ids.str.replace_all(r"[[:alnum:]._-]", "")
    return pl.when(ids.str.contains(r"^\d+$")).then(pl.lit("number")).otherwise(marks)


def _with_named_parents(posts: pl.LazyFrame) -> pl.LazyFrame:
    given = [name for name in ("reply_to_speaker",) if name in posts.collect_schema()]
    named = pl.coalesce(*given, pl.when(NAMES_PARENT).then("reply_to"))
    return posts.with_columns(reply_to_speaker=named, reply_to=pl.lit(None, pl.String))


def _tail(ids: pl.Expr) -> pl.Expr:
    return ids.str.extract(_TAIL, 0)


def _unpadded(ids: pl.Expr) -> pl.Expr:
    return ids.str.to_lowercase().str.strip_chars_start("0")


def _matched_by(key_of: Callable[[pl.Expr], pl.Expr], posts: pl.LazyFrame) -> pl.LazyFrame:
    within = [name for name in ("conversation_id",) if name in posts.collect_schema()]
    key = [*within, "_key"]
    ids = posts.select(*within, _key=key_of(_ID), _parent="id").unique()
    return (
        posts.with_columns(_key=key_of(pl.when(NAMES_PARENT).then("reply_to")))
        .join(ids.unique(key, keep="none"), on=key, how="left", maintain_order="left")
        .with_columns(reply_to=pl.coalesce("_parent", "reply_to"))
        .drop("_key", "_parent")
    )


def _refuse_parted(probe: pl.DataFrame, replies: pl.DataFrame) -> None:
    """The parents are there, but `conversation_id` parts nearly all from their replies."""
    if "conversation_id" not in probe.columns:
        return
    homes = probe.select(reply_to="id", home="conversation_id").unique()
    # An id that several conversations use says nothing.
    found = replies.join(homes.unique("reply_to", keep="none"), on="reply_to")
    together = (found["conversation_id"] == found["home"]).fill_null(True)
    is_most = found.height >= max(_LEAST_PARENTS, _MOST * replies.height)
    if is_most and together.sum() <= _CHANCE * found.height:
        raise InputError(
            "almost no parent is in the conversation of its reply; name the column of threads "
            "with reader.conversation_id=COLUMN, or set reader.conversation_id=none to find them "
            "from the replies"
        )


def _refuse_unmatched(probe: pl.DataFrame, replies: pl.DataFrame) -> None:
    """Replies that also name the speaker answered make the right links all the same."""
    if "reply_to_speaker" in replies.columns and replies["reply_to_speaker"].count():
        return
    parent, post = str(replies["reply_to"].min()), str(probe["id"].min())
    is_text = replies.select(pl.col("reply_to").str.contains(r"\S\s+\S").mean()).item() > _MOST
    raise InputError(
        f"almost no parent matches an id: the column for reply_to holds "
        f"{'text' if is_text else 'values'} such as {parent[:40]!r}, and ids look like "
        f"{post[:40]!r}; name the right columns with reader.reply_to=COLUMN and reader.id=COLUMN, "
        "or export the parents' ids"
    )


def without_strangers(
    posts: pl.LazyFrame, probe: pl.DataFrame, repairs: Counter[str]
) -> pl.LazyFrame:
    """Ids in `reply_to_speaker` beside names in `speaker`, or the reverse, make each person two."""
    if "reply_to_speaker" not in probe.columns:
        return posts
    answered = pl.col("reply_to_speaker")
    named = probe.filter(~is_placeholder(answered))
    numeric = named.select(pl.col("speaker", "reply_to_speaker").str.contains(r"^\d+$").mean())
    low, high = sorted(numeric.fill_null(_MOST).row(0))
    is_known = answered.is_in(probe["speaker"].implode())
    if low >= _MOST or high < 1 or named.select(is_known.any()).item():
        return posts
    if not named.select(NAMES_PARENT.any()).item():
        raise InputError(
            "the speakers and those whom they answer are given in different ways, one by number "
            "and one by name; choose matching columns with reader.speaker=COLUMN and "
            "reader.reply_to_speaker=COLUMN"
        )
    repair = "speakers answered left unread, as only they or only the authors are given by number"
    repairs[repair] += posts.select(answered.count()).collect().item()
    return posts.drop("reply_to_speaker")


def has_two_levels(probe: pl.DataFrame) -> bool:
    """Whether replies gather under comments, and go no deeper than two levels below an opener."""
    # Some exports give a top comment its own id as its parent.
    deeper = replies = probe.filter(NAMES_PARENT, pl.col("reply_to") != _ID)
    for _ in range(2):
        answered = deeper.select("conversation_id", reply_to="id")
        deeper = replies.join(answered, on=["conversation_id", "reply_to"], how="semi")
    has_siblings = replies.select("conversation_id", "reply_to").is_duplicated().any()
    return has_siblings and deeper.is_empty()
