"""Choose the units to show, and gather their speakers and links."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from stanceframe.errors import UsageError, unknown
from stanceframe.report.tables import once_a_result, ranked_units, scan
from stanceframe.report.wording import side_name, worded

if TYPE_CHECKING:
    from stanceframe.result import Result

# Terms, posts and an embedding cost time for each unit. Those with camps get them, within these.
_FEWEST_LEADING, _MOST_LEADING = 30, 60
# These bound the time and memory of showing a result. A larger unit is shown alone.
MOST_SPEAKERS, MOST_LINKS = 120_000, 1_500_000
# Past `MOST_LINKS`, a sample of this size is enough to find the central speakers.
_SAMPLED_LINKS = 100_000
_CENTRAL_IN_HUGE_UNIT = 1_000
_UNITS_COMPARED, _UNITS_OFFERED = 2_000, 10


@dataclass(frozen=True, eq=False)
class View:
    """Some rows of `ranked_units`, with their speakers and links.

    `speakers` are in the units' order, the most central first. They gain their row number `node`,
    their unit's row number `place`, the `label` to show, their `strength` (the weight of their
    links), whether the view `has_all_links` of theirs, and whether they are `comparable`: placed,
    and not in a group apart from the largest. `links` have nodes as `source` and `target`.
    """

    units: pl.DataFrame
    speakers: pl.DataFrame
    links: pl.DataFrame

    def count(self, table: pl.DataFrame) -> pl.Series:
        """How many rows of a table have each unit's `place`."""
        return pl.Series(np.bincount(table["place"].to_numpy(), minlength=self.units.height))

    @cached_property
    def sides(self) -> pl.DataFrame:
        """A row for each side of each unit, with its `stance`, its `name` and its sizes."""
        placed, side = self.speakers.drop_nulls("side"), ("place", "side")
        # The stance of most of a side. A seed alone, who keeps their own, does not name it.
        votes = placed.filter("comparable").group_by(*side, "stance").len()
        stances = votes.filter(2 * pl.col("len") > pl.col("len").sum().over(side)).drop("len")
        return (
            placed.group_by(side)
            .agg(speakers=pl.len(), posts=pl.col("posts").sum())
            .join(stances, on=side, how="left")
            .with_columns(name=worded(side_name, "side", "stance"))
            .sort(side)
        )


def gather(
    result: Result, units: pl.DataFrame, around: pl.Series | None = None, every: int = 1
) -> View:
    """The view of these units. It has all their links, or only those `around` some speakers, or a
    sample of one in `every`."""
    places = units.select("unit").with_row_index("place")
    speakers = scan(result, "speakers", units["unit"]).join(
        places.lazy(), on="unit", maintain_order="left"
    )
    unranked = speakers.with_row_index("node").collect()
    interactions = scan(result, "interactions", units["unit"])
    has_all_links = pl.lit(every == 1)
    if around is not None:
        interactions = interactions.filter(touching(around))
        has_all_links = pl.col("speaker").is_in(around.implode())
    numbered = _numbered(interactions.gather_every(every) if every > 1 else interactions, unranked)
    sizes = numbered["weight"].abs().to_numpy()
    strengths = np.bincount(numbered["source"].to_numpy(), sizes, unranked.height)
    strengths += np.bincount(numbered["target"].to_numpy(), sizes, unranked.height)
    # Rounded, since a sum's last digits depend on its order and must not break a tie.
    ranked = unranked.with_columns(strength=pl.Series(strengths, dtype=pl.Float64).round(6)).sort(
        "place", "strength", "posts", descending=[False, True, True], maintain_order=True
    )
    renumbered = pl.lit(ranked["node"].arg_sort())
    group, is_placed = pl.col("group"), pl.col("side").is_not_null()
    largest = group.filter(is_placed).drop_nulls().mode().min().over("place")
    return View(
        units,
        ranked.with_columns(
            node=pl.int_range(pl.len(), dtype=pl.UInt32),
            label=pl.coalesce("name", "speaker"),
            has_all_links=has_all_links,
            comparable=is_placed & (group.is_null() | (group == largest)),
        ),
        numbered.with_columns(
            source=renumbered.gather("source"), target=renumbered.gather("target")
        ),
    )


