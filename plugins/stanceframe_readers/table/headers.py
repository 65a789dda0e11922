"""Find a table's header, and say which column is which."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import product

from stanceframe import InputError

# A header is looked for in this many rows, below any title and export details.
HEADER_ROWS = 30
ROW = "source_row"
NO_COLUMN = "none"

_POSTS = ["post", "comment", "message", "msg", "tweet", "status", "utterance"]
_PEOPLE = ["speaker", "author", "user", "poster", "commenter", "account", "sender"]
_PARENT = ["parent", "replyto", "inreplyto", "repliedto", "replyingto"]
_THREADS = ["conversation", "thread", "discussion", "debate", "submission"]


def _joined(*parts: Iterable[str]) -> list[str]:
    return ["".join(words) for words in product(*parts)]


def _either_way(one: list[str], other: list[str]) -> list[str]:
    return _joined(one, other) + _joined(other, one)


def _ends(*marks: str) -> list[str]:
    return _joined(["node", "vertex", "user", "speaker"], marks)


_SOURCES, _TARGETS = ["src", "source"], ["dst", "tgt", "target", "receiver"]
_NODES = ["id", "node", "nodeid", "user", "userid", "name", "speaker", "author", "account"]
_IDS = ["id", *_joined(_POSTS, ["id"])]
_SPEAKERS = [*_joined(_PEOPLE, ["", "name", "id", "handle"]), "screenname", "handle"]
_TEXTS = ["text", "body", "content", "message", "comment", "fulltext"]
_TEXTS += _joined(_POSTS, ["text", "body", "content"])

# For each role, the other names that it goes by, then names that count only without those.
_NAMES: dict[str, tuple[list[str], list[str]]] = {
    "id": (_IDS + _either_way(_IDS, ["child"]), ["replyid", "pairid"]),
    "speaker": (
        _SPEAKERS + _either_way(_SPEAKERS, ["child"]),
        ["name", "from", "by", "displayname", "authordisplayname"],
    ),
    "reply_to": (
        _PARENT + _either_way(_IDS, _PARENT) + _joined(["parent"], _POSTS),
        ["referencedtweetsrepliedtoid"],
    ),
    "conversation_id": (
        _joined(_THREADS, ["", "id"]),
        ["linkid", "topicid", "rootid", "convid", "videoid"],
    ),
    "text": (
        _TEXTS + _either_way(_TEXTS, ["child", "reply"]),
        ["reply", "child", "response", "textoriginal"],
    ),
    "timestamp": (
        ["datetime", "created", "createdat", "createdutc", "creationdate", "postedat"],
        ["date", "time", "posted", "publishedat"],
    ),
    "topic": ([], []),
    "quotes": (["quotedids", "quoteids", "quotedposts", *_joined(["quoted"], _IDS)], []),
    "reply_to_speaker": (_either_way(_SPEAKERS, _PARENT), []),
    "quoted_speakers": (_joined(["quoted"], _SPEAKERS, ["", "s"]), []),
    "stance": (["goldstance", "stancelabel"], []),
    "relation": (["goldrelation", "relationlabel"], []),
    "parent_text": (_either_way(_TEXTS, ["parent"]), []),
    "parent_speaker": (_either_way(_SPEAKERS, _PARENT), []),
    "source": (_SOURCES + _either_way(_SOURCES, _NODES), ["from", "sender", *_ends("1", "a")]),
    "target": (_TARGETS + _either_way(_TARGETS, _NODES), ["to", "recipient", *_ends("2", "b")]),
    "kind": (_joined(["link", "edge", "interaction"], ["type", "kind"]), ["type", "relationship"]),
    "weight": (["weights", "edgeweight"], ["count", "sign", "rating", "value", "w", "n"]),
}
ROLES = tuple(_NAMES)
_PAIR_NAMES = _NAMES | {"relation": (_NAMES["relation"][0], ["label", "gold", "goldlabel"])}
_SHARED = ("id", "speaker", "reply_to", "conversation_id", "text", "topic", "stance", "relation")
_ROLES_IN = {
    "posts": (*_SHARED, "timestamp", "quotes", "reply_to_speaker", "quoted_speakers"),
    "pairs": (*_SHARED, "parent_text", "parent_speaker"),
    "links": ("source", "target", "kind", "weight", "topic", "conversation_id", "timestamp"),
}
REQUIRED = {
    "posts": ("id", "speaker", "reply_to"),
    "pairs": ("parent_text", "text"),
    "links": ("source", "target"),
}


@lru_cache(4096)
def key_of(name: str) -> str:
    """A name without case, spaces, punctuation, or the number that `distinct_names` adds."""
    plain = unicodedata.normalize("NFKC", name).casefold()
    return re.sub(r" \(\d+\)$|[\W_]", "", plain)


_KNOWN = {key_of(role) for role in ROLES}
_KNOWN |= {name for tiers in _PAIR_NAMES.values() for tier in tiers for name in tier}


def find_header(rows: Sequence[Sequence[str]], named: Collection[str]) -> tuple[int, int]:
    """The place of the row that holds most column names, and how many it holds.

    With fewer than two in any row, it is the first row that is about as full as the fullest.
    """
    wanted = _KNOWN | set(map(key_of, named))
    scores = [len(wanted & {key_of(cell) for cell in row if len(cell) < 200}) for row in rows]
    if (best := max(scores, default=0)) >= 2:
        return scores.index(best), best
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    return next((place for place, count in enumerate(filled) if 2 * count > max(filled)), 0), 0


def distinct_names(cells: Iterable[str]) -> list[str]:
    names = {ROW: None}
    for place, cell in enumerate(cells, 1):
        name = cell.strip() or f"column {place}"
        names[f"{name} ({place})" if name in names else name] = None
    return list(names)[1:]


class MissingColumnError(InputError):
    """The table is not one of posts or pairs, as far as its names tell."""


@dataclass(frozen=True)
class Header:
    """A table's column names, and the settings that give some of them their roles."""

    place: str
    names: Sequence[str]
    settings: Mapping[str, str]

    def has(self, role: str) -> bool:
        return bool(self.columns_for(role))

    def columns_for(self, role: str) -> list[str]:
        """The columns that could be `role`, which need not be one of `ROLES`."""
        return self._candidates(role, _NAMES.get(role, ([], [])))

    def roles(self, kind: str) -> dict[str, str]:
        """The column for each role that has one."""
        names = _PAIR_NAMES if kind == "pairs" else _NAMES
        found = {role: self._candidates(role, names[role]) for role in _ROLES_IN[kind]}
        if missing := [role for role in REQUIRED[kind] if not found[role]]:
            raise self._lacking(missing)
        for role, columns in found.items():
            if len(columns) > 1:
                raise InputError(
                    f"{self.place}: {' or '.join(map(repr, columns))} could be the {role}; "
                    f"choose one, as in reader.{role}={columns[0]}"
                )
        return {role: columns[0] for role, columns in found.items() if columns}

    def _candidates(self, role: str, tiers: tuple[list[str], list[str]]) -> list[str]:
        if (chosen := self.settings.get(role)) is not None:
            found = [chosen] if chosen in self.names else _among(self.names, [key_of(chosen)])
            if not found and chosen != NO_COLUMN:
                raise MissingColumnError(
                    f"{self.place} has no column {chosen!r}, which reader.{role} names; "
                    f"its columns are {self._listed()}"
                )
            return found
        taken = set(map(key_of, self.settings.values()))
        free = [name for name in self.names if key_of(name) not in taken]
        usual, rare = tiers
        # Beside comment_id, post_id is what the comments stand under.
        if _among(self.names, ["commentid"]):
            usual = [key for key in usual if key != "postid"]
            rare = [*rare, "postid"] if role == "conversation_id" else rare
        return _among(self.names, [key_of(role)]) or _among(free, usual) or _among(free, rare)

    def _lacking(self, roles: list[str]) -> MissingColumnError:
        settings = " ".join(f"reader.{role}=COLUMN" for role in roles)
        if roles == ["reply_to"]:
            settings += " or, where only quotes link the posts, reader.reply_to=none"
        elif "reply_to" in roles:
            settings += " or, for pairs of texts, reader.parent_text=COLUMN reader.text=COLUMN"
        return MissingColumnError(
            f"{self.place} has no column for {', '.join(roles)}; its columns are {self._listed()}; "
            f"set {settings}"
        )

    def _listed(self) -> str:
        shown = ", ".join(repr(name[:40]) for name in self.names[:25])
        return f"{shown} and {len(self.names) - 25} more" if self.names[25:] else shown or "none"


def _among(names: Sequence[str], keys: Collection[str]) -> list[str]:
    return [name for name in names if key_of(name) in keys]
