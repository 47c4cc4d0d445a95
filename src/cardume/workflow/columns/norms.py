"""What each column was like in the fit, and how new rows differ from that."""

import math
from typing import NamedTuple

import numpy as np
import polars as pl

from cardume.workflow.arithmetic.arrays import Floats, known_values

SHARES = (0.05, 0.25, 0.5, 0.75, 0.95)
MOST_ROWS = 100_000  # A sample of these settles a share to within half a point.
LEAST_GAP = 0.15  # Between shares; a normal column moved by 0.4 deviations makes this.
SURE = 2.2  # Kolmogorov's statistic, which chance passes once in 8,000 times.
FAR = 10  # Deviations at which even one row is telling.


class Norm(NamedTuple):
    """A few figures for a column, in readable units. No row can be rebuilt from them."""

    column: str
    mean: float
    deviation: float
    blank: float
    """The share of rows."""
    quantiles: list[float]
    """At `SHARES`."""
    below: list[float]
    """The shares of known values under each quantile, and then of those not over each."""


def norm_of(column: pl.Series) -> Norm:
    known = _known(column)
    quantiles = np.quantile(known, SHARES, method="lower")
    unit = abs(known).max() or 1.0  # Squares must not overflow.
    mean, deviation = float((known / unit).mean() * unit), float((known / unit).std() * unit)
    blank, below = column.null_count() / len(column), _below(known, quantiles)
    return Norm(column.name, mean, deviation, blank, quantiles.tolist(), below.round(4).tolist())


def differences(column: pl.Series, norm: Norm, fitted: int) -> list[str]:
    """Say how a column is unlike that of the `fitted` rows, where chance does not explain it."""
    found, blank = [], column.null_count() / len(column)
    pooled = (blank * len(column) + norm.blank * fitted) / (len(column) + fitted)
    error = math.sqrt(pooled * (1 - pooled) * (1 / len(column) + 1 / fitted))
    if column.null_count() >= 5 and blank - norm.blank > max(0.1, 4 * error):
        found.append(f"blank in {blank:.0%} of rows, against {norm.blank:.0%} in the fit")
    if len(known := _known(column)) and (moved := _moved(known, norm, fitted)):
        found.append(moved)
    return found


def _moved(known: Floats, norm: Norm, fitted: int) -> str | None:
    then, now = np.array(norm.quantiles), np.quantile(known, SHARES, method="lower")
    gap = abs(_below(known, then) - norm.below).max()
    chance = SURE * math.sqrt(1 / len(known) + 1 / max(fitted * (1 - norm.blank), 1))
    is_flag = np.isin(known, (0, 1)).all() and np.isin(then, (0, 1)).all()
    # One wild value in the fit would inflate the deviation, but not the quantiles.
    far = FAR * min(norm.deviation, then[4] - then[0] or np.inf) + 1e-6 * abs(then[2])
    if gap <= max(LEAST_GAP, chance) and (is_flag or abs(now[2] - then[2]) <= far):
        return None
    if is_flag:
        return f"1 in {known.mean():.0%} of rows, against {norm.mean:.0%} in the fit"
    middle = f"median {now[2]:.4g} against {then[2]:.4g} in the fit"
    with np.errstate(all="ignore"):
        ratio, stretch = now[2] / then[2], (now[4] - now[0]) / (then[4] - then[0])
    # A change of units multiplies the spread as it does the middle.
    is_scaled = 0 < ratio < np.inf and (len(known) < 5 or 2 / 3 < stretch / ratio < 3 / 2)
    if is_scaled and not 2 / 3 < ratio < 3 / 2:
        return f"{middle}, or {float(f'{ratio:.2g}'):,g} times as much: other units?"
    if abs(now[2] - then[2]) > 0.2 * (then[3] - then[1]):
        return f"shifted {'up' if now[2] > then[2] else 'down'}, {middle}"
    return (
        f"spread differently, nine in ten from {now[0]:.4g} to {now[4]:.4g} "
        f"against {then[0]:.4g} to {then[4]:.4g} in the fit"
    )


def _known(column: pl.Series) -> Floats:
    known = known_values(column)
    if len(known) > MOST_ROWS:
        known = known[np.random.default_rng(0).integers(len(known), size=MOST_ROWS)]
    return np.sort(known.astype(np.float64))


def _below(known: Floats, quantiles: Floats) -> Floats:
    # Values that passed through float32 must still tie.
    slack = np.minimum(1e-6 * abs(quantiles), 1e-3 * (np.ptp(quantiles) or np.inf))
    under = np.searchsorted(known, quantiles - slack, "left")
    return np.append(under, np.searchsorted(known, quantiles + slack, "right")) / len(known)
