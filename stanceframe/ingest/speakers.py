"""Say who each written name stands for: one person under one spelling, a bot, or nobody."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import polars as pl

from stanceframe.ingest.dataset import Dataset
from stanceframe.text.missing import MISSING, is_missing

# What platforms and exporters write in place of an account, as a whole name in any letter case.
_PLACEHOLDERS = (
    r"(?:deleted|removed|suspended|banned|unknown|anonymous|anonymi[sz]ed|redacted|guest|hidden)"
    r"(?:[ _-]?(?:user|account|author|member|participant|name))?",
    r"(?:user|account|author)[ _-](?:deleted|removed|suspended|unknown|unavailable)",
    r"missing|unavailable|undefined|unregistered|former member|anonymous coward|anon|null|none",
    r"no[ _-](?:author|name|user)|not available|(?:facebook|instagram|a google) user",
    r"anonym|anonyme|an[oó]nim[oa]|аноним|гость|匿名(?:用户)?|已注销(?:用户)?|[账帐]号已注销",
)
_PLACEHOLDER = rf"^[\[(<]?(?:{'|'.join(_PLACEHOLDERS)})[\])>]?$"
_PLAIN = r"^[a-z0-9][a-z0-9_.:-]*$"
_PLAIN_PLACEHOLDER = rf"{_PLACEHOLDER}|^(?:{'|'.join(map(pl.escape_regex, MISSING))})$"
_PREFIX = r"^(?:@|/?u/)"
# In shorter names, such as `a` and `A`, case is more likely to be meant.
_LEAST_FOR_CASE = 3
_LEAST_CODES = 20
_NAME_COLUMNS = ("speaker", "reply_to_speaker")


def bare(name: pl.Expr) -> pl.Expr:
    return name.str.strip_chars().str.replace(_PREFIX, "")


def name_key(name: pl.Expr) -> pl.Expr:
    """What the spellings `Ann`, `@ann` and `u/ann` have in common."""
    return bare(name).str.to_lowercase()


def is_placeholder(name: pl.Expr) -> pl.Expr:
    """Whether a name, such as `[deleted]` or `Anonymous`, stands for an unknown speaker."""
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


def _written_names(posts: pl.LazyFrame, others: pl.Series, wanted: pl.Expr) -> pl.DataFrame:
    """Each `wanted` name as `written` in the posts or in `others`, with its number of `posts`."""
    places = {
        "reply_to_speaker": pl.col("reply_to_speaker"),
        "quoted_speakers": pl.col("quoted_speakers").explode(),
        "quote_spans": pl.col("quote_spans").explode().struct["speaker"],
    }
    present = posts.collect_schema()
    named = [posts.select(written=each) for name, each in places.items() if name in present]
    named = [each.filter(wanted).unique() for each in named]
    named.append(others.to_frame("written").lazy().filter(wanted))
    authors = posts.select(written="speaker").filter(wanted).group_by("written")
    silent = pl.concat(named).with_columns(posts=pl.lit(0, pl.UInt32))
    return pl.concat([authors.agg(posts=pl.len()), silent]).collect()


def make_roster(
    posts: pl.LazyFrame, others: pl.Series, dataset: Dataset, repairs: Counter[str]
) -> Roster:
    """`others` are more names, such as the ends of links."""
    handles, keep = _handles(dataset.source.names), dataset.keep
    name, speaker = pl.col("written"), pl.col("speaker")
    # Most names are their own key, and matter only if a name that is not has the same key.
    is_plain = name.str.contains(_PLAIN) & ~name.str.contains(_PLAIN_PLACEHOLDER)
    written = _written_names(posts, others, ~is_plain)
    keys = pl.concat([written["written"], handles["name"]]).to_frame("key")
    if keys.height:
        is_twin = name.is_in(keys.select(name_key(pl.col("key")).implode()).to_series())
        written = pl.concat([written, _written_names(posts, others, is_plain & is_twin)])

    words = written.filter(~name.is_in(keep)).with_columns(key=name_key(name))
    is_nobody = words.select(is_placeholder(name) & ~bare(name).is_in(keep)).to_series()
    # An id that has a handle is an account, whatever it looks like.
    people = words.filter(~is_nobody, ~name.is_in(handles["speaker"].implode()))
    merged = _merged_spellings(people)
    respelt = merged.filter(bare(name) != bare(speaker))
    repairs["spellings of a name, such as Ann and ann, joined to another"] += respelt.height
    nobodies = words.filter(is_nobody).select("written", speaker=pl.lit(None, pl.String))
    shared = _shared_accounts(dataset.source.names, keep)
    changes = pl.concat([*shared, _by_handle(people, handles), merged, nobodies])
    roster = Roster(changes.unique("written", keep="first"), pl.Series(dtype=pl.String), handles)
    return replace(roster, bots=_bots(dataset.bots, written, roster))


def _bots(names: Sequence[str], written: pl.DataFrame, roster: Roster) -> pl.Series:
    """The speakers whose id or handle is one of `names`, in any spelling."""
    name = pl.col("written")
    keys = pl.select(written=name_key(pl.lit(pl.Series(names, dtype=pl.String))))
    is_bot = name_key(name).is_in(keys["written"].implode())
    spellings = pl.concat([keys, written.select(name).filter(is_bot)])
    by_handle = roster.handles.rename({"name": "written"}).filter(is_bot)["speaker"]
    return pl.concat([spellings.select(roster.identify(name)).to_series(), by_handle]).drop_nulls()


def _handles(names: pl.LazyFrame | None) -> pl.DataFrame:
    if names is None:
        return pl.DataFrame(schema={"speaker": pl.String, "name": pl.String})
    pairs = names.select(pl.col("speaker", "name").cast(pl.String)).drop_nulls().unique()
    # An account may have changed its name. Each still finds it, and the first is shown.
    return pairs.filter(~is_placeholder(pl.col("name"))).sort("speaker", "name").collect()


def _shared_accounts(names: pl.LazyFrame | None, keep: Sequence[str]) -> list[pl.DataFrame]:
    """Discord gives all deleted accounts one id. Several ids with such a name are people."""
    if names is None:
        return []
    pairs = names.select(written=pl.col("speaker").cast(pl.String), name="name").unique()
    name = pl.col("name").cast(pl.String)
    unnamed = pairs.filter(name_key(name).str.contains(_PLACEHOLDER), ~name.is_in(keep))
    alone = unnamed.filter(name.is_unique(), ~pl.col("written").is_in(keep))
    return [alone.select("written", speaker=pl.lit(None, pl.String)).collect()]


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
    return 4 * len(alike) >= 3 * len(names) and int(mixed.sum()) >= _LEAST_CODES


def _by_handle(people: pl.DataFrame, handles: pl.DataFrame) -> pl.DataFrame:
    """Someone who is only named, by the handle of exactly one account, is that account."""
    owners = handles.select("speaker", key=name_key(pl.col("name"))).unique()
    owners = owners.filter(pl.col("key").is_unique())
    named = people.join(owners, on="key").filter(pl.col("posts").sum().over("key") == 0)
    return named.select("written", "speaker")
