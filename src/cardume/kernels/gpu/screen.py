"""Distances in half precision on the tensor cores, with a bound on what rounding has done.

Rows and centers are *packed*: shifted, scaled, clamped and rounded to float16. A true distance
differs from that of the packed points by no more than their two *residuals*, the lengths of what
was rounded off. Products of float16 values are exact, and their float32 sum errs by less than
`slack` times the two squared lengths. Clamping only brings points closer, so lower bounds hold.
"""

from typing import Any, NamedTuple

import triton
import triton.language as tl

LOOSE = tl.constexpr(2e-5)  # Covers float32's own roundings, and the bits that hold an index.
_CLAMP = tl.constexpr(30000.0)  # Twice this is still a float16.
_ROUNDING, _SUBNORMAL = tl.constexpr(4.9e-4), tl.constexpr(3.3e-8)
_BLOCK = tl.constexpr(1024)


class Packed(NamedTuple):
    halves: Any  # Padded with zeros to a multiple of eight columns.
    lengths: Any  # Squared.
    residuals: Any


class Screen(NamedTuple):
    """The centers. Arrays with a value for each are padded to whole tiles."""

    frame: Any  # The origin, and then the scale, which is a power of two.
    centers: Any
    previous: Any
    packed: Packed  # The halves are times minus two, and the padding is out of reach.
    extremes: Any  # The greatest length and residual.
    drift: Any
    allowances: Any  # All that the centers' moves can have taken off the lead of a row in each.


@triton.jit
def _slack(WIDTH: tl.constexpr) -> float:
    return (WIDTH + 16) * 3e-7


@triton.jit
def _pitch(WIDTH: tl.constexpr) -> int:
    return (WIDTH + 7) // 8 * 8


@triton.jit(do_not_specialize=["length"])
def pack(
    table: tl.tensor,
    frame: tl.tensor,
    packed: Packed,
    length: int,
    FACTOR: tl.constexpr,
    WIDTH: tl.constexpr,
    SPAN: tl.constexpr,
    ROWS: tl.constexpr,
) -> None:
    rows = tl.program_id(0) * ROWS + tl.arange(0, ROWS)
    present, scale = rows < length, tl.load(frame + WIDTH)
    lengths, losses = tl.zeros((ROWS,), tl.float32), tl.zeros((ROWS,), tl.float32)
    for start in range(0, WIDTH, SPAN):
        columns = (start + tl.arange(0, SPAN))[None, :]
        inside = present[:, None] & (columns < WIDTH)
        values = tl.load(table + rows[:, None] * WIDTH + columns, inside, 0.0)
        origin = tl.load(frame + columns, columns < WIDTH, 0.0)
        if values.dtype == tl.float64:
            singles = ((values - origin) * scale).to(tl.float32)
        else:
            singles = (values.to(tl.float32) - origin.to(tl.float32)) * scale.to(tl.float32)
        halves = tl.clamp(singles, -_CLAMP, _CLAMP).to(tl.float16)
        cells = packed.halves + rows[:, None] * _pitch(WIDTH) + columns
        tl.store(cells, FACTOR * halves, present[:, None] & (columns < _pitch(WIDTH)))
        kept = halves.to(tl.float32)
        lengths += tl.sum(kept * kept, 1)
        losses += tl.sum((singles - kept) * (singles - kept), 1)
    residuals = 1.01 * tl.sqrt(losses) + 2e-7 * tl.sqrt(lengths) + 1e-15
    tl.store(packed.lengths + rows, lengths, present)
    tl.store(packed.residuals + rows, residuals, present)


@triton.jit
def halves_of(
    packed: Packed, rows: tl.tensor, start: int, WIDTH: tl.constexpr, DEPTH: tl.constexpr
) -> tl.tensor:
    columns = (start + tl.arange(0, DEPTH))[None, :]
    cells = packed.halves + rows[:, None] * _pitch(WIDTH) + columns
    if _pitch(WIDTH) % DEPTH == 0:
        return tl.load(cells)
    else:
        return tl.load(cells, columns < _pitch(WIDTH), 0.0)


@triton.jit
def screened(
    packed: Packed,
    screen: Screen,
    rows: tl.tensor,
    halves: tl.tensor,
    lengths: tl.tensor,
    slots: tl.tensor,
    WIDTH: tl.constexpr,
    DEPTH: tl.constexpr,
) -> tl.tensor:
    """Square the distances from packed rows to centers, never too high.

    `halves` are the rows' first DEPTH columns, which are all that most tables have.
    """
    theirs = tl.load(screen.packed.lengths + slots) * (1 - _slack(WIDTH))
    squares = (lengths * (1 - _slack(WIDTH)))[:, None] + theirs[None, :]
    for start in range(0, WIDTH, DEPTH):
        if WIDTH > DEPTH:
            halves = halves_of(packed, rows, start, WIDTH, DEPTH)
        squares = tl.dot(halves, halves_of(screen.packed, slots, start, WIDTH, DEPTH).T, squares)
    return squares


