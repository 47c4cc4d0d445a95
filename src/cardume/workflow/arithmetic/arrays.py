"""The kinds of array, and taking them in parts."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from functools import cache

import numpy as np
import polars as pl
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Labels = NDArray[np.int64]


CHUNK_VALUES = 2**17  # Working arrays of this size stay in the processor's cache.


def chunks(length: int, width: int) -> Iterator[slice]:
    step = max(CHUNK_VALUES // width, 256)
    return (slice(start, start + step) for start in range(0, length, step))


_thread_pools = cache(ThreadpoolController)


def one_blas_thread() -> AbstractContextManager[object]:
    """A chunk's products are so small that more threads would only spin, and hold up the rest."""
    return _thread_pools().limit(limits=1, user_api="blas")


def known_values(column: pl.Series) -> Floats:
    # Even with nothing to drop, Polars would plan a query, which tells on a wide table.
    return (column.drop_nulls() if column.has_nulls() else column).to_numpy()


def sample_of(length: int, size: int) -> Indices:
    """At most `size` positions, always the same ones."""
    return np.sort(np.random.default_rng(0).choice(length, min(size, length), replace=False))


def groups(labels: NDArray[np.integer]) -> dict[int, Indices]:
    """The positions of each label's rows, by rising label."""
    is_short = len(labels) and -(2**15) <= labels.min() <= labels.max() < 2**15
    order = np.argsort(labels.astype(np.int16) if is_short else labels, kind="stable")  # By radix.
    starts = np.flatnonzero(np.diff(labels[order])) + 1
    return {int(labels[part[0]]): part for part in np.split(order, starts) if len(part)}
