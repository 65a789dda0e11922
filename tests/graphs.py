from dataclasses import replace

import numpy as np


def as_one_part(graph):
    """All the nodes as one part, connected or not, with the weights as they stand."""
    offsets = np.array([0, graph.n_nodes])
    return replace(graph, offsets=offsets, seeds=graph.seeds[:1], scales=np.ones(1))
