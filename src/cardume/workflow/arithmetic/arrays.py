"""The kinds of array, and taking them in parts."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Labels = NDArray[np.int64]


CHUNK_VALUES = 2**17  # Working arrays of this size stay in the processor's cache.


def chunks(length: int, width: int) -> Iterator[slice]:
    step = max(CHUNK_VALUES // width, 256)
    return (slice(start, start + step) for start in range(0, length, step))


def sample_of(length: int, size: int) -> Indices:
    """At most `size` positions, always the same ones."""
    return np.sort(np.random.default_rng(0).choice(length, min(size, length), replace=False))


def groups(labels: NDArray[np.integer]) -> dict[int, Indices]:
    """The positions of each label's rows, by rising label."""
    order = np.argsort(labels, kind="stable")
    starts = np.flatnonzero(np.diff(labels[order])) + 1
    return {int(labels[part[0]]): part for part in np.split(order, starts) if len(part)}