@triton.jit
def _center_at(
    screen: Screen, lengths: tl.tensor, squares: tl.tensor, WIDTH: tl.constexpr
) -> tuple[tl.tensor, tl.tensor]:
    """Bound the length of a packed center screened so far from a row, and what was rounded off."""
    blur: tl.constexpr = min(((WIDTH + 16) * 6.3e-7) ** 0.5, 0.999)
    length = (tl.sqrt(lengths) + tl.sqrt(squares)) * ((1 + blur) / (1 - blur))
    length = tl.minimum(length, tl.sqrt(tl.load(screen.extremes)) * (1 + _slack(WIDTH)))
    residual = _ROUNDING * length + _SUBNORMAL * WIDTH**0.5
    return length, tl.minimum(residual, tl.load(screen.extremes + 1))


@triton.jit
def bounds(
    screen: Screen,
    lengths: tl.tensor,
    residuals: tl.tensor,
    best: tl.tensor,
    second: tl.tensor,
    WIDTH: tl.constexpr,
) -> tuple[tl.tensor, tl.tensor]:
    """From the two least screened squares, give the least lead of the best center over the rest.

    Also give a limit, above which no screened square is the nearest center's.
    """
    length, residual = _center_at(screen, lengths, best, WIDTH)
    residual = tl.where(length < _CLAMP, residual, tl.load(screen.extremes + 1))
    near = tl.sqrt(best + 2.1 * _slack(WIDTH) * (lengths + length * length))
    upper = (near + residuals + residual) * (1 + LOOSE)
    lower = (
        tl.sqrt(second) * (1 - LOOSE) - residuals - _center_at(screen, lengths, second, WIDTH)[1]
    )
    reach = upper + residuals
    reach = (reach + 1.01 * _center_at(screen, lengths, reach * reach, WIDTH)[1]) * (1 + LOOSE)
    return lower - upper, reach * reach


@triton.jit(do_not_specialize=["count"])
def place(
    screen: Screen, count: int, WIDTH: tl.constexpr, SPAN: tl.constexpr, ROWS: tl.constexpr
) -> None:
    """Pack the centers, and measure how far each has moved."""
    pack(screen.centers, screen.frame, screen.packed, count, -2, WIDTH, SPAN, ROWS)
    slots = tl.program_id(0) * ROWS + tl.arange(0, ROWS)
    moves, scale = tl.zeros((ROWS,), tl.float64), tl.load(screen.frame + WIDTH)
    for start in range(0, WIDTH, SPAN):
        columns = (start + tl.arange(0, SPAN))[None, :]
        cells, inside = (
            slots[:, None] * WIDTH + columns,
            (slots < count)[:, None] & (columns < WIDTH),
        )
        now = tl.load(screen.centers + cells, inside, 0.0)
        shifts = (now - tl.load(screen.previous + cells, inside, 0.0)) * scale
        moves += tl.sum(shifts * shifts, 1)
        tl.debug_barrier()  # Threads that share a cell must all read it before one writes it.
        tl.store(screen.previous + cells, now, inside)
    tl.store(screen.drift + slots, tl.sqrt(moves).to(tl.float32) * (1 + LOOSE), slots < count)


@triton.jit
def _greatest(values: tl.tensor, count: int) -> tl.tensor:
    greatest = tl.zeros((_BLOCK,), tl.float32)
    for first in range(0, count, _BLOCK):
        slots = first + tl.arange(0, _BLOCK)
        greatest = tl.maximum(greatest, tl.load(values + slots, slots < count, 0.0))
    return tl.max(greatest)


@triton.jit(do_not_specialize=["count"])
def advance(screen: Screen, count: int) -> None:
    """In one program: a row's lead shrinks by its own center's move and the longest of all."""
    tl.store(screen.extremes, _greatest(screen.packed.lengths, count))
    tl.store(screen.extremes + 1, _greatest(screen.packed.residuals, count))
    longest = _greatest(screen.drift, count)
    for first in range(0, count, _BLOCK):
        slots = first + tl.arange(0, _BLOCK)
        drift = tl.load(screen.drift + slots, slots < count) + longest
        allowances = tl.load(screen.allowances + slots, slots < count) + drift
        tl.store(screen.allowances + slots, allowances * (1 + 2.4e-7), slots < count)
