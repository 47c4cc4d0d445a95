"""How the work on a table is cut up. It depends on the data's shape, never on the threads."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from cardume.blocks.threads import run_all
from cardume.kernels.cpu.screen import TILE

Piece = tuple[int, int, int]  # A block's number, and a range of its rows.

MEGABYTE = 2**20
_CYCLES_PER_BLOCK = 2e6  # Less work than this is not worth handing to another thread.
_CYCLES_PER_ROUND = 4e8  # Ctrl-C is heard between rounds.
_MOST_BLOCKS = 64


def padded(count: int, multiple: int) -> int:
    """Round up to a multiple."""
    return -(-count // multiple) * multiple


def aligned(shape: tuple[int, ...], dtype: Any) -> np.ndarray:
    """Make an array of zeros that starts on a cache line, so that no vector straddles two."""
    raw = np.zeros(math.prod(shape) * np.dtype(dtype).itemsize + 64, np.uint8)
    return np.ndarray(shape, dtype, raw, -raw.ctypes.data % 64)


def spare_bytes(table: np.ndarray) -> int:
    """Say how much memory may go to bounds and working copies."""
    return table.nbytes * 2 // 5 + 8 * len(table) + 24 * MEGABYTE


def pass_cycles(length: int, width: int, count: int) -> float:
    """Say roughly what it costs to measure every row against every center."""
    return length * (count * (width + 4) / 14 + width + 12)


class Layout:
    """Blocks of rows for `count` centers. Each has its own sums, and is covered in rounds."""

    def __init__(self, table: np.ndarray, count: int) -> None:
        length, width = table.shape
        self.cycles = pass_cycles(length, width, count)
        most = min(
            self.cycles / _CYCLES_PER_BLOCK + 1,
            length / 1024,  # Keeps the merging of sums a small part of the work,
            (MEGABYTE + table.nbytes / 200) / (count * (width + 16)),  # and of the memory.
            _MOST_BLOCKS,
        )
        self.blocks = 2 ** int(math.log2(max(most, 1)))
        rounds = math.ceil(self.cycles / _CYCLES_PER_ROUND)
        size = padded(math.ceil(length / (self.blocks * rounds)), TILE)
        starts = range(0, length, size)
        self.rounds = [
            [(block, at, min(at + size, length)) for block, at in enumerate(starts[turn::rounds])]
            for turn in range(rounds)
        ]

    def run(self, work: Callable[[Piece, int], int], threads: int) -> int:
        """Call `work((block, start, stop), thread)` over all rows, and add up what it returns."""
        result = 0
        for pieces in self.rounds:
            result += (
                work(pieces[0], 0) if len(pieces) == 1 else sum(run_all(work, pieces, threads))
            )
        return result
