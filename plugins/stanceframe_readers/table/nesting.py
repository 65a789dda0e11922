"""Find the posts in nested records, and note what their nesting says."""

from collections import deque
from collections.abc import Collection, Sequence
from typing import Any

from stanceframe_readers.posts import Row
from stanceframe_readers.table.aliases import key_of, keys_of
from stanceframe_readers.table.headers import NESTED_OPENS, NESTED_PARENT, NESTED_THREAD

# Keys under which a post holds its replies, and those under which a thread holds its posts.
_REPLIES = ("replies", "children", "reply_comment", "sub_comments", "responses")
_THREADS = ("comments", "messages", "posts", "answers", "comment_list")
_NESTS = frozenset(_REPLIES + _THREADS)
# A list may come as one page of many: {"replies": {"comments": [...]}}.
_PAGES = ("comments", "data", "items", "nodes", "replies", "results")
_PLACES = ("channel", "chat", "thread", "topic", "video")
_IDS = ["id", "commentid", "cid", "replyid", *sorted(keys_of("id"))]
_THREAD_IDS = [*_IDS, *sorted(keys_of("conversation_id")), "number", "url", "permalink"]
_SPEAKERS, _PARENTS, _TEXTS = keys_of("speaker"), keys_of("reply_to"), keys_of("text")
_WORDS = {"title", *_TEXTS}
_UNDER = ["postid", *sorted(keys_of("conversation_id"))]
# YouTube's authors are in snippet.topLevelComment.snippet.
_DEPTH = 4
_RECORDS_TO_SNIFF = 100


def is_table(value: Any) -> bool:
    return isinstance(value, list) and set(map(type, value)) == {dict}


def find_posts(
    records: list[Row], numbers: Sequence[int], named: Collection[str]
) -> tuple[list[Row], Sequence[int]] | None:
    """Each post as a row, with the number of its record; None if the records show no posts."""
    search = _Search({key_of(name) for name in named})
    if search.are_posts(records):
        if all(_NESTS.isdisjoint(record) for record in records):
            return records, numbers
    elif not any(_Search(search.named).run([each], [0])[0] for each in records[:_RECORDS_TO_SNIFF]):
        return None
    return search.run(records, numbers)


