"""Distances by direct differences in float64, and the near ties that they settle.

Launch these with EXACT, so that each product is rounded as it is on the processor.
"""

import triton
import triton.language as tl

from cardume.kernels.gpu.assign import INFINITY, UNSURE, Lists, Marks, relabel
from cardume.kernels.gpu.screen import Packed, Screen, halves_of, screened

EXACT = {"enable_fp_fusion": False}
_TILES = tl.constexpr(16)  # Tiles whose rivals are gathered before any is measured.


@triton.jit
def _square(
    rows: tl.tensor, centers: tl.tensor, mask: tl.tensor, WIDTH: tl.constexpr, SPAN: tl.constexpr
) -> tl.tensor:
    """Take pointers to pairs of points, and add up SPAN columns at a time.

    A span of one is slow, but gives the processor's sum to the last bit.
    """
    total = tl.zeros((mask.shape[0], SPAN), tl.float64)
    for start in range(0, WIDTH, SPAN):
        columns = (start + tl.arange(0, SPAN))[None, :]
        inside = mask[:, None] & (columns < WIDTH)
        offsets = tl.load(rows[:, None] + columns, inside, 0.0).to(tl.float64)
        offsets -= tl.load(centers[:, None] + columns, inside, 0.0)
        total += offsets * offsets
    return tl.sum(total, 1)


@triton.jit(do_not_specialize=["pairs", "per_row"])
def measure(
    table: tl.tensor,
    centers: tl.tensor,
    labels: tl.tensor,
    out: tl.tensor,
    pairs: int,
    per_row: int,
    WIDTH: tl.constexpr,
    SPAN: tl.constexpr,
    ROWS: tl.constexpr,
) -> None:
    """Square each row's distance to its center or, with None for labels, to `per_row` centers."""
    at = tl.program_id(0) * ROWS + tl.arange(0, ROWS)
    present = at < pairs
    slots = at % per_row if labels is None else tl.load(labels + at, present, 0)
    squares = _square(table + at // per_row * WIDTH, centers + slots * WIDTH, present, WIDTH, SPAN)
    tl.store(out + at, squares, present)


@triton.jit
def _challenge(
    rows: tl.tensor,
    centers: tl.tensor,
    nearest: tl.tensor,
    least: tl.tensor,
    rivals: tl.tensor,
    mask: tl.tensor,
    WIDTH: tl.constexpr,
    SPAN: tl.constexpr,
) -> tuple[tl.tensor, tl.tensor]:
    """Let a rival take each row from its nearest center so far. The lower number wins a tie."""
    squares = _square(rows, centers + rivals * WIDTH, mask, WIDTH, SPAN)
    wins = mask & (squares < least)
    is_close = mask & (nearest >= 0) & (tl.abs(squares - least) <= WIDTH * 1e-15 * least)
    if tl.max(is_close.to(tl.int32)) > 0:
        theirs = _square(rows, centers + rivals * WIDTH, is_close, WIDTH, 1)
        ours = _square(rows, centers + nearest * WIDTH, is_close, WIDTH, 1)
        wins = tl.where(is_close, (theirs < ours) | ((theirs == ours) & (rivals < nearest)), wins)
    return tl.where(wins, rivals, nearest), tl.where(wins, squares, least)


@triton.jit(do_not_specialize=["count"])
def settle(
    table: tl.tensor,
    packed: Packed,
    screen: Screen,
    marks: Marks,
    lists: Lists,
    barred: tl.tensor,
    count: int,
    WIDTH: tl.constexpr,
    DEPTH: tl.constexpr,
    SPAN: tl.constexpr,
    ROWS: tl.constexpr,
    TILE: tl.constexpr,
) -> None:
    """Label the unsure rows, among the centers screened within their limit. With none finite, -1.

    A row's rivals in each lane are the bits of a number, one for each tile. It is a float, whose
    exponent names the last of them.
    """
    total, lanes = tl.load(lists.counts + UNSURE), tl.arange(0, TILE)
    for start in range(tl.program_id(0) * ROWS, total, tl.num_programs(0) * ROWS):
        at = start + tl.arange(0, ROWS)
        present, rows = at < total, tl.load(lists.unsure + at, at < total, 0)
        halves, lengths = halves_of(packed, rows, 0, WIDTH, DEPTH), tl.load(packed.lengths + rows)
        limits = tl.load(marks.leads + rows, present, -INFINITY)[:, None]
        least, nearest = tl.full((ROWS,), INFINITY, tl.float64), tl.full((ROWS,), -1, tl.int32)
        for base in range(0, count, _TILES * TILE):
            pending, bit = tl.zeros((ROWS, TILE), tl.float32), 1.0
            for first in range(base, tl.minimum(base + _TILES * TILE, count), TILE):
                slots = first + lanes
                squares = screened(packed, screen, rows, halves, lengths, slots, WIDTH, DEPTH)
                pending += tl.where(
                    squares > limits, 0.0, tl.where(slots < count, bit, 0.0)[None, :]
                )
                bit *= 2
            keys = tl.max(pending.to(tl.int32, bitcast=True) & 255 << 23 | lanes[None, :], 1)
            while tl.max(keys) >= TILE:
                lane, bits = keys & (TILE - 1), (keys & -TILE).to(tl.float32, bitcast=True)
                rivals, is_due = base + ((keys >> 23) - 127) * TILE + lane, present & (bits > 0)
                if barred is not None:
                    is_due &= rivals != tl.load(barred + rows)
                nearest, least = _challenge(
                    table + rows * WIDTH,
                    screen.centers,
                    nearest,
                    least,
                    rivals,
                    is_due,
                    WIDTH,
                    SPAN,
                )
                pending -= tl.where(lanes[None, :] == lane[:, None], bits[:, None], 0.0)
                keys = tl.max(pending.to(tl.int32, bitcast=True) & 255 << 23 | lanes[None, :], 1)
        relabel(marks, lists, rows, nearest, present)
        tl.store(marks.leads + rows, 0.0, present)
