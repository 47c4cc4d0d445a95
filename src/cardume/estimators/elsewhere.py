"""Tables that are not in memory: files, large mapped arrays, Dask collections and GPU arrays."""

import os
from collections.abc import Iterator
from typing import Any

import numpy as np

from cardume.blocks import disk
from cardume.blocks.memory import Blocks
from cardume.blocks.parts import Anywhere, Parts
from cardume.estimators.device import check_device, gpu_parts, is_tensor, tensor_parts
from cardume.estimators.validation import (
    as_blocks,
    check_range,
    check_threads,
    check_weight_range,
    check_weights,
    is_dask,
    largest_weight,
)
lazy from cardume.blocks.cluster import DaskParts
lazy from cardume.io.matrix import open_matrix

Local = Blocks | disk.DiskParts


def open_rows(estimator: Any, X: Any, sample_weight: Any = None, *, is_fit: bool) -> Anywhere:
    """Check all but the values, and leave the rows where they are."""
    if card := check_device(getattr(estimator, "device", "cpu")):
        if is_tensor(X, card):
            return tensor_parts(estimator, X, sample_weight, is_fit)
        if is_dask(X):
            raise ValueError("device='cuda' takes no Dask collection. Pass X.compute(), or a file.")
        return gpu_parts(_local_rows(estimator, X, sample_weight, is_fit), card)
    return (_dask_parts if is_dask(X) else _local_rows)(estimator, X, sample_weight, is_fit)


def checked_rows(estimator: Any, X: Any, sample_weight: Any = None, *, is_fit: bool) -> Anywhere:
    rows = open_rows(estimator, X, sample_weight, is_fit=is_fit)
    check_range(estimator, rows, is_fit=is_fit)
    return rows


def _local_rows(estimator: Any, X: Any, sample_weight: Any, is_fit: bool) -> Local:
    if isinstance(X, str | os.PathLike):
        return _file_rows(estimator, X, sample_weight, is_fit)
    if not (isinstance(X, np.memmap) and X.ndim == 2 and X.nbytes >= disk.LARGE):
        return as_blocks(estimator, X, sample_weight, is_fit=is_fit)
    kind = as_blocks(estimator, np.array(X[:2]), None, is_fit=is_fit).table.dtype
    if X.dtype != kind or not (X.flags.c_contiguous and X.flags.aligned):
        X = disk.spool(_batches(X), kind)
    return disk.DiskParts(X, check_weights(sample_weight, len(X)), check_threads(estimator))


def _batches(table: np.ndarray) -> Iterator[np.ndarray]:
    step = disk.part_rows(table)
    return (table[at : at + step] for at in range(0, len(table), step))


def _file_rows(estimator: Any, path: Any, sample_weight: Any, is_fit: bool) -> Local:
    example, batches = open_matrix(path)
    kind = as_blocks(estimator, example, None, is_fit=is_fit).table.dtype
    table = disk.spool(batches, kind)
    weights, threads = check_weights(sample_weight, len(table)), check_threads(estimator)
    if table.nbytes >= disk.LARGE:
        return disk.DiskParts(table, weights, threads)
    return Blocks(np.array(table), weights, threads)


def _dask_parts(estimator: Any, X: Any, sample_weight: Any, is_fit: bool) -> Parts:
    if hasattr(X, "columns"):
        example = X._meta_nonempty
    else:
        if X.ndim != 2 or np.isnan(X.shape[1]) or type(X._meta) is not np.ndarray:
            raise ValueError("Give a dense Dask array of shape (n_samples, n_features).")
        example = np.ones((1, X.shape[1]), X.dtype)
    kind = as_blocks(estimator, example, None, is_fit=is_fit).table.dtype
    if hasattr(X, "columns"):
        X = X.map_partitions(_as_array, kind, meta=np.empty((0, len(X.columns)), kind))
    parts = DaskParts(X.astype(kind), check_threads(estimator))
    if is_fit and not parts.length:
        raise ValueError("X has no rows.")
    if is_dask(sample_weight):
        weights = getattr(sample_weight, "values", sample_weight)
        weights = weights.copy().compute_chunk_sizes() if np.isnan(weights.size) else weights
        if weights.shape != (parts.length,):
            raise ValueError(f"Give sample_weight a weight for each of {parts.length} rows.")
        parts.weigh(weights)
        check_weight_range(max(parts.map(_largest_weight)))
    elif sample_weight is not None:
        parts.weigh(check_weights(sample_weight, parts.length))
    return parts


def _as_array(frame: Any, kind: np.dtype) -> np.ndarray:
    return np.ascontiguousarray(frame.to_numpy(kind, na_value=np.nan))


def _largest_weight(part: Blocks) -> float:
    return largest_weight(part.rows.weights, part.first_row)
