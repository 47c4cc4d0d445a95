"""Starting centers."""

import math
from typing import Any

import numpy as np

from cardume.blocks.arrays import locate, to_numpy
from cardume.blocks.assignment import Assignment
from cardume.blocks.layout import aligned, padded, spare_bytes
from cardume.blocks.memory import Blocks
from cardume.kernels.cpu.seeding import LANES, Pool, add_centers, fill_pool
lazy from cardume.blocks.gpu.seeding import GpuPlusPlus

_FIRST_POOL = 40  # Centers that the smallest pool serves.
_STALE_SHARE = 1 / 4  # A pool is drawn again once its cost falls to this share.
_UNREACHED = 1e230  # Above any squared distance, and finite times any weight.
_NO_COST = 1e-290
_PRODUCTS_PER_CALL = 2e9  # Ctrl-C is heard between calls.


def strata(shares: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Draw rows in proportion to `shares`, one from each of `count` equal strata, in order."""
    return locate(shares, np.arange(count) + rng.random(count), count)


def draw(shares: np.ndarray, count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct rows that `strata` draws, with factors that make their sums unbiased."""
    indices, repeats = np.unique(strata(shares, count, rng), return_counts=True)
    return indices, repeats * (float(shares.sum()) / count) / to_numpy(shares[indices])


def random_rows(blocks: Blocks, count: int, rng: np.random.Generator) -> np.ndarray:
    """Take different rows, each with a chance in proportion to its weight (Forgy's start)."""
    if blocks.weights is None:
        return blocks.take(rng.choice(blocks.length, count, replace=False))
    with np.errstate(divide="ignore", over="ignore"):
        waits = rng.exponential(size=blocks.length) / blocks.weights
    return blocks.take(waits.argpartition(count - 1)[:count])


def random_partition(blocks: Blocks, count: int, rng: np.random.Generator) -> np.ndarray:
    """Deal the rows into equal groups at random, and take their means."""
    order = rng.permutation(
        blocks.length if blocks.weights is None else blocks.weights.nonzero()[0]
    )
    labels = np.zeros(blocks.length, np.int32)
    labels[order] = np.arange(len(order)) % count
    anchors = blocks.take(np.resize(order, count))
    return Assignment(blocks, count, blocks.threads).tally_of(labels, anchors).means


class PlusPlus:
    """Greedy k-means++ (Arthur and Vassilvitskii 2007), ready to be run many times.

    Each step draws a few rows in proportion to their squared distance from the centers so far, and
    keeps the one that lowers the cost most. On a large table the steps work on a pool of rows,
    drawn the same way and renewed as the cost falls, so that rare and distant rows still count.
    """

    def __init__(self, blocks: Blocks, count: int, card: Any = None) -> None:
        """A GPU, if one is given, takes all the rows for its pool."""
        self._blocks, self._count, self._on_card = blocks, count, None
        self._trials = padded(2 + int(math.log(count)), 4)
        self._most_rows = spare_bytes(blocks.table) // (8 * (blocks.width + self._trials + 4))
        rows, self._all_tiles = self._pool_size(count), None
        if card:
            self._on_card = GpuPlusPlus(blocks, card)
        elif blocks.length <= min(1.5 * rows, self._most_rows):
            rows, self._all_tiles = blocks.length, self._tiles(np.arange(blocks.length))
        self.work = count * (blocks.width + 6) * (rows * self._trials + blocks.length) / 8

    def __call__(self, rng: np.random.Generator) -> np.ndarray:
        blocks = self._blocks
        chances = rng.random((self._count, self._trials))
        chances[0] = chances[0, 0]  # The first center is drawn by weight alone, without a contest.
        if self._on_card:
            return blocks.take(self._on_card(self._first_row(rng), chances, _UNREACHED))
        chosen = np.empty(self._count, np.int64)
        if self._all_tiles is None:
            done = self._choose_from_samples(chances, chosen, rng)
        else:
            weights = 1.0 if blocks.weights is None else blocks.weights
            pool = self._pool(self._all_tiles, blocks.length, weights, _UNREACHED)
            done = _extend(pool, chances, 0.0, chosen)
        chosen[done:] = chosen[0]  # Every distinct row is a center already.
        return blocks.take(chosen)

    def _first_row(self, rng: np.random.Generator) -> int:
        length, weights = self._blocks.length, self._blocks.weights
        return int(rng.integers(length) if weights is None else strata(weights, 1, rng)[0])

    def _choose_from_samples(
        self, chances: np.ndarray, chosen: np.ndarray, rng: np.random.Generator
    ) -> int:
        blocks, weights = self._blocks, self._blocks.weights
        chosen[0] = self._first_row(rng)
        least, measured, done = np.empty(0), 0, 1
        while done < self._count:
            centers = blocks.take(chosen[measured:done])
            if measured:
                np.minimum(least, blocks.errors(centers)[1], out=least)
            else:
                least = blocks.errors(centers)[1]
            shares = least if weights is None else least * weights
            if shares.sum() < _NO_COST:
                break
            stop = min(max(4 * done, _FIRST_POOL), self._count)
            indices, factors = draw(shares, min(self._pool_size(stop), self._most_rows), rng)
            if weights is not None:
                factors *= weights[indices]
            pool = self._pool(self._tiles(indices), len(indices), factors, least[indices])
            floor = _STALE_SHARE * (pool.weights * pool.errors).sum()
            added = _extend(pool, chances[done:stop], floor, chosen[done:stop])
            measured, done = done, done + added
            chosen[measured:done] = indices[chosen[measured:done]]
            del pool, shares
        return done

    def _pool_size(self, centers: int) -> int:
        """Narrow rows are cheap to measure, and need the most to tell candidates apart."""
        return max(centers, _FIRST_POOL) * (24 + 640 // (self._blocks.width + 6))

    def _tiles(self, indices: np.ndarray) -> np.ndarray:
        lines = padded(len(indices), LANES) // LANES * self._blocks.width
        tiles = aligned((lines, LANES), np.float64)
        fill_pool(self._blocks.rows, indices, tiles)
        return tiles

    def _pool(
        self, tiles: np.ndarray, rows: int, weights: np.ndarray | float, squares: np.ndarray | float
    ) -> Pool:
        length = padded(rows, LANES)
        pool = Pool(
            tiles,
            np.zeros(length),
            np.zeros(length),
            np.empty(length // LANES),
            np.empty((self._trials, self._blocks.width)),
            np.empty((self._trials, length + 2 * LANES)),
        )
        pool.weights[:rows], pool.errors[:rows] = weights, squares
        return pool


def _extend(pool: Pool, chances: np.ndarray, floor: float, chosen: np.ndarray) -> int:
    stride = math.ceil(_PRODUCTS_PER_CALL / (pool.tiles.size * chances.shape[1]))
    done = 0
    while done < len(chances):
        added = add_centers(pool, chances[done : done + stride], floor, chosen[done:])
        done += added
        if added < stride:
            break
    return done
