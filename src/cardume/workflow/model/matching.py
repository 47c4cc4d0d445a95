"""Give a refit's clusters the codes of the earlier ones that they resemble."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from cardume.workflow.arithmetic.arrays import Floats, Indices, groups
from cardume.workflow.model.classification import Classification
from cardume.workflow.prepare.rows import Prepared
from cardume.workflow.search.codes import child, numbers, parent_of
from cardume.workflow.search.tiers import Tier

LEAST_OVERLAP = 0.25  # Of the smaller cluster. Less is no reason to hand on a name.
Pairs = dict[int, int]


class Match(NamedTuple):
    """How the top tiers compare."""

    kept: list[str]
    new: list[str]
    gone: list[str]
    agreement: float | None
    """The share of rows that the earlier model gives the same number, where it can place them."""
    shares: dict[str, float]
    """That share within each kept cluster; or else how far its center moved, in deviations."""


def matched(tiers: list[Tier], data: Prepared, old: Classification) -> tuple[list[Tier], Match]:
    """Match tier by tier, among the parts of one parent. A new cluster gets an unused number."""
    earlier = _earlier_clusters(data, old)
    result, recoded, scores = [], {"": ""}, {}
    olds = _by_parent([cluster.code for cluster in old.clusters])
    for depth, tier in enumerate(tiers):
        if depth >= len(old.tiers):
            match = None
        elif earlier is None:
            match = _by_centers(tier, data, old)
        else:
            match = _by_rows(tier, earlier[depth], len(old.clusters))
        for parent, ours in _by_parent(tier.codes).items():
            theirs = olds.get(recoded[parent], [])
            pairs, table = match(ours, theirs) if match and theirs else ({}, np.empty((0, 0)))
            last = max((numbers(old.clusters[at].code)[-1] for at in theirs), default=0)
            for row, at in enumerate(ours):
                if row in pairs:
                    code = recoded[tier.codes[at]] = old.clusters[theirs[pairs[row]]].code
                    scores[code] = float(table[row, pairs[row]])
                else:
                    recoded[tier.codes[at]] = child(recoded[parent], last := last + 1)
        result.append(tier.recoded(recoded))
    top = result[0]
    shares = {code: scores[code] for code in top.codes if code in scores}
    agreement = None
    if earlier is not None:
        same = np.array([old.positions.get(code, -2) for code in top.codes])[top.labels]
        agreement = float((same == earlier[0])[earlier[0] >= 0].mean())
    new = [code for code in top.codes if code not in shares]
    gone = [cluster.code for cluster in old.tier(0) if cluster.code not in shares]
    return result, Match(list(shares), new, gone, agreement, shares)


def check_comparable(data: Prepared, old: Classification) -> None:
    if not _shared(data, old) and _earlier_rows(data, old) is None:
        raise ValueError(
            "The --like model has no column in common with this fit, so clusters cannot be "
            "matched. Leave out --like, or use some of the same columns."
        )


def mean_places(points: Floats, labels: Indices) -> Floats:
    sums = np.column_stack([np.bincount(labels, axis) for axis in points.T])
    return sums / np.bincount(labels)[:, None]


def _earlier_rows(data: Prepared, old: Classification) -> tuple[Floats, Floats | None] | None:
    """These rows as the earlier model sees them, if that shows what its clusters were."""
    if old.rule != "nearest" or (old.needs_places and data.places is None):
        return None
    try:
        rows = old.preparation.apply(old.preparation.values(data.source.table))[data.kept]
        return rows, old.points_of(data.places) if old.needs_places and data.places else None
    except ValueError:  # The table lacks a column, say. Centers can still be compared.
        return None


def _earlier_clusters(data: Prepared, old: Classification) -> list[Indices] | None:
    if (seen := _earlier_rows(data, old)) is None:
        return None
    clusters = old.place(*seen).clusters
    return clusters if (clusters[0] >= 0).any() else None


def _by_rows(
    tier: Tier, earlier: Indices, count: int
) -> Callable[[list[int], list[int]], tuple[Pairs, Floats]]:
    """Pair clusters so that the most rows keep theirs."""
    members, sizes = groups(tier.labels), np.bincount(tier.labels)

    def match(ours: list[int], theirs: list[int]) -> tuple[Pairs, Floats]:
        shared = np.array(
            [np.bincount(earlier[members[at]] + 1, minlength=count + 1)[1:][theirs] for at in ours]
        )
        smaller = np.minimum.outer(sizes[ours], shared.sum(axis=0))
        shared[shared < LEAST_OVERLAP * smaller] = 0
        pairs = zip(*linear_sum_assignment(shared, maximize=True), strict=True)
        return {i: j for i, j in pairs if shared[i, j]}, shared / sizes[ours, None]

    return match


def _by_centers(
    tier: Tier, data: Prepared, old: Classification
) -> Callable[[list[int], list[int]], tuple[Pairs, Floats]]:
    """Pair clusters by their centers and, on a map, their places. Each kind counts alike."""
    columns, profiles = _shared(data, old), data.profile(tier.labels)
    used = [profiles.columns.index(name) for name in columns.values()]
    now = profiles.centers[:, used]
    then = np.array([[each.center[name] for name in columns] for each in old.clusters], np.float64)
    spread = np.where(profiles.deviations[used] > 0, profiles.deviations[used], np.inf)
    now, then = (
        np.nan_to_num((each - profiles.means[used]) / spread) / np.sqrt(max(len(used), 1))
        for each in (now, then)
    )
    places = data.places
    has_places = places is not None and (places.crs is None) == (old.crs is None)
    if places and has_places and all(each.place for each in old.clusters):
        points = old.points_of(places)
        points = np.where(np.isnan(points), np.nanmean(points, axis=0), points)
        extent = np.sqrt(points.var(axis=0).sum()) or 1.0
        now = np.hstack([now, mean_places(points, tier.labels) / extent])
        then = np.hstack([then, np.array([each.place for each in old.clusters]) / extent])

    def match(ours: list[int], theirs: list[int]) -> tuple[Pairs, Floats]:
        apart = cdist(now[ours], then[theirs])
        # A pair of leftovers is no match: one of the two must be nearest to the other.
        is_close = (apart == apart.min(axis=0)) | (apart == apart.min(axis=1, keepdims=True))
        pairs = zip(*linear_sum_assignment(is_close / (apart + 0.01), maximize=True), strict=True)
        return {i: j for i, j in pairs if is_close[i, j]}, apart

    return match


def _shared(data: Prepared, old: Classification) -> dict[str, str]:
    """The earlier model's columns that this fit has too, with the names they now have."""
    ours = {name.casefold(): name for name in data.values.columns}
    theirs = (norm.column for norm in old.norms)
    return {name: ours[name.casefold()] for name in theirs if name.casefold() in ours}


def _by_parent(codes: list[str]) -> dict[str, list[int]]:
    positions: dict[str, list[int]] = {}
    for at, code in enumerate(codes):
        positions.setdefault(parent_of(code), []).append(at)
    return positions
