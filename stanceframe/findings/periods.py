"""Follow the sides over time: each period's sizes and polarisation, and who changed sides."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from stanceframe.data.arrays import Floats, Ints, Mask
from stanceframe.data.corpus import Corpus
from stanceframe.data.interactions import Interactions
from stanceframe.data.sides import SIDE_NAMES, SIDE_SIZES, Camps, side_letters
from stanceframe.errors import InputError
from stanceframe.findings.switches import Timeline, find_switches
from stanceframe.inference.held_out import held_out_agreement, sliced_agreement
from stanceframe.inference.polarity import sliced_polarisation
from stanceframe.ingest.dataset import Dataset, reading
from stanceframe.plugin.context import Context

# Names that sort as their periods do. Weeks are ISO weeks.
_FORMATS = {
    "day": "%Y-%m-%d",
    "week": "%G-W%V",
    "month": "%Y-%m",
    "quarter": "%Y-Q%q",
    "year": "%Y",
}
_SCORES = ("polarisation", "polarisation_low", "polarisation_high")
_PLACES = 4
# Nobody is said to change sides in a unit whose camps are as likely as this to be chance.
_CHANCE = 0.01


def require_times(dataset: Dataset, every: str) -> None:
    with reading(dataset.name):
        for table in (dataset.source.table, dataset.source.links):
            if table is None or "timestamp" not in table.collect_schema():
                continue
            if table.select("timestamp").drop_nulls().head(1).collect().height:
                return
    raise InputError(
        f"--every {every} needs to know when each post or link was made, but {dataset.name} has "
        "no timestamps; name their column with reader.timestamp=COLUMN, or leave out --every"
    )


def time_tables(
    interactions: Interactions, camps: Camps, every: str, context: Context
) -> dict[str, pl.DataFrame]:
    """`periods` and `switches`. All periods share one split, so a letter is one camp throughout."""
    corpus = interactions.corpus
    dated = _Dated.of(interactions, every)
    context.note("links with no time, left out of the periods", dated.links.null_count())
    # Weights that were learnt from the sides would explain a change of side away.
    plain = interactions.plain()
    slices = dated.slices(plain)
    scores, has_camps = _polarisation(interactions, plain, slices, context)

    units = corpus.speakers["unit"].to_numpy().astype(np.int64)
    timeline = find_switches(dated.ends(plain, has_camps[interactions.units]), units, camps)

    present = slices.corpus.speakers
    sides = timeline.camps_in(present["whole"].to_numpy(), present["period"].to_numpy())
    active = present.select("unit", "is_active", camp=sides).group_by("unit", maintain_order=True)
    sizes = active.agg(
        speakers=pl.col("is_active").sum(),
        **{
            SIDE_SIZES[letter]: (pl.col("is_active") & (pl.col("camp") == camp)).sum()
            for camp, letter in enumerate(SIDE_NAMES[: max(camps.max(initial=0) + 1, 2)])
        },
    )
    periods = slices.corpus.units.select(
        unit=corpus.units["name"].gather(slices.corpus.units["whole"]),
        period=dated.names.gather(slices.corpus.units["period"]),
    )
    measured = pl.DataFrame(
        dict(zip(_SCORES, scores.round(_PLACES), strict=True)), nan_to_null=True
    )
    return {
        "periods": periods.hstack(sizes.drop("unit")).hstack(measured),
        "switches": _switch_table(corpus, timeline, dated.names),
    }


@dataclass(frozen=True, eq=False)
class _Dated:
    """The period of each link and post, as a place in `names`, or null."""

    links: pl.Series
    posts: pl.Series
    names: pl.Series
    # Each link's own time.
    times: pl.Series

    @classmethod
    def of(cls, interactions: Interactions, every: str) -> Self:
        table, posted = interactions.table, interactions.corpus.posts["timestamp"]
        linked = (
            table["timestamp"] if "timestamp" in table.columns else posted.gather(table["post"])
        )
        days = pl.concat([linked.dt.date(), posted.dt.date()])
        distinct = days.drop_nulls().unique().sort()
        labels = distinct.dt.strftime(_FORMATS[every])
        places = days.replace_strict(distinct, labels.rle_id(), default=None, return_dtype=pl.Int64)
        names = labels.unique(maintain_order=True)
        return cls(places[: len(linked)], places[len(linked) :], names, linked)

    def ends(self, interactions: Interactions, wanted: Mask) -> pl.DataFrame:
        """The sources, then the targets. Being answered tells of a side when the post was made."""
        table, posted = interactions.table, interactions.corpus.posts["timestamp"]
        sources = table.select(
            "weight",
            node=pl.col("source").cast(pl.UInt32),
            thread=interactions.threads,
            timestamp=self.times,
            period=self.links,
        )
        targets = sources.with_columns(node=table["target"].cast(pl.UInt32))
        if (answered := table.get_column("target_post", default=None)) is not None:
            targets = targets.with_columns(
                timestamp=posted.gather(answered).fill_null(self.times),
                period=self.posts.gather(answered).fill_null(self.links),
            )
        return pl.concat(
            each.filter(self.links.is_not_null() & pl.Series(wanted)) for each in (sources, targets)
        )

    def slices(self, interactions: Interactions) -> Interactions:
        """The links with each period of each unit as a unit. `whole` is the row that it is from."""
        corpus = interactions.corpus
        links = interactions.table.with_columns(thread=interactions.threads, period=self.links)
        links = links.drop_nulls("period")
        node = pl.first().cast(pl.UInt32).alias("whole")
        seen = pl.concat(
            table.select(node, "period", is_active=is_active)
            for table, is_active in (
                (corpus.posts.select("node", period=self.posts), True),
                (links.select("source", "period"), True),
                (links.select("target", "period"), corpus.posts.is_empty()),
            )
        )
        speakers = seen.drop_nulls().group_by("whole", "period").agg(pl.col("is_active").any())
        speakers = speakers.with_columns(home=corpus.speakers["unit"].gather(speakers["whole"]))
        speakers = speakers.sort("home", "period", "whole").with_row_index("node")
        speakers = speakers.with_columns(unit=pl.struct("home", "period").rle_id())
        for end in ("source", "target"):
            nodes = speakers.select("period", "node", pl.col("whole").alias(end))
            links = links.cast({end: pl.UInt32}).join(nodes, [end, "period"], maintain_order="left")
            links = links.with_columns(pl.col("node").alias(end)).drop("node")
        units = speakers.select("period", whole="home").unique(maintain_order=True)
        return Interactions(replace(corpus, speakers=speakers, units=units, links=links), links)


def _polarisation(
    interactions: Interactions, plain: Interactions, slices: Interactions, context: Context
) -> tuple[Floats, Mask]:
    """Each period's score and interval, and whether each unit has camps.

    The sides are found from other pairs of the whole unit. A period's own links would place few
    speakers, so that a quiet period would seem less polarised.
    """
    learnt, seeds = interactions.beyond_chance(), interactions.corpus.unit_seeds(context.seed)
    [whole] = held_out_agreement(learnt, plain.beyond_chance(), seeds, context)
    nodes: Ints = slices.corpus.speakers["whole"].to_numpy().astype(np.int64)
    sliced = sliced_agreement(learnt, slices.beyond_chance(), nodes, seeds, context)
    units: Ints = slices.corpus.units["whole"].to_numpy().astype(np.int64)
    return np.array(sliced_polarisation(sliced, units, whole, learnt)), whole.p_value < _CHANCE


def _switch_table(corpus: Corpus, timeline: Timeline, periods: pl.Series) -> pl.DataFrame:
    nodes = timeline.switchers
    return pl.DataFrame(
        {
            "unit": corpus.units["name"].gather(corpus.speakers["unit"].gather(nodes)),
            "speaker": corpus.speakers["speaker"].gather(nodes),
            "period": periods.gather(timeline.periods[nodes]),
            "probability": timeline.probability[nodes].round(_PLACES),
            "side_before": side_letters(timeline.before[nodes]),
            "side": side_letters(timeline.after[nodes]),
        }
    )
