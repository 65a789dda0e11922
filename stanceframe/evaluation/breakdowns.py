"""The analyses of `--by`. Each adds a column of its own name to the judged items."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from stanceframe.config.composition import choose_features
from stanceframe.config.settings import Settings, flatten
from stanceframe.errors import InputError, UsageError, unknown
from stanceframe.plugin.context import Context

# The rows of STEM's Table 1.
_CONE_DIAMETERS = (2.0, 1.0, 0.75, 0.5, 0.25, 0.1, 0.05, 0.01, 0.001)
# Each band's name, and the most that it holds.
_CORE_SIZES = {"0": 0, "1-5": 5, "6-10": 10, "11-20": 20, "21-50": 50, "51+": np.inf}
# The bands of STEM's section 7.
_VALENCES = {"0-0.5": 0.5, "0.5-0.8": 0.8, "0.8-1": np.inf}

NO_CONE = "--by cone needs a core, and a solver that gives vectors, such as sdp"


def take_settings(by: str | None, options: dict[str, Any]) -> Settings:
    """Remove and return the settings that are for the breakdown, not for the composition."""
    if by is not None and by not in BREAKDOWNS:
        raise unknown("breakdown", by, BREAKDOWNS)
    own = [key for key in options if by == "valence" and key.startswith(("language", "features"))]
    return flatten({key: options.pop(key) for key in own})


def with_core_sizes(answers: pl.LazyFrame, scan: Callable[[str], pl.LazyFrame]) -> pl.LazyFrame:
    """Add the size of the unit's core or, in a pooled topic, of the conversation's part of it."""
    place = ["unit", "conversation_id"]
    sizes = (
        scan("posts")
        .join(scan("speakers").select("unit", "speaker", "origin"), on=["unit", "speaker"])
        .group_by(place)
        .agg(pl.col("speaker").filter(pl.col("origin") == "core").n_unique().alias("core-size"))
    )
    return answers.join(sizes, on=place, how="left", maintain_order="left")


def valences(texts: Iterable[pl.DataFrame], settings: Settings, context: Context) -> pl.DataFrame:
    """How stirred up each conversation is: the mean strength of its posts' polarity, 0 to 1.

    `texts` are tables of whole conversations, with `conversation_id` and `text`.
    """
    from stanceframe.text.language import AUTO, detect_language, language_code

    chosen = choose_features({"features": "sentiment"} | settings)
    if len(chosen) > 1:
        raise UsageError("--by valence takes one extractor, as in features=sentiment")
    language, parts = language_code(settings.get("language", AUTO)), []
    for table in texts:
        if (posts := table.filter(pl.col("text").str.contains(r"\S"))).height:
            language = detect_language(posts["text"]) if language == AUTO else language
            polarities = chosen[0].component.valence(posts["text"], context, language)
            posts = posts.with_columns(valence=np.abs(polarities))
            parts.append(posts.group_by("conversation_id").agg(pl.col("valence").mean()))
    if not parts:
        raise InputError(
            "--by valence needs the posts' text, and the input has none; "
            "name its column with reader.text=COLUMN"
        )
    return pl.concat(parts)


def _by_topic(judged: pl.DataFrame) -> pl.DataFrame:
    return judged.sort("topic", maintain_order=True)


def _by_cone(judged: pl.DataFrame) -> pl.DataFrame:
    """The core speakers inside a cone of each diameter; the widest is the whole sphere."""
    return pl.concat(
        judged.filter("in_core", pl.col("cone_distance") <= diameter).with_columns(cone=diameter)
        for diameter in _CONE_DIAMETERS
    )


def _banded(name: str, bands: Mapping[str, float], judged: pl.DataFrame) -> pl.DataFrame:
    """Replace a column's values by the names of their bands, in rising order."""
    value = pl.col(name)
    band = pl.coalesce(pl.when(value <= most).then(pl.lit(each)) for each, most in bands.items())
    return judged.sort(name, nulls_last=True).with_columns(band.alias(name))


BREAKDOWNS: dict[str, Callable[[pl.DataFrame], pl.DataFrame]] = {
    "topic": _by_topic,
    "cone": _by_cone,
    "core-size": partial(_banded, "core-size", _CORE_SIZES),
    "valence": partial(_banded, "valence", _VALENCES),
}
