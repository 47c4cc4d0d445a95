"""Orthonormalization: uncorrelated axes of unit variance, so that distances are Mahalanobis's.

Of all such axes, the symmetric (Löwdin or ZCA) ones lie nearest the columns. Each still stands for
its column, so that a column's weight, or a blank in it, keeps its meaning.
"""

from typing import NamedTuple, Self

import numpy as np

from cardume.workflow.arithmetic.arrays import Floats, chunks, sample_of

# A direction with less of a column's variance is taken for the rounding in dependent columns,
# such as percentages that add up to 100. Stretching it would make groups of noise.
LEAST_VARIANCE = 1e-4
RIDGE = 1e-7
EM_STEPS = 20
EM_VALUES = 100_000


class Whitening(NamedTuple):
    means: list[float]
    deviations: list[float]
    correlations: list[list[float]]

    @property
    def rank(self) -> int:
        return int((np.linalg.eigvalsh(self.correlations) > LEAST_VARIANCE).sum())

    def apply(self, rows: Floats) -> None:
        """Work in place. A blank leaves only its own axis blank; the others use its estimate."""
        correlations = np.array(self.correlations)
        variances, axes = np.linalg.eigh(correlations)
        is_real = variances > LEAST_VARIANCE
        matrix = axes[:, is_real] / np.sqrt(variances[is_real]) @ axes[:, is_real].T
        precision = _precision(correlations)
        for part in chunks(*rows.shape):
            standard = (rows[part] - self.means) / self.deviations
            whitened = _estimated(standard, precision)[0] @ matrix
            rows[part] = np.where(np.isnan(standard), np.nan, whitened)

    def checked(self, width: int) -> Self:
        means, deviations, correlations = (np.array(each, np.float64) for each in self)
        if not (
            means.shape == deviations.shape == (width,)
            and correlations.shape == (width, width)
            and all(np.isfinite(each).all() for each in (means, deviations, correlations))
            and deviations.min() > 0
            and np.linalg.eigvalsh(correlations).min() > -RIDGE / 2
        ):
            raise ValueError("its orthonormalization does not fit its features")
        return type(self)(means.tolist(), deviations.tolist(), correlations.tolist())


def fit_whitening(rows: Floats, weights: Floats | None) -> Whitening:
    """The rows should be z-scores already."""
    weights = np.ones(len(rows)) if weights is None else weights
    if np.isnan(rows).any():
        means, covariance = _moments_despite_blanks(rows, weights)
    else:
        means, covariance = _moments(rows, weights)
    deviations = np.sqrt(np.diag(covariance))
    deviations = np.where(deviations > 1e-6, deviations, 1.0)  # Constants stay as they are.
    correlations = covariance / np.outer(deviations, deviations)
    return Whitening(means.tolist(), deviations.tolist(), correlations.tolist())


def _moments(rows: Floats, weights: Floats) -> tuple[Floats, Floats]:
    shares = weights / weights.sum()
    means = shares @ rows
    centered = (rows - means) * np.sqrt(shares)[:, None]
    return means, centered.T @ centered


def _moments_despite_blanks(rows: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Expectation-maximization. Correlations taken pair by pair would contradict one another."""
    width = rows.shape[1]
    rows, weights = rows[weights > 0], weights[weights > 0]
    is_complete = ~np.isnan(rows).any(axis=1)
    if is_complete.sum() >= 3 * width:  # These show exact dependence, which EM is slow to reach.
        means, covariance = _moments(rows[is_complete], weights[is_complete])
    else:
        means, covariance = _moments(np.nan_to_num(rows), weights)
    chosen = sample_of(len(rows), max(EM_VALUES // width, 20 * width))
    for step in reversed(range(EM_STEPS)):
        which = chosen if step else np.arange(len(rows))
        shares = weights[which] / weights[which].sum()
        filled, doubt = _estimated(rows[which] - means, _precision(covariance), shares)
        means, covariance = _moments(filled + means, shares)
        covariance += (doubt + doubt.T) / 2
    return means, covariance


def _precision(covariance: Floats) -> Floats:
    return np.linalg.inv(covariance + RIDGE * np.eye(len(covariance))).astype(np.float64)


def _estimated(
    rows: Floats, precision: Floats, shares: Floats | None = None
) -> tuple[Floats, Floats]:
    """Fill the blanks of centered rows by regression on their known values.

    With the rows' `shares`, also give the covariance that the estimates lack.
    """
    is_blank = np.isnan(rows)
    filled, counts = np.where(is_blank, 0, rows), is_blank.sum(axis=1)
    doubt = np.zeros_like(precision)
    for count in np.unique(counts[counts > 0]):
        alike = np.flatnonzero(counts == count)
        for part in chunks(len(alike), count * count + len(precision)):
            which = alike[part]
            columns = np.nonzero(is_blank[which])[1].reshape(-1, count)
            pairs = columns[:, :, None], columns[:, None, :]
            inverses = np.linalg.inv(precision[pairs])
            pulls = np.take_along_axis(filled[which] @ precision, columns, axis=1)
            filled[which[:, None], columns] = -np.einsum("rij,rj->ri", inverses, pulls)
            if shares is not None:
                np.add.at(doubt, pairs, inverses * shares[which, None, None])
    return filled, doubt
