"""What a person needs to name a side: its terms, central speakers and most typical posts."""

from __future__ import annotations

import re
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from stanceframe.data.arrays import Floats, Ints
from stanceframe.report.tables import once_a_result, scan
from stanceframe.report.terms import READ_CHARACTERS, Terms, distinctive, leanings
from stanceframe.report.texts import excerpt, first_posts, with_texts
from stanceframe.report.views import View, leading_view
from stanceframe.report.wording import counted, side_name

if TYPE_CHECKING:
    from stanceframe.result import Result

_TERMS, _SPEAKERS, _POSTS, _SAMPLED_SPEAKERS = 12, 5, 3, 15
_OPENING_CHARACTERS, _CONTEXT_CHARACTERS = 140, 90
# The nth largest unit has this many of its posts read, over n, within the bounds.
_POSTS_READ, _FEWEST_POSTS, _MOST_POSTS = 16_000, 800, 4_000
# Counted as part of every post, so that a few telling words alone do not make the best one.
_PADDING_TERMS = 60
# Posts with links or markup make poor examples.
_CLUTTER = r"://|[\[_]"


@dataclass(frozen=True)
class TypicalPost:
    conversation_id: str
    id: str
    speaker: str
    # What to call the speaker: their name, or else their id.
    name: str
    text: str


@dataclass(frozen=True)
class Profile:
    """One side of a unit. Its speakers and posts are drawn from the unit's largest group."""

    unit: str
    side: str
    stance: str | None
    speakers: int
    posts: int
    central_speakers: list[str]
    terms: list[str] = field(default_factory=list)
    # For each term, a passage in which this side uses it.
    contexts: list[str] = field(default_factory=list)
    typical_posts: list[TypicalPost] = field(default_factory=list)
    # The most typical posts of each of the more central speakers.
    samples: list[TypicalPost] = field(default_factory=list)

    @property
    def name(self) -> str:
        return side_name(self.side, self.stance)

    @property
    def size(self) -> str:
        posts = f", {counted(self.posts, 'post')}" if self.posts else ""
        return counted(self.speakers, "speaker") + posts


@dataclass(frozen=True)
class UnitProfile:
    """A unit's sides and, if it has no topic or title, the first line of its first post."""

    sides: list[Profile]
    opening: str


