"""A table held in memory, as the kernels see it."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from cardume.blocks.layout import Layout, Piece, padded
from cardume.blocks.nearest import Labeller
from cardume.blocks.threads import run_all
from cardume.kernels.cpu.rows import Rows, all_distances, largest_bits

_FRAME_SAMPLE = 31
_WORDS_PER_PIECE = 2**21
# For each float size, the bits of a value's leading word, less its sign.
_MASKS = {
    4: np.full(16, 0x7FFFFFFF, np.int32),
    8: np.full(8, 0x7FFFFFFF << 32, np.int64).view(np.int32),
}


class Blocks:
    """A C-ordered table of finite float32 or float64 values, used in place, and its row weights."""

    card = None  # The GPU that works on it.

    def __init__(
        self,
        table: np.ndarray,
        weights: np.ndarray | None = None,
        threads: int = 1,
        first_row: int = 0,
    ) -> None:
        """`first_row` is its place in a larger table, if it is part of one."""
        self.table, self.weights, self.threads, self.first_row = table, weights, threads, first_row
        self.length, self.width = table.shape
        single, double = (
            table if table.dtype == dtype else np.empty((0, self.width), dtype)
            for dtype in (np.float32, np.float64)
        )
        self.rows = Rows(
            *map(read_only, (single, double, np.empty(0) if weights is None else weights))
        )

    @cached_property
    def frame(self) -> tuple[np.ndarray, float]:
        """Find an origin amid the rows, and a power of two that brings their spread near one.

        A poor frame costs time, never correctness, so a few rows are enough.
        """
        table = self.table
        sample = np.sort(frame_sample(table), axis=0).astype(np.float64)
        origin = np.zeros(padded(table.shape[1], 8))
        origin[: table.shape[1]] = sample[len(sample) // 2]
        spread = (sample[len(sample) * 3 // 4] - sample[len(sample) // 4]).max()
        exponent = math.frexp(spread or (sample[-1] - sample[0]).max())[1]
        limit = 120 if table.dtype == np.float32 else 1000
        return origin, 2.0 ** -min(max(exponent, -limit), limit)

    def map(self, function: Callable[..., Any], *arguments: Any) -> list[Any]:
        """Answer as a table in parts does, with one part."""
        return [function(self, *arguments)]

    def per_row(
        self, function: Callable[..., np.ndarray], *arguments: Any, like: np.ndarray
    ) -> Any:
        return function(self, *arguments)

    def kept(self, result: Any) -> Any:
        return result

    def in_memory(self) -> Blocks:
        return self

    def take(self, indices: np.ndarray | int) -> np.ndarray:
        """Copy some rows, as float64."""
        return self.table[indices].astype(np.float64, copy=False)

    def weighted(self, values: np.ndarray) -> np.ndarray:
        """Multiply a value for each row by the row's weight, in place."""
        if self.weights is not None:
            values *= self.weights
        return values

    def magnitude(self) -> float:
        """Find the largest absolute value, to six digits. It is NaN or infinite if any value is."""
        words, mask = read_only(self.table.reshape(-1).view(np.int32)), _MASKS[self.table.itemsize]
        pieces = [
            words[at : at + _WORDS_PER_PIECE] for at in range(0, len(words), _WORDS_PER_PIECE)
        ]
        largest = max(run_all(lambda piece, _: largest_bits(piece, mask), pieces, self.threads))
        if self.table.dtype == np.float32:
            return float(np.int32(largest).view(np.float32))
        return float(np.int64(largest << 32).view(np.float64))

    def nearest(self, centers: np.ndarray, barred: np.ndarray | None = None) -> np.ndarray:
        """Number each row's nearest center, the lowest in a tie, passing over its `barred` one."""
        labeller = Labeller(self, len(centers), self.threads)
        labeller.run(centers, barred=barred)
        return labeller.labels

    def errors(self, centers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Give each row's nearest center, and the square of its distance."""
        labeller, squares = Labeller(self, len(centers), self.threads), np.empty(self.length)
        labeller.run(centers, errors=squares)
        return labeller.labels, squares

    def distances(self, centers: np.ndarray) -> np.ndarray:
        """Measure every row against every center."""
        out = np.empty((self.length, len(centers)))
        centers = np.pad(centers, ((0, 0), (0, -self.width % 8)))

        def work(piece: Piece, _: int) -> int:
            all_distances(self.rows, centers, *piece[1:], out)
            return 0

        Layout(self.table, len(centers)).run(work, self.threads)
        return out.astype(self.table.dtype, copy=False)


def frame_sample(table: Any) -> Any:
    return table[:: len(table) // _FRAME_SAMPLE + 1]


def read_only(array: np.ndarray) -> np.ndarray:
    """View an array as read-only, since Numba would compile writable ones a second time."""
    alias = array.view()
    alias.flags.writeable = False
    return alias
