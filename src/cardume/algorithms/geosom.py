"""The GeoSOM's winners (Bação, Lobo and Painho 2005). Rows and units end in their coordinates."""

import numpy as np

from cardume.algorithms.online import to_tiles
from cardume.blocks.layout import Layout, Piece, aligned
from cardume.blocks.memory import Blocks
from cardume.kernels.cpu.online import LANES, Window, find_winners


def winners(
    blocks: Blocks, codebook: np.ndarray, window: Window, barred: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Find the unit most like each row, in the window about the unit that lies closest to it.

    Also give the squared distances in the attributes. `barred` names a unit for each row to skip.
    """
    units = np.full(blocks.length, -1, np.int32) if barred is None else barred.copy()
    tiles, squares = to_tiles(codebook), np.empty(blocks.length)

    def work(piece: Piece, _: int) -> int:
        row = aligned((blocks.width + LANES,), np.float64)[: blocks.width]  # Shares no cache line.
        find_winners(blocks.rows, *piece[1:], tiles, window, row, units, squares)
        return 0

    Layout(blocks.table, len(codebook)).run(work, blocks.threads)
    return units, squares


def runners_up(
    blocks: Blocks, codebook: np.ndarray, window: Window, units: np.ndarray
) -> np.ndarray:
    """Find the next best in each row's window or, if that is a single unit, the next closest."""
    if window.leeway.max() > 0:
        return winners(blocks, codebook, window, units)[0]
    points, places = (table[:, -window.axes :].copy() for table in (blocks.table, codebook))
    return Blocks(points, None, blocks.threads).nearest(places, barred=units)
