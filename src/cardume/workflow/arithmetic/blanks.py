"""Let rows with blanks take part in a search that needs every value."""

import warnings

import numpy as np
from numpy.typing import NDArray
lazy from scipy.sparse import csc_array, csr_array
lazy from sklearn.impute import KNNImputer

from cardume.blocks.memory import Blocks
from cardume.workflow.arithmetic.arrays import Floats, Labels, chunks, one_blas_thread, sample_of
lazy from cardume.estimators.kmeans import KMeans

MOST_STEPS = 10  # Farther neighbors say no more than the overall mean.
DONORS = 2000  # The rows that are compared pair by pair. The rest go by prototypes of them.
DONOR_VALUES = 60_000
PROTOTYPES = 64
MOST_MOVES = 50


def nearest_by_known(rows: Floats, centers: Floats) -> tuple[Labels, Floats]:
    """Each row's nearest center and its squared distance, over the values that the row has.

    A row with none gets -1 and NaN.
    """
    labels, squares = np.empty(len(rows), np.int64), np.empty(len(rows))
    centers = np.ascontiguousarray(centers, np.float64)
    has_blanks = _have_blanks(rows)
    if not has_blanks.all():
        complete = rows[~has_blanks] if has_blanks.any() else np.ascontiguousarray(rows)
        labels[~has_blanks], squares[~has_blanks] = Blocks(complete).errors(centers)
    partial = np.flatnonzero(has_blanks)
    for part in chunks(len(partial), max(centers.shape)):
        which = partial[part]
        labels[which], squares[which] = _nearest_partial(rows[which], centers)
    return labels, squares


def settle(rows: Floats, centers: Floats, weights: Floats | None) -> tuple[Floats, Labels, Floats]:
    """Lloyd's steps on the known values alone, which is where k-POD's refilling leads.

    Returns the centers, and what `nearest_by_known` gives for them.
    """
    labels, squares = nearest_by_known(rows, centers)
    for _ in range(MOST_MOVES):
        centers, before = known_means(rows, labels, centers, weights), labels
        labels, squares = nearest_by_known(rows, centers)
        if np.count_nonzero(labels != before) <= len(rows) // 1000:
            break
    return centers, labels, squares


def filled_from_similar(rows: Floats) -> Floats:
    """Give each blank the value of rows that are alike in what is known.

    A column's mean would not do: it lies between groups, where filled rows would make their own.
    """
    donors = _donors(rows)
    if len(donors) == len(rows):
        return np.where(np.isnan(rows), donors, rows)
    return filled_from(rows, prototypes_of(rows, donors))


def prototypes_of(rows: Floats, donors: Floats | None = None) -> Floats:
    """A few complete rows that stand for all."""
    donors = _donors(rows) if donors is None else donors
    search = KMeans(min(PROTOTYPES, len(donors)), n_init=1, random_state=0)
    with warnings.catch_warnings(action="ignore"):  # There may be fewer distinct rows.
        return search.fit(donors).cluster_centers_


def filled_from(rows: Floats, prototypes: Floats) -> Floats:
    filled, partial = rows.copy(), np.flatnonzero(_have_blanks(rows))
    for part in chunks(len(partial), max(prototypes.shape)):
        some = rows[partial[part]]
        estimates = prototypes[_nearest_partial(some, prototypes)[0]]
        filled[partial[part]] = np.where(np.isnan(some), estimates, some)
    return filled


def _have_blanks(rows: Floats) -> NDArray[np.bool_]:
    return np.isnan(np.einsum("ij,j", rows, np.zeros(rows.shape[1])))


def _donors(rows: Floats) -> Floats:
    sample = rows[
        sample_of(len(rows), max(min(DONORS, DONOR_VALUES // rows.shape[1]), DONORS // 4))
    ]
    origin = known_means(rows, np.zeros(len(rows), np.int64), np.zeros((1, rows.shape[1])), None)
    return KNNImputer(keep_empty_features=True).fit_transform(sample - origin) + origin


def known_shares(rows: Floats) -> Floats | None:
    """Each row's say in the search: the share of its values that are known. None if all are."""
    is_known = ~np.isnan(rows)
    return None if is_known.all() else is_known.mean(axis=1)


def filled_from_neighbors(rows: Floats, graph: csr_array) -> Floats:
    """Give each blank the mean of its neighbors' values, working inwards from those known."""
    filled = rows.copy()
    for _ in range(MOST_STEPS):
        is_blank = np.isnan(filled)
        needy = np.flatnonzero(is_blank.any(axis=1))
        around = graph[needy].astype(np.float64)
        with np.errstate(invalid="ignore"):
            means = around @ np.where(is_blank, 0, filled) / (around @ ~is_blank)
        if np.isnan(means[is_blank[needy]]).all():
            break
        filled[needy] = np.where(is_blank[needy], means, filled[needy])
    return np.where(np.isnan(filled), np.nanmean(rows, axis=0), filled)


def _nearest_partial(rows: Floats, centers: Floats) -> tuple[Labels, Floats]:
    """Blanks make ties common, so neither the centers' order nor rounding may settle them."""
    is_known, order = ~np.isnan(rows), np.lexsort(centers.T)
    origin = np.median(centers, axis=0)  # Products far from the origin would lose their digits.
    offsets, targets = np.where(is_known, rows - origin, 0), centers[order] - origin
    with one_blas_thread():
        scores = np.square(targets) @ is_known.T - (2 * targets) @ offsets.T
    least = scores.min(axis=0)
    slack = 1e-13 * (abs(least) + np.einsum("ij,ij->i", offsets, offsets))
    labels = (scores <= least + slack).argmax(axis=0)
    offsets -= targets[labels] * is_known
    has_any = is_known.any(axis=1)
    squares = np.einsum("ij,ij->i", offsets, offsets)
    return np.where(has_any, order[labels], -1), np.where(has_any, squares, np.nan)


def known_means(rows: Floats, labels: Labels, centers: Floats, weights: Floats | None) -> Floats:
    """Each cluster's means. Where it has no known value, its center stays."""
    sums, masses = np.zeros((2, *centers.shape))
    for part in chunks(*rows.shape):
        owners, is_known = np.maximum(labels[part], 0), ~np.isnan(rows[part])
        says = np.ones(len(owners)) if weights is None else weights[part]
        members = csc_array((says, owners, np.arange(len(owners) + 1)), (len(centers), len(owners)))
        sums += members @ np.where(is_known, rows[part] - centers.take(owners, axis=0), 0)
        masses += members @ is_known
    return centers + sums / np.where(masses > 0, masses, 1)
