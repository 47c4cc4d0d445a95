"""The shortest way from each group of shapes to another, from edge to edge."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from cardume.geo.globe import Floats
from cardume.geo.outlines import Indices, counting, outlines
from cardume.geo.places import Places
from cardume.geo.proximity import sites_of

STEPS_A_TURN = 3600
"""On the globe, edges are cut to a tenth of a degree, which sags under the surface by 2.4 m."""
STRETCHES = 16, 8, 4, 2, 1
"""How many edges in a row share one box, from the first look to the last."""


class Shores(NamedTuple):
    """The straight edges of shapes, on a plane or in space. A point is an edge of no length."""

    starts: Floats
    ends: Floats
    rows: Indices


class Stretches(NamedTuple):
    """Runs of one row's edges, and their boxes."""

    firsts: Indices
    lows: Floats
    highs: Floats


def shores(places: Places) -> Shores:
    """List the edges of all places."""
    xy, rows, edges, dots = outlines(places.whole_shapes())
    firsts = np.r_[edges, dots]
    starts, ends, rows = xy[firsts], xy[np.r_[edges + 1, dots]], rows[firsts]
    if (globe := places.globe) is None:
        return Shores(starts, ends, rows)
    spans = ends - starts
    counts = 1 + (np.hypot(*spans.T) * (STEPS_A_TURN / globe.turn)).astype(np.intp)
    edge, step = counting(counts)
    spans = (spans / counts[:, None])[edge]
    starts = starts[edge] + step[:, None] * spans
    return Shores(globe.to_space(starts), globe.to_space(starts + spans), rows[edge])


def without_repeats(edges: Shores) -> tuple[Shores, Indices]:
    """Keep one of the points at each spot, and pair the rows of the others with its row.

    Between two crowds, every pair of points would tie for the shortest crossing.
    """
    dots = np.flatnonzero((edges.starts == edges.ends).all(axis=1))
    if not len(dots):
        return edges, np.zeros((0, 2), dtype=np.intp)
    order, firsts, sizes = sites_of(edges.starts[dots])
    twins = np.delete(dots[np.array([order[np.repeat(firsts, sizes)], order])], firsts, axis=1)
    return Shores._make(np.delete(each, twins[1], axis=0) for each in edges), edges.rows[twins.T]


def stretches(edges: Shores) -> list[Stretches]:
    """Cut the shores into ever shorter stretches, down to single edges."""
    lows, highs = (each(edges.starts, edges.ends) for each in (np.minimum, np.maximum))
    is_first, cuts = np.diff(edges.rows, prepend=-1) != 0, []
    for length in STRETCHES:
        is_first[::length] = True
        firsts = np.flatnonzero(is_first)
        boxes = np.minimum.reduceat(lows, firsts), np.maximum.reduceat(highs, firsts)
        cuts.append(Stretches(firsts, *boxes))
    return cuts


