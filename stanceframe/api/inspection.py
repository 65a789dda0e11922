"""What was read and repaired, and whether the data suits the method."""

from dataclasses import asdict, dataclass
from typing import Any

import polars as pl

from stanceframe.api.sides import compose
from stanceframe.ingest.dataset import Data
from stanceframe.result import Result

# Below this share of replies with a known target, the tree is mostly missing.
_LINKED_SHARE = 0.25
_CORE_SHARE = 0.1


@dataclass(frozen=True)
class Inspection:
    """Each `*_sizes` holds the smallest, the median and the largest."""

    reader: str
    posts: int
    conversations: int
    speakers: int
    topics: int
    units: int
    interactions: int
    repairs: dict[str, int]
    notes: dict[str, int]
    thread_sizes: dict[str, float]
    core_sizes: dict[str, float]
    # Of the speakers of all units, the share in a core.
    core_share: float
    # How many units got each verdict.
    camps: dict[str, int]
    suitable: bool
    advice: str

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def inspect(data: Data, *, recipe: str = "pooled", **options: Any) -> Inspection:
    """Read `data` and try the structure-only recipe on it. `options` are those of `compose`."""
    result = compose(data, recipe=recipe, **options)
    units, posts = result.units, result.scan("posts")
    threads = posts.group_by("conversation_id").len().collect()["len"]
    verdicts = units.get_column("camps", default=pl.Series(dtype=pl.String)).drop_nulls()
    camps = dict(sorted(verdicts.value_counts().rows()))
    core_share = int(units["core_size"].sum()) / max(1, int(units["speakers"].sum()))
    return Inspection(
        reader=result.run.dataset.reader if result.run else "",
        posts=int(threads.sum()),
        conversations=len(threads),
        speakers=posts.select(pl.col("speaker").drop_nulls().n_unique()).collect().item(),
        topics=units["topic"].drop_nulls().n_unique(),
        units=units.height,
        interactions=int(units["interactions"].sum()),
        repairs=result.repairs,
        notes=result.notes,
        thread_sizes=_spread(threads),
        core_sizes=_spread(units["core_size"]),
        core_share=core_share,
        camps=camps,
        suitable="two" in camps,
        advice=_advice(result, camps, core_share),
    )


def _spread(sizes: pl.Series) -> dict[str, float]:
    size = pl.lit(sizes)
    return pl.select(min=size.min(), median=size.median(), max=size.max()).row(0, named=True)


def _advice(result: Result, camps: dict[str, int], core_share: float) -> str:
    units = result.units
    pooling = (
        " If the threads debate one question, pool them with reader.pool=NAME."
        if units.height > 1 and units["topic"].is_null().all()
        else ""
    )
    if "two" in camps:
        return (
            f"The data suits the method: {camps['two']:,} of {units.height:,} units show two camps."
        )
    if int(units["interactions"].sum()) < _LINKED_SHARE * int(units["posts"].sum()):
        return (
            "The data does not suit the method: few posts answer a known speaker. Check the "
            "reply_to column, and that the export holds whole threads."
        )
    if core_share < _CORE_SHARE:
        return (
            "The data gives the method little to work on: few speakers meet more than one other, "
            "so sides rest on single replies." + pooling
        )
    if "unclear" not in camps:
        return "The data is too small to tell: no unit has enough speakers to test." + pooling
    return (
        "The data may not suit the method: no unit shows two stable camps, as in chat or where "
        "replies often agree." + pooling
    )
