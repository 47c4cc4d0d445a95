"""MacQueen's k-means (1967) for streams: each row moves its nearest center, just once."""

import numpy as np

from cardume.blocks.layout import aligned, padded
from cardume.blocks.memory import Blocks
from cardume.kernels.cpu.online import LANES, follow_rows

_PRODUCTS_PER_CALL = 10**9  # Ctrl-C is heard between calls.


def follow(
    blocks: Blocks, centers: np.ndarray, masses: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the centers and their masses once every row has been added, in order."""
    tiles, masses, row = to_tiles(centers), np.array(masses, np.float64), np.empty(blocks.width)
    stride = _PRODUCTS_PER_CALL // tiles.size + 1
    for start in range(0, blocks.length, stride):
        follow_rows(blocks.rows, start, min(start + stride, blocks.length), tiles, masses, row)
    return from_tiles(tiles, centers.shape), masses


def to_tiles(centers: np.ndarray) -> np.ndarray:
    count, width = centers.shape
    lanes = np.full((padded(count, LANES), width), np.nan)
    lanes[:count] = centers
    tiles = aligned((len(lanes) // LANES, width, LANES), np.float64)
    tiles[:] = lanes.reshape(-1, LANES, width).transpose(0, 2, 1)
    return tiles.reshape(-1, LANES)


def from_tiles(tiles: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    count, width = shape
    return tiles.reshape(-1, width, LANES).transpose(0, 2, 1).reshape(-1, width)[:count].copy()
