"""Distances in half precision on the tensor cores, with a bound on what rounding has done.

Rows and centers are shifted, scaled, clamped and rounded to float16. A true distance differs from
that of the rounded points by no more than the two *residuals*, the lengths of what was rounded off.
Products of float16 values are exact, and their float32 sum errs by less than `slack` times the two
squared lengths. Clamping only brings points closer, so lower bounds survive it.
"""

from typing import Any, NamedTuple

import triton
import triton.language as tl

LOOSE = tl.constexpr(2e-5)  # Covers float32's own roundings, and the bits that hold an index.
_CLAMP = tl.constexpr(30000.0)  # Twice this is still a float16.
_ROUNDING, _SUBNORMAL = tl.constexpr(4.9e-4), tl.constexpr(3.3e-8)
_BLOCK = tl.constexpr(1024)


class Screen(NamedTuple):
    """The centers. Arrays with a value for each are padded to whole tiles."""

    frame: Any  # The origin, and then the scale, which is a power of two.
    centers: Any
    previous: Any
    halves: Any  # Rounded, and times minus two.
    lengths: Any  # Squared, and less the slack. Padding is out of reach.
    residuals: Any
    worst: Any  # The largest residual.
    drift: Any
    allowances: Any  # All that the centers' moves can have taken off the lead of a row in each.


@triton.jit
def slack(WIDTH: tl.constexpr) -> float:
    return (WIDTH + 16) * 3e-7


@triton.jit
def rounded(
    table: tl.tensor, frame: tl.tensor, rows: tl.tensor, columns: tl.tensor, WIDTH: tl.constexpr
) -> tuple[tl.tensor, tl.tensor]:
    """Give some cells in the frame, as float16 and as float32, with zeros past a row's end."""
    inside = columns < WIDTH
    values = tl.load(table + rows[:, None] * WIDTH + columns[None, :], inside[None, :], 0.0)
    origin, scale = tl.load(frame + columns, inside, 0.0)[None, :], tl.load(frame + WIDTH)
    if values.dtype == tl.float64:
        singles = ((values - origin) * scale).to(tl.float32)
    else:
        singles = (values.to(tl.float32) - origin.to(tl.float32)) * scale.to(tl.float32)
    return tl.clamp(singles, -_CLAMP, _CLAMP).to(tl.float16), singles


@triton.jit
def survey(
    table: tl.tensor, frame: tl.tensor, rows: tl.tensor, WIDTH: tl.constexpr, DEPTH: tl.constexpr
) -> tuple[tl.tensor, tl.tensor, tl.tensor]:
    """Give rounded rows (whole if they fit in DEPTH), their squared lengths and their residuals."""
    halves = tl.zeros((rows.shape[0], DEPTH), tl.float16)
    lengths, losses = tl.zeros(rows.shape, tl.float32), tl.zeros(rows.shape, tl.float32)
    for start in range(0, WIDTH, DEPTH):
        halves, singles = rounded(table, frame, rows, start + tl.arange(0, DEPTH), WIDTH)
        kept = halves.to(tl.float32)
        lengths += tl.sum(kept * kept, 1)
        losses += tl.sum((singles - kept) * (singles - kept), 1)
    return halves, lengths, 1.01 * tl.sqrt(losses) + 2e-7 * tl.sqrt(lengths) + 1e-15


@triton.jit
def screened(
    table: tl.tensor,
    screen: Screen,
    rows: tl.tensor,
    halves: tl.tensor,
    lengths: tl.tensor,
    slots: tl.tensor,
    WIDTH: tl.constexpr,
    DEPTH: tl.constexpr,
) -> tl.tensor:
    """Square the distances between rounded rows and centers, never too high."""
    squares = lengths[:, None] * (1 - slack(WIDTH)) + tl.load(screen.lengths + slots)[None, :]
    lines = screen.halves + slots[None, :] * ((WIDTH + DEPTH - 1) // DEPTH * DEPTH)
    for start in range(0, WIDTH, DEPTH):
        columns = start + tl.arange(0, DEPTH)
        if WIDTH > DEPTH:
            halves = rounded(table, screen.frame, rows, columns, WIDTH)[0]
        squares = tl.dot(halves, tl.load(lines + columns[:, None]), squares)
    return squares


@triton.jit
def rival_residual(
    screen: Screen, lengths: tl.tensor, distances: tl.tensor, WIDTH: tl.constexpr
) -> tl.tensor:
    """Bound what rounding took off any center that lies within some distance of a row."""
    by_length = _ROUNDING * (tl.sqrt(lengths) + distances) + _SUBNORMAL * WIDTH**0.5
    return tl.minimum(by_length, tl.load(screen.worst))


@triton.jit(do_not_specialize=["count"])
def place(
    screen: Screen, count: int, WIDTH: tl.constexpr, DEPTH: tl.constexpr, ROWS: tl.constexpr
) -> None:
    """Round the centers, and measure how far each has moved."""
    slots = tl.program_id(0) * ROWS + tl.arange(0, ROWS)
    present, rows = slots < count, tl.minimum(slots, count - 1)
    lines = screen.halves + slots[:, None] * ((WIDTH + DEPTH - 1) // DEPTH * DEPTH)
    _, lengths, residuals = survey(screen.centers, screen.frame, rows, WIDTH, DEPTH)
    moves, scale = tl.zeros((ROWS,), tl.float64), tl.load(screen.frame + WIDTH)
    for start in range(0, WIDTH, DEPTH):
        columns = start + tl.arange(0, DEPTH)
        halves = rounded(screen.centers, screen.frame, rows, columns, WIDTH)[0]
        tl.store(lines + columns[None, :], -2 * halves, present[:, None])
        cells = rows[:, None] * WIDTH + columns[None, :]
        inside = present[:, None] & (columns < WIDTH)[None, :]
        now = tl.load(screen.centers + cells, inside, 0.0)
        shifts = (now - tl.load(screen.previous + cells, inside, 0.0)) * scale
        moves += tl.sum(shifts * shifts, 1)
        tl.debug_barrier()  # Threads that share a cell must all read it before one writes it.
        tl.store(screen.previous + cells, now, inside)
    tl.store(screen.lengths + slots, lengths * (1 - slack(WIDTH)), present)
    tl.store(screen.residuals + slots, residuals, present)
    tl.store(screen.drift + slots, tl.sqrt(moves).to(tl.float32) * (1 + LOOSE), present)


@triton.jit(do_not_specialize=["count"])
def advance(screen: Screen, count: int) -> None:
    """In one program: a row's lead shrinks by its own center's move and the longest of all."""
    longest, worst = 0.0, 0.0
    for first in range(0, count, _BLOCK):
        slots = first + tl.arange(0, _BLOCK)
        longest = tl.maximum(longest, tl.max(tl.load(screen.drift + slots, slots < count, 0.0)))
        worst = tl.maximum(worst, tl.max(tl.load(screen.residuals + slots, slots < count, 0.0)))
    tl.store(screen.worst, worst)
    for first in range(0, count, _BLOCK):
        slots = first + tl.arange(0, _BLOCK)
        drift = tl.load(screen.drift + slots, slots < count) + longest
        allowances = tl.load(screen.allowances + slots, slots < count) + drift
        tl.store(screen.allowances + slots, allowances * (1 + 2.4e-7), slots < count)
