"""Find a table's header, and name its columns."""

from collections.abc import Collection, Iterable, Sequence

from stanceframe_readers.table.aliases import LABELS, ROLES, key_of, keys_of

# A header is looked for in this many rows, below any title and export details.
HEADER_ROWS = 30
ROW, FILE = "source_row", "source_file"
# What nesting tells of a post: the post that holds it, the thread, and whether it opens that.
NESTED_PARENT, NESTED_THREAD, NESTED_OPENS = "source_parent", "source_thread", "source_opens"

_KNOWN = keys_of(*ROLES) | set(LABELS)
_LONGEST_NAME = 200


def known_names(cells: Iterable[str], named: Collection[str] = ()) -> int:
    """How many of the cells are the usual name of a column, or one that the user gave."""
    keys = {key_of(cell) for cell in cells if len(cell) < _LONGEST_NAME}
    return len(keys & _KNOWN | keys & set(map(key_of, named)))


def find_header(rows: Sequence[Sequence[str]], named: Collection[str]) -> tuple[int, int]:
    """The place of the row that holds most column names, and how many it holds.

    With fewer than two in any row, it is the first row that is about as full as the fullest.
    """
    scores = [known_names(row, named) for row in rows]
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
