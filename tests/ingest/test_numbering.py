import numpy as np
import polars as pl
import pytest

from stanceframe.ingest.numbering import number, order_of


@pytest.mark.parametrize(("scale", "kind"), [(1, pl.Int32), (10**9, pl.Int64), (1, pl.String)])
def test_numbers_are_ranks_also_where_the_hash_table_grows(scale, kind):
    values = np.random.default_rng(0).integers(0, 500_000, (2, 500_000)) * scale
    positions, distinct = number(*(pl.Series(each).cast(kind) for each in values))
    expected, ranks = np.unique(values, return_inverse=True)
    assert distinct.equals(pl.Series(expected).cast(kind))
    assert np.array_equal(positions, ranks)


def test_ties_in_the_rough_key_are_settled_by_the_others():
    rough, fine = np.random.default_rng(0).integers(0, [[300], [10**9]], (2, 500), np.uint64)
    order = order_of(rough, pl.DataFrame({"fine": fine}))
    assert np.array_equal(order, np.lexsort((fine, rough)))
