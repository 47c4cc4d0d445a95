"""The one form of every graph: sparse, symmetric, boolean, and with no row next to itself."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array


def from_pairs(rows: ArrayLike, others: ArrayLike, n_rows: int) -> csr_array:
    """Make a graph of pairs, which may repeat and come in either order."""
    rows, others = (np.asarray(each, dtype=np.int32) for each in (rows, others))
    one_way = csr_array((rows != others, (rows, others)), shape=(n_rows, n_rows))
    graph = one_way + one_way.T
    graph.eliminate_zeros()
    graph.sort_indices()
    return graph
