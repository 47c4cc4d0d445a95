"""Describe clusters: their sizes, their centers and how much of the variance they explain."""

from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray


class Profiles(NamedTuple):
    columns: list[str]
    sizes: NDArray[np.intp]
    """Of shape (k,)."""
    centers: NDArray[np.float64]
    """Of shape (k, n_columns), in the original units. NaN where no value is known."""
    means: NDArray[np.float64]
    """Of shape (n_columns,): the center of all rows."""
    deviations: NDArray[np.float64]
    """Of shape (n_columns,): standard deviations over all rows."""
    inertia: float
    """The sum of squares within clusters, after scaling."""
    variance_explained: float


def largest_first(labels: NDArray[np.integer]) -> NDArray[np.int64]:
    """Renumber clusters from 0 by falling size; equal sizes go by their first row.

    The numbers then depend on the partition alone, not on the seed that found it.
    """
    sizes = np.bincount(labels)
    first_rows = np.full(len(sizes), len(labels))
    np.minimum.at(first_rows, labels, np.arange(len(labels)))
    return np.argsort(np.lexsort((first_rows, -sizes))).astype(np.int64)[labels]


def profile(
    values: pl.DataFrame,
    spread: NDArray[np.float64],
    labels: NDArray[np.int64],
    weights: NDArray[np.float64] | None = None,
) -> Profiles:
    """Work everything out from the labels, so that it holds for a search cut short too.

    Blanks are passed over: only known values count.
    """
    sizes = np.bincount(labels)
    masses = sizes if weights is None else np.bincount(labels, weights)
    centers = np.full((len(sizes), values.width), np.nan)
    means, deviations = np.full((2, values.width), np.nan)
    within, total = np.zeros((2, values.width))
    for c, column in enumerate(values):
        numbers, owners, says, counts = column.drop_nulls().to_numpy(), labels, weights, masses
        if column.has_nulls():
            is_known = column.is_not_null().to_numpy()
            owners, says = labels[is_known], None if weights is None else weights[is_known]
            counts = np.bincount(owners, says, len(sizes))
        if not counts.any():
            continue
        # Offsets from one of the cluster's own rows keep the digits of timestamps and the like.
        origins = np.full(len(sizes), numbers[0])
        origins[owners] = numbers
        offsets = numbers - origins[owners]
        sums = np.bincount(owners, offsets if says is None else offsets * says, len(sizes))
        shifts = sums / np.where(counts > 0, counts, 1)
        center = origins + shifts
        centers[counts > 0, c] = center[counts > 0]
        means[c] = center[0] + (center - center[0]) @ counts / counts.sum()
        squares = np.square((offsets - shifts[owners]) / spread[c])
        within[c] = squares.sum() if says is None else (squares * says).sum()
        total[c] = within[c] + counts @ np.square((center - means[c]) / spread[c])
        deviations[c] = np.sqrt(total[c] / counts.sum()) * spread[c]
    explained = 1 - within.sum() / total.sum() if total.any() else 0.0
    return Profiles(
        values.columns, sizes, centers, means, deviations, float(within.sum()), float(explained)
    )
