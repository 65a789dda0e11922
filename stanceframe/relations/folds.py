"""Cut labelled pairs into folds that keep related pairs together."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from stanceframe.data.arrays import Ints
from stanceframe.errors import InputError, UsageError, unknown
from stanceframe.plugin.context import Context
from stanceframe.relations.labelled import Labelled, refuse_one_relation
from stanceframe.relations.pairs import RELATIONS, Pairs

DEFAULT_FOLDS = 10
# A fold this many times the mean size deserves a word.
_LOPSIDED = 3
# What stands in for a text that is gone says nothing of which post it was.
_NO_TEXT = ["", "[deleted]", "[removed]"]


@dataclass(frozen=True, eq=False)
class Folds:
    """For each fold, the rows to learn from and the rows to score; and what was kept together."""

    splits: list[tuple[Ints, Ints]]
    by: str
    # For each pair, a number that it shares with those that it is kept with.
    clusters: Ints


def make_folds(labelled: Labelled, count: int | None, by: str | None, context: Context) -> Folds:
    """`by` is a column, "text" or "row". With no `count`, there are 10 folds, or one a group."""
    pairs, relations = labelled.pairs, labelled.relations
    by = by or _usual_grouping(pairs)
    groups = _groups(pairs, by)
    n_groups, wanted = int(groups.max()) + 1, count or DEFAULT_FOLDS
    if len(pairs) < wanted:
        raise InputError(
            f"{labelled.name} has {len(pairs)} labelled pairs, too few for {wanted} folds; "
            "give more pairs, or lower --folds"
        )
    if n_groups < (count or 2):
        raise InputError(
            f"by {by}, the pairs of {labelled.name} form only {n_groups} "
            f"group{'s' * (n_groups > 1)}, too few for {wanted} folds; lower --folds, "
            "or choose --fold-by COLUMN or --fold-by row"
        )
    held_out = _held_out(relations, groups, wanted, context.seed)
    if len(held_out) < wanted:
        context.note(f"there are {len(held_out)} folds, as the pairs form few groups by {by}")
    if (largest := max(map(len, held_out))) > _LOPSIDED * len(pairs) / len(held_out):
        context.note(
            f"by {by}, one fold holds {largest:,} of the {len(pairs):,} pairs, so it is predicted "
            "from few; consider --fold-by COLUMN"
        )
    splits = [(np.delete(np.arange(len(pairs)), rows), rows) for rows in held_out]
    for learning, _ in splits:
        where = f"the training part of a fold of {labelled.name}"
        refuse_one_relation(relations[learning], where, "; give more, or change --fold-by")
    return Folds(splits, by, groups)


def clusters_of(pairs: Pairs) -> Ints:
    """What folds would keep together or, if that is everything, each pair by itself."""
    groups = _groups(pairs, _usual_grouping(pairs))
    return groups if groups.any() else np.arange(len(pairs))


def _usual_grouping(pairs: Pairs) -> str:
    ids = pairs.table.get_column("conversation_id", default=None)
    return "text" if ids is None or ids.drop_nulls().n_unique() < 2 else "conversation_id"


def _held_out(relations: Ints, groups: Ints, count: int, seed: int) -> list[Ints]:
    """Largest first, each group joins the fold that has least of its relations so far.

    scikit-learn's StratifiedGroupKFold does much the same, but takes a millisecond a group.
    """
    held = np.zeros((groups.max() + 1, len(RELATIONS)))
    np.add.at(held, (groups, relations), 1)
    # The last column is the group's size, which keeps the folds alike in that too.
    held = np.c_[held, held.sum(axis=1)]
    shares = held / held.sum(axis=0).clip(1)
    shuffled = np.random.default_rng(seed).permutation(len(held))
    loads, folds = np.zeros((count, shares.shape[1])), np.zeros(len(held), np.int64)
    for group in shuffled[np.argsort(-held[shuffled, -1], kind="stable")]:
        folds[group] = np.argmin(loads @ shares[group])
        loads[folds[group]] += shares[group]
    return [np.flatnonzero(folds[groups] == fold) for fold in np.unique(folds)]


def _groups(pairs: Pairs, by: str) -> Ints:
    if by == "row":
        return np.arange(len(pairs))
    if by == "text":
        return _joined(pairs, pl.repeat(None, len(pairs), dtype=pl.String, eager=True))
    column = "conversation_id" if by == "conversation" and by not in pairs.table.columns else by
    if column not in pairs.table.columns:
        raise UsageError(f"--fold-by: {unknown('column', by, [*pairs.table.columns, 'row'])}")
    if pairs.table[column].dtype.is_nested():
        raise UsageError(f"--fold-by: {column} holds lists; name a column with one value a pair")
    return _joined(pairs, pairs.table[column])


def _joined(pairs: Pairs, values: pl.Series) -> Ints:
    """Join the pairs that have one value. A pair with none joins those that share a text."""
    texts, parents, replies = pairs.distinct_texts()
    rows, blank = np.arange(len(pairs)), values.is_null().to_numpy()
    text_of, row_of = np.concatenate([parents, replies]), np.tile(rows, 2)
    joining = np.isin(text_of, text_of[blank[row_of]])
    joining &= ~texts.str.strip_chars().is_in(_NO_TEXT).to_numpy()[text_of]
    # The nodes are the pairs, then the texts, then the values.
    value_nodes = len(pairs) + len(texts) + values.drop_nulls().rank("dense").to_numpy()
    sources = np.concatenate([row_of[joining], rows[~blank]])
    targets = np.concatenate([len(pairs) + text_of[joining], value_nodes])
    size = 2 * len(pairs) + len(texts) + 1
    links = coo_array((np.ones(len(sources)), (sources, targets)), shape=(size, size))
    parts = connected_components(links, directed=False)[1][: len(pairs)]
    return np.unique(parts, return_inverse=True)[1]
