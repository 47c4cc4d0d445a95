"""Crossover and mutation of center sets. A child starts as its parent, with some centers moved."""

from typing import NamedTuple

import numpy as np

from cardume.kernels.cpu.chance import uniform
from cardume.kernels.cpu.hartigan import descend, sweep
from cardume.kernels.cpu.jit import inline, kernel, routine
from cardume.kernels.cpu.partition import IMMOVABLE, Partition, copy_partition, cost_of, recount
from cardume.kernels.cpu.picking import Bench, Points, mark_seen, show
from cardume.kernels.cpu.rows import between, offsets, squared_distance, weight_of
from cardume.kernels.cpu.screen import TILE
from cardume.kernels.cpu.simd import bits, first_bit, full, load, store

_CROSSOVER = 0.4  # The share of children that take centers from a mate; the rest are mutants.
_LARGEST_GRAFT = 0.35  # Of the centers on which the parents differ. More would soon make clones.
_LOCAL_MUTATION = 0.2  # The share of mutants whose center moves within its own cluster.
_LEAST_GAIN = 1e-11  # Smaller gains are rounding.


class Nursery(NamedTuple):
    """One thread's room for making children."""

    child: Partition
    aims: np.ndarray  # Where the child's centers start,
    holds: np.ndarray  # and their masses.
    partner: np.ndarray  # (3, centers): each center's match in the mate, the reverse, and a list.
    nearness: np.ndarray
    mergers: np.ndarray  # What merging each of the parent's centers costs, or infinity if unknown.
    random: np.ndarray
    trace: np.ndarray


@routine
def _match(ours: np.ndarray, theirs: np.ndarray, partner: np.ndarray) -> None:
    """Pair our centers with the mate's, closest pairs first, by following nearest neighbors."""
    count = ours.shape[0]
    for center in range(count):
        partner[0, center] = partner[1, center] = -1
    for start in range(count):
        here, side, before, gap = start, 0, -1, np.inf
        while partner[0, start] < 0:
            nearest, least = before, gap
            for other in range(count):
                if partner[1 - side, other] < 0:
                    square = between(ours, other if side else here, theirs, here if side else other)
                    if square < least or nearest < 0:
                        nearest, least = other, square
                        if not square:
                            break
            if nearest == before or not least:
                partner[side, here], partner[1 - side, nearest] = nearest, here
                here, side, before, gap = start, 0, -1, np.inf
            else:
                here, side, before, gap = nearest, 1 - side, here, least


@routine
def _cross(parent: Partition, mate: np.ndarray, nursery: Nursery) -> bool:
    """Take the mate's centers in one neighborhood of the places where the two differ."""
    ours, partner, nearness = parent.means, nursery.partner, nursery.nearness
    differing = 0
    for center in range(ours.shape[0]):
        gap = between(ours, center, mate, partner[0, center])
        if gap * parent.masses[center] > 1e-10 * parent.costs[center]:
            partner[2, differing] = center
            differing += 1
    if differing < 2:
        return False
    seed = partner[2, int(uniform(nursery.random) * differing)]
    for at in range(differing):
        center = partner[2, at]
        nearness[at] = min(
            between(ours, center, ours, seed),
            between(mate, partner[0, center], mate, partner[0, seed]),
        )
    for _ in range(1 + int(_LARGEST_GRAFT * differing * uniform(nursery.random) ** 2)):
        closest = 0
        for at in range(differing):
            if nearness[at] < nearness[closest]:
                closest = at
        center, nearness[closest] = partner[2, closest], np.inf
        nursery.holds[center] = IMMOVABLE
        for j in range(0, ours.shape[1], 8):
            store(nursery.aims, (center, j), load(mate, (partner[0, center], j)))
    return True


@inline
def _entrants(random: np.ndarray, count: int) -> int:
    """Size a tournament from one to `count`, so that choices range from blind to greedy."""
    return int(count ** uniform(random))


@routine
def _cheap_to_merge(parent: Partition, nursery: Nursery) -> int:
    """Hold a tournament for the center whose merger with another would cost least."""
    masses, mergers = parent.masses, nursery.mergers
    count = masses.shape[0]
    winner, least = 0, np.inf
    for _ in range(_entrants(nursery.random, 2 * count)):
        center = int(uniform(nursery.random) * count)
        if mergers[center] == np.inf:
            for other in range(count):
                factor = masses[center] * masses[other] / (masses[center] + masses[other])
                cost = between(parent.means, center, parent.means, other) * factor
                if cost < mergers[center] and other != center:
                    mergers[center] = cost
        if mergers[center] < least:
            winner, least = center, mergers[center]
    return winner


