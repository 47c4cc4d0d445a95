"""Tables of known structure, with rows, columns and k drawn anew. Each gives X and its true k."""

import numpy as np
from scipy.spatial.distance import pdist

from cardume import datasets


def _shape(rng):
    return int(np.exp(rng.uniform(np.log(150), np.log(3000)))), int(rng.choice([2, 3, 5, 8, 16]))


def _turned(X, rng):
    return X @ np.linalg.qr(rng.normal(size=(X.shape[1],) * 2))[0]


def _related(rng):
    rows, columns = _shape(rng)
    factors = rng.integers(1, 4)
    X = rng.normal(size=(rows, factors)) @ rng.normal(size=(factors, columns))
    X += rng.uniform(0.3, 1.5) * rng.normal(size=X.shape)
    return X / X.std(axis=0)


def blobs(rng):
    """2 to 9 round groups, with sizes up to threefold apart and centers 5 to 9 deviations."""
    (rows, columns), k = _shape(rng), rng.integers(2, 10)
    centers = max(rng.random((20, k, columns)), key=lambda each: pdist(each).min())
    centers *= rng.uniform(5, 9) / pdist(centers).min()
    shares = rng.uniform(1, 3, k)
    return centers[rng.choice(k, rows, p=shares / shares.sum())] + rng.normal(
        size=(rows, columns)
    ), k


def paper(rng):
    """The paper's five classes, at each of its three errors, with 80 to 300 rows a class."""
    error, size = rng.choice([1, 1.5, 2]), int(rng.integers(80, 300))
    return datasets.paper(error, class_size=size, random_state=rng)[0], 5


def stripes(rng):
    """2 to 4 parallel stripes at any angle, 7 to 12 widths apart, and longer than that."""
    (rows, columns), k, apart = _shape(rng), rng.integers(2, 5), rng.uniform(7, 12)
    X = rng.normal(size=(rows, columns))
    X[:, 0] *= apart * rng.uniform(1, 2)
    X[:, 1] += apart * rng.integers(k, size=rows)
    return _turned(X, rng), k


def uneven(rng):
    """One wide group, and 1 to 3 near it that are 4 to 8 times tighter and have 8 to 15% each."""
    (rows, columns), k, tight = _shape(rng), rng.integers(2, 5), 1 / rng.uniform(4, 8)
    X, size = rng.normal(size=(rows, columns)), int(rows * rng.uniform(0.08, 0.15))
    reach = rng.uniform(3.5, 5) if k > 2 else rng.uniform(2.8, 3.3)
    for group in range(k - 1):
        X[group * size : (group + 1) * size] *= tight
        X[group * size : (group + 1) * size, :2] += reach, 8 * tight * group
    return _turned(X, rng), k


def uniform(rng):
    rows, columns = _shape(rng)
    X = rng.random((rows, columns)) * rng.uniform(1, rng.choice([1, 4]), columns)
    return _turned(X, rng) if rng.random() < 0.3 else X, 1


def gaussian(rng):
    return rng.normal(size=_shape(rng)), 1


def correlated(rng):
    return _related(rng), 1


def lognormal(rng):
    X = _related(rng) if rng.random() < 0.5 else gaussian(rng)[0]
    return np.exp(rng.uniform(0.4, 1.2) * X), 1


def ratings(rng):
    """1 to 5: even and independent, or cut from correlated normal scores."""
    if rng.random() < 0.4:
        return rng.integers(1, 6, _shape(rng)).astype(float), 1
    return (rng.uniform(2.7, 3.6) + rng.uniform(0.8, 1.3) * _related(rng)).round().clip(1, 5), 1


KINDS = blobs, paper, stripes, uneven, uniform, gaussian, correlated, lognormal, ratings
