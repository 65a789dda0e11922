"""The analyses of `evaluate --by`. Each adds a column of its own name to the judged items."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from stanceframe.config.composition import choose_features
from stanceframe.config.settings import Settings, flatten
from stanceframe.errors import InputError, UsageError

if TYPE_CHECKING:
    from stanceframe.result import Result

# The rows of STEM's Table 1.
_CONE_DIAMETERS = (2.0, 1.0, 0.75, 0.5, 0.25, 0.1, 0.05, 0.01, 0.001)
# Each band's name, and the most that it holds.
_CORE_SIZES = {"0": 0, "1-5": 5, "6-10": 10, "11-20": 20, "21-50": 50, "51+": np.inf}
# The bands of STEM's section 7.
_VALENCES = {"0-0.5": 0.5, "0.5-0.8": 0.8, "0.8-1": np.inf}


def take_settings(by: str | None, options: dict[str, Any]) -> Settings:
    """Remove and return the settings that are for the breakdown, not for the composition."""
    own = [key for key in options if by == "valence" and key.startswith(("language", "features"))]
    return flatten({key: options.pop(key) for key in own})


def _by_topic(judged: pl.DataFrame, result: Result, settings: Settings) -> pl.DataFrame:
    return judged.sort("topic", maintain_order=True)


def _by_cone(judged: pl.DataFrame, result: Result, settings: Settings) -> pl.DataFrame:
    """The core speakers inside a cone of each diameter; the widest is the whole sphere."""
    core = judged.filter(subset="core").drop_nulls("cone_distance")
    if core.is_empty():
        raise UsageError("--by cone needs a core, and a solver that gives vectors, such as sdp")
    width = pl.col("cone_distance")
    return pl.concat(
        core.filter(width <= diameter).with_columns(cone=diameter) for diameter in _CONE_DIAMETERS
    )


def _by_core_size(judged: pl.DataFrame, result: Result, settings: Settings) -> pl.DataFrame:
    """The size of the unit's core or, where a topic is pooled, of the conversation's part of it."""
    place = ["unit", "conversation_id"]
    sizes = (
        result.scan("posts")
        .join(result.scan("speakers").select("unit", "speaker", "origin"), on=["unit", "speaker"])
        .group_by(place)
        .agg(pl.col("speaker").filter(pl.col("origin") == "core").n_unique().alias("core-size"))
    )
    return _banded(judged.join(sizes.collect(), on=place), "core-size", _CORE_SIZES)


def _by_valence(judged: pl.DataFrame, result: Result, settings: Settings) -> pl.DataFrame:
    """How stirred up a conversation is: the mean strength of its posts' polarity, from 0 to 1."""
    from stanceframe.text.language import AUTO, detect_language, language_code

    run = result.run
    assert run is not None
    [sentiment] = choose_features(settings | {"features": "sentiment"})
    language = language_code(settings.get("language", AUTO))
    scored, parts = set(judged["conversation_id"]), []
    for batch in run.batches:
        if ids := scored.intersection(batch.conversations["conversation_id"]):
            posts = run.corpus(ids).posts.filter(pl.col("text").str.contains(r"\S"))
            if posts.is_empty():
                continue
            language = detect_language(posts["text"]) if language == AUTO else language
            polarities = sentiment.component.valence(posts["text"], run.context, language)
            posts = posts.with_columns(valence=np.abs(polarities))
            parts.append(posts.group_by("conversation_id").agg(pl.col("valence").mean()))
    if not parts:
        raise InputError(
            f"--by valence needs the posts' text, and {run.dataset.name} has none; "
            "name its column with reader.text=COLUMN"
        )
    joined = judged.join(pl.concat(parts), on="conversation_id", how="left")
    return _banded(joined, "valence", _VALENCES)


def _banded(judged: pl.DataFrame, name: str, bands: Mapping[str, float]) -> pl.DataFrame:
    """Replace a column's values by the names of their bands, in rising order."""
    value = pl.col(name)
    band = pl.coalesce(pl.when(value <= most).then(pl.lit(each)) for each, most in bands.items())
    ordered = judged.sort("protocol", "level", "subset", name, nulls_last=True)
    return ordered.with_columns(band.alias(name))


BREAKDOWNS: dict[str, Callable[[pl.DataFrame, Result, Settings], pl.DataFrame]] = {
    "topic": _by_topic,
    "cone": _by_cone,
    "core-size": _by_core_size,
    "valence": _by_valence,
}
