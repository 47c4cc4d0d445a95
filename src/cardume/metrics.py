"""Scores for partitions."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment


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
    ours, theirs = (np.unique(each, return_inverse=True)[1] for each in (labels, others))
    if ours.ndim != 1 or ours.shape != theirs.shape or not len(ours):
        raise ValueError(
            f"The labels have shapes {ours.shape} and {theirs.shape}; "
            "give two flat lists with one label for each of the same rows."
        )
    shape = ours.max() + 1, theirs.max() + 1
    shared = np.bincount(ours * shape[1] + theirs, minlength=shape[0] * shape[1]).reshape(shape)
    return float(1 - shared[linear_sum_assignment(shared, maximize=True)].sum() / len(ours))
