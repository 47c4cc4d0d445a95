"""Where on a map to write each cluster's number."""

from typing import NamedTuple

import numpy as np
import shapely
from scipy.spatial import KDTree

from cardume.charts.sheet import GRAIN
from cardume.charts.tracing import Rings
from cardume.geo.globe import Floats
from cardume.geo.outlines import Indices, repaired


class Spot(NamedTuple):
    """A point within a cluster."""

    xy: Floats
    is_tiny: bool = False
    """Whether a number written there would hide the cluster."""


def area_spots(rings: Rings) -> tuple[dict[int, Spot], float]:
    """Find the roomiest spot of each cluster, and the share of the ground in their main parts."""
    xy, ring = shapely.get_coordinates(rings.lines, return_index=True)
    if not len(xy):
        return {}, 0.0
    polygons = shapely.polygons(shapely.linearrings(xy, indices=ring))
    areas = shapely.area(polygons) * np.where(shapely.is_ccw(rings.lines), 1, -1)
    spots, shares = {}, []
    for cluster in np.unique(rings.groups[rings.groups > 0]).tolist():
        own = np.flatnonzero(rings.groups == cluster)
        own = own[np.argsort(areas[own])]
        holes = own[:-1][areas[own[:-1]] < 0][:20]  # The largest; the rest hide no number.
        main, *others = repaired(polygons[np.r_[own[-1], holes]])
        room = main.difference(shapely.union_all(others))
        if room.area:
            circle = shapely.maximum_inscribed_circle(room, GRAIN)
            spots[cluster] = Spot(shapely.get_coordinates(circle)[0], room.area < (12 * GRAIN) ** 2)
        shares.append(room.area / max(areas[own].sum(), 1))
    return spots, float(np.mean(shares)) if shares else 0.0


def point_spots(xy: Floats, labels: Indices) -> tuple[dict[int, Spot], float]:
    """Find a central point among its own kind in each cluster, and the share of like neighbors."""
    near = KDTree(xy).query(xy, range(1, min(len(xy), 12) + 1))[1]
    company = (labels[near] == labels[:, None]).mean(axis=1)
    spots = {}
    for cluster in np.unique(labels[labels > 0]).tolist():
        own = np.flatnonzero(labels == cluster)
        best = xy[own[company[own] == company[own].max()]]
        central = np.linalg.norm(best - np.median(best, axis=0), axis=1).argmin()
        spots[cluster] = Spot(best[central], len(own) < 5)
    return spots, float(company.mean())


def spread(spots: dict[int, Spot], font: int, size: Floats) -> dict[int, Floats]:
    """Move each number to the nearest free place. One that finds none close by is left out."""
    box = GRAIN * np.array([0.58 * font * len(str(max(spots, default=0))) + 3, font + 1])
    turns = np.arange(200)
    spiral = np.column_stack([np.cos(2.4 * turns), np.sin(2.4 * turns)])
    spiral *= 0.3 * font * GRAIN * np.sqrt(turns)[:, None]
    tiny = KDTree(np.reshape([xy for xy, is_tiny in spots.values() if is_tiny], (-1, 2)) / box)
    placed: dict[int, Floats] = {}
    for cluster, (xy, is_tiny) in sorted(spots.items(), key=lambda item: item[1].is_tiny):
        tries = (xy + spiral).clip(box / 2, size - box / 2)
        taken = KDTree(np.reshape(list(placed.values()), (-1, 2)) / box)
        is_free = taken.query(tries / box, p=np.inf)[0] >= 1
        if is_tiny and (is_clear := is_free & (tiny.query(tries / box, p=np.inf)[0] >= 1.1)).any():
            is_free = is_clear
        if is_free.any():
            placed[cluster] = tries[is_free.argmax()]
    return placed
