"""Give every row its nearest center, exactly: pick the rows in doubt, scan them, settle near ties.

Each kernel works through a list that the one before has made. The order of a list varies from run
to run, and nothing depends on it.
"""

from typing import Any, NamedTuple

import triton
import triton.language as tl

from cardume.kernels.gpu.exact import square
from cardume.kernels.gpu.screen import LOOSE, Screen, rival_residual, screened, slack, survey

PICKED, UNSURE, MOVED = tl.constexpr(0), tl.constexpr(1), tl.constexpr(2)
_LAST = tl.constexpr(2**31 - 1)
_INFINITY = tl.constexpr(float("inf"))
_LANES = tl.constexpr(8)  # Rivals of one row that are measured at once.


class Marks(NamedTuple):
    """What is known of each row."""

    labels: Any  # -1 for none.
    leads: Any  # Over the runner-up, plus the allowance at the time. While unsure, a limit.


class Lists(NamedTuple):
    """Working space, with room for every row of a part."""

    counts: Any
    picked: Any
    unsure: Any
    moved: Any
    left: Any  # The cluster that each moved row was in.


@triton.jit
def _reserve(count: tl.tensor, wanted: tl.tensor) -> tl.tensor:
    """Give the wanted lanes places at the end of a list."""
    flags = wanted.to(tl.int32)
    return tl.atomic_add(count, tl.sum(flags), sem="relaxed") + tl.cumsum(flags) - 1


@triton.jit
def _relabel(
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
    allowances = tl.load(screen.allowances + labels, labels >= 0, _INFINITY)
    is_due = (rows < length) & ~(tl.load(marks.leads + rows, rows < length, 0.0) > allowances)
    tl.store(lists.picked + _reserve(lists.counts + PICKED, is_due), rows, is_due)


@triton.jit(do_not_specialize=["count"])
def scan(
    table: tl.tensor,
    screen: Screen,
    marks: Marks,
    lists: Lists,
    barred: tl.tensor,
    count: int,
    WIDTH: tl.constexpr,
    DEPTH: tl.constexpr,
    ROWS: tl.constexpr,
    TILE: tl.constexpr,
) -> None:
    """Label the picked rows that the screen is sure of, and list the others.

    `barred` is None, or names a center that each row must pass over.
    """
    total, lanes = tl.load(lists.counts + PICKED), tl.arange(0, TILE)
    for start in range(tl.program_id(0) * ROWS, total, tl.num_programs(0) * ROWS):
        at = start + tl.arange(0, ROWS)
        present, rows = at < total, tl.load(lists.picked + tl.minimum(at, total - 1))
        halves, lengths, residuals = survey(table, screen.frame, rows, WIDTH, DEPTH)
        best = tl.full((ROWS,), _LAST, tl.int32)
        second, tile = best, tl.zeros((ROWS,), tl.int32)
        for first in range(0, count, TILE):
            squares = screened(table, screen, rows, halves, lengths, first + lanes, WIDTH, DEPTH)
            # Squares order as their bits do, and the last bits can carry the center's number.
            keys = squares.to(tl.int32, bitcast=True) & -TILE | lanes[None, :]
            if barred is not None:
                keys = tl.where(
                    first + lanes[None, :] == tl.load(barred + rows)[:, None], _LAST, keys
                )
            least = tl.min(keys, 1)
            # Counted from just past the least, the least itself wraps round to the end.
            step = tl.min((keys + ~least[:, None]).to(tl.uint32, bitcast=True), 1)
            next_least = step.to(tl.int32, bitcast=True) + least + 1
            second = tl.minimum(tl.minimum(second, next_least), tl.maximum(best, least))
            tile = tl.where(least < best, first, tile)
            best = tl.minimum(best, least)

        labels = tile + (best & (TILE - 1))
        blur = 2.1 * slack(WIDTH) * (lengths + tl.load(screen.lengths + labels))
        near = tl.sqrt(tl.maximum(best, 0).to(tl.float32, bitcast=True) + blur)
        far = tl.sqrt(tl.maximum(second, 0).to(tl.float32, bitcast=True))
        upper = (near + residuals + tl.load(screen.residuals + labels)) * (1 + LOOSE)
        lower = far * (1 - LOOSE) - residuals - rival_residual(screen, lengths, far, WIDTH)
        is_sure = lower > upper
        lead = (lower - upper + tl.load(screen.allowances + labels)) * (1 - 2.4e-7)
        reach = upper + residuals
        reach = (reach + 1.01 * rival_residual(screen, lengths, reach, WIDTH)) * (1 + LOOSE)
        tl.store(marks.leads + rows, tl.where(is_sure, lead, reach * reach), present)
        is_unsure = present & ~is_sure
        tl.store(lists.unsure + _reserve(lists.counts + UNSURE, is_unsure), rows, is_unsure)
        _relabel(marks, lists, rows, labels, present & is_sure)


@triton.jit(do_not_specialize=["count"])
def settle(
    table: tl.tensor,
    screen: Screen,
    marks: Marks,
    lists: Lists,
    barred: tl.tensor,
    count: int,
    WIDTH: tl.constexpr,
    DEPTH: tl.constexpr,
    ROWS: tl.constexpr,
    TILE: tl.constexpr,
) -> None:
    """Label the unsure rows in float64, among the centers screened within their limit.

    The lowest number wins a tie, and a row with no finite distance gets -1.
    """
    total = tl.load(lists.counts + UNSURE)
    for start in range(tl.program_id(0) * ROWS, total, tl.num_programs(0) * ROWS):
        at = start + tl.arange(0, ROWS)
        present, rows = at < total, tl.load(lists.unsure + tl.minimum(at, total - 1))
        halves, lengths, _ = survey(table, screen.frame, rows, WIDTH, DEPTH)
        limits = tl.load(marks.leads + rows)
        least = tl.full((ROWS, _LANES), _INFINITY, tl.float64)
        nearest = tl.full((ROWS, _LANES), -1, tl.int32)
        for first in range(0, count, TILE):
            slots = first + tl.arange(0, TILE)
            squares = screened(table, screen, rows, halves, lengths, slots, WIDTH, DEPTH)
            is_rival = ~(squares > limits[:, None]) & (slots < count)[None, :] & present[:, None]
            if barred is not None:
                is_rival &= slots[None, :] != tl.load(barred + rows)[:, None]
            # Each lane gets every eighth center, as the bits of one word.
            bits = is_rival.to(tl.int32) << (tl.arange(0, TILE) // _LANES)[None, :]
            words = tl.sum(tl.reshape(bits, (ROWS, TILE // _LANES, _LANES)), 1)
            while tl.max(words) > 0:
                lowest = (words & -words).to(tl.float32).to(tl.int32, bitcast=True)
                rivals = first + ((lowest >> 23) - 127) * _LANES + tl.arange(0, _LANES)[None, :]
                pairs = table + rows[:, None] * WIDTH, screen.centers + rivals * WIDTH
                exact = square(pairs[0], pairs[1], words > 0, WIDTH)
                is_nearer = (words > 0) & (exact < least)
                least = tl.where(is_nearer, exact, least)
                nearest = tl.where(is_nearer, rivals, nearest)
                words &= words - 1
        labels = tl.min(tl.where(least == tl.min(least, 1)[:, None], nearest, _LAST), 1)
        _relabel(marks, lists, rows, labels, present)
        tl.store(marks.leads + rows, 0.0, present)
