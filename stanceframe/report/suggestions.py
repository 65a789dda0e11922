"""Whom to label first: the speakers whose label would teach most, with posts to read."""

from __future__ import annotations

from typing import TYPE_CHECKING

import polars as pl

from stanceframe.errors import UsageError
from stanceframe.report.tables import once_a_result, scan
from stanceframe.report.texts import excerpt, with_texts
from stanceframe.report.views import leading_view

if TYPE_CHECKING:
    from stanceframe.result import Result

# Few people label more by hand.
SUGGESTED_UNITS = 20
POST_COLUMNS = ("post_1", "post_2", "post_3")
# Of this many of a speaker's posts, the longest are shown.
_POSTS_READ = 8
# Without a gain, only this many of a unit's most central speakers are considered.
_CANDIDATES = 10_000
_WHO = ("unit", "speaker")


@once_a_result
def suggested_speakers(result: Result, count: int) -> pl.DataFrame:
    """`count` speakers of each of the clearest units, from each side in turn.

    Units whose sides may be noise are passed over, unless all are so.
    """
    if count < 0:
        raise UsageError(f"the number of speakers to suggest must be 0 or more, not {count}")
    view, place = leading_view(result, ()), pl.col("place")
    units = min(SUGGESTED_UNITS, int((~view.units["doubtful"]).sum()) or view.units.height)
    gains = scan(result, "suggestions", view.units["unit"]).select(*_WHO, "gain").collect()
    is_central = pl.int_range(pl.len()).over("place") < max(count, _CANDIDATES)
    candidates = view.speakers.filter(
        is_central | pl.col("speaker").is_in(gains["speaker"].implode()),
        place < units,
        "comparable",
    ).join(gains, on=_WHO, how="left", maintain_order="left")
    # An active speaker gives a person more to read, and is less likely to be misplaced.
    has_posts = pl.col("posts").max().over("place") > 0
    activity = pl.when(has_posts).then("posts").otherwise("strength")
    sureness = 2 * pl.col("confidence").fill_null(1.0) - 1
    return (
        candidates.filter(activity > 0, ~pl.col("given").fill_null(False))
        .sort(
            ["gain", sureness * activity.log1p(), "speaker"],
            descending=[True, True, False],
            nulls_last=True,
        )
        .sort("place", pl.int_range(pl.len()).over("place", "side"), "side")
        .filter(pl.int_range(pl.len()).over("place") < count)
        .select("unit", "group", "speaker", "name", "side", "confidence", "posts")
    )


@once_a_result
def labelling_form(result: Result, count: int) -> pl.DataFrame:
    """The suggested speakers with an empty `stance` to fill in, and some of their posts."""
    form = suggested_speakers(result, count).with_columns(stance=pl.lit(None, pl.String))
    theirs = scan(result, "posts", form["unit"].unique()).select(*_WHO, "conversation_id", "id")
    theirs = theirs.join(form.lazy(), on=_WHO, how="semi", maintain_order="left")
    # Evenly spaced posts come from many conversations, which the first few would not.
    step = (pl.len() + _POSTS_READ - 1) // _POSTS_READ
    spaced = theirs.filter((pl.int_range(pl.len()) % step == 0).over(_WHO))
    texts, _ = with_texts(result, spaced.collect())
    if texts.height:
        excerpts = texts.with_columns(text=pl.Series(map(excerpt, texts["text"])))
        longest = excerpts.sort(
            pl.col("text").str.len_chars(), descending=True, maintain_order=True
        )
        shown = {name: pl.col("text").slice(at, 1).first() for at, name in enumerate(POST_COLUMNS)}
        posts = longest.group_by(_WHO).agg(**shown)
        form = form.join(posts, on=_WHO, how="left", maintain_order="left")
    return form if form["name"].is_not_null().any() else form.drop("name")
