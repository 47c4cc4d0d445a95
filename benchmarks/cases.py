"""The tables that the k-means benchmarks run on. All are made here or ship with scikit-learn."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import ndimage
from sklearn.datasets import load_digits, load_sample_image

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"


class Case(NamedTuple):
    name: str
    make: Callable[[], np.ndarray]
    k: int

    def label(self, X):
        return f"{self.name}, {len(X):,} x {X.shape[1]}, k = {self.k}"

    def variants(self, settings):
        """Yield the table in each setting's precision, with its threads."""
        X = self.make()
        for dtype, threads in settings:
            yield np.ascontiguousarray(X, dtype), threads


def gaussians(rows, columns, groups, spread, seed=0):
    """Unit Gaussians whose centers have standard deviation `spread`."""
    rng = np.random.default_rng(seed)
    centers = rng.normal(0, spread, (groups, columns))
    return centers[rng.integers(groups, size=rows)] + rng.normal(size=(rows, columns))


def uniform(rows, columns):
    return np.random.default_rng(0).random((rows, columns))


def photo():
    return load_sample_image("china.jpg").reshape(-1, 3) / 255


def digit_images(rows):
    """Scikit-learn's handwritten digits, enlarged to 28 x 28 and slightly turned."""
    rng = np.random.default_rng(0)
    small = load_digits().images
    large = (np.pad(ndimage.zoom(small[i % len(small)], 2.5, order=1), 4) for i in range(rows))
    turned = (ndimage.rotate(image, rng.normal(0, 10), reshape=False, order=1) for image in large)
    return np.array([image.ravel() for image in turned]) / 16


def mssc(name):
    return np.loadtxt(SHARED / "mssc" / f"{name}.csv.gz", delimiter=",")


CASES = [
    Case("lognormal", lambda: np.random.default_rng(0).lognormal(size=(1_000_000, 1)), 8),
    Case("uniform", lambda: uniform(100_000, 2), 1024),
    Case("photo pixels", photo, 64),
    Case("one Gaussian", lambda: gaussians(1_000_000, 8, 1, 0), 2),
    Case("overlapping", lambda: gaussians(500_000, 16, 8, 1), 8),
    Case("letters", lambda: mssc("letter"), 100),
    Case("uniform", lambda: uniform(100_000, 32), 100),
    Case("overlapping", lambda: gaussians(200_000, 60, 26, 0.5), 26),
    Case("overlapping", lambda: gaussians(30_000, 64, 1024, 0.7), 1024),
    Case("separated", lambda: gaussians(50_000, 128, 256, 3), 256),
    Case("one Gaussian", lambda: gaussians(30_000, 256, 1, 0), 64),
    Case("digit images", lambda: digit_images(5_000), 50),
    Case("digit images", lambda: digit_images(20_000), 10),
]
