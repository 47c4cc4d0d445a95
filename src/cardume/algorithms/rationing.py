"""K-means under limits on the clusters' sizes."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from cardume.algorithms.regions.territory import Demand, room
from cardume.blocks.memory import Blocks
from cardume.kernels.cpu.regions.rationing import Ration, cheapest_moves, ration_rows

_CALM = 5e-4  # Prices have settled once no more than this share of the rows move in a sweep.
_LEAST_GAIN = 1e-6  # Of the squared error, for an exchange to be worth another pass.
_MOST_EXCHANGING = 1000
_CALL_WORK = 3e5


class Allotment(NamedTuple):
    labels: np.ndarray
    centers: np.ndarray  # In the demand's units.
    cost: float
    work: float


def allot(demand: Demand, labels: np.ndarray, count: int, stop: np.ndarray) -> Allotment:
    """Descend from some labels to a local optimum."""
    rows = demand.areas
    ration = Ration(
        labels=labels.astype(np.int32),
        rests=np.zeros(len(labels), np.uint8),
        clusters=room(rows, count),
        counts=np.empty(count, np.int64),
        biases=np.zeros(count),
        totals=np.zeros(2),
    )
    ration_rows(rows, demand.terms, ration, int(_CALM * len(labels)), stop)
    if count <= _MOST_EXCHANGING and not stop[0]:
        while _exchange(demand, ration, stop):
            ration.totals[1] += _CALL_WORK
    error, work = ration.totals
    cost = demand.cost(error, 0, ration.clusters.sizes)
    return Allotment(ration.labels, ration.clusters.means, cost, work + _CALL_WORK)


def _exchange(demand: Demand, ration: Ration, stop: np.ndarray) -> bool:
    """Pass rows around cycles of clusters, which full ones allow where no single move is.

    For rows of one size, no cycle is left only at the optimal transport to the centers.
    """
    count, (_, floor, ceiling) = len(ration.counts), demand.terms
    costs, movers = np.full((count + 1, count + 1), np.inf), np.zeros((count, count), np.int64)
    cheapest_moves(demand.areas, ration, costs, movers)
    sizes, usual = ration.clusters.sizes, demand.areas.sizes.mean()
    # A last, empty cluster closes a path from one with a row to spare to one with room.
    costs[-1, :-1][(sizes - usual >= floor) & (ration.counts > 1)] = 0
    costs[:-1, -1][sizes + usual <= ceiling] = 0
    np.fill_diagonal(costs, 0)
    old, new = linear_sum_assignment(costs)
    if stop[0] or costs[old, new].sum() >= -_LEAST_GAIN * ration.totals[0] - 1e-20:
        return False
    is_move = (old != new) & (old < count) & (new < count)
    old, new = old[is_move], new[is_move]
    moved = demand.areas.sizes[movers[old, new]]
    after = sizes + np.bincount(new, moved, count) - np.bincount(old, moved, count)
    if after.min() < floor or after.max() > ceiling:
        return False
    ration.labels[movers[old, new]] = new
    return True


def labels_near(demand: Demand, centers: np.ndarray) -> np.ndarray:
    return Blocks(demand.areas.means).nearest(centers)
