"""Read the text of a few posts again, since no table of a result holds any."""

from __future__ import annotations

import re
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from stanceframe.config.composition import choose_slot, create
from stanceframe.config.settings import flatten
from stanceframe.errors import StanceframeError
from stanceframe.ingest.batch import Batch
from stanceframe.ingest.dataset import open_dataset
from stanceframe.ingest.partition import partition
from stanceframe.ingest.sampling import with_text
from stanceframe.io.hashing import hash_path
from stanceframe.plugin.context import Context
from stanceframe.report.tables import once_a_result

if TYPE_CHECKING:
    from stanceframe.result import Result

_CONVERSATIONS_A_UNIT = 100
_EXCERPT_CHARACTERS = 320
_POST = ("conversation_id", "id")


def with_texts(result: Result, posts: pl.DataFrame) -> tuple[pl.DataFrame, str]:
    """Those `posts` that have words of their own, as `text`; or none, and the reason."""
    nothing = posts.clear().with_columns(text=pl.lit(None, pl.String))
    if posts.is_empty():
        return nothing, ""
    if result.is_anonymized:
        return nothing, "Terms and posts are left out, as the result is anonymized."
    # The sides are found already, and must not be lost for want of their words.
    with suppress(StanceframeError, OSError, pl.exceptions.PolarsError):
        batches = result.run.batches if result.run else _reopened(result)[0]
        if not batches:
            return nothing, "Terms and posts are left out, as the run's input is gone or changed."
        if "text" not in batches[0].whole_input.collect_schema():
            return nothing, "There are no terms or posts to show, as the input has no text."
        read = with_text(batches, *(posts[name].unique() for name in _POST)).load()[0].posts
        texts = posts.join(read.select(*_POST, "text"), on=_POST, maintain_order="left")
        return texts.filter(pl.col("text").str.strip_chars() != ""), ""
    return nothing, "Terms and posts are left out, as the input could not be read again."


def first_posts(posts: pl.LazyFrame, quotas: pl.DataFrame) -> pl.DataFrame:
    """The first posts of each unit's largest conversations, which hold whatever they quote.

    `quotas` say how many: a `quota` for each `unit`.
    """
    sizes = posts.group_by("unit", "conversation_id").len()
    largest = sizes.sort("len", "conversation_id", descending=[True, False]).filter(
        pl.int_range(pl.len()).over("unit") < _CONVERSATIONS_A_UNIT
    )
    return (
        posts.select("unit", *_POST, "speaker")
        .join(largest, on=["unit", "conversation_id"], how="semi", maintain_order="left")
        .with_columns(turn=pl.int_range(pl.len()).over("unit", "conversation_id"))
        .join(quotas.lazy(), on="unit", maintain_order="left")
        .filter(pl.col("turn").rank("ordinal").over("unit") <= pl.col("quota"))
        .drop("turn", "quota")
        .collect()
    )


def excerpt(text: str, characters: int = _EXCERPT_CHARACTERS) -> str:
    """The start of a post, on one line."""
    line = " ".join(text[: 2 * characters].split())
    if len(line) <= characters:
        return line
    return re.sub(r" \S{0,20}$", "", line[:characters]) + " …"


@once_a_result
def _reopened(result: Result) -> tuple[list[Batch], Context]:
    """The input of a saved run, if it is still exactly what the run read.

    The batches' files last only as long as the context that comes with them.
    """
    context, inputs = Context(), result.record["inputs"]
    paths = [Path(each["path"]) for each in inputs if "path" in each]
    hashes = [hash_path(path) for path in paths if path.is_file() or path.is_dir()]
    if not paths or hashes != [each["hash"] for each in inputs]:
        return [], context
    reader = choose_slot("reader", flatten({"reader": result.record["settings"]["reader"]}))
    dataset = open_dataset(paths, reader, context)
    return partition(dataset, create("scope", "conversation"), (), context), context
