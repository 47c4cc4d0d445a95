"""Finding each row's nearest center. Fitting and predicting both come through here."""

from typing import Any

import numpy as np
import torch

from cardume.blocks.gpu.card import processors
from cardume.blocks.gpu.tiling import FUSED, MOST_TILE, tiling
from cardume.blocks.layout import padded
from cardume.kernels.gpu.assign import Lists, Marks, judge, pick, scan
from cardume.kernels.gpu.exact import settle
from cardume.kernels.gpu.screen import Packed, Screen, advance, place

_OUT_OF_REACH = 1e30


class Labeller:
    """The kernels' arrays for `count` centers, and for parts of up to `most_rows`."""

    def __init__(self, frame: torch.Tensor, count: int, most_rows: int) -> None:
        width, slots = len(frame) - 1, padded(count, MOST_TILE)
        self._count, self._tiling = count, tiling(width, count)
        self._processors = processors(frame.device)
        centers, packed = frame.new_empty((count, width)), empty_packed(frame, slots)
        packed.halves.zero_()
        packed.lengths.fill_(_OUT_OF_REACH)
        lines = frame.new_empty((3, slots), dtype=torch.float32)
        self.screen = Screen(frame, centers, torch.empty_like(centers), packed, *lines)
        rows = frame.new_empty((7, padded(most_rows, 16)), dtype=torch.int32)
        self.lists = Lists(rows.new_empty(3), *rows)

    def send(self, centers: np.ndarray, is_fresh: bool) -> None:
        """Fresh centers have nothing to do with the last, and need fresh marks."""
        self.screen.centers.copy_(
            torch.from_numpy(np.require(centers, np.float64, ["C", "W"])), True
        )
        if is_fresh:
            self.screen.previous.copy_(self.screen.centers)
            self.screen.allowances.zero_()

    def place(self) -> None:
        """Prepare the centers that were sent."""
        self._launch(place, self._count, self.screen, self._count)
        advance[1,](self.screen, self._count, **FUSED)

    def run(self, table: torch.Tensor, packed: Packed, marks: Marks, barred: Any = None) -> None:
        """Update a part's marks, and leave in `lists` the rows that moved."""
        length, screen, lists, count = len(table), self.screen, self.lists, self._count
        lists.counts.zero_()
        self._launch(pick, length, screen, marks, lists, length)
        self._launch(scan, length, packed, screen, lists, barred, count)
        self._launch(judge, length, packed, screen, marks, lists)
        self._launch(settle, length, table, packed, screen, marks, lists, barred, count)

    def _launch(self, kernel: Any, length: int, *arguments: Any) -> None:
        launch = self._tiling[kernel.__name__]
        kernel[launch.grid(length, self._processors),](*arguments, **launch.options)


def empty_packed(frame: torch.Tensor, length: int) -> Packed:
    halves = frame.new_empty((length, padded(len(frame) - 1, 8)), dtype=torch.float16)
    return Packed(halves, *frame.new_empty((2, padded(length, 16)), dtype=torch.float32))


def fresh_marks(length: int, card: torch.device) -> Marks:
    labels = torch.full((length,), -1, dtype=torch.int32, device=card)
    return Marks(labels, torch.empty(length, dtype=torch.float32, device=card))
