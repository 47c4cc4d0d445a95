"""Whether rows thin out between clusters, judged on rows that had no part in finding them."""

from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist

from cardume.diagnostics.curves import trace
from cardume.diagnostics.specimen import principal_axes

_SURE = 2.6
_FEW_ROWS = 300  # With more, counting finds such gaps anyway.
_DEPTH = 0.9  # A valley has under this share of the rows that lie at either center.


class Valleys(NamedTuple):
    """For each k, z-scores: that some clusters are set apart from the rest, and that all are."""

    some: np.ndarray
    every: np.ndarray

    def most_apart(self) -> int:
        """Give the largest number of clusters that valleys all part."""
        return int(np.flatnonzero(self.every > _SURE).max(initial=0)) + 1

    def is_any_lasting(self) -> bool:
        """A true gap still shows with more centers. The hollow of a curved cloud does not."""
        padded = np.r_[self.some, [np.inf] * 3]
        lasts = np.isinf(self.some) | (np.maximum(padded[2:-1], padded[3:]) > _SURE / 2)
        return bool(((self.some > _SURE) & lasts).any())


def find_valleys(
    table: np.ndarray, partitions: list[np.ndarray], rng: np.random.Generator
) -> Valleys:
    """Cluster each half of the shuffled rows, and count in the other.

    The partitions are of all rows, into 1, 2 and more clusters.
    """
    most = len(partitions)
    halves = table[::2].copy(), table[1::2].copy()
    scores = np.zeros((2, most))
    for fitted, counted in halves, halves[::-1]:
        for centers in trace(fitted, min(most, len(fitted)), rng).centers[1:]:
            scores[:, len(centers) - 1] += _passes(centers, counted)
    scores[:, [_is_plainly_apart(table, labels) for labels in partitions]] = np.inf
    return Valleys(*scores / np.sqrt(2))


def _is_plainly_apart(table: np.ndarray, labels: np.ndarray) -> bool:
    """Whether every gap is twice any cluster's width, which shows even in a handful of rows."""
    if len(table) > _FEW_ROWS or np.bincount(labels).min() < 3 or not labels.any():
        return False
    distances, are_together = cdist(table, table), labels[:, None] == labels
    return bool(distances[~are_together].min() > 2 * distances[are_together].max())


def _passes(centers: np.ndarray, table: np.ndarray) -> tuple[float, float]:
    """Join all centers by the shallowest valleys, and score the deepest and shallowest of those.

    So the arms of a skewed cloud, which meet in its core, do not count as apart.
    """
    axes = principal_axes(centers, len(centers) - 1)
    centers, table = centers @ axes, table @ axes
    labels, apart = cdist(table, centers).argmin(axis=1), cdist(centers, centers)
    # Two centers are neighbors unless a third is nearer to both.
    are_neighbors = apart <= np.maximum(apart[:, None], apart[None]).min(axis=2)
    scores, lift = np.zeros_like(apart), len(table)
    for one, other in zip(*np.triu(are_neighbors, 1).nonzero(), strict=True):
        is_theirs = (labels == one) | (labels == other)
        scores[one, other] = lift + _valley(
            table - centers[one], centers[other] - centers[one], is_theirs
        )
    passes = minimum_spanning_tree(scores).data - lift
    return passes.max(), passes.min()


def _valley(offsets: np.ndarray, line: np.ndarray, is_theirs: np.ndarray) -> float:
    """Count rows in three equal lengths of a tube: around each end of a line, and midway.

    Under any log-concave density, the middle expects no fewer than the emptier end.
    """
    if not is_theirs.any() or not line.any():
        return 0.0
    along = offsets @ line / (line @ line)
    across = np.square(offsets - np.outer(along, line)).sum(axis=1)
    is_inside = across <= np.quantile(across[is_theirs], 0.9) + 1e-9 * (line @ line)
    first, middle, last = np.histogram(along[is_inside], 3, (-0.25, 1.25))[0].tolist()
    end = min(first, last)
    return float((_DEPTH * end - middle) / np.sqrt(_DEPTH * max(end + middle, 1)))
