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
# The data suits the method if this share of its speakers are in units with two camps.
_SUITABLE_SHARE = 0.1
_NO_SPEAKER = (
    "The data does not suit the method: its authors were removed, so no link has two ends."
)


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


def inspect(data: Data, *, recipe: str = "default", **options: Any) -> Inspection:
    """Read `data` and test it for camps. `options` are those of `compose`."""
    result = compose(data, recipe=recipe, **options)
    units, posts = result.units, result.scan("posts")
    threads = posts.group_by("conversation_id").len().collect()["len"]
    verdicts = units.get_column("camps", default=pl.Series(dtype=pl.String))
    camps = dict(sorted(verdicts.drop_nulls().value_counts().rows()))
    core_share = int(units["core_size"].sum()) / max(1, int(units["speakers"].sum()))
    # In a network, nobody has posts.
    wrote = (pl.col("posts") > 0) | threads.is_empty()
    speakers = (
        result.scan("speakers").filter(wrote).select(pl.col("speaker").n_unique()).collect().item()
    )
    in_camps = units.filter(pl.lit(verdicts) == "two")["speakers"].sum() if camps else 0
    share_in_camps = int(in_camps) / max(1, int(units["speakers"].sum()))
    return Inspection(
        reader=result.run.dataset.reader if result.run else "",
        posts=int(threads.sum()),
        conversations=len(threads),
        speakers=speakers,
        topics=units["topic"].drop_nulls().n_unique(),
        units=units.height,
        interactions=int(units["interactions"].sum()),
        repairs=result.repairs,
        notes=result.notes,
        thread_sizes=_spread(threads),
        core_sizes=_spread(units["core_size"]),
        core_share=core_share,
        camps=camps,
        suitable=share_in_camps >= _SUITABLE_SHARE,
        advice=_advice(result, camps, core_share, share_in_camps) if speakers else _NO_SPEAKER,
    )


def _spread(sizes: pl.Series) -> dict[str, float]:
    size = pl.lit(sizes)
    return pl.select(min=size.min(), median=size.median(), max=size.max()).row(0, named=True)


def _advice(result: Result, camps: dict[str, int], core_share: float, share_in_camps: float) -> str:
    units = result.units
    pooling = (
        " If the threads debate one question, pool them with reader.pool=NAME."
        if units.height > 1 and units["topic"].is_null().all()
        else ""
    )
    if "two" in camps:
        how = "The data suits" if share_in_camps >= _SUITABLE_SHARE else "Little of the data suits"
        return (
            f"{how} the method: {camps['two']:,} of {units.height:,} units, with "
            f"{share_in_camps:.0%} of the speakers, show two camps."
        )
    if "several" in camps:
        return (
            "The data has several divides of about equal strength. Try sides=auto, or choose the "
            "divide with a few --labels."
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
        "The data may not suit the method: no unit shows camps beyond chance, as in chat or "
        "questions and answers." + pooling
    )
