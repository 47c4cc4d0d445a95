"""Finding each row's nearest center. Fitting and predicting both come through here."""

from typing import TYPE_CHECKING

import numpy as np

from cardume.blocks.layout import Layout, Piece, aligned, padded
from cardume.kernels.cpu.assign import CHUNK, assign
from cardume.kernels.cpu.bounds import STRIDE, Bounds, Scratch
from cardume.kernels.cpu.jit import unchecked
from cardume.kernels.cpu.screen import TILE, Screen, place_centers, slack_for
from cardume.kernels.cpu.tally import Sums

if TYPE_CHECKING:
    from cardume.blocks.memory import Blocks

_NO_ERRORS = np.empty(0)
_NONE_BARRED = np.empty(0, np.int32)
_NO_SUMS = Sums(np.empty((0, 0)), np.empty((0, 0)))


class Labeller:
    """The kernels' arrays for `count` centers. With a `group_size`, bounds outlast a run."""

    def __init__(
        self, blocks: Blocks, count: int, threads: int, group_size: int | None = None
    ) -> None:
        self.rows, self._threads = blocks.rows, threads
        self.layout = Layout(blocks.table, count)
        length, size = padded(blocks.length, TILE), group_size or count
        groups = padded(padded(count, size) // size, 8) if size < count else 0
        slots, width = max(padded(count, 4), groups * size), padded(blocks.width, STRIDE)
        self._screen = Screen(
            origin=blocks.frame[0],
            scale=blocks.frame[1],
            centers=aligned((slots, width), np.float32),
            starts=np.zeros(slots, np.float32),
            drift=np.zeros(count + 1, np.float32),
            travel=np.zeros(groups + 1, np.float32),
            group_size=size,
            slack=slack_for(count, blocks.width),
        )
        self._screen.centers[count:] = np.inf
        self._bounds = Bounds(
            labels=np.zeros(length, np.int32),
            upper=np.zeros(length if group_size else 0, np.float32),
            lower=np.zeros(length if group_size else 0, np.float32),
            by_group=aligned((length, groups), np.float32),
        )
        self._scratch = [_scratch(width, slots) for _ in range(min(threads, self.layout.blocks))]
        self._centers = np.zeros((count, padded(blocks.width, 8)))
        self._assign = assign
        self.labels = self._bounds.labels[: blocks.length]
        self.precedence = np.arange(count, dtype=np.int32)  # The order in which centers win ties.

    def run(
        self,
        centers: np.ndarray,
        is_fresh: bool = True,
        sums: list[Sums] | None = None,
        errors: np.ndarray = _NO_ERRORS,
        barred: np.ndarray | None = None,
    ) -> int:
        """Update `labels`, and each block's sums or each row's error. Count the rows that moved.

        `barred` names a center that each row must pass over.
        """
        place_centers(self._screen, centers, self._centers, is_fresh)

        def label_piece(piece: Piece, thread: int) -> int:
            block, start, stop = piece
            return self._assign(
                self.rows,
                self._screen,
                self._bounds,
                self._scratch[thread],
                self._centers,
                self.precedence,
                sums[block] if sums else _NO_SUMS,
                errors,
                _NONE_BARRED if barred is None else barred,
                start,
                stop,
                is_fresh,
            )

        moved = self.layout.run(label_piece, self._threads)
        if self._assign is assign:
            self._assign = unchecked(assign)
        return moved


def _scratch(width: int, slots: int) -> Scratch:
    lines = aligned((2 * width + 3 + slots, TILE), np.float32)
    return Scratch(
        tile=lines[: width + 1],
        batch=lines[width + 1 : 2 * width + 1].reshape(TILE, width),
        lanes=lines[2 * width + 1 : 2 * width + 3],
        squares=lines[2 * width + 3 :],
        picks=np.zeros(CHUNK + 2 * TILE, np.int32),
        moves=np.empty((3, CHUNK + 2 * TILE), np.int32),
        rivals=np.empty((slots + 1) * TILE, np.int32),
    )
