"""Some rows, as the GPU's kernels see them."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
import torch

from cardume.blocks.arrays import to_numpy
from cardume.blocks.gpu.card import upload
from cardume.blocks.gpu.nearest import Labeller, empty_packed, fresh_marks
from cardume.blocks.gpu.tiling import tiling
from cardume.blocks.memory import Blocks
from cardume.kernels.gpu.exact import measure
from cardume.kernels.gpu.screen import Packed, pack


class GpuBlocks:
    """It answers as `Blocks` does, but what has a value for each row is a tensor on the card."""

    def __init__(
        self, table: Any, weights: Any, frame: torch.Tensor, threads: int, first_row: int
    ) -> None:
        """NumPy arrays are sent to the card when first needed, and leave it with this object."""
        self._table, self._weights, self._frame, self._threads = table, weights, frame, threads
        self.first_row, (self.length, self.width) = first_row, table.shape

    @cached_property
    def table(self) -> torch.Tensor:
        return upload(self._table, self._frame.device, self._threads)

    @cached_property
    def weights(self) -> torch.Tensor | None:
        return upload(self._weights, self._frame.device, self._threads)

    @cached_property
    def packed(self) -> Packed:
        packed, launch = empty_packed(self._frame, self.length), tiling(self.width, 1)["pack"]
        pack[launch.grid(self.length, 0),](
            self.table, self._frame, packed, self.length, 1, **launch.options
        )
        return packed

    def cut(self, most_rows: int) -> Iterator[GpuBlocks]:
        """Give the rows in smaller parts, which keep nothing that this one has put on the card."""
        for at in range(0, self.length, most_rows):
            table, weights = (
                None if array is None else array[at : at + most_rows]
                for array in (self._table, self._weights)
            )
            yield GpuBlocks(table, weights, self._frame, self._threads, self.first_row + at)

    def in_memory(self) -> Blocks:
        weights = None if self._weights is None else to_numpy(self._weights)
        return Blocks(to_numpy(self._table), weights, self._threads, self.first_row)

    def take(self, indices: np.ndarray | int) -> np.ndarray:
        return to_numpy(self._table[indices]).astype(np.float64)

    def weighted(self, values: torch.Tensor) -> torch.Tensor:
        return values if self.weights is None else values.mul_(self.weights)

    def magnitude(self) -> float:
        return float(torch.stack(self.table.aminmax()).abs().max())

    def nearest(self, centers: np.ndarray, barred: torch.Tensor | None = None) -> torch.Tensor:
        labeller = Labeller(self._frame, len(centers), self.length)
        marks = fresh_marks(self.length, self._frame.device)
        labeller.send(centers, is_fresh=True)
        labeller.place()
        labeller.run(self.table, self.packed, marks, barred)
        return marks.labels

    def errors(self, centers: np.ndarray) -> tuple[torch.Tensor, torch.Tensor]:
        labels = self.nearest(centers)
        return labels, self._squares(centers, labels, 1)

    def distances(self, centers: np.ndarray) -> torch.Tensor:
        return self._squares(centers, None, len(centers)).sqrt_().view(self.length, -1)

    def _squares(
        self, centers: np.ndarray, labels: torch.Tensor | None, per_row: int
    ) -> torch.Tensor:
        out, points = self._frame.new_empty(self.length * per_row), self._frame.new_tensor(centers)
        launch = tiling(self.width, 1)["measure"]
        measure[launch.grid(len(out), 0),](
            self.table, points, labels, out, len(out), per_row, **launch.options
        )
        return out
