"""One step of greedy k-means++ on a pool of rows: try a few as centers, and keep the best."""

from typing import Any, NamedTuple

import triton
import triton.language as tl


class Pool(NamedTuple):
    """Rows are padded to whole tiles with ones of no weight."""

    columns: Any  # The table, transposed.
    weights: Any
    errors: Any  # For this step and the last, each trial's squared distances, were it chosen.
    costs: Any  # Each trial's weighted errors, tile by tile.
    trials: Any  # The rows on trial.
    state: Any  # The step, and the trial that won the last.
    chances: Any
    chosen: Any


@triton.jit(do_not_specialize=["width"])
def try_centers(pool: Pool, width: int, TRIALS: tl.constexpr, ROWS: tl.constexpr) -> None:
    """Work out the errors of a tile of rows under each trial."""
    tile, trials = tl.program_id(0), tl.arange(0, TRIALS)
    rows, length = tile * ROWS + tl.arange(0, ROWS), tl.num_programs(0) * ROWS
    side, winner = tl.load(pool.state) % 2, tl.load(pool.state + 1)
    column, tried = pool.columns, tl.load(pool.trials + trials)
    squares = tl.zeros((TRIALS, ROWS), tl.float64)
    for _ in tl.range(width, loop_unroll_factor=8):
        values, centers = tl.load(column + rows).to(tl.float64), tl.load(column + tried)
        offsets = values[None, :] - centers.to(tl.float64)[:, None]
        squares += offsets * offsets
        column += length
    before = tl.load(pool.errors + ((1 - side) * TRIALS + winner) * length + rows)
    errors = tl.minimum(squares, before[None, :])
    tl.store(pool.errors + (side * TRIALS + trials[:, None]) * length + rows[None, :], errors)
    costs = tl.sum(errors * tl.load(pool.weights + rows)[None, :], 1)
    tl.store(pool.costs + tile * TRIALS + trials, costs)


@triton.jit
def _locate(shares: tl.tensor, targets: tl.tensor) -> tuple[tl.tensor, tl.tensor]:
    """In each line of shares, find the one that holds the target, and how far in that lies."""
    starts, places = tl.cumsum(shares, 1) - shares, tl.arange(0, shares.shape[1])[None, :]
    found = tl.max(tl.where((shares > 0) & (starts <= targets[:, None]), places, 0), 1)
    return found, targets - tl.sum(tl.where(places == found[:, None], starts, 0), 1)


@triton.jit(do_not_specialize=["count"])
def choose(
    pool: Pool, count: int, TRIALS: tl.constexpr, ROWS: tl.constexpr, TILES: tl.constexpr
) -> None:
    """In one program: keep the cheapest trial, and draw the next by the errors that it leaves."""
    trials, tiles, step = tl.arange(0, TRIALS), tl.arange(0, TILES), tl.load(pool.state)
    costs = tl.load(
        pool.costs + tiles[:, None] * TRIALS + trials[None, :], tiles[:, None] < count, 0
    )
    total, winner = tl.min(tl.sum(costs, 0), 0, return_indices=True)
    chosen = tl.load(pool.trials + winner)
    targets = total * tl.load(pool.chances + (step + 1) * TRIALS + trials)
    shares = tl.load(pool.costs + tiles * TRIALS + winner, tiles < count, 0)
    tile, targets = _locate(shares[None, :], targets)
    rows = tile[:, None] * ROWS + tl.arange(0, ROWS)[None, :]
    errors = tl.load(pool.errors + (step % 2 * TRIALS + winner) * count * ROWS + rows)
    drawn = tile * ROWS + _locate(errors * tl.load(pool.weights + rows), targets)[0]
    tl.debug_barrier()
    tl.store(pool.chosen + step, chosen)
    tl.store(pool.trials + trials, tl.where(total > 0, drawn, chosen))
    tl.store(pool.state + tl.arange(0, 2), tl.join(step + 1, winner))
