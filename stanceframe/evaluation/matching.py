"""Give each side the gold stance that makes the most items right, one side to a stance."""

import numpy as np
import polars as pl

# What is predicted for a side that is left over, as there are more sides than stances.
_UNMATCHED = -1
_SIDE, _GOLD = pl.col("side"), pl.col("gold")


def matched(items: pl.DataFrame, group: str) -> pl.Series:
    """Each item's predicted stance, matched within each value of `group`; 0 with no side."""
    if items.select((pl.max_horizontal(_SIDE, _GOLD) <= 2).all()).item():
        agreement = pl.when(_SIDE == 0).then(0).when(_SIDE == _GOLD).then(1).otherwise(-1)
        is_flipped = (agreement.sum().over(group) < 0) & (_SIDE != 0)
        return items.select(pl.when(is_flipped).then(3 - _SIDE).otherwise(_SIDE)).to_series()
    joined = items.select(group, "side").join(
        _assignments(items, group), on=[group, "side"], how="left", maintain_order="left"
    )
    stance = pl.when(_SIDE == 0).then(0).otherwise(_GOLD.fill_null(_UNMATCHED))
    return joined.select(stance).to_series()


def _assignments(items: pl.DataFrame, group: str) -> pl.DataFrame:
    """The `group`, `side` and `gold` of each pair in an optimal assignment."""
    from scipy.optimize import linear_sum_assignment

    counts = items.filter(_SIDE != 0).group_by(group, "side", "gold").len().sort(group)
    sides, golds = counts.select((pl.col("side", "gold").rank("dense") - 1).over(group))
    cells = np.column_stack([sides, golds, counts["len"]]).astype(np.int64)
    starts = np.flatnonzero(counts[group].is_first_distinct())
    chosen = []
    for own in np.split(cells, starts)[1:]:
        rows, columns, sizes = own.T
        table = np.zeros((rows.max() + 1, columns.max() + 1))
        table[rows, columns] = sizes
        is_pair = np.zeros(table.shape, np.bool_)
        is_pair[linear_sum_assignment(table, maximize=True)] = True
        chosen.append(is_pair[rows, columns])
    return (counts.filter(np.concatenate(chosen)) if chosen else counts).drop("len")


def commonest(group: str) -> pl.Expr:
    """The gold stance that most items of the group have: the first, in a tie."""
    return _GOLD.mode().min().over(group)
