"""A table for the GPU. The parts that fit stay on the card, and the rest come for each pass."""

from collections.abc import Callable, Iterator
from copy import copy
from typing import Any

import numpy as np
import torch

from cardume.blocks.arrays import to_numpy
from cardume.blocks.gpu.assignment import GpuAssignment
from cardume.blocks.gpu.card import find_card, free_bytes, working_on
from cardume.blocks.gpu.part import GpuBlocks
from cardume.blocks.layout import MEGABYTE, padded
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
        card: torch.device | None = None,
    ) -> None:
        """`hand_back` turns results for a tensor's rows into the user's kind of array."""
        self.length, self.width = table.shape
        self.threads, self._hand_back = threads, hand_back
        self.card = card or find_card()
        self.part_rows = min(_rows_in_a_part(self.width * max(table.itemsize, 4)), self.length)
        with working_on(self.card):
            origin, scale = Blocks(to_numpy(frame_sample(table))).frame
            self.frame = torch.tensor(np.append(origin[: self.width], scale), device=self.card)
            whole = GpuBlocks(table, weights, self.frame, threads, 0)
            self._parts = list(whole.cut(self.part_rows))
            self._kept_rows = self._rows_that_fit(table, weights)
        self.is_resident = self.length <= self._kept_rows

    def each(self) -> Iterator[GpuBlocks]:
        for part in self._parts:
            yield part if part.first_row + part.length <= self._kept_rows else copy(part)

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
            for whole in self.each():
                most_rows = _rows_in_a_part(8 * like.size)
                for part in whole.cut(most_rows) if whole.length > most_rows else [whole]:
                    joined[part.first_row :][: part.length] = function(part, *arguments)
            return self.handed_back(joined)

    def handed_back(self, result: torch.Tensor) -> Any:
        return (self._hand_back or to_numpy)(result)

    def assignment(self, count: int) -> GpuAssignment:
        with working_on(self.card):
            return GpuAssignment(self, count)

    def _rows_that_fit(self, table: Any, weights: np.ndarray | None) -> float:
        """Count those that can stay on the card, with their packed form, and leave room to work."""
        row_bytes = 2 * padded(self.width, 8) + 8 + 8 * (weights is not None)
        row_bytes += 0 if self._hand_back else self.width * table.itemsize
        room = free_bytes(self.card) - _SPARE_BYTES
        rows = (room - _KEPT_BYTES * self.length - _WORKING_BYTES * self.part_rows) / row_bytes
        return rows if rows >= self.length else rows - self.part_rows  # One is passing through.


def _rows_in_a_part(row_bytes: int) -> int:
    """A multiple of 16 keeps every part as well aligned as the first."""
    return min(max(_PART_BYTES // row_bytes // 16, 1) * 16, _MOST_PART_ROWS)