def profile_units(
    result: Result, names: tuple[str, ...], count: int | None = None, with_text: bool = True
) -> tuple[list[UnitProfile], str]:
    """Profiles of all or `count` units of `leading_view`, and what text they leave out."""
    view, known = leading_view(result, names), _known_profiles(result, names)
    size_rank = pl.col("posts").rank("ordinal", descending=True)
    quota = (_POSTS_READ // size_rank).clip(_FEWEST_POSTS, _MOST_POSTS)
    units = view.units.with_row_index("place").with_columns(quota=quota)[:count]
    fresh = units.filter(~pl.col("unit").is_in(list(known)))
    posts = scan(result, "posts", fresh["unit"])
    sample = first_posts(posts if with_text else posts.clear(), fresh.select("unit", "quota"))
    texts, left_out = with_texts(result, sample)
    if not with_text and fresh["posts"].sum():
        left_out = "For an input this large, terms and posts are in the report only."
    known_now = known | _profiles(view, fresh, texts)
    if not left_out:
        known.update(known_now)
        if (units["posts"] > units["quota"]).any():
            left_out = "A large debate's terms come from the first posts of its largest threads."
    return [known_now[name] for name in units["unit"]], left_out


@once_a_result
def _known_profiles(result: Result, names: tuple[str, ...]) -> dict[str, UnitProfile]:
    return {}


def _profiles(view: View, units: pl.DataFrame, texts: pl.DataFrame) -> dict[str, UnitProfile]:
    members = view.speakers.filter("comparable", pl.col("place").is_in(units["place"].implode()))
    leaders = members.group_by("place", "side").agg(pl.col("label").head(_SPEAKERS))
    central = {(place, side): labels for place, side, labels in leaders.rows()}
    posts = (
        _with_writers(texts, members).partition_by("place", as_dict=True) if texts.height else {}
    )
    names = (members.filter(place=place)["label"] for (place,) in posts)
    with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
        words_of = dict(zip(posts, pool.map(_words_of_sides, posts.values(), names), strict=True))
    openings = dict(texts.unique("unit", keep="first").select("unit", "text").rows())
    sides = view.sides.rows_by_key("place", named=True)
    profiles = {}
    # A lone thread's id says nothing of what it is about, as a title or a topic does.
    is_named = pl.col("title").is_not_null() | pl.col("topic").eq_missing(pl.col("unit"))
    needs_opening = ~is_named & (pl.col("conversations") == 1)
    for place, unit, is_opened in units.select("place", "unit", needs_opening).rows():
        words = words_of.get((place,), {})
        opening = openings.get(unit, "") if is_opened else ""
        profiles[unit] = UnitProfile(
            [
                Profile(
                    unit,
                    **{name: row[name] for name in ("side", "stance", "speakers", "posts")},
                    central_speakers=central.get((place, row["side"]), []),
                    **words.get(row["side"], {}),
                )
                for row in sides[place]
            ],
            excerpt(opening.strip().partition("\n")[0], _OPENING_CHARACTERS),
        )
    return profiles


def _with_writers(texts: pl.DataFrame, members: pl.DataFrame) -> pl.DataFrame:
    """The posts of members, with their `writer`'s number and side, and a `quality` as examples."""
    writers = members.select(
        "unit",
        "speaker",
        "place",
        "side",
        name="label",
        is_central=pl.int_range(pl.len()).over("place", "side") < _SAMPLED_SPEAKERS,
        writer=pl.int_range(pl.len()).over("place"),
        sureness=(2 * pl.col("confidence").fill_null(1) - 1).clip(0),
    )
    is_cluttered = pl.col("text").str.head(READ_CHARACTERS).str.contains(_CLUTTER)
    posts = texts.join(writers, on=["unit", "speaker"], maintain_order="left")
    return posts.with_columns(quality=pl.col("sureness") ** 2 / (1 + is_cluttered.cast(int)))


def _words_of_sides(posts: pl.DataFrame, names: pl.Series) -> dict[str, dict[str, Any]]:
    """For each side of a unit, the fields of its `Profile` that come from text."""
    terms, texts = Terms.of(posts["text"], names), posts["text"]
    writers, sides, quality = (posts[name].to_numpy() for name in ("writer", "side", "quality"))
    letters = sorted(set(sides))
    found: dict[str, dict[str, Any]] = {}
    for side in letters:
        on_side = sides == side
        if len(letters) != 2 or not found:
            leans, ratios = leanings(terms, writers, on_side)
        else:
            leans, ratios = -leans, -ratios
        scores = np.where(on_side, _post_leanings(terms, leans, posts.height) * quality, -np.inf)
        chosen = distinctive(terms, leans, ratios, _TERMS)
        found[side] = {
            "terms": list(chosen.values()),
            "contexts": [
                _context(texts[_best_use(terms, term, scores)], spelling)
                for term, spelling in chosen.items()
            ],
            **_examples(posts, np.argsort(-scores, kind="stable")[: on_side.sum()]),
        }
    return found


def _examples(posts: pl.DataFrame, ranked: Ints) -> dict[str, list[TypicalPost]]:
    """From the rows of a side's posts, the most typical first: its own and its speakers' best."""
    writers, is_central = posts["writer"].to_list(), posts["is_central"].to_list()
    by_writer = defaultdict(list)
    for row in ranked.tolist():
        by_writer[writers[row]].append(row)

    def quoted(row: int) -> TypicalPost:
        post = posts.row(row, named=True)
        source = {name: post[name] for name in ("conversation_id", "id", "speaker", "name")}
        return TypicalPost(**source, text=excerpt(post["text"]))

    best = list(by_writer.values())
    return {
        "typical_posts": [quoted(rows[0]) for rows in best[:_POSTS]],
        "samples": [quoted(row) for rows in best if is_central[rows[0]] for row in rows[:_POSTS]],
    }


def _post_leanings(terms: Terms, leans: Floats, posts: int) -> Floats:
    """How far the start of each post, which is what an excerpt shows, leans to the side."""
    rows, own = terms.rows[terms.early], leans[terms.numbers[terms.early]]
    lengths = np.bincount(rows, minlength=posts) + _PADDING_TERMS
    return np.asarray(np.bincount(rows, own * np.abs(own), posts) / lengths).round(6)


def _best_use(terms: Terms, term: int, scores: Floats) -> int:
    """The most typical of the posts that have a term."""
    rows = terms.rows[slice(*np.searchsorted(terms.numbers, [term, term + 1]))]
    return int(rows[scores[rows].argmax()])


def _context(text: str, term: str) -> str:
    """The words on either side of a term's first use."""
    line = " ".join(text[: 2 * READ_CHARACTERS].split())
    starts_word = f" {line.lower()}".find(f" {term}")
    start = (starts_word if starts_word >= 0 else line.lower().find(term)) - _CONTEXT_CHARACTERS
    length = 2 * _CONTEXT_CHARACTERS + len(term)
    if start <= 0:
        return excerpt(line, length)
    return "… " + excerpt(re.sub(r"^\S{0,20} ", "", line[start:]), length)
