"""Scores for partitions. None depends on what the clusters are called."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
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


def variance_explained(
    X: ArrayLike, labels: ArrayLike, sample_weight: ArrayLike | None = None
) -> float:
    """Find the share of the sum of squares that lies between the clusters; 1 if there is none.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features)
    labels, sample_weight : array-like of shape (n_samples,)

    Examples
    --------
    >>> round(variance_explained([[0], [2], [4], [6]], ["a", "a", "b", "b"]), 6)
    0.8
    """
    table = np.asarray(X, np.float64)
    if table.ndim != 2 or not table.size or not np.isfinite(table).all():
        raise ValueError("X must be a table of finite numbers. Fill in or drop rows with blanks.")
    clusters = _numbered(labels, len(table), "X")
    weights = np.ones(len(table)) if sample_weight is None else np.asarray(sample_weight, float)
    if weights.shape != clusters.shape or weights.min() < 0 or not 0 < weights.sum() < np.inf:
        raise ValueError("sample_weight must have a finite weight >= 0 for each row, not all zero.")
    offsets = table - table[weights.argmax()]  # A constant column becomes exactly zero.
    offsets -= weights @ offsets / weights.sum()
    total = np.einsum("i,ij,ij->", weights, offsets, offsets)
    sums = sparse.coo_array((weights, (clusters, np.arange(len(table))))) @ offsets
    masses = np.bincount(clusters, weights)
    between = np.square(sums[masses > 0]).sum(axis=1) @ (1 / masses[masses > 0])
    return float(min(between / total, 1)) if total else 1.0


def neighbor_agreement(labels: ArrayLike, graph: Any) -> float:
    """Find the share of the pairs of neighbors that lie within one cluster; NaN if there are none.

    Parameters
    ----------
    labels : array-like of shape (n_samples,)
    graph : SciPy sparse matrix or array of shape (n_samples, n_samples)
        Such as `cardume.neighbors` gives. A pair counts once, whatever its weight or direction.

    Examples
    --------
    >>> chain = np.eye(5, k=1)
    >>> neighbor_agreement([0, 0, 1, 1, 1], chain)
    0.75
    """
    shape = np.shape(graph)
    if len(shape) != 2 or shape[0] != shape[1]:
        raise ValueError("graph must be a square matrix. Make one with cardume.neighbors(shapes).")
    clusters, links = _numbered(labels, shape[0], "graph"), sparse.csr_array(graph) != 0
    these, those = sparse.triu(links + links.T, 1).nonzero()
    return float(np.mean(clusters[these] == clusters[those])) if len(these) else np.nan


def _numbered(labels: ArrayLike, length: int, source: str) -> NDArray[np.intp]:
    if np.shape(labels) != (length,):
        raise ValueError(
            f"The labels have shape {np.shape(labels)}; give one for each of the {length:,} rows "
            f"of {source}."
        )
    return np.unique(labels, return_inverse=True)[1]
