"""The names under which exports hold each role's column."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import product


@lru_cache(4096)
def key_of(name: str) -> str:
    """A name without case, spaces, punctuation, or the number that `distinct_names` adds."""
    plain = unicodedata.normalize("NFKC", name).casefold()
    return re.sub(r" \(\d+\)$|[\W_]", "", plain)


def _joined(*parts: Sequence[str]) -> list[str]:
    return ["".join(words) for words in product(*parts)]


def _either_way(one: Sequence[str], other: Sequence[str]) -> list[str]:
    return _joined(one, other) + _joined(other, one)


def _ends(*marks: str) -> list[str]:
    return _joined(["node", "vertex", "user", "speaker", "person", "actor"], marks)


PEOPLE = ["speaker", "author", "user", "poster", "commenter", "account", "sender"]
_OWNERS = ["from", "creator", "owner"]
_POSTS = ["post", "comment", "message", "msg", "tweet", "status", "utterance"]
_PARENT = ["parent", "replyto", "inreplyto", "repliedto", "replyingto"]
_THREADS = ["conversation", "thread", "discussion", "debate", "submission"]
_REPOSTED = ["retweeted", "retweet", "retweetedstatus", "reposted", "reblog"]
# Where a row has both a submission and a comment on it, these mark the comment's columns.
_OWN = ["comment", "child"]
# A post's place in its thread, by which some forums name a reply's parent.
POST_NUMBERS = [*_joined(_POSTS, ["number", "num", "no"]), "floor"]

_IDS = ["id", *_joined(_POSTS, ["id"])]
_HANDLES = ["username", "screenname", "handle", "login", "acct", "uniqueid"]
_ID_ENDINGS = ["id", "uid", "did", "userid", "hash", "channelid", "channelidvalue"]
_ACCOUNT_IDS = _joined(PEOPLE + _OWNERS, _ID_ENDINGS)
_NAMES = [*_joined(PEOPLE, ["", *_HANDLES, "name"]), "screenname", "handle"]
_DISPLAY_NAMES = [*_joined(_OWNERS, [*_HANDLES, "name", ""]), "uniqueid", "name", "by"]
_DISPLAY_NAMES += _joined([*PEOPLE, ""], ["displayname", "nickname"])
_DISPLAY_NAMES += ["profilename", "uname", "usertext"]
_SPEAKERS = _NAMES + _ACCOUNT_IDS
_TEXTS = ["text", "body", "content", "message", "comment", "fulltext"]
_TEXTS += _joined(_POSTS, ["text", "body", "content"])
_TIMES = ["createdutc", "createdat", "created", "datetime", "creationdate", "postedat"]
_TIMES += ["createtime", "createdtime", "publishedat", "publishtime", "posted", "date", "time"]
_SOURCES, _TARGETS = ["src", "source"], ["dst", "tgt", "target", "receiver"]
_NODES = ["id", "node", "nodeid", "user", "userid", "name", "speaker", "author", "account"]

# For each role, lists of its other names. A list counts only where those before it find nothing.
ALIASES: dict[str, list[list[str]]] = {
    "id": [_IDS + _either_way(_IDS, ["child"]), ["cid", "uri"], ["replyid", "pairid"]],
    "speaker": [[*_SPEAKERS, "uid"], ["profileid", *_DISPLAY_NAMES]],
    "reply_to": [
        _PARENT + _either_way(_IDS, _PARENT) + _joined(_PARENT, _POSTS),
        _joined(["isreplyto", "repliesto", "replyto", "commentparent"], ["", "id", "cid"]),
        ["referencedtweetsrepliedtoid", "replytomessagemessageid"],
        _joined([*_PARENT, "replyparent", "recordreplyparent"], ["uri"]),
    ],
    "conversation_id": [
        _joined(_THREADS, ["", "id"]),
        ["linkid", "topicid", "rootid", "convid", "videoid"],
        ["chatid", "noteid", "awemeid", "commentpostid", "videoweburl", "videourl", "threadurl"],
    ],
    "text": [
        _TEXTS + _either_way(_TEXTS, ["reply"]),
        ["textoriginal", "selftext"],
        ["reply", "child", "response"],
        ["textdisplay", "rawcontent"],
    ],
    # Any of these orders the posts, so the first will do.
    "timestamp": [[name] for name in _TIMES],
    "topic": [],
    "quotes": [
        ["quotedids", "quoteids", "quotedposts", *_joined(["quoted"], _IDS)],
        ["referencedtweetsquotedid", "quotetweetid"],
    ],
    "reply_to_speaker": [_either_way(_SPEAKERS, _PARENT), _joined(["replied", "to"], _SPEAKERS)],
    "quoted_speakers": [_joined(["quoted"], _SPEAKERS, ["", "s"]), ["quoteauthor"]],
    "stance": [["goldstance", "stancelabel"]],
    "relation": [["goldrelation", "relationlabel"]],
    "parent_text": [_either_way([*_TEXTS, "textoriginal"], ["parent"])],
    "parent_speaker": [_either_way(_SPEAKERS, _PARENT)],
    "source": [
        _SOURCES + _either_way(_SOURCES, _NODES),
        [*_joined(["from"], ["", *_NODES]), "sender"],
        _ends("1", "a"),
    ],
    "target": [
        _TARGETS + _either_way(_TARGETS, _NODES),
        [*_joined(["to"], ["", *_NODES]), "recipient"],
        _ends("2", "b"),
    ],
    "kind": [
        _joined(["link", "edge", "interaction"], ["type", "kind"]),
        *([name] for name in ("relationship", "relation", "interaction", "type")),
    ],
    "weight": [[name] for name in ("weights", "w", "value", "count", "n", "sign", "rating")],
}
# The roles that a setting can name.
ROLES = tuple(ALIASES)
ALIASES |= {
    "reposted_post": [[*_joined(_REPOSTED, _IDS), "referencedtweetsretweetedid"]],
    "reposted_speaker": [_joined(_REPOSTED, _SPEAKERS)],
}
# These outrank all other names: `comment_author` beside the submission's `author`.
COMMENTS_OWN = {
    "speaker": _joined(_OWN, _SPEAKERS)
    + _joined(_SPEAKERS, ["child"])
    + _joined(["commenter"], ["", "id", "name"]),
    "text": _either_way(_OWN, _TEXTS),
    "timestamp": _either_way(_OWN, ["timestamp", *_TIMES]),
}
# A gold label's names where nothing else could be meant.
LABELS = ["label", "gold", "goldlabel"]
SPEAKER_NAMES = _NAMES + _DISPLAY_NAMES
# These count where the usual column turns out to be the submission's.
SPARE_SPEAKERS = _joined(["reply"], _SPEAKERS) + SPEAKER_NAMES


def keys_of(*roles: str) -> set[str]:
    names = {key for role in roles for keys in ALIASES[role] for key in keys}
    return names.union(map(key_of, roles), *(COMMENTS_OWN.get(role, ()) for role in roles))


def is_account_id(name: str) -> bool:
    """Whether a column of people holds ids, as `in_reply_to_user_id` does, or else names."""
    key = key_of(name).removesuffix("str").removesuffix("s")
    return key.endswith(tuple(_ID_ENDINGS)) and not key.endswith("uniqueid")
