"""Arrays with a value for each row of a part: NumPy's in memory, and PyTorch's on a GPU.

Arithmetic, indexing and sums are spelled alike in both. Here is what differs.
"""

from typing import Any

import numpy as np
lazy import torch


def is_on_gpu(array: Any) -> bool:
    return hasattr(type(array), "device") and "cuda" in str(array.device).lower()


def is_foreign(array: Any) -> bool:
    """Say whether it is on a GPU, or is PyTorch's anywhere."""
    return hasattr(type(array), "cpu") or is_on_gpu(array)


def to_numpy(array: Any) -> np.ndarray:
    """Bring an array to the host from wherever it is, CuPy's too."""
    if hasattr(type(array), "cpu"):
        is_half = array.is_floating_point() and array.itemsize < 4
        return (array.float() if is_half else array).numpy(force=True)
    return array.get() if is_on_gpu(array) and hasattr(array, "get") else np.asarray(array)


def beside(rows: Any, values: np.ndarray) -> Any:
    """Put values where an array of `rows` can index them."""
    if isinstance(rows, np.ndarray):
        return values
    return torch.tensor(values, device=rows.device)


def locate(shares: Any, points: np.ndarray, end: float) -> np.ndarray:
    """Lay the shares out from 0 to `end`, and find the one that holds each point."""
    if isinstance(shares, np.ndarray):
        running = np.cumsum(shares)
        targets = points * (running[-1] / end)
        return running.searchsorted(np.minimum(targets, np.nextafter(running[-1], 0)), "right")
    # A running sum of floats would vary from run to run.
    running = (shares / shares.sum()).mul_(2.0**52).long().cumsum_(0)
    targets = (beside(shares, points / end) * running[-1]).long().clamp_(max=running[-1] - 1)
    return to_numpy(torch.searchsorted(running, targets, right=True))


def masses_of(labels: Any, weights: Any, count: int) -> np.ndarray:
    """Add up the weights of each label's rows, or count them."""
    if weights is None and not isinstance(labels, np.ndarray):
        return to_numpy(labels.bincount(minlength=count))
    return np.bincount(to_numpy(labels), None if weights is None else to_numpy(weights), count)
