"""Which rows are next to which."""

from numbers import Integral
from typing import Any

import numpy as np
from scipy.sparse import csr_array
lazy import shapely

from cardume.geo.pairs import from_pairs
from cardume.geo.places import as_places
from cardume.geo.proximity import delaunay, nearest
lazy from cardume.geo.contiguity import contiguity

KINDS = "auto", "queen", "rook", "nearest", "delaunay"


def neighbors(source: Any, kind: str = "auto", *, count: int = 6) -> csr_array:
    """Find each row's neighbors on a map.

    Parameters
    ----------
    source : GeoDataFrame, GeoSeries, geometries, `lonlat(...)`, or array of shape (n_samples, 2)
        A bare array holds planar x and y. Longitudes and latitudes get true distances, also
        across the date line and the poles.
    kind : {"auto", "queen", "rook", "nearest", "delaunay"}
        Queen neighbors touch or overlap anywhere; rook neighbors, along more than a point.
        Neither needs a shared corner, and both bridge gaps that are mere rounding.
        "nearest" and "delaunay" go by centroids. "auto" is queen for areas and lines, and
        Delaunay for points.
    count : int
        How many neighbors "nearest" picks for each row. A row also gets those that pick it.

    Returns
    -------
    scipy.sparse.csr_array of shape (n_samples, n_samples)
        Symmetric and boolean, with nothing on the diagonal.

    Examples
    --------
    >>> from shapely import box
    >>> squares = [box(0, 0, 1, 1), box(1, 0, 2, 1), box(1, 1, 2, 2)]
    >>> neighbors(squares, "rook").toarray().astype(int).tolist()
    [[0, 1, 0], [1, 0, 1], [0, 1, 0]]
    """
    if not isinstance(kind, str) or kind not in KINDS:
        raise ValueError(f"{kind!r} is no kind of neighbors; choose from {', '.join(KINDS)}.")
    if not isinstance(count, Integral) or count < 1:
        raise ValueError(f"count is {count!r}; give a whole number of neighbors, 1 or more.")
    places = as_places(source)
    if not len(places):
        return from_pairs([], [], 0)
    if kind == "nearest":
        return nearest(places.points(), count)
    is_point = shapely.get_dimensions(places.shapes) < 1
    if kind == "delaunay" or (kind == "auto" and is_point.all()):
        return delaunay(places.points())
    shapes, globe = places.whole_shapes(), places.globe
    if is_point.all():
        raise ValueError(
            f"Points have no borders, so no {kind} neighbors. Use delaunay or nearest."
        )
    graph = contiguity(shapes, is_rook=kind == "rook", turn=globe.turn if globe else np.inf)
    if kind == "auto" and is_point.any():
        rows, others = delaunay(places.points()).nonzero()
        graph += from_pairs(rows[is_point[rows]], others[is_point[rows]], len(places))
    return graph
