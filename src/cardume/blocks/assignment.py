"""The rows' clusters and their sums, kept up to date as the centers move."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from cardume.blocks.layout import MEGABYTE, Piece, aligned, padded, spare_bytes
from cardume.blocks.memory import Blocks
from cardume.blocks.nearest import Labeller
from cardume.kernels.cpu.tally import MASS, STALE, TOTALS, Sums, merge, recount

_MOST_RECOUNTS = 3
_DEAR_SCAN = 7000  # Multiplications a row, from which bounds by group repay their upkeep.


class Tally(NamedTuple):
    """What giving every row to its nearest center yields."""

    means: np.ndarray  # An empty cluster keeps its center.
    masses: np.ndarray
    cost: float  # The sum of squares about the centers,
    scatter: float  # and about the means.
    moved: int
    empty: int


class Assignment:
    """Bounds and running sums for `count` centers: a cache, which never changes a label."""

    def __init__(self, blocks: Blocks, count: int, threads: int, is_restless: bool = False) -> None:
        """Centers that are restless, and never settle, would not repay bounds by group."""
        self.blocks, self._threads = blocks, threads
        self._group_size = count if is_restless else _group_size(blocks.table, count)
        self._labeller = Labeller(blocks, count, threads, self._group_size)
        width = padded(blocks.width, 8)
        self._anchors = np.zeros((count, width))
        self._lines = aligned((self._labeller.layout.blocks, count, width + TOTALS), np.float64)
        self._line = np.empty(width + TOTALS)
        self._sums = [Sums(self._anchors, lines) for lines in self._lines]
        self._order: np.ndarray | None = None  # How the kernels number the centers, if otherwise.
        self._is_fresh = True
        if not recount.overloads:  # Few fits need it, but a later one should not pause to compile.
            recount(blocks.rows, np.empty((2, 0), np.int32), self._sums[0])

    @contextmanager
    def lent(self, blocks: Blocks) -> Iterator[None]:
        """Work on the same rows again, and then let go of them, so that they can leave memory."""
        self.blocks, self._labeller.rows = blocks, blocks.rows
        yield
        del self.blocks, self._labeller.rows

    def labels(self) -> np.ndarray:
        """Copy out the latest labels."""
        labels = self._labeller.labels
        return labels.copy() if self._order is None else self._order[labels]

    def forget(self) -> None:
        """Start again, as is cheaper when the next centers have nothing to do with the last."""
        self._is_fresh = True

    def tally(self, centers: np.ndarray) -> Tally:
        """Give every row its nearest center, and sum up the clusters."""
        if self._is_fresh and 1 < self._group_size < len(centers):
            numbers = np.arange(len(centers), dtype=np.int32)
            self._order = _neighbors_together(centers, numbers, self._group_size)
            self._labeller.precedence = self._order.argsort().astype(np.int32)
        if self._order is not None:
            centers = centers[self._order]
        if self._is_fresh:
            self._anchors[:, : self.blocks.width], self._lines[:] = centers, 0
        moved = self._labeller.run(centers, self._is_fresh, self._sums)
        self._is_fresh = False
        tally = self._merge(centers, moved)
        if self._order is None:
            return tally
        places = self._labeller.precedence
        return tally._replace(means=tally.means[places], masses=tally.masses[places])

    def tally_of(self, labels: np.ndarray, anchors: np.ndarray) -> Tally:
        """Sum up the clusters of given labels. `anchors` stand in for the absent ones' means."""
        self.forget()
        self._labeller.labels[:] = labels
        self._recount(np.ones(len(anchors), bool), anchors)
        return self._merge(anchors, 0)

    def _merge(self, centers: np.ndarray, moved: int) -> Tally:
        means, table = np.empty(centers.shape), np.empty((2, len(centers)))
        for recounts in range(_MOST_RECOUNTS + 1):
            cost, scatter, empty, stale = merge(
                self._lines, self._anchors, centers, self._line, means, table
            )
            if not stale or recounts == _MOST_RECOUNTS:
                break
            self._recount(table[STALE] > 0, means)
        return Tally(means, table[MASS], cost, scatter, moved, empty)

    def _recount(self, wanted: np.ndarray, means: np.ndarray) -> None:
        """Sum some clusters again from their rows, about their present means."""
        self._anchors[wanted, : self.blocks.width], self._lines[:, wanted] = means[wanted], 0
        labels = self._labeller.labels

        def recount_piece(piece: Piece, _: int) -> int:
            block, start, stop = piece
            picks = np.flatnonzero(wanted[labels[start:stop]]).astype(np.int32) + start
            recount(self.blocks.rows, np.stack([picks, labels[picks]]), self._sums[block])
            return 0

        self._labeller.layout.run(recount_piece, self._threads)


def bytes_of_bounds(table: np.ndarray, count: int) -> int:
    """Say about how much memory an assignment takes."""
    return 4 * len(table) * (3 + count // _group_size(table, count)) + 64 * count * table.shape[1]


def _group_size(table: np.ndarray, count: int) -> int:
    """Choose how many centers share a lower bound: all of them, unless a full scan is dear."""
    length, width = table.shape
    room = max(spare_bytes(table) - 32 * count * width, 4 * MEGABYTE)
    most_groups = room // (32 * length) * 8
    if count <= 16 or count * (width + 6) < _DEAR_SCAN or not most_groups:
        return count
    return max(min(256 // width, 32), padded(count, most_groups) // most_groups)


def _neighbors_together(centers: np.ndarray, members: np.ndarray, size: int) -> np.ndarray:
    """Order centers so that each run of `size` lies close together, by cutting across long axes."""
    if len(members) <= size:
        return members
    offsets = centers[members] - centers[members].mean(axis=0)
    axis = offsets[np.einsum("ij,ij->i", offsets, offsets).argmax()]
    members = members[np.einsum("ij,j->i", offsets, axis).argsort(kind="stable")]
    cut = padded(len(members), size) // size // 2 * size
    halves = members[:cut], members[cut:]
    return np.concatenate([_neighbors_together(centers, half, size) for half in halves])
