"""Make the sides of a core's separate pieces comparable."""

import numpy as np
from scipy.sparse import coo_array

from stanceframe.data.arrays import Ints, Sides
from stanceframe.data.graph import Graph


def align_pieces(graph: Graph, core_nodes: Ints, pieces: Ints, placed: Sides) -> Sides:
    """Turn whole pieces so that they agree with the heaviest paths that join them.

    The solver sees no edge between two pieces, so their relative sides are arbitrary.
    """
    from scipy.sparse.csgraph import breadth_first_order, minimum_spanning_tree

    blocks = np.arange(graph.n_nodes)
    has_side = placed[core_nodes] != 0
    _, firsts, numbers = np.unique(pieces[has_side], return_index=True, return_inverse=True)
    blocks[core_nodes[has_side]] = core_nodes[has_side][firsts][numbers]
    signs = np.where(placed == 0, 1, placed)
    lower, higher, weights = graph.edges()
    between = blocks[lower] != blocks[higher]
    pulls = (weights * signs[lower] * signs[higher])[between]

    # One more node, joined to each part's first block, lets one search cover every part.
    hub = graph.n_nodes
    ends = (
        np.r_[blocks[lower[between]], blocks[graph.offsets[:-1]]],
        np.r_[blocks[higher[between]], np.full(graph.n_parts, hub)],
    )
    # SciPy's spanning tree wants 32-bit indices.
    entries = np.r_[pulls, -np.ones(graph.n_parts)], np.array(ends, np.int32)
    one_way = coo_array(entries, shape=(hub + 1,) * 2)
    joins = (one_way + one_way.T).tocsr()
    order, parents = breadth_first_order(minimum_spanning_tree(-abs(joins)), hub, directed=False)
    turns = np.ones(hub + 1, np.int8)
    for block, pull in zip(order[1:], joins[order[1:], parents[order[1:]]], strict=True):
        turns[block] = turns[parents[block]] * (-1 if pull > 0 else 1)
    return placed * turns[blocks]
