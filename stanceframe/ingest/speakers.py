"""Say who each written name stands for: one person under one spelling, a bot, or nobody."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from stanceframe.text.missing import is_missing

# What platforms and exporters write in place of an account, as a whole name in any letter case.
_PLACEHOLDERS = (
    r"(?:deleted|removed|suspended|banned|unknown|anonymous|anonymi[sz]ed|redacted|guest|hidden)"
    r"(?:[ _-]?(?:user|account|author|member|name))?",
    r"(?:user|account|author)[ _-](?:deleted|removed|suspended|unknown|unavailable)",
    r"missing|unavailable|undefined|unregistered|former member|anonymous coward|anon|null",
    r"anonym|anonyme|an[oó]nim[oa]|аноним|гость|匿名(?:用户)?|已注销(?:用户)?|[账帐]号已注销",
)
_PLACEHOLDER = rf"^[\[(<]?(?:{'|'.join(_PLACEHOLDERS)})[\])>]?$"
_PREFIX = r"^(?:@|/?u/)"
# In shorter names, such as `a` and `A`, case is more likely to be meant.
_LEAST_FOR_CASE = 3
_NAME_COLUMNS = ("speaker", "reply_to_speaker")


def bare(name: pl.Expr) -> pl.Expr:
    return name.str.strip_chars().str.replace(_PREFIX, "")


def name_key(name: pl.Expr) -> pl.Expr:
    """What the spellings `Ann`, `@ann` and `u/ann` have in common."""
    return bare(name).str.to_lowercase()


def is_placeholder(name: pl.Expr) -> pl.Expr:
    return is_missing(bare(name)) | name_key(name).str.contains(_PLACEHOLDER)


@dataclass(frozen=True, eq=False)
class Roster:
    """What the whole input says about its speakers."""

    # The `written` names that stand for another `speaker`, or for nobody (null).
    changes: pl.DataFrame
    bots: pl.Series
    # `speaker` and `name`, for speakers who are known by an id.
    handles: pl.DataFrame

    def identify(self, name: pl.Expr) -> pl.Expr:
        if self.changes.is_empty():
            return name
        return name.replace(self.changes["written"], self.changes["speaker"])

    def applied(self, posts: pl.LazyFrame) -> pl.LazyFrame:
        """The posts with every name in them identified."""
        if self.changes.is_empty():
            return posts
        quoted = pl.element().struct.with_fields(self.identify(pl.field("speaker")))
        columns = {name: self.identify(pl.col(name)) for name in _NAME_COLUMNS}
        columns["quoted_speakers"] = pl.col("quoted_speakers").list.eval(
            self.identify(pl.element())
        )
        columns["quote_spans"] = pl.col("quote_spans").list.eval(quoted)
        present = posts.collect_schema()
        return posts.with_columns(each for name, each in columns.items() if name in present)


def written_names(posts: pl.LazyFrame) -> pl.DataFrame:
    """Each name as `written` anywhere in the posts, and the number of `posts` under it."""
    places = {
        "reply_to_speaker": pl.col("reply_to_speaker"),
        "quoted_speakers": pl.col("quoted_speakers").explode(),
        "quote_spans": pl.col("quote_spans").explode().struct["speaker"],
    }
    present = posts.collect_schema()
    found = [posts.group_by(written="speaker").agg(posts=pl.len())] + [
        posts.select(written=each.unique(), posts=pl.lit(0, pl.UInt32))
        for name, each in places.items()
        if name in present
    ]
    return pl.concat(found).drop_nulls("written").collect()


def make_roster(
    written: pl.DataFrame,
    names: pl.LazyFrame | None,
    bots: Sequence[str],
    keep: Sequence[str],
    repairs: Counter[str],
) -> Roster:
    """`written` is as `written_names` gives it. A name in `keep` is one person, as it is spelt."""
    handles = _handles(names)
    name, speaker = pl.col("written"), pl.col("speaker")
    words = written.filter(name.str.contains(r"\D|^$"), ~name.is_in(keep))
    words = words.with_columns(key=name_key(name))
    is_nobody = is_missing(bare(name)) | pl.col("key").str.contains(_PLACEHOLDER)
    is_nobody = words.select(is_nobody & ~bare(name).is_in(keep)).to_series()
    # An id that has a handle is an account, whatever it looks like.
    people = words.filter(~is_nobody, ~name.is_in(handles["speaker"].implode()))
    merged = _merged_spellings(people)
    respelt = merged.filter(bare(name) != bare(speaker))
    repairs["spellings of a name, such as Ann and ann, joined to another"] += respelt.height
    nobodies = words.filter(is_nobody).select("written", speaker=pl.lit(None, pl.String))
    changes = pl.concat([_by_handle(people, handles), merged, nobodies])
    roster = Roster(changes.unique("written", keep="first"), pl.Series(dtype=pl.String), handles)
    if not bots:
        return roster
    keys = pl.select(name_key(pl.lit(pl.Series(bots))).implode()).to_series()
    by_id = written.filter(name_key(name).is_in(keys)).select(speaker=roster.identify(name))
    by_handle = handles.filter(name_key(pl.col("name")).is_in(keys)).select(speaker)
    return Roster(roster.changes, pl.concat([by_id, by_handle])["speaker"].drop_nulls(), handles)


def _handles(names: pl.LazyFrame | None) -> pl.DataFrame:
    if names is None:
        return pl.DataFrame(schema={"speaker": pl.String, "name": pl.String})
    pairs = names.select(pl.col("speaker", "name").cast(pl.String)).drop_nulls().unique()
    # An account may have changed its name. Each still finds it, and the first is shown.
    return pairs.filter(~is_placeholder(pl.col("name"))).sort("speaker", "name").collect()


def _merged_spellings(people: pl.DataFrame) -> pl.DataFrame:
    """Spellings of one name give way to the one with the most posts."""
    if people["key"].hash().n_unique() == people.height:
        return people.clear().select("written", speaker="written")
    name, key = pl.col("written"), pl.col("key")
    keeps_case = pl.lit(_are_codes(people["written"])) | (key.str.len_chars() < _LEAST_FOR_CASE)
    twins = (
        people.filter(key.is_duplicated())
        .group_by("written", key=pl.when(keeps_case).then(bare(name)).otherwise(key))
        .agg(pl.col("posts").sum())
        .sort(pl.col("posts").cast(pl.Int64).neg(), name.str.len_bytes(), name)
    )
    return twins.select("written", speaker=name.first().over("key")).filter(
        name != pl.col("speaker")
    )


def _are_codes(names: pl.Series) -> bool:
    """Whether these are generated ids, such as `aZ3k`: mostly of one length, and of mixed case."""
    lengths = names.str.len_bytes()
    alike = names.filter(lengths == lengths.mode().min())
    mixed = alike.str.contains(r"^[\w+/=-]*[a-z0-9][A-Z][\w+/=-]*$")
    return 4 * len(alike) >= 3 * len(names) and 5 * int(mixed.sum()) >= len(alike)


def _by_handle(people: pl.DataFrame, handles: pl.DataFrame) -> pl.DataFrame:
    """Someone who is only named, by the handle of exactly one account, is that account."""
    owners = handles.select("speaker", key=name_key(pl.col("name"))).unique()
    owners = owners.filter(pl.col("key").is_unique())
    named = people.join(owners, on="key").filter(pl.col("posts").sum().over("key") == 0)
    return named.select("written", "speaker")
