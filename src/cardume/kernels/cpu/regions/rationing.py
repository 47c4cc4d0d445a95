"""Hartigan's single-row moves under limits on the clusters' sizes, with no regard for neighbors.

The limits enter as an augmented Lagrangian. A cluster pays for the square of its shortfall,
reckoned as if its size were greater by a *bias*, which each sweep corrects. That converges on the
prices of the transportation problem, with no table of rows by clusters, and for rows of any size.
"""

from typing import NamedTuple

import numpy as np

from cardume.kernels.cpu.jit import inline, kernel, routine
from cardume.kernels.cpu.regions.areas import Areas, Terms, absorb, add_up, shortfall
from cardume.kernels.cpu.rows import between

_STIFFNESS = 4.0  # A shortfall of a mean cluster's size is priced at this many mean squared errors.
_LONGEST_NAP = 7
_FREE_SWEEPS, _FORCING_SWEEPS, _LAST_SWEEPS = 200, 400, 30
_RIGID = 1e100


class Ration(NamedTuple):
    """Clusters, while they change."""

    labels: np.ndarray
    rests: np.ndarray  # The sweeps for which each row is passed over.
    clusters: Areas
    counts: np.ndarray
    biases: np.ndarray
    totals: np.ndarray  # The squared error, and the work done.


@inline
def _fine(terms: Terms, size: float, change: float) -> float:
    return 0.5 * (shortfall(terms, size + change) ** 2 - shortfall(terms, size) ** 2)


@routine
def _sweep(rows: Areas, terms: Terms, ration: Ration, stiffness: float, may_rest: bool) -> int:
    """Give each row its cheapest cluster, and count those that move."""
    labels, rests, clusters, counts, biases, totals = ration
    moves, looks, mean_error = 0, 0, max(totals[0], 0.0) / labels.shape[0]
    for row in range(labels.shape[0]):
        if may_rest and rests[row]:
            rests[row] -= 1
            continue
        old, mass, size = labels[row], rows.masses[row], rows.sizes[row]
        if counts[old] == 1:
            continue
        new, least, added = old, np.inf, 0.0
        for other in range(counts.shape[0]):
            share = mass * clusters.masses[other] / (clusters.masses[other] + mass)
            error = share * between(rows.means, row, clusters.means, other)
            cost = error + stiffness * _fine(terms, clusters.sizes[other] + biases[other], size)
            if cost < least and other != old:
                new, least, added = other, cost, error
        looks += 1
        left = max(clusters.masses[old] - mass, 1e-9 * mass)
        saved = mass * between(rows.means, row, clusters.means, old) * (left + mass) / left
        least += stiffness * _fine(terms, clusters.sizes[old] + biases[old], -size) - saved
        if least < -1e-12 * saved or (least <= 0 and not counts[new]):
            absorb(clusters, old, rows, row, -1.0)
            absorb(clusters, new, rows, row, 1.0)
            labels[row], counts[old], counts[new] = new, counts[old] - 1, counts[new] + 1
            totals[0] += added - saved
            moves += 1
        rests[row] = int(max(min(_LONGEST_NAP, 6 * least / (mass * mean_error + 1e-300)), 0))
    totals[1] += (
        looks * (counts.shape[0] * (rows.means.shape[1] // 2 + 14) + 60) + 6 * labels.shape[0]
    )
    return moves


@routine
def _recount(rows: Areas, ration: Ration) -> None:
    labels, _, clusters, counts, _, totals = ration
    add_up(rows, labels, counts.shape[0], clusters)
    totals[0] = 0
    for cluster in range(counts.shape[0]):
        counts[cluster] = 0
    for row in range(labels.shape[0]):
        totals[0] += rows.masses[row] * between(rows.means, row, clusters.means, labels[row])
        counts[labels[row]] += 1


@inline
def _excess(terms: Terms, size: float) -> float:
    return size - min(max(size, terms.floor), terms.ceiling)


@routine
def _converge(rows: Areas, terms: Terms, ration: Ration, calm: int, stop: np.ndarray) -> float:
    """Let centers and prices settle together, until `calm` rows move. Returns the stiffness."""
    length, biases = ration.labels.shape[0], ration.biases
    stiffness, boost, quiet = 1.0, 1.0, 0
    share = _STIFFNESS * biases.shape[0] / length
    for sweep in range(_FREE_SWEEPS):
        if stop[0] or quiet > _LONGEST_NAP:
            break
        earlier = stiffness
        stiffness = boost * share * (ration.totals[0] / length + 1e-30)
        for cluster in range(biases.shape[0]):
            biases[cluster] *= earlier / stiffness
        moves, change = _sweep(rows, terms, ration, stiffness, sweep > 3), 0.0
        for cluster in range(biases.shape[0]):
            bias = _excess(terms, ration.clusters.sizes[cluster] + biases[cluster])
            change, biases[cluster] = max(change, abs(bias - biases[cluster])), bias
        # Across a wide gap, prices would take too long to reach any row.
        is_far = change > 2 + 2 * calm
        boost = 2 * boost if is_far and 10 * moves < change else max(boost / 1.5, 1.0)
        quiet = 0 if is_far or moves > calm else quiet + 1
    return stiffness


@kernel
def ration_rows(rows: Areas, terms: Terms, ration: Ration, calm: int, stop: np.ndarray) -> None:
    """Improve the labels, and bring them within the limits if it can, even once told to stop."""
    biases, sizes = ration.biases, ration.clusters.sizes
    _recount(rows, ration)
    stiffness = _converge(rows, terms, ration, calm, stop)
    for _ in range(_FORCING_SWEEPS):
        growth, is_short = 3.0 if stop[0] else 1.15, False
        for cluster in range(biases.shape[0]):
            excess = _excess(terms, sizes[cluster])
            biases[cluster] = (biases[cluster] + np.sign(excess) * max(abs(excess), 0.5)) / growth
            is_short |= excess != 0
        if not is_short:
            break
        stiffness = min(stiffness * growth, _RIGID)
        _sweep(rows, terms, ration, stiffness, False)
    for cluster in range(biases.shape[0]):
        biases[cluster] = 0
    for _ in range(_LAST_SWEEPS):
        if not _sweep(rows, terms, ration, _RIGID, False) or stop[0]:
            break
    _recount(rows, ration)


@kernel
def cheapest_moves(rows: Areas, ration: Ration, costs: np.ndarray, movers: np.ndarray) -> None:
    """Count afresh, and lower `costs[a, b]` to that of the best row to go from cluster a to b."""
    _recount(rows, ration)
    means = ration.clusters.means
    for row in range(ration.labels.shape[0]):
        old = ration.labels[row]
        own = between(rows.means, row, means, old)
        for new in range(movers.shape[0]):
            cost = rows.masses[row] * (between(rows.means, row, means, new) - own)
            if cost < costs[old, new]:
                costs[old, new], movers[old, new] = cost, row
    ration.totals[1] += ration.labels.shape[0] * movers.shape[0] * (means.shape[1] // 2 + 8)
