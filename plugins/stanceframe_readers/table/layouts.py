"""Recognise the exports that layouts.toml describes, and bring their columns into shape."""

import tomllib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

import polars as pl

from stanceframe.toolkit import MISSING
from stanceframe_readers.table.aliases import key_of
from stanceframe_readers.table.headers import FILE, ROW
from stanceframe_readers.table.mail import with_senders
from stanceframe_readers.table.roles import NO_COLUMN, Header

# How exports say that there is no such post or account.
NO_ID = (*MISSING, "0", "-1", "root")
IS_BOT = "is_platform_bot"

_ENTITIES = {"&lt;": "<", "&gt;": ">", "&amp;": "&", "&quot;": '"', "&#39;": "'", "&nbsp;": " "}

Values = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class Layout:
    """layouts.toml explains the fields."""

    signature: Sequence[str] = ()
    columns: Values = field(default_factory=dict)
    keep: Values = field(default_factory=dict)
    skip: Values = field(default_factory=dict)
    bots: Values = field(default_factory=dict)
    nobody: str = ""
    tree: Sequence[str] = ()
    elsewhere: str = ""
    html: Sequence[str] = ()
    replace: Mapping[str, str] = field(default_factory=dict)
    markup: str = "common"
    reddit: bool = False
    mail: bool = False
    opens: bool = False
    opener: Values = field(default_factory=dict)

    def applied(self, header: Header, repairs: Counter[str]) -> Header:
        """The table's posts, with settings for the roles that the user's leave open."""
        if not self.signature:
            return header
        table = header.table
        if self.keep or self.skip:
            is_post = ~_matches(header, self.skip) & _matches(header, self.keep, not self.keep)
            repairs["notices and other rows that are no posts, left out"] += (
                table.filter(~is_post).select(pl.len()).collect().item()
            )
            table = table.filter(is_post)
        table = table.with_columns(
            _plain_text(header.values(each)) for each in _found(header, self.html)
        )
        if self.bots:
            table = table.with_columns(_matches(header, self.bots).alias(IS_BOT))
        settings: dict[str, str] = {}
        if self.mail:
            table, settings = with_senders(replace(header, table=table))
        for role, names in self.columns.items():
            if found := _found(header, names):
                settings[role] = " or ".join(found)
                if found[1:]:
                    values = first_given([header.values(name) for name in found])
                    table = table.with_columns(values.alias(settings[role]))
            elif role == "reply_to" or not names:
                settings[role] = NO_COLUMN
        elsewhere = _found(header, [self.elsewhere])
        if elsewhere and (parent := settings["reply_to"]) != NO_COLUMN:
            is_here = header.values(elsewhere[0]).is_null()
            table = table.with_columns(pl.when(is_here).then(parent).alias(parent))
        return replace(header, table=table, settings=settings | dict(header.settings))

    def openers(self, header: Header) -> pl.LazyFrame:
        """The opening posts that the rows repeat, each with its thread's id."""
        [thread] = header.columns_for("conversation_id")
        columns = {role: _found(header, names) for role, names in self.opener.items()}
        values = {role: header.values(found[0]) for role, found in columns.items() if found}
        origin = pl.col(f"^{ROW}$", f"^{FILE}$")
        table = header.table.select(origin, id=header.values(thread), **values)
        return table.unique("id", keep="first", maintain_order=True)


def layout_of(header: Header) -> Layout:
    fitting = (
        layout
        for layout in _layouts()
        if all(_found(header, names.split("|")) for names in layout.signature)
    )
    return next(fitting, Layout())


def first_given(columns: Sequence[pl.Expr]) -> pl.Expr:
    return pl.coalesce(*(pl.when(~each.is_in(NO_ID)).then(each) for each in columns), *columns)


@cache
def _layouts() -> list[Layout]:
    entries = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return [Layout(**entry) for entry in entries.values()]


def _found(header: Header, names: Sequence[str]) -> list[str]:
    return header.among([key_of(name) for name in names if name])


def _matches(header: Header, values: Values, otherwise: bool = False) -> pl.Expr:
    """Whether a row has one of the values. Python, R and JSON spell `true` differently."""
    tests = [
        header.values(column).str.to_lowercase().is_in([each.lower() for each in wanted])
        for name, wanted in values.items()
        for column in _found(header, [name])
    ]
    return pl.any_horizontal(tests).fill_null(False) if tests else pl.lit(otherwise)


def _plain_text(html: pl.Expr) -> pl.Expr:
    """The words, and the marks around quotes."""
    lines = html.str.replace_all(r"(?i)<br\s*/?>|</p>|</li>", "\n")
    words = lines.str.replace_all(r"(?i)(</?blockquote)[^>]*(>)|</?[a-z][^>]*>", "${1}${2}")
    return words.str.replace_many(_ENTITIES).str.strip_chars()
