"""How firmly rows belong to their clusters."""

import numpy as np

from cardume.workflow.arithmetic.arrays import (
    Floats,
    Labels,
    chunks,
    groups,
    one_blas_thread,
    sample_of,
)
from cardume.workflow.arithmetic.blanks import known_means
from cardume.workflow.prepare.rows import Prepared

TYPICAL = 3


def centers_of(data: Prepared, labels: Labels) -> Floats:
    """The clusters' means in the prepared columns."""
    middle = np.nanmedian(data.rows[sample_of(len(labels), 1000)], 0)
    start = np.tile(middle, (int(labels.max()) + 1, 1))
    return known_means(data.rows, labels, np.nan_to_num(start), data.weights)


def own_distances(rows: Floats, labels: Labels, centers: Floats) -> Floats:
    """From each row to the center that its label names, over the values that it has."""
    squares = np.empty(len(rows))
    for part in chunks(*rows.shape):
        offsets = rows[part] - centers.take(labels[part], axis=0)
        offsets[np.isnan(offsets)] = 0
        squares[part] = np.einsum("ij,ij->i", offsets, offsets)
    return np.sqrt(squares)


def clarity_of(rows: Floats, labels: Labels, centers: Floats, distances: Floats) -> Floats:
    """One less the ratio of a row's own distance to that of the nearest other center, from 0."""
    if len(centers) == 1:
        return np.full(len(rows), np.nan)
    origin = np.median(centers, axis=0)  # Products far from the origin would lose their digits.
    targets, rivals = centers - origin, np.empty_like(labels)
    squares = np.square(targets)
    for part in chunks(len(rows), max(centers.shape)):
        offsets = rows[part] - origin
        is_blank = np.isnan(offsets)
        offsets[is_blank] = 0
        with one_blas_thread():
            lengths = ~is_blank @ squares.T if is_blank.any() else squares.sum(axis=1)
            scores = lengths - offsets @ (2 * targets.T)
        scores[np.arange(len(scores)), labels[part]] = np.inf
        rivals[part] = scores.argmin(axis=1)
    others = own_distances(rows, rivals, centers)
    return 1 - np.divide(distances, others, out=np.ones(len(rows)), where=others > distances)


def typical_rows(data: Prepared, labels: Labels, distances: Floats) -> list[list[int]]:
    """The table positions of the rows nearest each center. Blanks would flatter a row."""
    is_unfit = data.has_blanks if data.weights is None else data.has_blanks | (data.weights == 0)
    typical = []
    for members in groups(labels).values():
        fit = members if is_unfit[members].all() else members[~is_unfit[members]]
        own = distances[fit]
        limit = np.partition(own, min(TYPICAL, len(own)) - 1)[:TYPICAL].max()
        near = np.flatnonzero(own <= limit)
        typical.append(data.kept[fit[near[own[near].argsort(kind="stable")[:TYPICAL]]]].tolist())
    return typical
