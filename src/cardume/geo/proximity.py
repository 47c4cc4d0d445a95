"""Neighbors among points, which are (n, 2) on a plane or (n, 3) on the globe."""

from contextlib import suppress

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.spatial import ConvexHull, Delaunay, KDTree, QhullError

from cardume.geo.globe import Floats, directions, facing
from cardume.geo.pairs import from_pairs
lazy from cardume.geo.outlines import counting


def nearest(points: Floats, count: int) -> csr_array:
    """Join each point to the `count` nearest others."""
    n = len(points)
    count = min(count, n - 1)
    order, firsts, sizes = sites_of(points)
    site, rank = np.repeat(np.arange(len(sizes)), sizes), np.arange(n) - np.repeat(firsts, sizes)
    # A tree cannot split a crowd at one spot, so a crowd's members pick each other in a ring.
    is_crowded = sizes[site] > count
    found = np.empty((n, count), dtype=np.intp)
    ring = (rank[is_crowded, None] + np.arange(1, count + 1)) % sizes[site[is_crowded], None]
    found[is_crowded] = firsts[site[is_crowded], None] + ring
    listed, asking = np.flatnonzero(rank <= count), np.flatnonzero(~is_crowded)
    if len(asking):
        near = listed[KDTree(points[order[listed]]).query(points[order[asking]], count + 1)[1]]
        is_self = near == asking[:, None]
        is_self[:, -1] |= ~is_self.any(axis=1)
        found[asking] = near[~is_self].reshape(-1, count)
    return from_pairs(np.repeat(order, count), order[found.ravel()], n)


def delaunay(points: Floats) -> csr_array:
    """Join the points whose Voronoi cells touch. The graph is always connected."""
    order, firsts, sizes = sites_of(points)
    sites, others = _triangulated(points[order[firsts]]).nonzero()
    # Rows at one spot form a chain, and each has one partner at every neighboring spot.
    pair, rank = counting(sizes[sites])
    here, there = firsts[sites[pair]] + rank, firsts[others[pair]] + rank % sizes[others[pair]]
    repeats = np.delete(np.arange(len(points)), firsts)
    return from_pairs(order[np.r_[here, repeats]], order[np.r_[there, repeats - 1]], len(points))


def sites_of(points: Floats) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.intp]]:
    """Sort equal points together: the order, where each run starts in it, and its length."""
    order = np.lexsort(points.T)
    firsts = np.flatnonzero(np.r_[True, np.diff(points[order], axis=0).any(axis=1)])
    return order, firsts, np.diff(firsts, append=len(points))


def _triangulated(sites: Floats) -> csr_array:
    corners = _triangles(sites)
    # Qhull leaves out the points that it cannot tell from others. They join the closest.
    is_used = np.bincount(corners.ravel(), minlength=len(sites)) > 0
    used, left = np.flatnonzero(is_used), np.flatnonzero(~is_used)
    closest = used[KDTree(sites[used]).query(sites[left])[1]] if len(left) else left
    following = np.roll(corners, 1, axis=1)
    return from_pairs(np.r_[corners.ravel(), left], np.r_[following.ravel(), closest], len(sites))


def _triangles(sites: Floats) -> NDArray[np.intp]:
    """Give the corners of the Delaunay triangles, or of the steps along a straight line."""
    if len(sites) == 1:
        return np.zeros((1, 1), dtype=np.intp)
    if sites.shape[1] == 3:
        units = directions(sites) @ facing(sites.mean(axis=0))
        if units[:, 2].min() < 1e-9:  # More than half the globe, whose hull is the answer.
            try:
                return ConvexHull(units).simplices
            except QhullError:  # They lie on one circle.
                x, y = _principal(units).T[:2]
                ring = np.argsort(np.arctan2(y, x))
                return np.column_stack([ring, np.roll(ring, 1)])
        sites = units[:, :2] / (1 + units[:, 2:])  # Stereographic, so circles stay circles.
    along, across = _principal(sites).T
    if np.ptp(across) > 1e-9 * np.ptp(along):
        with suppress(QhullError):
            return Delaunay((sites - sites.mean(axis=0)) / np.ptp(along)).simplices
    line = np.argsort(along)
    return np.column_stack([line[:-1], line[1:]])


def _principal(points: Floats) -> Floats:
    """Center points and turn them to their principal axes, the longest first."""
    centered = points - points.mean(axis=0)
    return centered @ np.linalg.svd(centered, full_matrices=False)[2].T
