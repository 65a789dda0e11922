"""Read a table of pairs, or any corpus of posts, as chunks of pairs with their labels set aside."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import polars as pl

from stanceframe.config.composition import Choice, choose_slot, create, merge_settings
from stanceframe.config.recipes import load_recipe
from stanceframe.data.corpus import Corpus
from stanceframe.data.source import GOLD_COLUMNS, POST_COLUMNS, Source
from stanceframe.errors import InputError, StanceframeError
from stanceframe.ingest.dataset import Data, Dataset, open_dataset, reading
from stanceframe.ingest.partition import partition
from stanceframe.plugin.context import Context
from stanceframe.relations.pairs import TEXT_COLUMNS, Pairs
from stanceframe.text.language import UNDETERMINED

CHUNK_SIZE = 10_000
# Features take some thirty times the room of their text.
CHUNK_BYTES = 4_000_000
_READ_BYTES = 16_000_000
_COLUMNS = (*POST_COLUMNS, "parent_text", "parent_speaker")
# A pair's place in the whole input, whatever file it is in.
ORDER = "_input_row"
_BESIDE = (ORDER, "relation", "source_file", "source_row")
_SPEAKERS = ("speaker", "parent_speaker")
_NOT_METADATA = (*POST_COLUMNS, *GOLD_COLUMNS, *TEXT_COLUMNS, *_SPEAKERS, ORDER)


@dataclass(frozen=True, eq=False)
class Chunk:
    """Pairs and, row for row, their `ORDER`, `relation`, `source_file` and `source_row`."""

    pairs: Pairs
    beside: pl.DataFrame


@dataclass(frozen=True, eq=False)
class PairReader:
    """Each pass over it reads the input again. With "solve" in `needs`, chunks are whole units."""

    dataset: Dataset
    needs: frozenset[str]
    scope: str
    size: int = CHUNK_SIZE
    repairs: Counter[str] = field(default_factory=Counter)

    @property
    def in_input_order(self) -> bool:
        return self.dataset.source.kind == "pairs" and "solve" not in self.needs

    def chunks(self, context: Context) -> Iterator[Chunk]:
        self.repairs.clear()
        self.repairs.update(self.dataset.source.repairs)
        source, found = self.dataset.source, False
        with reading(self.dataset.name):
            table = source.table.with_row_index(ORDER)
            names = table.collect_schema().names()
            if "metadata" not in self.needs:
                table = table.select(name for name in names if name in _NOT_METADATA)
            texts = TEXT_COLUMNS if source.kind == "pairs" else ["text"]
            if missing := [name for name in texts if name not in names]:
                raise InputError(
                    f"{self.dataset.name} has no column {missing[0]}; "
                    f"name it with reader.{missing[0]}=COLUMN"
                )
            own = replace(self, size=min(self.size, _rows_that_fit(table, texts)))
            read = own._from_pairs if source.kind == "pairs" else own._from_posts
            for chunk in read(table, context):
                if len(chunk.pairs):
                    found = True
                    yield chunk
        if not found:
            lack = "no pairs" if source.kind == "pairs" else "no reply whose parent is there too"
            raise InputError(f"{self.dataset.name} holds {lack}")

    def _from_posts(self, table: pl.LazyFrame, context: Context) -> Iterator[Chunk]:
        for corpus, gold in self._corpora(replace(self.dataset.source, table=table), context):
            self.repairs.update(corpus.repairs)
            replies = corpus.posts.filter(pl.col("parent").is_not_null())
            pairs = Pairs.between(corpus, replies["post"], replies["parent"], UNDETERMINED)
            rows = pairs.table.drop(f"parent_{ORDER}").hstack(gold[replies["post"]])
            yield _chunk(rows, corpus if "solve" in self.needs else None)

    def _from_pairs(self, table: pl.LazyFrame, context: Context) -> Iterator[Chunk]:
        names = table.collect_schema().names()
        if "solve" not in self.needs or not set(_SPEAKERS) <= set(names):
            for chunk in map(_chunk, table.collect_batches(chunk_size=self.size)):
                self.repairs["blank rows between pairs, skipped"] += _gaps(chunk.beside)
                yield chunk
            return
        for corpus, _ in self._corpora(_as_posts(table), context):
            posts = corpus.posts.lazy().select(ORDER, "post")
            rows = table.drop("post", strict=False).join(posts, on=ORDER).collect()
            yield _chunk(rows, corpus)

    def _corpora(self, source: Source, context: Context) -> Iterator[tuple[Corpus, pl.DataFrame]]:
        scope = create("scope", self.scope if "solve" in self.needs else "conversation")
        # `ORDER` travels as metadata.
        needs = self.needs | {"text", "metadata"}
        for batch in partition(
            replace(self.dataset, source=source), scope, needs, context, self.size
        ):
            yield batch.load()


def open_as_in_training(
    data: Data, named: Mapping[str, Any], settings: Mapping[str, Any], context: Context
) -> Dataset:
    """Try all the columns named in training, then only those of the texts, then none."""

    def reader_with(more: Mapping[str, Any]) -> Choice:
        return choose_slot(
            "reader", merge_settings(load_recipe(), {**settings, **more}, ["reader"])
        )

    # A wrong setting of the user's fails here, by itself.
    plain = reader_with({})
    for columns in (_COLUMNS, TEXT_COLUMNS):
        unset = (name for name in columns if plain.options.get(name, "") is None)
        if again := {key: named[key] for name in unset if named.get(key := f"reader.{name}")}:
            with suppress(StanceframeError):
                dataset = open_dataset(data, reader_with(again), context)
                shown = " ".join(f"{key}={column}" for key, column in again.items())
                context.note(f"the input was read as in training, with {shown}")
                return dataset
    return open_dataset(data, plain, context)


def runs_of(pairs: Pairs) -> Iterator[slice]:
    """Cut pairs into runs of at most `CHUNK_SIZE` rows and about `CHUNK_BYTES` of text."""
    ends = (pairs.parents.str.len_bytes().cast(pl.Int64) + pairs.replies.str.len_bytes()).cum_sum()
    start = 0
    while start < len(pairs):
        fitting = ends.search_sorted((ends[start - 1] if start else 0) + CHUNK_BYTES, "right")
        stop = min(max(fitting, start + 1), start + CHUNK_SIZE)
        yield slice(start, stop)
        start = stop


def _rows_that_fit(table: pl.LazyFrame, texts: Iterable[str]) -> int:
    """How many rows to read at once, so that long texts take no more memory than short ones."""
    size = pl.sum_horizontal(pl.col(texts).cast(pl.String).str.len_bytes())
    mean = table.select(size.mean()).collect(engine="streaming").item() or 1
    return max(1, int(_READ_BYTES / mean))


def _as_posts(pairs: pl.LazyFrame) -> Source:
    """Each pair as a post that names the speaker it answers, with ids that ignore row order."""
    names = pairs.collect_schema().names()
    places = [name for name in ("conversation_id", "topic") if name in names]
    posts = pairs.select(ORDER, *places, "speaker", reply_to_speaker="parent_speaker")
    posts = posts.sort(*places, "speaker", "reply_to_speaker").with_row_index("id")
    conversation = pl.coalesce(*places, pl.lit("all"))
    return Source(posts.with_columns(conversation_id=conversation, reply_to=None))


def _gaps(beside: pl.DataFrame) -> int:
    """Rows that the reader left out. Without ids, predictions would not line up with the file."""
    steps = pl.col("source_row").cast(pl.Int64).diff().over("source_file")
    return int(beside.select((steps - 1).clip(0).sum()).item())


def _chunk(rows: pl.DataFrame, corpus: Corpus | None = None) -> Chunk:
    beside = rows.select(
        name if name in rows.columns else pl.lit(None).alias(name) for name in _BESIDE
    )
    pairs = Pairs.of(rows.drop(_BESIDE, strict=False), UNDETERMINED)
    return Chunk(replace(pairs, corpus=corpus), beside.cast({"relation": pl.String}))
