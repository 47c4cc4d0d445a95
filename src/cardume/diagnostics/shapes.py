"""Groups of any shape: a Gaussian mixture's components, merged where no valley parts them."""

from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.special import logsumexp

from cardume.diagnostics.curves import trace
from cardume.diagnostics.mixtures import Family, Mixture
from cardume.diagnostics.specimen import principal_axes

_MOST_AXES, _MOST_ROWS, _MOST_COMPONENTS = 6, 1500, 14
_DEEP = np.log(0.15)  # A valley's density, against the lower of its two peaks.
_FEWEST_ROWS, _LEAST_SHARE = 12, 0.01
_DECISIVE = 10.0  # A difference of the information criterion.
_RIDGE = 1 / (1 + np.exp(np.linspace(-8, 8, 33)))


class Shapes(NamedTuple):
    axes: np.ndarray
    mixture: Mixture
    groups: np.ndarray  # Of each component.
    stretch: float  # The ratio of a group's longest axis to its shortest, on average.
    unevenness: float  # The ratio of the widest group's spread to the tightest's.

    @property
    def n_groups(self) -> int:
        return int(self.groups.max()) + 1

    def place(self, table: np.ndarray) -> np.ndarray:
        return self.groups[self.mixture.log_densities(table @ self.axes).argmax(axis=0)]


def find_shapes(
    table: np.ndarray, rivals: list[np.ndarray], rng: np.random.Generator
) -> Shapes | None:
    """Find two or more groups that explain the rows decisively better than the `rivals` do.

    Those are partitions by k-means. The rows are in random order, and centered.
    """
    table = table[:_MOST_ROWS]
    if len(table) < 4 * _FEWEST_ROWS:
        return None
    axes = principal_axes(table, table.shape[1])
    axes = axes / np.sqrt((table @ axes).var(axis=0).mean())
    whole, width = table @ axes, min(_MOST_AXES, len(table) // 25)
    points, rest = whole[:, :width].copy(), whole[:, width:]
    most = int(np.clip(len(points) // (5 * points.shape[1] + 5), 3, _MOST_COMPONENTS))
    # With equal variances on all axes, k-means no longer cuts across stripes.
    starts = (trace(each, most, rng).labels[-1] for each in (points, points / points.std(axis=0)))
    criterion, mixture = min(map(Family(points, False).best, starts), key=lambda fit: fit.criterion)
    # One Gaussian stands for the other axes, so that all criteria are of the same data.
    criterion += len(rest) * (np.log(rest.var(axis=0)) + 1).sum() + 2 * rest.shape[1] * np.log(
        len(rest)
    )
    balls = Family(whole, True)
    round_fit = balls.best(trace(whole, _MOST_COMPONENTS, rng).labels[-1])
    if round_fit.criterion < criterion:
        criterion, mixture = round_fit
    if criterion + _DECISIVE > min(balls.alike(each[:_MOST_ROWS]).criterion for each in rivals):
        return None
    axes = axes[:, : mixture.means.shape[1]]
    shapes = Shapes(axes, mixture, _groups(mixture), 1.0, 1.0)
    labels = shapes.place(table)
    if (
        shapes.n_groups == 1
        or np.bincount(labels, minlength=shapes.n_groups).min() < _FEWEST_ROWS // 2
    ):
        return None
    parts = [points[labels == group] for group in range(shapes.n_groups)]
    variances = np.array(
        [np.linalg.eigvalsh(np.atleast_2d(np.cov(part.T))) for part in parts]
    ).clip(1e-12)
    sizes, spreads = np.bincount(labels), np.sqrt(variances.sum(axis=1))
    # A small sample of a round group looks stretched by about this much.
    chance = np.sqrt((points.shape[1] - 1) / sizes).clip(max=0.9)
    stretches = np.sqrt(variances[:, -1] / variances[:, 0]) * (1 - chance) / (1 + chance)
    stretch = np.exp(np.average(np.log(stretches), weights=sizes))
    return shapes._replace(stretch=float(stretch), unevenness=float(spreads.max() / spreads.min()))


def _groups(mixture: Mixture) -> np.ndarray:
    """Merge components with no deep valley between them, and any group too small to count."""
    depths, masses = _depths(mixture), mixture.masses
    are_joined = depths > _DEEP
    while True:
        count, groups = connected_components(are_joined, directed=False)
        sizes = np.bincount(groups, masses)
        if count == 1 or sizes.min() >= max(_FEWEST_ROWS, _LEAST_SHARE * masses.sum()):
            return groups
        is_small = groups == sizes.argmin()
        are_joined.flat[np.where(np.outer(is_small, ~is_small), depths, -np.inf).argmax()] = True


def _depths(mixture: Mixture) -> np.ndarray:
    """Follow the ridge between each two components (Ray and Lindsay 2005), and find its dip."""
    precisions, pulls = mixture.precisions()
    depths = np.zeros((len(pulls), len(pulls)))
    blend = np.c_[_RIDGE, 1 - _RIDGE]
    for one, other in zip(*np.triu_indices(len(pulls), 1), strict=True):
        pair = [one, other]
        blended = np.tensordot(blend, precisions[pair], 1)
        ridge = np.linalg.solve(blended, (blend @ pulls[pair]).reshape(*blended.shape[:2], -1))
        heights = logsumexp(mixture.log_densities(ridge.reshape(len(blend), -1)), axis=0)
        rims = np.minimum(
            np.maximum.accumulate(heights), np.maximum.accumulate(heights[::-1])[::-1]
        )
        depths[one, other] = depths[other, one] = (heights - rims).min()
    return depths
