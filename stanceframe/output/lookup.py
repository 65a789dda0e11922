"""Find the ends of millions of links among the speakers."""

from collections.abc import Sequence
from functools import reduce
from itertools import count
from operator import xor

import polars as pl

_HASH = "\0hash"


class Lookup:
    """Numbers rows of names. A join on their hashes is twice as quick as one on text."""

    def __init__(self, names: pl.DataFrame) -> None:
        # Seeds are tried until no two different rows have one hash.
        for seed in count():
            self._seed = seed
            hashes = names.select(self._hash(names.columns)).with_row_index("row")
            self._rows = hashes.unique(_HASH)
            if self._rows.height == names.height or self._rows.height == names.n_unique():
                break

    def add_rows(self, table: pl.LazyFrame, columns: Sequence[str], name: str) -> pl.LazyFrame:
        """Add the column `name`: the row that has the values of `columns`, or null."""
        rows = self._rows.lazy().rename({"row": name})
        hashed = table.with_columns(self._hash(columns))
        return hashed.join(rows, on=_HASH, how="left", maintain_order="left").drop(_HASH)

    def _hash(self, columns: Sequence[str]) -> pl.Expr:
        first_seed = self._seed * len(columns)
        texts = (pl.col(name).cast(pl.String) for name in columns)
        return reduce(xor, (each.hash(seed) for seed, each in enumerate(texts, first_seed))).alias(
            _HASH
        )