class _Search:
    def __init__(self, named: set[str]) -> None:
        self.named = named
        self._rows: list[Row] = []
        # Each record, whether it is known to be a post, what its nesting says, and its number.
        # A queue, so that depth costs no recursion.
        self._waiting: deque[tuple[Row, bool, Row, int]] = deque()

    def run(self, records: list[Row], numbers: Sequence[int]) -> tuple[list[Row], list[int]]:
        are_posts = self.are_posts(records)
        found: list[int] = []
        self._waiting += (
            (each, are_posts, {}, n) for each, n in zip(records, numbers, strict=True)
        )
        while self._waiting:
            record, is_post, nesting, number = self._waiting.popleft()
            # What is no post itself may hold an opening post and its replies.
            keys = _THREADS if is_post else _THREADS + _REPLIES
            lists = {key: posts for key in keys if self.are_posts(posts := _list_in(record, key))}
            if lists and not nesting and _first(record, sorted(_PARENTS)) is None:
                self._add_thread(record, lists, number)
            elif is_post:
                self._add_post(record, lists, nesting, number)
            elif "text" not in record and "body" not in record:
                self._look_inside(record, number)
            found += [number] * (len(self._rows) - len(found))
        return _with_other_openers(self._rows), found

    def are_posts(self, records: list[Row]) -> bool:
        return any(map(self._is_post, records[:_RECORDS_TO_SNIFF]))

    def _is_post(self, record: Row) -> bool:
        """A post has an id, and two of a speaker, a text and a parent."""
        if _first(record, [*_IDS, *self.named]) is None:
            return False
        keys = _keys_in(record)
        signs = sum(not keys.isdisjoint(each) for each in (_SPEAKERS, _WORDS, _PARENTS))
        return signs + len(keys & self.named) >= 2 or any(_list_in(record, key) for key in _REPLIES)

    def _add_post(self, post: Row, lists: dict[str, list[Row]], nesting: Row, number: int) -> None:
        lists |= {key: replies for key in _REPLIES if (replies := _list_in(post, key))}
        self._rows.append({key: value for key, value in post.items() if key not in lists} | nesting)
        if lists:
            inner = nesting | {NESTED_PARENT: _first(post, [*_IDS, *sorted(self.named)])}
            self._waiting += (
                (each, True, inner, number) for rows in lists.values() for each in rows
            )

    def _add_thread(self, holder: Row, lists: dict[str, list[Row]], number: int) -> None:
        """The opening post is the holder itself, or stands beside the list."""
        rest = {key: value for key, value in holder.items() if key not in lists}
        candidates = [rest, *(each for each in rest.values() if isinstance(each, dict))]
        opener = next(filter(_could_open, candidates), None)
        if opener is None:
            places = (each for key in _PLACES if isinstance(each := rest.get(key), dict))
            thread = _first(rest, _THREAD_IDS) or _first(next(places, {}), _THREAD_IDS)
            nesting = {NESTED_THREAD: thread} if thread else {}
        else:
            self._rows.append(opener := _as_opener(opener))
            nesting = {NESTED_THREAD: opener[NESTED_THREAD], NESTED_PARENT: None}
        self._waiting += ((each, True, nesting, number) for rows in lists.values() for each in rows)

    def _look_inside(self, record: Row, number: int) -> None:
        for value in record.values():
            if is_table(value) or isinstance(value, dict):
                rows = value if isinstance(value, list) else [value]
                are_posts = isinstance(value, list) and self.are_posts(rows)
                self._waiting += ((each, are_posts, {}, number) for each in rows)


def _as_opener(post: Row) -> Row:
    thread = _first(post, [*_THREAD_IDS, "title", *sorted(_TEXTS)])
    return post | {NESTED_THREAD: thread, NESTED_OPENS: True}


def _with_other_openers(rows: list[Row]) -> list[Row]:
    """Mark the opening posts that hold no comments: they have none, or a list of their own."""
    has_threads = any(NESTED_OPENS in row for row in rows)
    loose = [row for row in rows if NESTED_THREAD not in row and NESTED_PARENT not in row]
    titled = [row for row in loose if "title" in row]
    threads = {_first(row, _UNDER) for row in loose if titled and "title" not in row} - {None}
    for row in loose:
        is_empty = any(row.get(key) == [] for key in _THREADS)
        is_named = bool(threads) and "title" in row and _first(row, _IDS) in threads
        if (has_threads or is_empty or is_named) and _could_open(row) and not _has_parent(row):
            row |= _as_opener(row)
    return rows


def _has_parent(record: Row) -> bool:
    return not _PARENTS.isdisjoint(map(key_of, record))


def _could_open(record: Row) -> bool:
    """A chat or a video has a name too, so that is no sign of a speaker."""
    keys = {key_of(key) for key, value in record.items() if value is not None} - {"name"}
    return not keys.isdisjoint(_SPEAKERS) and not keys.isdisjoint(_WORDS)


def _list_in(record: Row, key: str) -> list[Row]:
    value = record.get(key)
    pages = [value.get(each) for each in _PAGES] if isinstance(value, dict) else [value]
    return next(filter(is_table, pages), None) or []


def _keys_in(record: Row, depth: int = _DEPTH) -> set[str]:
    inner = (value for value in record.values() if isinstance(value, dict) and depth > 1)
    return set(map(key_of, record)).union(*(_keys_in(each, depth - 1) for each in inner))


def _first(record: Row, keys: Sequence[str]) -> Any:
    values = {
        key_of(key): value for key, value in record.items() if type(value) in (str, int, float)
    }
    return next((values[key] for key in keys if key in values), None)
