"""Describe clusters: their sizes, their centers and how much of the variance they explain."""

from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from cardume.workflow.arithmetic.arrays import Floats, Indices, Labels, known_values


class Profiles(NamedTuple):
    columns: list[str]
    sizes: Indices
    """Of shape (k,)."""
    centers: Floats
    """Of shape (k, n_columns), in the original units. NaN where no value is known."""
    means: Floats
    """Of shape (n_columns,): the center of all rows."""
    deviations: Floats
    """Of shape (n_columns,): standard deviations over all rows."""
    inertia: float
    """The sum of squares within clusters, after scaling."""
    variance_explained: float


def largest_first(labels: NDArray[np.integer]) -> Labels:
    """Renumber clusters from 0 by falling size; equal sizes go by their first row.

    The numbers then depend on the partition alone, not on the seed that found it.
    """
    sizes = np.bincount(labels)
    first_rows = np.full(len(sizes), len(labels))
    np.minimum.at(first_rows, labels, np.arange(len(labels)))
    return np.argsort(np.lexsort((first_rows, -sizes))).astype(np.int64)[labels]


class Sums(NamedTuple):
    """What profiles are made from. Those of two sets of rows merge without losing digits."""

    columns: list[str]
    spread: Floats
    sizes: Indices
    masses: Floats
    """Of shape (k, n_columns): the weight of the known values."""
    centers: Floats
    """Of that shape, with 0 where there is no weight."""
    within: Floats
    """Each column's sum of squares about them, in units of `spread`."""

    def merged(self, other: Sums) -> Sums:
        masses, gaps = self.masses + other.masses, other.centers - self.centers
        share = other.masses / np.where(masses > 0, masses, 1)
        pull = self.masses * share
        between = (pull * np.square(np.where(pull > 0, gaps, 0) / self.spread)).sum(axis=0)
        return self._replace(
            sizes=self.sizes + other.sizes,
            masses=masses,
            centers=self.centers + gaps * share,
            within=self.within + other.within + between,
        )

    def of(self, clusters: Indices) -> Sums:
        """In another order, which may leave out those with no rows."""
        return self._replace(
            sizes=self.sizes[clusters], masses=self.masses[clusters], centers=self.centers[clusters]
        )

    def profiles(self) -> Profiles:
        masses = self.masses.sum(axis=0)
        masses[masses <= 0] = np.nan
        origin = self.centers[self.masses.argmax(axis=0), np.arange(len(masses))]
        means = origin + ((self.centers - origin) * self.masses).sum(axis=0) / masses
        gaps = np.where(self.masses > 0, self.centers - means, 0) / self.spread
        total = self.within + (self.masses * np.square(gaps)).sum(axis=0)
        centers, inertia = np.where(self.masses > 0, self.centers, np.nan), self.within.sum()
        deviations = np.sqrt(total / masses) * self.spread
        explained = 1 - inertia / total.sum() if total.any() else 0.0
        return Profiles(
            self.columns, self.sizes, centers, means, deviations, float(inertia), float(explained)
        )


def profile(
    values: pl.DataFrame,
    spread: Floats,
    labels: Labels,
    weights: Floats | None = None,
) -> Profiles:
    """Work everything out from the labels, so that it holds for a search cut short too."""
    return sums_of(values, spread, labels, weights).profiles()


def sums_of(
    values: pl.DataFrame,
    spread: Floats,
    labels: Labels,
    weights: Floats | None,
    k: int = 0,
) -> Sums:
    """For at least k clusters. Blanks are passed over: only known values count."""
    sizes = np.bincount(labels, minlength=k)
    whole = sizes if weights is None else np.bincount(labels, weights, k)
    (masses, centers), within = np.zeros((2, len(sizes), values.width)), np.zeros(values.width)
    for c, column in enumerate(values):
        numbers, owners, says, counts = known_values(column), labels, weights, whole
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
        masses[:, c], centers[:, c] = counts, np.where(counts > 0, origins + shifts, 0)
        squares = np.square((offsets - shifts[owners]) / spread[c])
        within[c] = squares.sum() if says is None else (squares * says).sum()
    return Sums(values.columns, spread, sizes, masses, centers, within)


def profile_from(sums: list[Sums]) -> Profiles:
    """Centers from the first, and sums of squares from the last."""
    last = sums[-1].profiles()
    return (
        sums[0]
        .profiles()
        ._replace(inertia=last.inertia, variance_explained=last.variance_explained)
    )
