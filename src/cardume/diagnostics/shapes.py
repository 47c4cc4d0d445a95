"""Groups of any shape: a Gaussian mixture's components, merged where no valley parts them."""

from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components

from cardume.diagnostics.curves import trace
from cardume.diagnostics.mixtures import Family, Fit, Mixture
from cardume.diagnostics.specimen import principal_axes

_MOST_AXES, _MOST_ROWS, _MOST_COMPONENTS = 6, 1500, 12
_DEEP = np.log(0.25)  # A valley's density, against the lower of its two peaks.
_FEWEST_ROWS, _LEAST_SHARE, _LEAST_DIFFUSE_SHARE = 12, 0.01, 0.06
_DECISIVE = 10.0  # A difference of the information criterion.
_RIDGE = 1 / (1 + np.exp(np.linspace(-8, 8, 33)))
_BOXY = -0.6  # Excess kurtosis an axis: a box has -1.2, and a Gaussian 0.


class Shapes(NamedTuple):
    axes: np.ndarray
    mixture: Mixture
    groups: np.ndarray  # Of each component.
    stretch: float = 1.0  # The ratio of a group's longest axis to its shortest, on average.
    unevenness: float = 1.0  # The ratio of the widest group's spread to the tightest's.

    @property
    def n_groups(self) -> int:
        return int(self.groups.max()) + 1

    def place(self, table: np.ndarray) -> np.ndarray:
        return self.groups[self.mixture.log_densities(table @ self.axes).argmax(axis=0)]


class Models:
    """The best mixture for some centered rows in random order, and how k-means' own compares."""

    def __init__(self, table: np.ndarray, rng: np.random.Generator) -> None:
        self._table = table[:_MOST_ROWS]
        axes = principal_axes(self._table, table.shape[1])
        self._axes = axes / np.sqrt((self._table @ axes).var(axis=0).mean())
        self._points = self._table @ self._axes
        self._balls = Family(self._points, is_round=True)
        start = trace(self._points, min(_MOST_COMPONENTS, len(table) // 4), rng).labels[-1]
        fits = self._balls.best([start]), self._best_free(rng)
        self._best = min(fits, key=lambda fit: fit.criterion)

    def lead_over(self, partitions: list[np.ndarray]) -> float:
        """Say how far it beats round groups of one spread, started from the best of these."""
        rivals = (self._balls.alike(labels[:_MOST_ROWS]) for labels in partitions)
        return min(fit.criterion for fit in rivals) - self._best.criterion

    def favor_round_groups(self, partitions: list[np.ndarray]) -> bool:
        """Whether such groups explain the rows best, and not merely by tiling a box."""
        squares = np.square(self._points / self._points.std(axis=0)).sum(axis=1)
        width = self._points.shape[1]
        is_boxy = np.square(squares).mean() / width - (width + 2) < _BOXY
        margin = _DECISIVE if len(self._best.mixture.masses) == 1 else 0
        return not is_boxy and self.lead_over(partitions) + margin < 0

    def shapes(self, rivals: list[np.ndarray], apart: int) -> Shapes | None:
        """Find two or more groups that explain the rows decisively better than k-means does.

        `apart` clusters are known to have valleys between them.
        """
        mixture = self._best.mixture
        groups = np.arange(apart) if apart == len(mixture.masses) else _groups(mixture)
        shapes = Shapes(self._axes[:, : mixture.means.shape[1]], mixture, groups)
        labels = shapes.place(self._table)
        sizes = np.bincount(labels, minlength=shapes.n_groups)
        if len(sizes) == 1 or sizes.min() < _FEWEST_ROWS / 2 or self.lead_over(rivals) < _DECISIVE:
            return None
        points = self._points[:, :_MOST_AXES]
        covariances = [
            np.atleast_2d(np.cov(points[labels == each].T)) for each in range(len(sizes))
        ]
        variances = np.linalg.eigvalsh(covariances).clip(1e-12)
        # A small sample of a round group looks stretched too, by a known factor.
        chance = np.sqrt((points.shape[1] - 1) / sizes).clip(max=0.9)
        stretches = np.sqrt(variances[:, -1] / variances[:, 0]) * (1 - chance) / (1 + chance)
        spreads = np.sqrt(variances.sum(axis=1))
        stretch = np.exp(np.average(np.log(stretches), weights=sizes))
        return shapes._replace(stretch=stretch, unevenness=spreads.max() / spreads.min())

    def _best_free(self, rng: np.random.Generator) -> Fit:
        """Fit any shapes on the first axes. One Gaussian stands for the others."""
        length = len(self._points)
        points, rest = np.hsplit(self._points, [min(_MOST_AXES, length // 25 + 1)])
        most = int(np.clip(length // (5 * points.shape[1] + 5), 2, _MOST_COMPONENTS))
        # With equal variances on all axes, k-means no longer cuts across stripes.
        views = points.copy(), points / points.std(axis=0)
        starts = [trace(np.ascontiguousarray(view), most, rng).labels[-1] for view in views]
        family = Family(points, is_round=False)
        # Parallel stripes share one shape, which takes far fewer rows to show than one each.
        ranks = points[:, :2].argsort(axis=0).argsort(axis=0).T
        slices = (family.alike(each * count // length) for each in ranks for count in range(2, 6))
        criterion, mixture = min(family.best(starts), *slices, key=lambda fit: fit.criterion)
        criterion += (length * (np.log(rest.var(axis=0)) + 1) + 2 * np.log(length)).sum()
        return Fit(criterion, mixture)


def _groups(mixture: Mixture) -> np.ndarray:
    """Merge components with no deep valley between them, and any group too small to count."""
    depths, shares = _depths(mixture), mixture.masses / mixture.masses.sum()
    are_joined, volumes = depths > _DEEP, mixture.log_volumes()
    while True:
        count, groups = connected_components(are_joined, directed=False)
        # A small group that is also diffuse is more likely the tail of a skewed one.
        is_diffuse = np.bincount(groups, shares * (volumes - shares @ volumes)) > 0
        least = np.where(is_diffuse, _LEAST_DIFFUSE_SHARE, _LEAST_SHARE)
        margins = np.bincount(groups, shares) / least.clip(_FEWEST_ROWS / mixture.masses.sum())
        if count == 1 or margins.min() >= 1:
            return groups
        is_small = groups == margins.argmin()
        are_joined.flat[np.where(np.outer(is_small, ~is_small), depths, -np.inf).argmax()] = True


def _depths(mixture: Mixture) -> np.ndarray:
    """Follow the ridge between each two components (Ray and Lindsay 2005), and find its dip."""
    precisions, pulls = mixture.precisions()
    depths, blend = np.zeros((len(pulls), len(pulls))), np.c_[_RIDGE, 1 - _RIDGE]
    for one, other in zip(*np.triu_indices(len(pulls), 1), strict=True):
        blended = np.tensordot(blend, precisions[[one, other]], 1)
        targets = (blend @ pulls[[one, other]]).reshape(*blended.shape[:2], -1)
        ridge = np.linalg.solve(blended, targets).reshape(len(blend), -1)
        heights = np.logaddexp.reduce(mixture.log_densities(ridge))
        before, after = np.maximum.accumulate([heights, heights[::-1]], axis=1)
        depths[one, other] = depths[other, one] = (heights - np.minimum(before, after[::-1])).min()
    return depths
