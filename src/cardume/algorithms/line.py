"""The proven optimum for one column, where clusters are runs of the sorted values.

The least cost is convex in the number of runs, so at some price a run, `count` runs are the
cheapest choice (Aggarwal, Schieber and Tokuyama 1994). Time and memory do not grow with `count`.
"""

from typing import NamedTuple

import numpy as np

from cardume.blocks.memory import Blocks
from cardume.kernels.cpu.line import cheapest_cuts, running_sums

_WIDEST_RANGE = 1e18  # Of total to remaining sum of squares; beyond it the sums prove nothing.


class _Cuts(NamedTuple):
    bounds: np.ndarray
    runs: int
    cost: float
    price: float


def best_on_a_line(blocks: Blocks, count: int) -> np.ndarray | None:
    """Find the optimal centers, or None if rounding leaves them in doubt."""
    values, weights = _distinct(blocks)
    if len(values) <= count:
        return np.resize(values, (count, 1))
    sums = np.zeros((len(values) + 1, 6))
    running_sums(values, weights, values[len(values) // 2], sums)
    best, links = np.empty(len(sums)), np.empty((3, len(sums)), np.int64)

    def cuts_at(price: float) -> _Cuts:
        runs, cost = cheapest_cuts(sums, price, best, links)
        return _Cuts(links[1, runs::-1].copy(), runs, cost, price)

    total = sums[-1, 4] - sums[-1, 2] ** 2 / sums[-1, 0]
    fewer = latest = _Cuts(np.array([0, len(values)]), 1, total, 2 * total)
    more = _Cuts(np.arange(len(sums)), len(values), 0.0, 0.0)
    is_smooth = True
    while latest.runs != count:
        # On smooth data the price falls with the cube of the runs. The chord always makes headway.
        price = latest.price * (latest.runs / count) ** 3
        is_chord = not (is_smooth and more.price < price < fewer.price)
        if is_chord:
            price = (fewer.cost - more.cost) / (more.runs - fewer.runs)
        latest = cuts_at(price)
        is_smooth = fewer.runs < latest.runs < more.runs
        if is_smooth:
            fewer, more = (latest, more) if latest.runs < count else (fewer, latest)
        elif is_chord:
            cost = fewer.cost - price * (count - fewer.runs)
            latest = _Cuts(_spliced(fewer.bounds, more.bounds, count), count, cost, price)
    if not sums[-1, 4] < _WIDEST_RANGE * latest.cost:
        return None
    starts = latest.bounds[:-1]
    offsets = values - np.repeat(values[starts], np.diff(latest.bounds))
    shifts = np.add.reduceat(weights * offsets, starts) / np.add.reduceat(weights, starts)
    return (values[starts] + shifts)[:, None]


def _distinct(blocks: Blocks) -> tuple[np.ndarray, np.ndarray]:
    """Sort the values that carry weight, and merge equal ones. The weights add up to about one."""
    if blocks.weights is None:
        values, repeats = np.unique(blocks.table, return_counts=True)
        weights = repeats.astype(np.float64)
    else:
        values, positions = np.unique(blocks.table.ravel(), return_inverse=True)
        weights = np.bincount(positions, blocks.weights)
    weights = np.ldexp(weights, -np.frexp(weights.sum())[1])
    return values[weights > 0].astype(np.float64), weights[weights > 0]


def _spliced(fewer: np.ndarray, more: np.ndarray, count: int) -> np.ndarray:
    """Join the start of one optimal cutting to the end of another with the same price."""
    extra = count - (len(fewer) - 1)
    joint = int(np.argmax(more[extra + 1 : count + 1] <= fewer[1:]))
    return np.concatenate([more[: joint + extra + 1], fewer[joint + 1 :]])