@once_a_result
def leading_view(result: Result, names: tuple[str, ...]) -> View:
    """The named units or else the clearest with sides. A huge unit gets a sample of its links."""
    units = named_units(result, names) if names else ranked_units(result)
    count = min(max(int((~units["doubtful"]).sum()), _FEWEST_LEADING), _MOST_LEADING)
    units = within_limits(units.filter(pl.col("sides") > 0).head(count))
    links = int(units["interactions"].sum())
    return gather(result, units, every=links // _SAMPLED_LINKS if links > MOST_LINKS else 1)


def whole_view(result: Result, names: tuple[str, ...], units: pl.DataFrame) -> View:
    """The view of as many of the units as fit. In a huge one, only the central have all links."""
    leading, units = leading_view(result, names), within_limits(units)
    if units["interactions"][0] > MOST_LINKS or units["speakers"][0] > MOST_SPEAKERS:
        return gather(result, units, leading.speakers["speaker"].head(_CENTRAL_IN_HUGE_UNIT))
    return leading if leading.units.height == units.height else gather(result, units)


def touching(speakers: pl.Series) -> pl.Expr:
    return pl.any_horizontal(pl.col("source", "target").is_in(speakers.implode()))


def within_limits(units: pl.DataFrame) -> pl.DataFrame:
    """The first unit, and as many of the next as fit."""
    speakers, links = (pl.col(name).cast(int).cum_sum() for name in ("speakers", "interactions"))
    fits = (speakers <= MOST_SPEAKERS) & (links <= MOST_LINKS)
    return units.filter(fits | (pl.int_range(pl.len()) == 0))


def named_units(result: Result, names: Sequence[str]) -> pl.DataFrame:
    """The rows of `ranked_units` with these names or, failing that, titles."""
    units, wanted = ranked_units(result), {str(each) for each in names}
    titles = wanted - set(units["unit"].filter(units["unit"].is_in(list(wanted))))
    found = units.filter(pl.col("unit").is_in(list(wanted)) | pl.col("title").is_in(list(titles)))
    for title in sorted(titles):
        holders = found.filter(title=title)["unit"]
        if holders.is_empty():
            raise _unknown_unit(title, units)
        if len(holders) > 1:
            raise UsageError(
                f"{len(holders):,} units have the title {title!r}; name one, as in {holders[0]!r}"
            )
    return found


def sum_pairs(interactions: pl.LazyFrame) -> pl.DataFrame:
    """The edges: their `place`, the ends `one` and `other`, and the net `weight`."""
    ends = ("source", "target")
    pairs = interactions.group_by(
        "place", one=pl.min_horizontal(ends), other=pl.max_horizontal(ends), maintain_order=True
    ).agg(pl.col("weight").sum().round_sig_figs(9))
    return pairs.filter(pl.col("weight") != 0).collect()


def _numbered(interactions: pl.LazyFrame, speakers: pl.DataFrame) -> pl.DataFrame:
    """The interactions with nodes for names, which are many times faster to group by."""
    key = ["unit"] * (speakers["place"].n_unique() > 1)
    for end in ("source", "target"):
        nodes = speakers.lazy().select(*key, pl.col("speaker").alias(end), "node")
        interactions = interactions.join(nodes, on=[*key, end]).drop(end).rename({"node": end})
    return interactions.select(
        "source",
        "target",
        pl.col("kind").cast(pl.Categorical),
        "weight",
        pl.col("count").fill_null(1).cast(pl.Float32),
    ).collect()


def _unknown_unit(name: str, units: pl.DataFrame) -> UsageError:
    close = get_close_matches(name, units["label"].head(_UNITS_COMPARED), 1)
    return unknown("unit", name, close or units["label"].head(_UNITS_OFFERED))
