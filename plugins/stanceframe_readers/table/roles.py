"""Say which of a table's columns is which: by their names and, among rivals, by their values."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import polars as pl
import polars.selectors as cs

from stanceframe import InputError
from stanceframe_readers.table.aliases import (
    ALIASES,
    COMMENTS_OWN,
    PEOPLE,
    POST_NUMBERS,
    SPARE_SPEAKERS,
    SPEAKER_NAMES,
    is_account_id,
    key_of,
)
from stanceframe_readers.table.headers import FILE, NESTED_OPENS, NESTED_PARENT, NESTED_THREAD, ROW

NO_COLUMN = "none"
# The roles that hold people other than the post's own speaker.
OTHER_PEOPLE = ("reply_to_speaker", "parent_speaker", "quoted_speakers", "reposted_speaker")

_BOOKKEEPING = (ROW, FILE, NESTED_PARENT, NESTED_THREAD, NESTED_OPENS)
# Reddit's kinds before an id, and pandas' decimal after it.
_DECORATION = r"^t[13]_|\.0$"
_SHOWN_COLUMNS = 25
# One account may change its name, but not to so many in one thread.
_NAMES_OF_A_CROWD = 3
_FIRST_ROWS = 10_000


class MissingColumnError(InputError):
    """The table is not one of posts, links or pairs, as far as its names tell."""


@dataclass(frozen=True)
class Header:
    """A table, and the settings that give some of its columns their roles."""

    place: str
    table: pl.LazyFrame
    settings: Mapping[str, str] = field(default_factory=dict)
    # More names for some roles, which count only without the usual ones.
    last_resort: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @cached_property
    def names(self) -> list[str]:
        return [name for name in self.table.collect_schema() if name not in _BOOKKEEPING]

    @cached_property
    def _keys(self) -> dict[str, str]:
        """X gives `id_str` beside an `id` that JavaScript may have rounded."""
        twins = {name for name in self.names if f"{name}_str" in self.names}
        return {name: key_of(name.removesuffix("_str")) for name in self.names if name not in twins}

    def among(self, keys: Sequence[str]) -> list[str]:
        """The columns that go by these keys, in the keys' order."""
        present = sorted(set(self._keys.values()).intersection(keys), key=keys.index)
        return [name for key in present for name, own in self._keys.items() if own == key]

    def values(self, name: str) -> pl.Expr:
        """A column as text. `pl.col` would take a name such as `*` for a pattern."""
        column = cs.by_name(name).as_expr()
        is_plain = not self.table.collect_schema()[name].is_nested()
        return column.cast(pl.String) if is_plain else column.hash().cast(pl.String)

    def has(self, role: str) -> bool:
        return bool(self._named(role))

    def roles(
        self, roles: Iterable[str], required: Collection[str], advice: str = ""
    ) -> dict[str, str]:
        """The column for each role that has one. One error tells of all that are not clear."""
        found = {role: self.columns_for(role) for role in roles}
        missing = [role for role in required if not found[role]]
        unclear = {role: columns for role, columns in found.items() if columns[1:]}
        if not missing and not unclear:
            return {role: columns[0] for role, columns in found.items() if columns}
        faults = [
            f"{' or '.join(map(repr, columns))} could be the {role}"
            for role, columns in unclear.items()
        ]
        mend = "set " + " ".join(f"reader.{role}=COLUMN" for role in (*missing, *unclear))
        if not missing:
            raise InputError(f"{self.place}: {'; '.join(faults)}; {mend}")
        is_unknown = not any(found.values())
        faults = [
            f"{'is in an unknown layout, and ' * is_unknown}has no column for {', '.join(missing)}",
            *faults,
            self._listed(),
        ]
        raise MissingColumnError(f"{self.place} {'; '.join(faults)}; {mend}{advice}")

    def columns_for(self, role: str) -> list[str]:
        """The columns that could be `role`, which may be any name."""
        rivals = self._named(role)
        if role == "speaker" and role not in self.settings and self._commenters:
            return self._commenters
        if role == "id" and role not in self.settings and (numbers := self._numbers_named(rivals)):
            return rivals + numbers
        if len(rivals) < 2 or role in self.settings:
            return rivals
        if role == "id":
            rivals = self._most_answered(rivals)
        if role in ("speaker", "text"):
            rivals = self._varying(rivals)
        if exact := [name for name in rivals if self._keys[name] == key_of(role)]:
            rivals = exact if role != "id" or not self._is_answered(rivals[0]) else rivals
        elif role == "speaker":
            rivals = self._one_of_each_person(rivals)
        elif role in OTHER_PEOPLE:
            by_id = any(map(is_account_id, self.columns_for("speaker")))
            rivals = [name for name in rivals if is_account_id(name) == by_id] or rivals
            rivals = rivals[:1] if self._is_one_person(rivals) else rivals
        return self._different(rivals) if rivals[1:] and role != "timestamp" else rivals[:1]

    def name_beside(self, role: str, column: str) -> str | None:
        """The column of names to show for a column of account ids."""
        if (name := self.settings.get(f"{role}_name")) or not is_account_id(column):
            return name if name in self.names and name != column else None
        names = [name for name in self._by_alias(role) if not is_account_id(name)]
        names += self.among(SPEAKER_NAMES) if role == "speaker" else []
        return next(iter(self._varying(names) if role == "speaker" and names[1:] else names), None)

    def _named(self, role: str) -> list[str]:
        if (chosen := self.settings.get(role)) is None:
            return self._by_alias(role)
        found = [chosen] if chosen in self.names else self.among([key_of(chosen)])
        if not found and chosen != NO_COLUMN:
            raise MissingColumnError(
                f"{self.place} has no column {chosen!r}, which reader.{role} names; "
                + self._listed()
            )
        return found

    def _by_alias(self, role: str) -> list[str]:
        taken = {key_of(name) for other, name in self.settings.items() if other in ALIASES}
        tiers = [COMMENTS_OWN.get(role, []), *ALIASES.get(role, []), self.last_resort.get(role, [])]
        # Beside a comment's id, post_id is what the comments stand under.
        if self._has_comments:
            taken |= {"postid"} if role == "id" else set()
            tiers.append(["postid"] if role == "conversation_id" else [])
        found = [
            [name for name in self.among(keys) if self._keys[name] not in taken] for keys in tiers
        ]
        exact, own, others = self.among([key_of(role)]), found[0], next(filter(None, found), [])
        if exact and (role == "speaker" or role not in (*COMMENTS_OWN, "id")):
            return exact
        if exact and not own and (role == "timestamp" or not found[1]):
            return exact
        return own or list(dict.fromkeys(exact + others))

    @cached_property
    def _has_comments(self) -> bool:
        if self.among(["commentid"]):
            return True
        posts = self.among(["postid"]) if self.among(["id", "cid"]) else []
        return (
            bool(posts) and self._ask(self.values(posts[0]).drop_nulls().is_duplicated().any())[0]
        )

    @cached_property
    def _commenters(self) -> list[str]:
        """Another column of people, where the usual ones name one person in each thread."""
        usual = self._by_alias("speaker")
        spare = [name for name in self.among(SPARE_SPEAKERS) if name not in usual]
        if not usual or not spare:
            return []
        first = replace(self, table=self.table.head(_FIRST_ROWS))
        most = [
            self.values(name).drop_nulls().n_unique().over(self._threads).max().fill_null(0)
            for name in usual + spare
        ]
        # The first rows nearly always settle it.
        if any(max(each._ask(*most[: len(usual)])) > 1 for each in (first, self)):
            return []
        counts = zip(spare, self._ask(*most[len(usual) :]), strict=True)
        return [name for name, count in counts if count >= _NAMES_OF_A_CROWD][:1]

    @property
    def _threads(self) -> list[pl.Expr]:
        return [self.values(name) for name in self._named("conversation_id")[:1]] or [pl.lit(0)]

    def _most_answered(self, rivals: list[str]) -> list[str]:
        """The ids that the parents name, and that repeat least."""
        answers = self._ask(*map(self._answers, rivals))
        counts = self._ask(*(self.values(name).n_unique() for name in rivals))
        scores = list(zip(answers, counts, strict=True))
        return [name for name, score in zip(rivals, scores, strict=True) if score == max(scores)]

    def _numbers_named(self, ids: list[str]) -> list[str]:
        """Columns of numbers within a thread that fit the parents better than any of `ids`."""
        numbers = self.among(POST_NUMBERS)
        if not ids or not numbers or not self._named("reply_to"):
            return []
        counts = self._ask(
            *(self._is_parent_in(name).over(self._threads).sum() for name in ids + numbers)
        )
        found = zip(numbers, counts[len(ids) :], strict=True)
        return [name for name, count in found if count > max(counts[: len(ids)])]

    def _answers(self, name: str) -> pl.Expr:
        return self._is_parent_in(name).sum() if self._named("reply_to") else pl.lit(0)

    def _is_parent_in(self, name: str) -> pl.Expr:
        ids, parents = (
            self.values(each).str.replace_all(_DECORATION, "")
            for each in (name, self._named("reply_to")[0])
        )
        return parents.is_in(ids.implode())

    def _is_answered(self, name: str) -> bool:
        return bool(self._ask(self._answers(name))[0])

    def _varying(self, rivals: list[str]) -> list[str]:
        """A column that stays the same throughout each thread describes the submission."""
        varies = self._ask(
            *((self.values(name).n_unique().over(self._threads) > 1).any() for name in rivals)
        )
        return [name for name, found in zip(rivals, varies, strict=True) if found] or rivals

    def _one_of_each_person(self, rivals: list[str]) -> list[str]:
        """Names change and repeat, so an id is better, unless it is clearly someone else's."""
        counts = dict(
            zip(rivals, self._ask(*(self.values(each).n_unique() for each in rivals)), strict=True)
        )
        # `uid` may as well number the rows.
        [rows] = self._ask(pl.len())
        if min(counts.values()) < rows:
            rivals = [name for name in rivals if (self._keys[name], counts[name]) != ("uid", rows)]
        ids = [name for name in rivals if is_account_id(name)]
        if ids and 2 * max(counts[name] for name in ids) >= max(counts.values()):
            rivals = ids
        return rivals[:1] if self._is_one_person(rivals) else rivals

    def _is_one_person(self, rivals: list[str]) -> bool:
        """As are `author` and `author_name`, but not `author` and `user`."""
        keys = [self._keys[name] for name in rivals]
        words = {next((word for word in PEOPLE if word in key), None) for key in keys} - {None}
        return len(words) < 2 and len(set(keys)) == len(keys)

    def _different(self, rivals: list[str]) -> list[str]:
        """A copy of another column, or an empty one, is no rival."""
        first = self.values(rivals[0])
        filled = self._ask(*(self.values(name).is_not_null().any() for name in rivals))
        if not all(filled) and any(filled):
            return self._different(
                [name for name, full in zip(rivals, filled, strict=True) if full]
            )
        same = self._ask(*(self.values(name).eq_missing(first).all() for name in rivals))
        return rivals[:1] + [
            name for name, is_same in zip(rivals, same, strict=True) if not is_same
        ]

    def _ask(self, *questions: pl.Expr) -> tuple[Any, ...]:
        named = (question.alias(str(place)) for place, question in enumerate(questions))
        return self.table.select(named).collect().row(0)

    def _listed(self) -> str:
        shown = ", ".join(repr(name[:40]) for name in self.names[:_SHOWN_COLUMNS])
        more = f" and {len(self.names) - _SHOWN_COLUMNS} more" * bool(self.names[_SHOWN_COLUMNS:])
        return f"its columns are {shown or 'none'}{more}"
