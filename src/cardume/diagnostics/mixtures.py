"""Mixtures of Gaussians, round or of any shape, chosen by the Bayesian information criterion.

A component is a row of moments, so that both steps of EM are one matrix product, and two
components merge by adding. Hundreds of fits then take the time of a few of scikit-learn's.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cardume.diagnostics.specimen import principal_axes

_PRIOR = 1e-3  # Rows' worth of a unit variance in each component, so that none collapses.
_MOST_STEPS, _MOST_SPLIT = 25, 14
_LEAST_GAIN, _WORTH_A_SPLIT = 0.3, 2.0


class Mixture(NamedTuple):
    masses: np.ndarray
    means: np.ndarray
    covariances: np.ndarray  # Each is 1 x 1 if the components are round.

    def precisions(self) -> tuple[np.ndarray, np.ndarray]:
        """Give the inverse covariances, and their products with the means."""
        inverses = np.linalg.inv(self.covariances)
        means = self.means.reshape(*inverses.shape[:2], -1)
        return inverses, (inverses @ means).reshape(self.means.shape)

    def log_volumes(self) -> np.ndarray:
        repeats = self.means.shape[1] / self.covariances.shape[1]
        return 0.5 * repeats * np.linalg.slogdet(self.covariances)[1]

    def coefficients(self) -> np.ndarray:
        """Give what turns expanded rows into each component's log density times its share."""
        inverses, pulls = self.precisions()
        levels = np.log(self.masses / self.masses.sum()) - self.log_volumes()
        levels -= 0.5 * (pulls * self.means).sum(axis=1)
        return np.hstack([levels[:, None], pulls, -0.5 * inverses.reshape(len(levels), -1)])

    def log_densities(self, points: np.ndarray) -> np.ndarray:
        """Of shape (components, points), less a constant."""
        return self.coefficients() @ _expand(points, self.covariances.shape[1] == 1).T


class Fit(NamedTuple):
    criterion: float  # Lower is better.
    mixture: Mixture


class Family:
    """Mixtures for some points, whose mean variance is about 1."""

    def __init__(self, points: np.ndarray, is_round: bool) -> None:
        self._terms, self._width = _expand(points, is_round), points.shape[1]
        self._points, self._side = points, 1 if is_round else self._width

    def best(self, starts: list[np.ndarray]) -> Fit:
        """Merge each start's many clusters down to one. Then split the best while that pays."""
        fits = (fit for labels in starts for fit in self._mergers(labels))
        best, component = min(fits, key=lambda fit: fit.criterion), 0
        while component < len(best.mixture.masses) < _MOST_SPLIT:
            split = min(
                self._splits(best.mixture, component), key=lambda fit: fit.criterion, default=best
            )
            if split.criterion < best.criterion - _WORTH_A_SPLIT:
                best = split
            else:
                component += 1
        return best

    def alike(self, labels: np.ndarray) -> Fit:
        """Fit components of one shape and spread. If round, that is what k-means assumes."""
        return self._climb(self._moments(labels), True)[1]

    def _mergers(self, labels: np.ndarray) -> Iterator[Fit]:
        moments = self._moments(labels)
        while True:
            moments, fit = self._climb(moments, False)
            yield fit
            if len(moments) == 1:
                return
            one, other = np.triu_indices(len(moments), 1)
            apart, joined = map(self._entropies, (moments, moments[one] + moments[other]))
            pair = (joined - apart[one] - apart[other]).argmin()
            moments[one[pair]] += moments[other[pair]]
            moments = np.delete(moments, other[pair], axis=0)

    def _splits(self, mixture: Mixture, component: int) -> Iterator[Fit]:
        """Halve a component across its longest axes. K-means would leave tight groups as one."""
        labels = mixture.log_densities(self._points).argmax(axis=0)
        offsets, is_inside = self._points - mixture.means[component], labels == component
        if is_inside.sum() > 4 * self._side + 4:
            for axis in principal_axes(offsets[is_inside], min(self._side, 2)).T:
                halved = np.where(is_inside & (offsets @ axis > 0), len(mixture.masses), labels)
                yield self._climb(self._moments(halved), False)[1]

    def _moments(self, labels: np.ndarray) -> np.ndarray:
        return np.eye(labels.max() + 1)[labels].T @ self._terms

    def _mixture(self, moments: np.ndarray, are_alike: bool = False) -> Mixture:
        masses, width, side = moments[:, 0], self._width, self._side
        means = moments[:, 1 : width + 1] / masses[:, None]
        squares = moments[:, width + 1 :] - masses[:, None] * _products(means, side == 1)
        scatters = squares.reshape(-1, side, side) * side / width + _PRIOR * np.eye(side)
        covariances = scatters / masses[:, None, None]
        if are_alike:
            covariances[:] = scatters.sum(axis=0) / masses.sum()
        return Mixture(masses, means, covariances)

    def _entropies(self, moments: np.ndarray) -> np.ndarray:
        mixture = self._mixture(moments)
        return mixture.masses * (mixture.log_volumes() - np.log(mixture.masses))

    def _climb(self, moments: np.ndarray, are_alike: bool) -> tuple[np.ndarray, Fit]:
        """Run EM, dropping components with too few rows to have a shape."""
        likelihood, fewest = -np.inf, 0.5 if are_alike else 2 * self._side + 2
        for _ in range(_MOST_STEPS):
            count, earlier, masses = len(moments), likelihood, moments[:, 0]
            mixture = self._mixture(moments[masses >= min(fewest, masses.max() / 2)], are_alike)
            logs = mixture.coefficients() @ self._terms.T
            peaks = logs.max(axis=0)
            shares = np.exp((logs - peaks).clip(-60))
            totals = shares.sum(axis=0)
            likelihood, moments = (peaks + np.log(totals)).sum(), shares / totals @ self._terms
            if len(moments) == count and likelihood - earlier < _LEAST_GAIN:
                break
        shapes = (1 if are_alike else len(moments)) * self._side * (self._side + 1) / 2
        parameters = len(moments) * (self._width + 1) + shapes
        return moments, Fit(parameters * np.log(len(self._terms)) - 2 * likelihood, mixture)


def _expand(points: np.ndarray, is_round: bool) -> np.ndarray:
    return np.hstack([np.ones((len(points), 1)), points, _products(points, is_round)])


def _products(points: np.ndarray, is_round: bool) -> np.ndarray:
    if is_round:
        return np.square(points).sum(axis=1, keepdims=True)
    return (points[:, :, None] * points[:, None]).reshape(len(points), -1)
