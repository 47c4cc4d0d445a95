"""Put columns on one scale, so that their units do not decide the clusters."""

from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from cardume.workflow.column_options import Scale
from cardume.workflow.options import check_choice


class Scaling(NamedTuple):
    """For each column, scaled = (value - offset) / spread."""

    offset: NDArray[np.float64]
    spread: NDArray[np.float64]

    def apply(self, values: pl.DataFrame) -> NDArray[np.float64]:
        """The scaled rows, of shape (n_rows, n_columns), with NaN for blanks."""
        scaled = values.to_numpy(order="c", writable=True)
        scaled -= self.offset
        scaled /= self.spread
        return scaled


def fit_scaling(
    values: pl.DataFrame, scale: Scale, weights: NDArray[np.float64] | None = None
) -> Scaling:
    """Judge each column by its known values."""
    check_choice("--scale", scale, Scale)
    offset, spread = np.array([_fit_column(column, scale, weights) for column in values]).T
    return Scaling(offset, spread)


def is_constant(values: pl.Series) -> bool:
    """Whether values differ only by rounding, which scaling would blow up into groups."""
    low, high = np.array([values.min(), values.max()], np.float64)
    return bool(high - low <= 8 * np.spacing(abs(low)))


def _fit_column(
    column: pl.Series, scale: Scale, weights: NDArray[np.float64] | None
) -> tuple[float, float]:
    if weights is not None:
        counts = column.is_not_null().to_numpy() & (weights > 0)
        column, weights = column.filter(counts), weights[counts]
    values = column.drop_nulls().to_numpy()
    if not len(values):
        raise ValueError(
            f"Column {column.name!r} has no value in any row that counts. Leave it out."
        )
    low, high = float(values.min()), float(values.max())
    if max(-low, high) > 1e150:
        raise ValueError(
            f"Column {column.name!r} reaches {max(low, high, key=abs):g}, too large to square. "
            "If that stands for a missing value, leave the cell blank; otherwise use a larger unit."
        )
    if scale == "none":
        return 0.0, 1.0
    if is_constant(column):
        return low, abs(low) or 1.0
    if scale == "range":
        return low, high - low
    # Working within the unit range keeps the squares of tiny values from vanishing.
    squares = values - (mean := float(np.average(values, weights=weights)))
    squares /= high - low
    squares *= squares
    deviation = float(np.sqrt(np.average(squares, weights=weights))) * (high - low)
    if scale == "zscore":
        return mean, deviation
    first, median, third = _quartiles(values, weights)
    # A column that is mostly one value has no interquartile range.
    return median, third - first or deviation


def _quartiles(
    values: NDArray[np.float64], weights: NDArray[np.float64] | None
) -> NDArray[np.float64]:
    if weights is None:
        return np.percentile(values, [25, 50, 75])
    # Each value stands in the middle of its weight, so that equal weights change nothing.
    order = np.argsort(values)
    places = np.cumsum(weights[order]) - weights[order] / 2
    return np.interp(np.linspace(places[0], places[-1], 5)[1:4], places, values[order])
