"""The rows' clusters and their sums, kept up to date on the card as the centers move."""

from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from triton import cdiv, next_power_of_2

from cardume.blocks.assignment import Tally
from cardume.blocks.gpu.card import Replay, fetch, processors, working_on
from cardume.blocks.gpu.nearest import Labeller, fresh_marks
from cardume.blocks.gpu.part import GpuBlocks
from cardume.blocks.gpu.tiling import CELLS, tiling
from cardume.blocks.layout import padded
from cardume.kernels.gpu.assign import Marks
from cardume.kernels.gpu.tally import FIGURES, FIRST, NO_PEAK, Sums, add_moves, merge

if TYPE_CHECKING:
    from cardume.blocks.gpu.parts import GpuParts

_MOST_RECOUNTS = 12  # Each brings an anchor eleven digits nearer.


class GpuAssignment:
    """It answers as `Assignment` does. Only the centers and the tally cross to the host.

    Once the centers are seen to follow the means, the card begins each step while the host is still
    reading the last. That beginning changes no label, so other centers can simply replace it.
    """

    def __init__(self, blocks: "GpuParts", count: int) -> None:
        self.blocks, self._count, width, frame = blocks, count, blocks.width, blocks.frame
        self._labeller = Labeller(frame, count, blocks.part_rows)
        self._marks = fresh_marks(blocks.length, blocks.card)
        copies = min(next_power_of_2(cdiv(CELLS, count * width)), 64)
        self._tiling, pitch = tiling(width, count), FIRST.value + padded(width, 4)
        self._sums = Sums(
            anchors=frame.new_empty((count, width)),
            peaks=frame.new_empty((count, 2), dtype=torch.int32),
            batch=frame.new_zeros((copies, count, pitch), dtype=torch.int64),
            lines=frame.new_empty((count, pitch)),
            largest=frame.new_empty((count, 2)),
        )
        self._report = frame.new_zeros(count * (width + FIGURES) + 1)
        self._centers = self._report[: count * width].view(count, width)  # Each step leaves means.
        self._leading = next(blocks.each()) if blocks.is_resident else None
        self._beginning, self._ending = Replay(), Replay()
        self._means: np.ndarray | None = None
        self._moves, self._is_ahead = 0, False

    def labels(self) -> Any:
        with working_on(self.blocks.card):
            return self.blocks.handed_back(self._marks.labels.clone())

    def forget(self) -> None:
        self._means = None

    def tally(self, centers: np.ndarray) -> Tally:
        with working_on(self.blocks.card):
            means, (masses, costs, scatters, stale), moved = self._step(centers)
            for _ in range(_MOST_RECOUNTS):
                if not stale.any():
                    break
                # Rounding has eaten these clusters' precision. Sum them again, about their means.
                clusters = torch.from_numpy(stale > 0).to(self.blocks.card)
                self._empty(clusters, clusters[self._marks.labels], self._report.new_tensor(means))
                self._is_ahead = False
                means, (masses, costs, scatters, stale), _ = self._step(centers)
        empty = int(np.count_nonzero(masses <= 0))
        return Tally(means, masses.copy(), float(costs.sum()), float(scatters.sum()), moved, empty)

    def _empty(self, clusters: Any, rows: Any, anchors: torch.Tensor) -> None:
        self._marks.labels[rows] = -1
        self._sums.anchors[clusters] = anchors[clusters]
        self._sums.lines[clusters] = self._sums.largest[clusters] = 0
        self._sums.peaks[clusters] = NO_PEAK.value

    def _step(self, centers: np.ndarray) -> tuple[np.ndarray, np.ndarray, int]:
        is_following = centers is self._means
        if not (is_following and self._is_ahead):
            self._centers.copy_(torch.from_numpy(np.require(centers, np.float64, ["C", "W"])), True)
            if self._means is None:
                self._labeller.forget(self._centers)
                self._empty(slice(None), slice(None), self._centers)
            self._beginning(self._begin)
        if self.blocks.is_resident:
            self._ending(self._end)
        else:
            self._end()
        arrival, self._is_ahead = fetch(self._report), is_following
        if self._is_ahead:
            self._beginning(self._begin)
        report, end = arrival(), centers.size
        report.flags.writeable = False  # Or the means could change, and still be the same array.
        moved, self._moves = int(report[-1]) - self._moves, int(report[-1])
        self._means = report[:end].reshape(centers.shape)
        return self._means, report[end:-1].reshape(FIGURES, -1), moved

    def _begin(self) -> None:
        """The lists hold one part, so only the first is surveyed, and only if it stays."""
        self._labeller.place(self._centers)
        if self._leading:
            self._labeller.survey(self._leading.packed, self._marks_of(self._leading))

    def _end(self) -> None:
        for part in self.blocks.each():
            marks = self._marks_of(part)
            if part is not self._leading:
                self._labeller.survey(part.packed, marks)
            self._labeller.label(part.table, part.packed, marks)
            self._add_moves(part, marks.labels)

    def _marks_of(self, part: GpuBlocks) -> Marks:
        return Marks(*(each[part.first_row :][: part.length] for each in self._marks))

    def _add_moves(self, part: GpuBlocks, labels: torch.Tensor) -> None:
        lists, sums = self._labeller.lists, self._sums
        copies, count, pitch = sums.batch.shape
        bits = min(62 - part.length.bit_length(), 50)  # No sum of them can pass 63.
        arguments = part.table, part.weights, labels, lists, sums, count, pitch, copies, bits
        for name, sides in ("peaks", 1), ("add", 2):
            launch = self._tiling[name]
            grid = launch.grid(part.length, processors(self.blocks.card)), sides
            add_moves[grid](*arguments, FINDS_PEAKS=sides == 1, **launch.options)
        centers, span = self._labeller.screen.centers, launch.options["SPAN"]
        merge[count,](
            sums, centers, lists.counts, self._report, pitch, bits, part.width, span, copies
        )