@routine
def _far_row(points: Points, parent: Partition, random: np.ndarray) -> int:
    """Hold a tournament for a costly cluster, and draw one of its rows by its error."""
    costs, cluster = parent.costs, -1
    for _ in range(_entrants(random, costs.shape[0] // 4 + 2)):
        entrant = int(uniform(random) * costs.shape[0])
        if cluster < 0 or costs[entrant] > costs[cluster]:
            cluster = entrant
    target = uniform(random) * costs[cluster]
    drawn = 0
    for first in range(0, points.length, TILE):
        members = (
            bits(load(parent.labels, first) == cluster)
            & (1 << min(points.length - first, TILE)) - 1
        )
        while members:
            drawn = first + first_bit(members)
            members &= members - 1
            target -= weight_of(points.rows, drawn) * squared_distance(
                points.rows, drawn, parent.means, cluster
            )
            if target < 0:
                return drawn
    return drawn


@routine
def _mutate(points: Points, parent: Partition, nursery: Nursery) -> None:
    """Move a center that is cheap to lose to where the error is high, or within its own cluster."""
    i = _far_row(points, parent, nursery.random)
    home = center = parent.labels[i]
    if uniform(nursery.random) > _LOCAL_MUTATION:
        center = _cheap_to_merge(parent, nursery)
    nursery.holds[center] = IMMOVABLE
    for j in range(0, parent.means.shape[1], 8):
        row = offsets(points.rows, i, parent.means, home, j) + load(parent.means, (home, j))
        store(nursery.aims, (center, j), row)


@routine
def _adopt(points: Points, partition: Partition, bench: Bench) -> None:
    for cluster in range(partition.masses.shape[0]):
        show(points, bench, partition.means, partition.judged_masses, cluster)
        mark_seen(bench, cluster)
        bench.is_changed[cluster] = False


@routine
def _conceive(
    points: Points, parent: Partition, mate: np.ndarray, bench: Bench, nursery: Nursery
) -> float:
    """Copy the parent, move some of its centers, and let the rows follow. Returns the work done."""
    child, aims, holds = nursery.child, nursery.aims, nursery.holds
    count, width = aims.shape
    copy_partition(parent, child)
    _adopt(points, child, bench)
    for center in range(count):
        holds[center] = parent.judged_masses[center]
        for j in range(0, width, 8):
            store(aims, (center, j), load(parent.means, (center, j)))
    wants_cross = mate.shape[0] > 0 and uniform(nursery.random) < _CROSSOVER
    if not (wants_cross and _cross(parent, mate, nursery)):
        _mutate(points, parent, nursery)
    for center in range(count):
        if holds[center] == IMMOVABLE:
            show(points, bench, aims, holds, center)
            bench.is_dirty[center] = bench.is_changed[center] = True
    work = sweep(points, child, bench, aims, holds, False)[1]
    for center in range(count):
        if bench.is_changed[center]:
            show(points, bench, child.means, child.judged_masses, center)
            bench.is_dirty[center] = True
    return work + points.length + count * (3 * width + 60)


@kernel
def develop(
    points: Points,
    parent: Partition,
    mate: np.ndarray,
    bench: Bench,
    nursery: Nursery,
    sweeps: int,
    children: int,
    most_work: float,
) -> tuple[int, float]:
    """Descend from the parent's labels for up to `sweeps`, then breed children one after another.

    Each child that beats the parent takes its place. With an empty `mate` all are mutants.
    Returns the sweeps that moved a row, whose costs are in the nursery's trace, and the work done.
    One kernel does both jobs so that their shared code compiles once.
    """
    rows, length, child, trace = points.rows, points.length, nursery.child, nursery.trace
    count, width = parent.means.shape
    work = 0.0
    if sweeps:
        for center in range(count):
            bench.is_changed[center] = True
        recount(rows, length, parent, bench.is_changed, nursery.aims)
        _adopt(points, parent, bench)
        for i in range(0, length, TILE):
            store(parent.lower, i, full(parent.lower, 0))
        sweeps, work = descend(points, parent, bench, np.inf, most_work, trace[:sweeps])
        recount(rows, length, parent, bench.is_changed, nursery.aims)
        work += length * (width + 8)
    if children:
        for center in range(count):
            nursery.mergers[center] = np.inf
        if mate.shape[0]:
            _match(parent.means, mate, nursery.partner)
        work += count * count * (width + 12)
    for _ in range(children):
        work += _conceive(points, parent, mate, bench, nursery)
        goal = cost_of(parent) * (1 - _LEAST_GAIN)
        work += descend(points, child, bench, goal, most_work - work, trace)[1]
        if cost_of(child) < goal:
            for center in range(count):
                if bench.is_changed[center]:
                    nursery.mergers[center] = np.inf
            recount(rows, length, child, bench.is_changed, nursery.aims)
            work += length * (width + 8) / 2
            if cost_of(child) < goal:
                copy_partition(child, parent)
        if points.stop[0] or work >= most_work:
            break
    return sweeps, work
