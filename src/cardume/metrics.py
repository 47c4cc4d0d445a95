"""Scores for partitions. None depends on what the clusters are called."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import linear_sum_assignment


class Confusion(NamedTuple):
    """How the rows of each class fall among the clusters, under the best matching."""

    counts: NDArray[np.intp]
    """Of shape (n_classes, n_clusters)."""
    classes: NDArray[Any]
    """The rows' names, sorted."""
    clusters: NDArray[Any]
    """The columns' names: in the order of their classes, and then those left without one."""
    matched: NDArray[np.intp]
    """For each of the first min(n_classes, n_clusters) columns, the row of its class."""

    @property
    def misclassified(self) -> int:
        """How many rows are not in the cluster matched to their class."""
        return int(self.counts.sum() - self.counts[self.matched].trace())

    def is_match(self, row: int, column: int) -> bool:
        """Whether this cell pairs a class with its cluster."""
        return column < len(self.matched) and bool(self.matched[column] == row)


def confusion(truth: ArrayLike, labels: ArrayLike) -> Confusion:
    """Match clusters to classes, one to one, so that the fewest rows are misclassified.

    Where their numbers differ, all rows of a class or cluster left over count as misclassified.

    Parameters
    ----------
    truth, labels : array-like of shape (n_samples,)
        Numbers or text.

    Examples
    --------
    >>> table = confusion(["ash", "ash", "oak", "oak"], [1, 1, 0, 1])
    >>> table.counts.tolist(), table.clusters.tolist(), table.misclassified
    ([[2, 0], [1, 1]], [1, 0], 1)
    """
    (classes, ours), (clusters, theirs) = (
        np.unique(each, return_inverse=True) for each in (truth, labels)
    )
    if ours.ndim != 1 or ours.shape != theirs.shape or not len(ours):
        raise ValueError(
            f"The labels have shapes {ours.shape} and {theirs.shape}; "
            "give two flat lists with one label for each of the same rows."
        )
    shape = len(classes), len(clusters)
    counts = np.bincount(ours * shape[1] + theirs, minlength=shape[0] * shape[1]).reshape(shape)
    matched, partners = linear_sum_assignment(counts, maximize=True)
    order = np.r_[partners, np.delete(np.arange(len(clusters)), partners)]
    return Confusion(counts[:, order], classes, clusters[order], matched)


def misclassified(truth: ArrayLike, labels: ArrayLike) -> int:
    """Count the rows outside their class's cluster, under the matching of `confusion`.

    Examples
    --------
    >>> misclassified([0, 0, 1, 1], [5, 5, 6, 7])
    1
    """
    return confusion(truth, labels).misclassified


def disagreement(labels: ArrayLike, others: ArrayLike) -> float:
    """Find the share of rows that two partitions place differently, whatever the names.

    Parameters
    ----------
    labels, others : array-like of shape (n_samples,)

    Examples
    --------
    >>> disagreement([0, 0, 1, 1], ["b", "b", "a", "b"])
    0.25
    """
    table = confusion(labels, others)
    return float(table.misclassified / table.counts.sum())
