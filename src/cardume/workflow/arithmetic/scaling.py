"""Put columns on one scale, so that their units do not decide the clusters."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import polars as pl

from cardume.workflow.arithmetic.arrays import Floats, known_values
from cardume.workflow.options.columns import Scale


class Scaling(NamedTuple):
    """For each column, scaled = (value - offset) / spread."""

    offset: Floats
    spread: Floats

    def apply(self, values: pl.DataFrame) -> Floats:
        """The scaled rows, of shape (n_rows, n_columns), with NaN for blanks."""
        scaled = values.to_numpy(order="c", writable=True)
        scaled -= self.offset
        scaled /= self.spread
        return scaled


class Moments(NamedTuple):
    """Of a column's known values in the rows that count."""

    mass: float = 0.0
    mean: float = 0.0
    deviation: float = 0.0
    low: float = math.inf
    high: float = -math.inf

    def merged(self, other: Moments) -> Moments:
        if not (self.mass and other.mass):
            return self if self.mass else other
        mass, gap = self.mass + other.mass, other.mean - self.mean
        own, its = math.sqrt(self.mass / mass), math.sqrt(other.mass / mass)
        deviation = math.hypot(own * self.deviation, its * other.deviation, own * its * gap)
        ends = min(self.low, other.low), max(self.high, other.high)
        return Moments(mass, self.mean + gap * (other.mass / mass), deviation, *ends)


Exact = Mapping[str, Moments] | None
"""Those of all rows, by column, where the values at hand are only a sample."""


def fit_scaling(
    values: pl.DataFrame,
    scale: Scale,
    weights: Floats | None = None,
    exact: Exact = None,
) -> Scaling:
    """Judge each column by its known values."""
    offset, spread = np.array([_fit_column(column, scale, weights, exact) for column in values]).T
    return Scaling(offset, spread)


def is_constant(values: pl.Series) -> bool:
    """Whether values differ only by rounding, which scaling would blow up into groups."""
    return _are_alike(*np.array([values.min(), values.max()], np.float64))


def moments_of(column: pl.Series, weights: Floats | None) -> Moments:
    values, weights = _counting(column, weights)
    if not len(values):
        return Moments()
    low, high = float(values.min()), float(values.max())
    if max(-low, high) > 1e150:
        raise ValueError(
            f"Column {column.name!r} reaches {max(low, high, key=abs):g}, too large to square. "
            "If that stands for a missing value, leave the cell blank; otherwise use a larger unit."
        )
    # Working within the unit range keeps the squares of tiny values from vanishing.
    squares = values - (mean := float(np.average(values, weights=weights)))
    squares /= high - low or 1.0
    squares *= squares
    deviation = float(np.sqrt(np.average(squares, weights=weights))) * (high - low)
    return Moments(len(values) if weights is None else weights.sum(), mean, deviation, low, high)


def _are_alike(low: float, high: float) -> bool:
    return bool(high - low <= 8 * np.spacing(abs(low)))


def _counting(column: pl.Series, weights: Floats | None) -> tuple[Floats, Floats | None]:
    if weights is not None:
        counts = column.is_not_null().to_numpy() & (weights > 0)
        column, weights = column.filter(counts), weights[counts]
    return known_values(column), weights


def _fit_column(
    column: pl.Series, scale: Scale, weights: Floats | None, exact: Exact
) -> tuple[float, float]:
    mass, mean, deviation, low, high = exact[column.name] if exact else moments_of(column, weights)
    if not mass:
        raise ValueError(
            f"Column {column.name!r} has no value in any row that counts. Leave it out."
        )
    if scale == "none":
        return 0.0, 1.0
    if _are_alike(low, high):
        return low, abs(low) or 1.0
    if scale == "range":
        return low, high - low
    if scale == "zscore" or not len((known := _counting(column, weights))[0]):
        return mean, deviation
    first, median, third = _quartiles(*known)
    # A column that is mostly one value has no interquartile range.
    return median, third - first or deviation


def _quartiles(values: Floats, weights: Floats | None) -> Floats:
    if weights is None:
        return np.percentile(values, [25, 50, 75])
    # Each value stands in the middle of its weight, so that equal weights change nothing.
    order = np.argsort(values)
    places = np.cumsum(weights[order]) - weights[order] / 2
    return np.interp(np.linspace(places[0], places[-1], 5)[1:4], places, values[order])
