"""The rows' clusters and their sums, kept up to date on the card as the centers move."""

from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from triton import cdiv, next_power_of_2

from cardume.blocks.assignment import Tally
from cardume.blocks.gpu.card import Replay, processors, staging, working_on
from cardume.blocks.gpu.nearest import Labeller, fresh_marks
from cardume.blocks.gpu.part import GpuBlocks
from cardume.blocks.gpu.tiling import FUSED, LINES, tiling
from cardume.blocks.layout import padded
from cardume.kernels.gpu.assign import Marks
from cardume.kernels.gpu.tally import FIGURES, FIRST, NO_PEAK, Sums, add_moves, merge

if TYPE_CHECKING:
    from cardume.blocks.gpu.parts import GpuParts

_MOST_RECOUNTS = 12  # Each brings an anchor eleven digits nearer.


class GpuAssignment:
    """It answers as `Assignment` does. Only the centers and the tally cross to the host."""

    def __init__(self, blocks: GpuParts, count: int) -> None:
        self.blocks, self._count, width, frame = blocks, count, blocks.width, blocks.frame
        self._labeller = Labeller(frame, count, blocks.part_rows)
        self._marks = fresh_marks(blocks.length, blocks.card)
        copies = min(next_power_of_2(cdiv(LINES, count)), 64)
        self._tiling, pitch = tiling(width, count), FIRST.value + padded(width, 4)
        self._sums = Sums(
            anchors=frame.new_empty((count, width)),
            peaks=frame.new_empty((count, 2), dtype=torch.int32),
            batch=frame.new_zeros((copies, count, pitch), dtype=torch.int64),
            lines=frame.new_empty((count, pitch)),
            largest=frame.new_empty((count, 2)),
        )
        self._report = frame.new_zeros(count * (width + FIGURES) + 1)
        self._replay, self._moves, self._is_fresh = Replay(), 0, True

    def labels(self) -> Any:
        with working_on(self.blocks.card):
            return self.blocks.handed_back(self._marks.labels.clone())

    def forget(self) -> None:
        self._is_fresh = True

    def tally(self, centers: np.ndarray) -> Tally:
        with working_on(self.blocks.card):
            self._labeller.send(centers, self._is_fresh)
            if self._is_fresh:
                self._empty(slice(None), slice(None), self._labeller.screen.centers)
                self._is_fresh = False
            means, (masses, costs, scatters, stale), moved = self._step()
            for _ in range(_MOST_RECOUNTS):
                if not stale.any():
                    break
                # Rounding has eaten these clusters' precision. Sum them again, about their means.
                clusters = torch.from_numpy(stale > 0).to(self.blocks.card)
                self._empty(clusters, clusters[self._marks.labels], self._report.new_tensor(means))
                means, (masses, costs, scatters, stale), _ = self._step()
        empty = int(np.count_nonzero(masses <= 0))
        return Tally(means, masses, float(costs.sum()), float(scatters.sum()), moved, empty)

    def _empty(self, clusters: Any, rows: Any, anchors: torch.Tensor) -> None:
        self._marks.labels[rows] = -1
        self._sums.anchors[clusters] = anchors[clusters]
        self._sums.lines[clusters] = self._sums.largest[clusters] = 0
        self._sums.peaks[clusters] = NO_PEAK.value

    def _step(self) -> tuple[np.ndarray, np.ndarray, int]:
        if self.blocks.is_resident:
            self._replay(self._launch)
        else:
            self._launch()
        report, end = staging(self._report).copy_(self._report).numpy(), -FIGURES * self._count - 1
        moved, self._moves = int(report[-1]) - self._moves, int(report[-1])
        return report[:end].reshape(self._count, -1), report[end:-1].reshape(FIGURES, -1), moved

    def _launch(self) -> None:
        self._labeller.place()
        for part in self.blocks.each():
            marks = Marks(*(each[part.first_row :][: part.length] for each in self._marks))
            self._labeller.run(part.table, part.packed, marks)
            self._add_moves(part, marks.labels)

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
        sizes = pitch, bits, part.width, span, copies
        merge[count,](sums, centers, lists.counts, self._report, *sizes, **FUSED)
