"""Give every row its nearest center: pick the rows in doubt, scan them, and judge the result.

Each kernel works through a list that the one before has made. The order of a list varies from run
to run, and nothing depends on it.
"""

from typing import Any, NamedTuple

import triton
import triton.language as tl

from cardume.kernels.gpu.screen import Packed, Screen, bounds, halves_of, screened

PICKED, UNSURE, MOVED = tl.constexpr(0), tl.constexpr(1), tl.constexpr(2)
INFINITY = tl.constexpr(float("inf"))
_LAST = tl.constexpr(2**31 - 1)


class Marks(NamedTuple):
    """What is known of each row."""

    labels: Any  # -1 for none.
    leads: Any  # Over the runner-up, plus the allowance at the time. While unsure, a limit.


class Lists(NamedTuple):
    """Working space, with room for every row of a part."""

    counts: Any
    picked: Any
    seeming: Any  # For each picked row, the center that screens best,
    best: Any  # and the bits of the two least squares.
    second: Any
    unsure: Any
    moved: Any
    left: Any  # The cluster that each moved row was in.


@triton.jit
def _reserve(count: tl.tensor, wanted: tl.tensor) -> tl.tensor:
    """Give the wanted lanes places at the end of a list."""
    flags = wanted.to(tl.int32)
    return tl.atomic_add(count, tl.sum(flags), sem="relaxed") + tl.cumsum(flags) - 1


@triton.jit
def relabel(
    marks: Marks, lists: Lists, rows: tl.tensor, labels: tl.tensor, mask: tl.tensor
) -> None:
    before = tl.load(marks.labels + rows)
    has_moved = mask & (labels != before)
    at = _reserve(lists.counts + MOVED, has_moved)
    tl.store(lists.moved + at, rows, has_moved)
    tl.store(lists.left + at, before, has_moved)
    tl.debug_barrier()
    tl.store(marks.labels + rows, labels, has_moved)


@triton.jit(do_not_specialize=["length"])
def pick(screen: Screen, marks: Marks, lists: Lists, length: int, ROWS: tl.constexpr) -> None:
    """List the rows whose lead the centers' moves may have used up."""
    rows = tl.program_id(0) * ROWS + tl.arange(0, ROWS)
    labels = tl.load(marks.labels + rows, rows < length, -1)
    allowances = tl.load(screen.allowances + labels, labels >= 0, INFINITY)
    is_due = (rows < length) & ~(tl.load(marks.leads + rows, rows < length, 0.0) > allowances)
    tl.store(lists.picked + _reserve(lists.counts + PICKED, is_due), rows, is_due)


@triton.jit(do_not_specialize=["count"])
def scan(
    packed: Packed,
    screen: Screen,
    lists: Lists,
    barred: tl.tensor,
    count: int,
    WIDTH: tl.constexpr,
    DEPTH: tl.constexpr,
    ROWS: tl.constexpr,
    TILE: tl.constexpr,
) -> None:
    """Screen the picked rows against every center, but for the one that `barred` may name.

    The runner-up is in another tile than the best, or in another lane. So it is enough to know the
    least square of each tile and of each lane. Squares order as their bits do.
    """
    total, lanes = tl.load(lists.counts + PICKED), tl.arange(0, TILE)
    for start in range(tl.program_id(0) * ROWS, total, tl.num_programs(0) * ROWS):
        at = start + tl.arange(0, ROWS)
        rows = tl.load(lists.picked + at, at < total, 0)
        halves, lengths = halves_of(packed, rows, 0, WIDTH, DEPTH), tl.load(packed.lengths + rows)
        by_lane, best = tl.full((ROWS, TILE), _LAST, tl.int32), tl.full((ROWS,), _LAST, tl.int32)
        second, tile = best, tl.zeros((ROWS,), tl.int32)
        for first in range(0, count, TILE):
            slots = first + lanes
            squares = screened(packed, screen, rows, halves, lengths, slots, WIDTH, DEPTH)
            bits = squares.to(tl.int32, bitcast=True)
            if barred is not None:
                bits = tl.where(slots[None, :] == tl.load(barred + rows)[:, None], _LAST, bits)
            by_lane, least = tl.minimum(by_lane, bits), tl.min(bits, 1)
            second = tl.minimum(second, tl.maximum(best, least))
            tile, best = tl.where(least < best, first, tile), tl.minimum(best, least)
        keys = by_lane & -TILE | lanes[None, :]
        least = tl.min(keys, 1)
        # Counted from just past the least, the least itself wraps round to the end.
        step = tl.min((keys + ~least[:, None]).to(tl.uint32, bitcast=True), 1)
        second = tl.minimum(second, step.to(tl.int32, bitcast=True) + least + 1)
        tl.store(lists.seeming + at, tile + (least & (TILE - 1)), at < total)
        tl.store(lists.best + at, tl.maximum(best, 0), at < total)
        tl.store(lists.second + at, tl.maximum(second, 0), at < total)


@triton.jit
def judge(
    packed: Packed,
    screen: Screen,
    marks: Marks,
    lists: Lists,
    WIDTH: tl.constexpr,
    ROWS: tl.constexpr,
) -> None:
    """Label the picked rows that the screen is sure of, and list the others."""
    total = tl.load(lists.counts + PICKED)
    for start in range(tl.program_id(0) * ROWS, total, tl.num_programs(0) * ROWS):
        at = start + tl.arange(0, ROWS)
        present = at < total
        rows, labels = (
            tl.load(lists.picked + at, present, 0),
            tl.load(lists.seeming + at, present, 0),
        )
        best = tl.load(lists.best + at, present, 0).to(tl.float32, bitcast=True)
        second = tl.load(lists.second + at, present, 0).to(tl.float32, bitcast=True)
        lengths, residuals = tl.load(packed.lengths + rows), tl.load(packed.residuals + rows)
        lead, limit = bounds(screen, lengths, residuals, best, second, WIDTH)
        is_sure, lead = lead > 0, (lead + tl.load(screen.allowances + labels)) * (1 - 2.4e-7)
        tl.store(marks.leads + rows, tl.where(is_sure, lead, limit), present)
        is_unsure = present & ~is_sure
        tl.store(lists.unsure + _reserve(lists.counts + UNSURE, is_unsure), rows, is_unsure)
        relabel(marks, lists, rows, labels, present & is_sure)
