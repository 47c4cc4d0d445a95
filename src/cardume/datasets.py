"""Tables whose true groups are known.

Each function returns `(X, truth)`: float64 rows, class after class, and each row's class from 0.
The same `random_state` gives the same table.
"""

import math
from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike, NDArray

Dataset = tuple[NDArray[np.float64], NDArray[np.int64]]
Seed = int | np.random.Generator | None

# The third and fifth rows are 5.2 apart, and every other pair at least 8.8.
PAPER_CENTROIDS = np.array(
    [
        [6, 6, 5, 6, 2, 2, 3, 2, 5, 6, 4, 5, 2, 3, 2, 4],
        [2, 3, 2, 2, 6, 5, 6, 6, 5, 6, 5, 4, 3, 2, 4, 2],
        [5, 4, 6, 5, 5, 6, 4, 5, 2, 3, 2, 3, 5, 4, 6, 5],
        [2, 2, 3, 2, 3, 2, 2, 3, 3, 2, 6, 6, 6, 6, 3, 5],
        [4, 6, 5, 3, 6, 4, 5, 5, 3, 2, 3, 2, 3, 5, 5, 6],
    ],
    dtype=np.float64,
)
PAPER_CENTROIDS.flags.writeable = False


def paper(error: float = 1.0, *, class_size: int = 150, random_state: Seed = 0) -> Dataset:
    """Painho and Bação's artificial data: 5 classes of 150 rows, 16 variables on a 7-point scale.

    A row is its class's centroid plus normal noise, rounded and clipped to 1 to 7. The paper does
    not publish its centroids. Ours, `PAPER_CENTROIDS`, are chosen so that the third and fifth
    classes overlap as it describes, and about as many rows are misclassified.

    Parameters
    ----------
    error : float, default=1
        The standard deviation of the noise. The paper uses 1, 1.5 and 2.
    class_size : int, default=150
    random_state : int, Generator or None, default=0

    Returns
    -------
    X : array of shape (5 * class_size, 16)
    truth : array of shape (5 * class_size,)

    References
    ----------
    Painho and Bação, Using Genetic Algorithms in Clustering Problems, section 4.1.

    Examples
    --------
    >>> X, truth = paper(1.5)
    >>> X.shape, np.bincount(truth).tolist()
    ((750, 16), [150, 150, 150, 150, 150])
    """
    if not isinstance(error, Real) or not 0 <= float(error) < math.inf:
        raise ValueError(f"error is {error!r}; give a standard deviation such as 1, 1.5 or 2.")
    if not isinstance(class_size, Integral) or class_size < 1:
        raise ValueError(f"class_size is {class_size!r}; give a whole number of rows, 1 or more.")
    X, truth = _scatter(PAPER_CENTROIDS, error, class_size, random_state)
    return X.round().clip(1, 7), truth


def blobs(*, random_state: Seed = 0) -> Dataset:
    """Three round groups of 100 points, of shape (300, 2).

    Most random starts of k-means find them, but some leave two centers in one blob.

    >>> blobs()[0].shape
    (300, 2)
    """
    return _scatter([[-4, -2], [0, 4], [3, -1]], 0.6, 100, random_state)


def stretched(*, random_state: Seed = 0) -> Dataset:
    """Two horizontal stripes of 150 points, of shape (300, 2).

    Left and right halves have a lower sum of squares than the stripes, so k-means misses them.
    That holds in these units: z-scores would undo the stretch.

    >>> stretched()[0].shape
    (300, 2)
    """
    return _scatter([[0, -1.2], [0, 1.2]], [3, 0.25], 150, random_state)


def uneven(*, random_state: Seed = 0) -> Dataset:
    """One wide group of 240 points and two tight ones of 30, of shape (300, 2).

    With three centers, k-means carves up the wide group and merges the tight ones.

    >>> np.bincount(uneven()[1]).tolist()
    [240, 30, 30]
    """
    centers, spreads = [[-2, 0], [6, 1], [6, -1]], [[1.5], [0.25], [0.25]]
    return _scatter(centers, spreads, [240, 30, 30], random_state)


def no_groups(*, random_state: Seed = 0) -> Dataset:
    """Points spread evenly over a square, of shape (300, 2), all of class 0.

    >>> np.unique(no_groups()[1]).tolist()
    [0]
    """
    return np.random.default_rng(random_state).uniform(-5, 5, (300, 2)), np.zeros(300, np.int64)


def _scatter(centers: ArrayLike, spreads: ArrayLike, sizes: ArrayLike, seed: Seed) -> Dataset:
    """Normal noise around centers. `spreads` broadcasts against them."""
    means, deviations = np.broadcast_arrays(centers, spreads)
    truth = np.repeat(np.arange(len(means), dtype=np.int64), np.asarray(sizes))
    return np.random.default_rng(seed).normal(means[truth], deviations[truth]), truth
