"""The card itself: finding it, filling it, and launching work on it with little delay."""

import gc
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
import torch
import triton

from cardume.blocks.layout import MEGABYTE
from cardume.blocks.threads import run_all

IS_INTERPRETED = triton.knobs.runtime.interpret  # Triton's own setting, for tests without a card.
_STAGED_BYTES = 8 * MEGABYTE
_MOST_SENDERS = 8
_RECORDING = threading.Lock()


def find_card(name: str = "cuda") -> torch.device:
    if IS_INTERPRETED:
        return torch.device("cpu")
    if not torch.cuda.is_available():
        cause = (
            "finds no NVIDIA card. Check that nvidia-smi lists one and that PyTorch supports it"
            if torch.version.cuda
            else "was built without CUDA. Install a build that has it"
        )
        raise ValueError(
            f"device='cuda' needs a GPU, but PyTorch {torch.__version__} {cause}, or use "
            "device='cpu'."
        )
    number, count = torch.device(name).index, torch.cuda.device_count()
    if (number or 0) >= count:
        raise ValueError(f"There is no card {name!r}. PyTorch finds {count}, counted from 0.")
    return torch.device("cuda", torch.cuda.current_device() if number is None else number)


@cache
def processors(card: torch.device) -> int:
    return 1 if IS_INTERPRETED else torch.cuda.get_device_properties(card).multi_processor_count


def free_bytes(card: torch.device) -> float:
    if IS_INTERPRETED:
        return np.inf
    free, total = torch.cuda.mem_get_info(card)
    allowed = total * torch.cuda.get_per_process_memory_fraction(card)
    return min(free + torch.cuda.memory_reserved(card), allowed) - torch.cuda.memory_allocated(card)


@contextmanager
def working_on(card: torch.device) -> Iterator[None]:
    try:
        with torch.cuda.device(-1 if IS_INTERPRETED else card):
            yield
    except torch.OutOfMemoryError:
        raise OSError(
            "The GPU has run out of memory. Free some, or pass X as a NumPy array, which can "
            "stream through the card, or use device='cpu'."
        ) from None


def staging(like: torch.Tensor) -> torch.Tensor:
    """Give host memory that the card can reach at full speed."""
    return torch.empty(like.shape, dtype=like.dtype, pin_memory=not IS_INTERPRETED)


def upload(array: Any, card: torch.device, threads: int = 1) -> Any:
    """Put a NumPy array on the card. A tensor, or None, is left as it is."""
    if not isinstance(array, np.ndarray):
        return array
    tensor = torch.empty(array.shape, dtype=getattr(torch, array.dtype.name), device=card)
    source, target, step = array.reshape(-1), tensor.view(-1), _STAGED_BYTES // array.itemsize
    stream = None if IS_INTERPRETED else torch.cuda.current_stream(card)

    def send(at: int, _: int) -> None:
        staged = staging(target[at : at + step])
        staged.numpy()[:] = source[at : at + step]
        with torch.cuda.StreamContext(stream):
            target[at : at + step].copy_(staged)

    run_all(send, range(0, array.size, step), min(threads, _MOST_SENDERS))
    return tensor


class Replay:
    """Makes the same launches again and again. From the second time on, they are one graph."""

    def __init__(self) -> None:
        self._graph: Any = None

    def __call__(self, launch: Callable[[], None]) -> None:
        if self._graph:
            self._graph.replay()
            return
        launch()
        if not IS_INTERPRETED:  # The card is busy meanwhile, so recording costs little.
            self._graph = _recorded(launch)


def _recorded(launch: Callable[[], None]) -> Any:
    graph = torch.cuda.CUDAGraph()
    with _RECORDING, _garbage_left(), torch.cuda.stream(torch.cuda.Stream()):
        graph.capture_begin(capture_error_mode="thread_local")
        try:
            launch()
        finally:
            graph.capture_end()
    return graph


@contextmanager
def _garbage_left() -> Iterator[None]:
    """Freeing an old graph would spoil the one that is being recorded."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
