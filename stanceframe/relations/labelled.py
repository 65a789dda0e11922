"""The labelled pairs of an input, with what the extractors make of them before any learning."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl
import polars.selectors as cs

from stanceframe.data.arrays import Ints
from stanceframe.errors import InputError
from stanceframe.ingest.repeats import place_of
from stanceframe.pipeline.execution import Execution
from stanceframe.plugin.context import Context
from stanceframe.relations import steps
from stanceframe.relations.pairs import RELATIONS, TEXT_COLUMNS, Pairs
from stanceframe.relations.reading import Chunk, PairReader
from stanceframe.relations.setup import Setup
from stanceframe.text.language import AUTO, MISMATCH, UNDETERMINED, language_beside_english

_VALUES_SHOWN = 5


@dataclass(frozen=True, eq=False)
class Labelled:
    """The rows are in one order, whatever order the input has, so that learning is too."""

    name: str
    pairs: Pairs
    relations: Ints
    chunks: list[Chunk]
    # For each row, its place among the chunks' rows.
    places: Ints

    @classmethod
    def read(cls, reader: PairReader, language: str, context: Context) -> Self:
        name = reader.dataset.name
        chunks = [_labelled_part(chunk, context) for chunk in reader.chunks(context)]
        chunks = [chunk for chunk in chunks if len(chunk.pairs)]
        if not chunks:
            raise InputError(
                f"{name} has no labelled pair; name the column that says "
                f"{', '.join(RELATIONS)} with reader.relation=COLUMN"
            )
        relations = _codes(pl.concat(chunk.beside for chunk in chunks), name)
        table = pl.concat(chunk.pairs.table for chunk in chunks)
        keys = table.select(*TEXT_COLUMNS, ~cs.by_name(TEXT_COLUMNS) & ~cs.nested())
        keys = keys.insert_column(len(TEXT_COLUMNS), pl.Series("_relation", relations))
        places = keys.select(pl.arg_sort_by(keys.columns)).to_series().cast(pl.Int64).to_numpy()
        pairs = Pairs(table[places], language)
        if language == AUTO:
            pairs = replace(pairs, language=pairs.detected_language())
            context.note(
                f"the language was detected as {pairs.language!r}; set it with language=CODE"
            )
        note_other_language(pairs, context)
        note_empty_texts(pairs, context)
        return cls(name, pairs, relations[places], chunks, places)

    def extract(self, setup: Setup, execution: Execution, context: Context) -> steps.Extracted:
        def extract_chunk(chunk: Chunk, own: Context) -> steps.Extracted:
            pairs = replace(chunk.pairs, language=self.pairs.language)
            return steps.extract(setup.extractors, pairs, own)

        parts = execution.map(extract_chunk, self.chunks, context, "Features")
        return steps.take(steps.join(parts), self.places)

    @property
    def counts(self) -> dict[str, int]:
        counts = np.bincount(self.relations, minlength=len(RELATIONS))
        return dict(zip(RELATIONS, counts.tolist(), strict=True))


def refuse_one_relation(relations: Ints, where: str, mend: str = "") -> None:
    if len(seen := np.unique(relations)) < 2:
        raise InputError(
            f"every label in {where} is {RELATIONS[seen[0]]!r}; a classifier needs pairs of at "
            f"least two relations to learn from{mend}"
        )


def note_other_language(pairs: Pairs, context: Context) -> None:
    language = pairs.language
    detected = pairs.detected_language(language)
    if detected not in (language, UNDETERMINED):
        context.note(f"{MISMATCH}: text that looks like {detected!r} was read as {language!r}")
    # Close languages are too easily confused for this; English is not, and has most resources.
    elif language == "en" and (other := language_beside_english(pairs.replies)):
        context.note(f"{MISMATCH}: part of the text looks like {other!r} but was read as 'en'")


def note_empty_texts(pairs: Pairs, context: Context) -> None:
    empty = pl.any_horizontal(~pl.col(TEXT_COLUMNS).str.contains(r"\S"))
    context.note("pairs in which a text is empty", pairs.table.select(empty.sum()).item())


def _labelled_part(chunk: Chunk, context: Context) -> Chunk:
    rows = np.flatnonzero(chunk.beside["relation"].str.strip_chars().fill_null("") != "")
    context.note("pairs with no label, left out", len(chunk.pairs) - len(rows))
    return Chunk(chunk.pairs.take(rows), chunk.beside[rows])


def _codes(beside: pl.DataFrame, name: str) -> Ints:
    known = beside["relation"].cast(pl.Enum(RELATIONS), strict=False)
    if known.has_nulls():
        strange = beside.filter(known.is_null())
        values = strange["relation"].unique().sort().to_list()
        first = strange.row(0, named=True)
        place = place_of(first | {"source_file": first["source_file"] or name})
        raise InputError(
            f"unknown relation {_some(values)}, in {strange.height:,} pairs from {place} on; say "
            f"which of {', '.join(RELATIONS)} each value means, as in reader.labels="
            + ",".join(f"{value[:40]}=RELATION" for value in values[:_VALUES_SHOWN])
        )
    return known.to_physical().cast(pl.Int64).to_numpy()


def _some(values: list[str]) -> str:
    shown = ", ".join(repr(value[:40]) for value in values[:_VALUES_SHOWN])
    return f"{shown} and {len(values) - _VALUES_SHOWN} more" if values[_VALUES_SHOWN:] else shown
