"""A table for the GPU. The parts that fit stay on the card, and the rest come for each pass."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch

from cardume.blocks.arrays import to_numpy
from cardume.blocks.gpu.assignment import GpuAssignment
from cardume.blocks.gpu.card import current_card, free_bytes, upload, working_on
from cardume.blocks.gpu.part import GpuBlocks
from cardume.blocks.layout import MEGABYTE
from cardume.blocks.memory import Blocks, frame_sample
from cardume.blocks.parts import Parts

# Parts are cut by the data's shape alone, so that free memory changes no bit of a result.
_PART_BYTES, _MOST_PART_ROWS = 1024 * MEGABYTE, 2**24
_KEPT_BYTES, _WORKING_BYTES = 16, 72  # For each row of the table, and of the part in hand.
_SPARE_BYTES = 256 * MEGABYTE


class GpuParts(Parts):
    """The parts of a C-ordered array or tensor of floats. A tensor is used in place."""

    def __init__(
        self,
        table: Any,
        weights: np.ndarray | None,
        threads: int,
        hand_back: Callable[[torch.Tensor], Any] | None = None,
    ) -> None:
        """`hand_back` turns results for a tensor's rows into the user's kind of array."""
        self.length, self.width = table.shape
        self.threads, self._hand_back = threads, hand_back
        self.card = table.device if hand_back else current_card()
        self.part_rows = min(_rows_in_a_part(self.width * table.itemsize), self.length)
        with working_on(self.card):
            origin, scale = Blocks(to_numpy(frame_sample(table))).frame
            self.frame = torch.tensor(np.append(origin[: self.width], scale), device=self.card)
            self._parts = list(self._cut(table, weights))
        self.is_resident = all(
            not isinstance(array, np.ndarray) for part in self._parts for array in part
        )

    def each(self, most_rows: int | None = None) -> Iterator[GpuBlocks]:
        step = most_rows or self.part_rows
        for number, (table, weights) in enumerate(self._parts):
            for at in range(0, len(table), step):
                some = None if weights is None else weights[at : at + step]
                first_row = number * self.part_rows + at
                yield GpuBlocks(table[at : at + step], some, self.frame, self.threads, first_row)

    def map(self, function: Callable[..., Any], *arguments: Any) -> list[Any]:
        with working_on(self.card):
            return [function(part, *arguments) for part in self.each()]

    def per_row(self, function: Callable[..., Any], *arguments: Any, like: np.ndarray) -> Any:
        shape = self.length, *like.shape
        with working_on(self.card):
            if self._hand_back:
                joined = self.frame.new_empty(shape, dtype=getattr(torch, like.dtype.name))
            else:
                joined = torch.from_numpy(np.empty(shape, like.dtype))
            for part in self.each(_rows_in_a_part(8 * like.size)):
                joined[part.first_row :][: part.length] = function(part, *arguments)
            return self.handed_back(joined)

    def handed_back(self, result: torch.Tensor) -> Any:
        return (self._hand_back or to_numpy)(result)

    def assignment(self, count: int) -> GpuAssignment:
        with working_on(self.card):
            return GpuAssignment(self, count)

    def _cut(self, table: Any, weights: np.ndarray | None) -> Iterator[tuple[Any, Any]]:
        """Send as many parts to the card as leave room to work."""
        row_bytes = (0 if self._hand_back else table[0].nbytes) + 8 * (weights is not None)
        room = free_bytes(self.card) - _SPARE_BYTES if row_bytes else np.inf
        room -= _KEPT_BYTES * self.length + _WORKING_BYTES * self.part_rows
        if row_bytes * self.length > room:
            room -= row_bytes * self.part_rows  # For the part that is passing through.
        for at in range(0, self.length, self.part_rows):
            rows = slice(at, min(at + self.part_rows, self.length))
            part = table[rows], None if weights is None else weights[rows]
            if row_bytes * rows.stop <= room:
                part = tuple(upload(array, self.card, self.threads) for array in part)
            yield part


def _rows_in_a_part(row_bytes: int) -> int:
    """A multiple of 16 keeps every part as well aligned as the first."""
    return min(max(_PART_BYTES // row_bytes // 16, 1) * 16, _MOST_PART_ROWS)
