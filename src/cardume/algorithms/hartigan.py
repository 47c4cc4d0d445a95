"""Hartigan's method (1975), as a k-means of its own and as the genetic search's local step."""

import threading
from collections.abc import Iterator

import numpy as np

from cardume.algorithms.lloyd import Step, lloyd
from cardume.blocks.assignment import Assignment
from cardume.blocks.layout import Layout, aligned, padded
from cardume.blocks.memory import Blocks
from cardume.blocks.threads import run_all
from cardume.kernels.cpu.breeding import Nursery, develop
from cardume.kernels.cpu.jit import unchecked
from cardume.kernels.cpu.partition import IMMOVABLE, Partition
from cardume.kernels.cpu.picking import Bench, Points
from cardume.kernels.cpu.screen import TILE, UNIT

MOST_SWEEPS = 2000
_LONG_PASS = 2e6  # Cycles a pass, from which a descent may keep Ctrl-C waiting.


class Hartigan:
    """A table made ready for single-row moves among `count` clusters. It keeps a float32 copy."""

    def __init__(
        self, blocks: Blocks, count: int, stop: np.ndarray, by_distance: bool = False
    ) -> None:
        """With `by_distance`, a row moves only to a nearer center: the online form of k-means."""
        self.count, self.stop, self._by_distance = count, stop, by_distance
        self.is_long = Layout(blocks.table, count).cycles > _LONG_PASS
        length, self._width = padded(blocks.length, TILE), padded(blocks.width, 8)
        self._unit, weights = 1.0, np.zeros(0, np.float32)
        if blocks.weights is not None:
            self._unit = blocks.weights.mean()
            blocks = Blocks(blocks.table, blocks.weights / self._unit)
            weights = np.resize(blocks.rows.weights, length).astype(np.float32)
        tiles, errors = _framed_tiles(blocks)
        self._points = Points(
            blocks.rows,
            blocks.length,
            *blocks.frame,
            tiles,
            weights,
            errors,
            stop,
        )
        self._no_mate = np.empty((0, self._width))
        self._develop = develop
        self._rooms: dict[int, tuple[Bench, Nursery]] = {}

    def start(self, labels: np.ndarray, means: np.ndarray) -> Partition:
        """Make a partition, which `settle` must see before anything else does."""
        partition = self._blank()
        partition.labels[: len(labels)] = labels
        partition.means[:, : means.shape[1]] = means
        return partition

    def centers(self, partition: Partition) -> np.ndarray:
        return partition.means[:, : self._points.rows.single.shape[1]].copy()

    def cost(self, partition: Partition) -> float:
        return float(partition.costs.sum()) * self._unit

    def settle(
        self, partition: Partition, most_sweeps: int = MOST_SWEEPS, most_work: float = np.inf
    ) -> tuple[np.ndarray, float]:
        """Look at every row afresh and descend. Return the cost after each sweep, and the work."""
        bench, nursery = self._room()
        most_sweeps = min(most_sweeps, MOST_SWEEPS)
        sweeps, work = develop(
            self._points, partition, self._no_mate, bench, nursery, most_sweeps, 0, most_work
        )
        self._develop = unchecked(develop)
        return nursery.trace[:sweeps] * self._unit, work

    def breed(
        self, parent: Partition, mate: np.ndarray | None, children: int, seed: int, most_work: float
    ) -> float:
        """Replace the parent by each child that beats it, and return the work done."""
        bench, nursery = self._room()
        nursery.random[0] = seed
        mate = self._no_mate if mate is None else mate
        return self._develop(self._points, parent, mate, bench, nursery, 0, children, most_work)[1]

    def steps(
        self, assignment: Assignment, centers: np.ndarray, most_sweeps: int
    ) -> Iterator[Step]:
        """Yield a step for each sweep, until no single row can move with gain."""
        for first in lloyd(assignment, centers, 0):  # One step, unless a cluster needs refilling.
            yield first._replace(is_settled=False)
        partition, left = self.start(assignment.labels(), first.centers), most_sweeps
        while left:
            # A descent's bounds are hopeful, so only a fresh look that moves nothing is the end.
            ((trace, _),) = run_all(
                lambda most, _: self.settle(partition, most),
                [left],
                1,
                self.stop,
                is_long=self.is_long,
            )
            if not len(trace):
                break
            left -= len(trace)
            centers = self.centers(partition)
            yield from (
                Step(centers, cost, cost, False, True, partition.masses * self._unit)
                for cost in trace
            )
        *_, last = lloyd(assignment, self.centers(partition), 0)
        yield last._replace(is_settled=left > 0)

    def _blank(self) -> Partition:
        labels, upper, lower = aligned((3, len(self._points.errors)), np.float32)
        means = aligned((self.count, self._width), np.float64)
        masses, costs = np.zeros((2, self.count))
        judged = np.full(self.count, IMMOVABLE) if self._by_distance else masses
        return Partition(labels.view(np.int32), upper, lower, means, masses, costs, judged)

    def _room(self) -> tuple[Bench, Nursery]:
        """Get the calling thread's working space."""
        thread = threading.get_ident()
        if thread not in self._rooms:
            count, slots, width = self.count, padded(self.count, 4), self._width
            lines = aligned((width + 1 + slots + 3, TILE), np.float32)
            centers, seen, direct_centers = aligned((3, slots, width), np.float32)
            bench = Bench(
                centers=centers,
                seen=seen,
                direct_centers=direct_centers,
                factors=np.zeros((5, slots), np.float32),
                is_dirty=np.zeros(count, bool),
                is_changed=np.zeros(count, bool),
                direct=np.zeros(slots, np.int32),
                picks=np.zeros(self._points.length + 3 * TILE, np.int32),
                tile=lines[: width + 1],
                squares=lines[width + 1 : -3],
                lanes=lines[-3:],
                targets=np.zeros(TILE, np.int32),
            )
            nursery = Nursery(
                child=self._blank(),
                aims=aligned((count, width), np.float64),
                holds=np.zeros(count),
                partner=np.zeros((3, count), np.int64),
                nearness=np.zeros(count),
                mergers=np.zeros(count),
                random=np.zeros(1, np.uint64),
                trace=np.empty(MOST_SWEEPS),
            )
            self._rooms[thread] = bench, nursery
        return self._rooms[thread]


def _framed_tiles(blocks: Blocks) -> tuple[np.ndarray, np.ndarray]:
    """Copy the rows into the frame, in tiles, and bound each one's rounding error."""
    origin, scale = blocks.frame
    width, stride = blocks.width, padded(2**16 // blocks.width + 1, TILE)
    tiles = aligned((padded(blocks.length, TILE) // TILE, width, TILE), np.float32)
    with np.errstate(over="ignore"):  # A row that overflows gets an infinite error.
        for start in range(0, blocks.length, stride):
            piece = (blocks.table[start : start + stride] - origin[:width]) * scale
            if len(piece) % TILE:
                piece = np.resize(piece, (padded(len(piece), TILE), width))
            piece = piece.reshape(-1, TILE, width)
            tiles[start // TILE :][: len(piece)] = piece.transpose(0, 2, 1)
        lengths = np.sqrt(np.einsum("tjl,tjl->tl", tiles, tiles))
    return tiles.reshape(-1, TILE), lengths.ravel() * np.float32(8 * UNIT)