def shortest_crossings(
    edges: Shores, cuts: list[Stretches], groups: Indices
) -> tuple[Indices, Floats, Floats]:
    """For each group of rows, find its crossing: the two rows, and the point on each."""
    owners = groups[edges.rows]
    firsts, lows, highs = cuts[0]
    pairs = _candidates(lows, highs, edges.starts[firsts], owners[firsts])
    for longer, shorter in pairwise(cuts):
        pairs = _nearest(_parts(pairs, longer, shorter), shorter, edges.starts, owners)
    batches = np.array_split(pairs, 1 + len(pairs) // 10_000)  # These stay in the cache.
    steps = (np.subtract(*closest_points(edges, batch)) for batch in batches)
    order = np.argsort(np.hstack([np.linalg.norm(each, axis=1) for each in steps]), kind="stable")
    best = order[np.unique(np.unique(owners[pairs[order]], return_index=True)[1] // 2)]
    return edges.rows[pairs[best]], *closest_points(edges, pairs[best])


def closest_points(edges: Shores, pairs: Indices) -> tuple[Floats, Floats]:
    """Find where pairs of edges come closest. Unless they cross, that is at an end of one."""
    ours, theirs = ((edges.starts[each], edges.ends[each]) for each in pairs.T)
    here = np.array([*ours, *(_foot(end, *ours) for end in theirs)])
    there = np.array([*(_foot(end, *theirs) for end in ours), *theirs])
    best = np.linalg.norm(here - there, axis=2).argmin(axis=0), np.arange(len(pairs))
    return here[best], there[best]


def _foot(points: Floats, starts: Floats, ends: Floats) -> Floats:
    spans = ends - starts
    squares = np.maximum((spans**2).sum(axis=1), np.finfo(float).tiny)
    shares = ((points - starts) * spans).sum(axis=1).clip(0, squares) / squares
    return starts + shares[:, None] * spans


def _parts(pairs: Indices, longer: Stretches, shorter: Stretches) -> Indices:
    """Pair each part of one stretch with each part of the other."""
    starts = np.searchsorted(shorter.firsts, longer.firsts)
    counts = np.diff(starts, append=len(shorter.firsts))[pairs]
    pair, number = counting(counts[:, 0] * counts[:, 1])
    return starts[pairs][pair] + np.column_stack(np.divmod(number, counts[pair, 1]))


def _nearest(pairs: Indices, cut: Stretches, points: Floats, owners: Indices) -> Indices:
    """Drop the pairs whose boxes are farther apart than a crossing that both owners have."""
    (a, b), (here, there) = pairs.T, cut.firsts[pairs.T]
    sides, shortest = (owners[here], owners[there]), np.full(owners.max() + 1, np.inf)
    seen = _squares(points.take(here, axis=0) - points.take(there, axis=0))
    for side in sides:
        np.minimum.at(shortest, side, seen)
    ahead, behind = (cut.lows.take(i, 0) - cut.highs.take(j, 0) for i, j in ((a, b), (b, a)))
    gaps = _squares(np.maximum(ahead, behind).clip(min=0))
    return pairs[gaps <= np.maximum(shortest[sides[0]], shortest[sides[1]]) * (1 + 1e-9)]


def _squares(steps: Floats) -> Floats:
    return np.einsum("ij,ij->i", steps, steps)


def _candidates(lows: Floats, highs: Floats, points: Floats, owners: Indices) -> Indices:
    """Narrow all pairs of boxes down to a few that hold each owner's shortest crossing.

    Each box comes with a point of its shore. The boxes are halved again and again, as in a k-d
    tree. Two halves are dropped as a pair once they have a single owner, or are farther apart
    than a crossing already seen.
    """
    lows, highs = lows.T.copy(), highs.T.copy()
    shortest = np.full(owners.max() + 1, np.inf)
    nodes, pairs = np.arange(len(owners))[None], np.zeros((1, 2), dtype=np.intp)
    while True:
        low = np.array([axis[nodes].min(axis=1) for axis in lows])
        high = np.array([axis[nodes].max(axis=1) for axis in highs])
        members = owners[nodes]
        owner, is_mixed = members[:, 0], (members != members[:, :1]).any(axis=1)
        a, b = pairs.T
        differ = owner[a] != owner[b]
        seen = np.linalg.norm(points[nodes[a, 0]] - points[nodes[b, 0]], axis=1)
        for side in a, b:
            np.minimum.at(shortest, owner[side[differ]], seen[differ])
        reach = shortest[members].max(axis=1)
        reach[is_mixed] = np.minimum(reach, np.linalg.norm(high - low, axis=0))[is_mixed]
        gaps = np.maximum(low[:, a] - high[:, b], low[:, b] - high[:, a]).clip(min=0)
        is_near = np.linalg.norm(gaps, axis=0) <= np.maximum(reach[a], reach[b]) * (1 + 1e-9)
        pairs = pairs[is_near & (differ | is_mixed[a] | is_mixed[b])]
        if nodes.shape[1] == 1:
            keys = np.unique(np.sort(nodes[pairs, 0]) @ [len(owners), 1])
            return np.column_stack(np.divmod(keys, len(owners)))
        is_kept = np.bincount(pairs.ravel(), minlength=len(nodes)) > 0
        nodes, widest = nodes[is_kept], (high - low).argmax(axis=0)[is_kept, None]
        nodes = _halved(nodes, lows[widest, nodes] + highs[widest, nodes])
        halves = 2 * (np.cumsum(is_kept) - 1)[pairs]
        pairs = (halves[:, None] + [[0, 0], [0, 1], [1, 0], [1, 1]]).reshape(-1, 2)
        pairs = pairs[pairs[:, 0] <= pairs[:, 1]]


def _halved(nodes: Indices, keys: Floats) -> Indices:
    """Split each row at its median key. An odd one out goes to both halves, to keep them equal."""
    half = (nodes.shape[1] + 1) // 2
    nodes = np.take_along_axis(nodes, keys.argpartition(half - 1, axis=1), axis=1)
    return np.stack([nodes[:, :half], nodes[:, -half:]], axis=1).reshape(-1, half)
