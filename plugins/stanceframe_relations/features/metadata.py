"""The input's own columns. Only named ones are read, so that no label slips in."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import polars as pl
from annotated_types import MinLen
from scipy import sparse

from stanceframe import GOLD_COLUMNS, Context, Floats, InputError, UsageError, unknown
from stanceframe.relations import Extractor, Matrix, Pairs
from stanceframe.toolkit import is_missing
from stanceframe_relations.terms import VOCABULARY, Vocabulary, listed

# A column of numbers may have a few "n/a" in it.
_NUMERIC_SHARE = 0.9


@dataclass(kw_only=True)
class Metadata(Extractor):
    """A column of numbers gives their logarithm; any other gives a feature for each value."""

    trusted_types = VOCABULARY

    columns: Annotated[
        tuple[str, ...], MinLen(1), "The columns to use. With posts, parent_NAME is the parent's."
    ]
    categories: Annotated[
        tuple[str, ...], "Those of them whose numbers are codes, not amounts."
    ] = ()
    separator: Annotated[str | None, "What divides several values in one cell."] = None

    def __post_init__(self) -> None:
        for name in self.columns:
            if name.removeprefix("parent_") in GOLD_COLUMNS:
                raise UsageError(
                    f"features.metadata.columns: {name} is a gold label, not a feature"
                )
        for name in set(self.categories) - set(self.columns):
            raise UsageError(f"features.metadata.categories: {name} is not among the columns")

    @classmethod
    def example_options(cls, folder: Path) -> dict[str, Any]:
        return {"columns": ("speaker",)}

    def extract(self, pairs: Pairs, context: Context) -> pl.DataFrame:
        table = pairs.table
        for name in self.columns:
            if name not in table.columns:
                mistake = unknown("column", name, table.columns)
                raise InputError(f"features.metadata.columns: {mistake}")
        return pl.DataFrame([self._values(table[name]) for name in dict.fromkeys(self.columns)])

    def learn(self, extracted: pl.DataFrame, context: Context) -> None:
        self.scales_: dict[str, list[float]] = {}
        self.vocabularies_: dict[str, Vocabulary] = {}
        for column in extracted:
            values, amounts = listed(column), _amounts(column)
            numbers = amounts[np.isfinite(amounts)]
            is_numeric = len(numbers) >= max(1, _NUMERIC_SHARE * len(values))
            if is_numeric and column.name not in self.categories:
                self.scales_[column.name] = [float(numbers.mean()), float(numbers.std()) or 1.0]
            else:
                self.vocabularies_[column.name] = Vocabulary.learn(values, len(column))

    def encode(self, extracted: pl.DataFrame, context: Context) -> Matrix:
        blocks = []
        for column in extracted:
            if column.name in self.scales_:
                mean, spread = self.scales_[column.name]
                amounts = (_amounts(column) - mean) / spread
                missing = ~np.isfinite(amounts)
                blocks.append(sparse.csr_array(np.c_[np.where(missing, 0, amounts), missing]))
            else:
                blocks.append(self.vocabularies_[column.name].tf_idf(listed(column), len(column)))
        # The group weighs about as much as one of words, however many columns it has.
        return sparse.hstack(blocks, format="csr") / np.sqrt(len(blocks))

    def _values(self, column: pl.Series) -> pl.Series:
        """Each cell as a list of strings, without those that stand for a missing value."""
        try:
            if isinstance(column.dtype, pl.List):
                lists = column.cast(pl.List(pl.String))
            elif self.separator:
                lists = column.cast(pl.String).str.split(self.separator)
            else:
                lists = column.cast(pl.String).reshape((-1, 1)).arr.to_list()
        except pl.exceptions.PolarsError:
            raise InputError(
                f"features.metadata.columns: {column.name} holds neither numbers nor text"
            ) from None
        value = pl.element().str.replace_all(r"\s+", " ").str.strip_chars()
        present = value.filter(~is_missing(value, any_case=True))
        return lists.fill_null([]).list.eval(present)


def _amounts(column: pl.Series) -> Floats:
    numbers = column.list.first().cast(pl.Float64, strict=False).to_numpy()
    amounts: Floats = np.sign(numbers) * np.log1p(np.abs(numbers))
    return amounts
