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
    """Of shape (k, n_columns), in the original units."""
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
    values: pl.DataFrame, spread: NDArray[np.float64], labels: NDArray[np.int64]
) -> Profiles:
    """Work everything out from the labels, so that it holds for a search cut short too."""
    sizes = np.bincount(labels)
    centers = np.empty((len(sizes), values.width))
    means, within, total = np.empty((3, values.width))
    for c, column in enumerate(values.iter_columns()):
        # Taking a value off first keeps the digits of columns like timestamps.
        origin = column[0]
        scaled = (column.to_numpy() - origin) / spread[c]
        center, mean = np.bincount(labels, scaled) / sizes, scaled.mean()
        centers[:, c], means[c] = origin + center * spread[c], origin + mean * spread[c]
        within[c] = np.square(scaled - center[labels]).sum()
        total[c] = within[c] + (sizes * np.square(center - mean)).sum()
    deviations = np.sqrt(total / len(labels)) * spread
    explained = 1 - within.sum() / total.sum() if total.any() else 0.0
    return Profiles(
        values.columns, sizes, centers, means, deviations, float(within.sum()), float(explained)
    )
