"""Whatever a user gives as a graph, in the one form that the searches read."""

from typing import Any

import numpy as np
from scipy.sparse import coo_array, csr_array, issparse

from cardume.geo.ids import frame_order, graph_order
from cardume.geo.neighbors import neighbors
from cardume.geo.pairs import from_pairs
from cardume.geo.places import Places, as_places


def as_graph(
    graph: Any, n_rows: int, index: Any = None, kind: str = "auto"
) -> tuple[csr_array, Places | None]:
    """Give the neighbors of a table's rows, and their places if those are known.

    Parameters
    ----------
    graph : sparse or dense square matrix, libpysal Graph or W, or anything `as_places` takes
        Any entry but zero makes two rows neighbors, both ways.
    n_rows : int
    index : pandas.Index, optional
        The table's ids, by which libpysal graphs and pandas objects are matched to it.
    kind : str
        Which neighbors to find for places, as in `neighbors`.
    """
    if graph is None:
        raise ValueError("The graph is None; give shapes, coordinates or a matrix of neighbors.")
    if hasattr(type(graph), "unique_ids"):
        matrix, order = graph.sparse, graph_order(graph.unique_ids.tolist(), index, True, False)
    elif hasattr(type(graph), "id_order"):
        matrix, order = (
            graph.sparse,
            graph_order(list(graph.id_order), index, graph.id_order_set, True),
        )
    elif issparse(graph) or _is_dense_matrix(graph):
        matrix, order = graph, frame_order(graph, index)
    else:
        places = as_places(graph, index)
        if len(places) != n_rows:
            raise ValueError(
                f"There are {len(places):,} places for {n_rows:,} rows; give one place a row."
            )
        return neighbors(places, kind), places
    matrix = csr_array(matrix if issparse(matrix) else np.asarray(matrix, dtype=np.float64))
    if order is not None:
        matrix = matrix[order][:, order]
    if matrix.shape != (n_rows, n_rows):
        raise ValueError(
            f"The graph has shape {matrix.shape}, but there are {n_rows:,} rows; "
            "give a square matrix with one row and one column for each."
        )
    entries = coo_array(matrix)
    if len(blank := entries.row[np.isnan(entries.data)]):
        raise ValueError(f"Row {blank[0]} of the graph holds NaN; put 0 where rows do not touch.")
    rows, others = entries.nonzero()
    return from_pairs(rows, others, n_rows), None


def _is_dense_matrix(source: Any) -> bool:
    if isinstance(source, Places) or hasattr(type(source), "geometry"):
        return False
    table = np.asarray(source) if not isinstance(source, list) else np.array(source, dtype=object)
    if table.shape == (2, 2):  # These could as well be two points.
        return bool(np.isin(table, (0, 1)).all() and table[0, 0] == table[1, 1])
    return table.ndim == 2 and table.shape[0] == table.shape[1]
