"""Choosing between the processor and a GPU, and bringing rows to the GPU."""

from typing import Any

import numpy as np
lazy import cupy
lazy import torch

from cardume.blocks.arrays import is_on_gpu, to_numpy
from cardume.blocks.disk import DiskParts
from cardume.blocks.memory import Blocks
from cardume.blocks.parts import Parts
from cardume.estimators.validation import as_blocks, check_weights, names_a_gpu
from cardume.extras import check_extra
lazy from cardume.blocks.gpu.card import find_card
lazy from cardume.blocks.gpu.parts import GpuParts


def check_device(device: Any) -> Any:
    """Give the GPU that is asked for, or None for the processor. It never falls back to that."""
    if not names_a_gpu(device):
        return None
    check_extra("gpu", "device='cuda'", " Without them, use device='cpu'.")
    return find_card(str(device))


def is_tensor(X: Any, card: Any) -> bool:
    """Say whether X is already where the GPU's kernels run."""
    return is_on_gpu(X) or (isinstance(X, torch.Tensor) and X.device == card)


def gpu_parts(rows: Blocks | DiskParts, card: Any) -> Parts:
    return GpuParts(rows.table, rows.weights, rows.threads, card=card)


def tensor_parts(estimator: Any, X: Any, sample_weight: Any, is_fit: bool) -> Parts:
    """A C-ordered array of floats is not copied. Results for its rows come in its own kind."""
    table = X.detach() if isinstance(X, torch.Tensor) else torch.from_dlpack(X)
    if table.layout != torch.strided:
        raise ValueError("X is a sparse tensor. Pass X.to_dense().")
    if table.ndim != 2 or not table.numel() or table.is_complex():
        raise ValueError(
            "X must hold real numbers in shape (n_samples, n_features), with at least one of each, "
            f"not {table.dtype} in shape {tuple(table.shape)}."
        )
    # The checks need only the width, and the range of whole numbers that float64 might blur.
    is_whole = table.dtype == torch.int64
    example = (
        to_numpy(torch.stack(table.aminmax(dim=0))) if is_whole else np.ones((1, table.shape[1]))
    )
    threads = as_blocks(estimator, example, None, is_fit=is_fit).threads
    if table.dtype not in (torch.float16, torch.bfloat16, torch.float32):
        table = table.double()
    weights = check_weights(sample_weight, len(table))
    hand_back = _as_cupy if _is_cupy(X) else torch.detach
    return GpuParts(table.contiguous(), weights, threads, hand_back, table.device)


def _is_cupy(X: Any) -> bool:
    return type(X).__module__.startswith("cupy")


def _as_cupy(tensor: Any) -> Any:
    return cupy.from_dlpack(tensor)
