"""Randomized Ward merging on a graph, in rounds: every node proposes, and the cheapest win.

Rounds need no heap, which a region with many neighbors would churn.
"""

import numpy as np

from cardume.kernels.cpu.chance import uniform
from cardume.kernels.cpu.jit import inline, routine
from cardume.kernels.cpu.regions.areas import Areas, Terms, absorb, clear, root_of, shortfall
from cardume.kernels.cpu.rows import between

_PRICE = 1.0  # Of a unit of shortfall.


@inline
def _added_error(areas: Areas, one: int, other: int) -> float:
    first, second = areas.masses[one], areas.masses[other]
    return between(areas.means, one, areas.means, other) * first * second / (first + second)


@inline
def _added_fine(areas: Areas, terms: Terms, one: int, other: int) -> float:
    first, second = areas.sizes[one], areas.sizes[other]
    before = shortfall(terms, first) + shortfall(terms, second)
    return _PRICE * (shortfall(terms, first + second) - before)


@routine
def _propose(
    areas: Areas,
    terms: Terms,
    colors: np.ndarray,
    noise: float,
    random: np.ndarray,
    links: np.ndarray,
    costs: np.ndarray,
) -> int:
    """Find each node's cheapest link within its color, and count those that have one."""
    count = 0
    for node in range(areas.masses.shape[0]):
        least = np.inf
        for link in range(areas.starts[node], areas.starts[node + 1]):
            other = areas.neighbors[link]
            if colors[other] == colors[node]:
                error, saving = _added_error(areas, node, other), terms.charge * areas.pairs[link]
                # The tiny term has identical neighbors merge by chance, and the lightest first.
                blur = error + saving + 1e-12 * (areas.masses[node] + areas.masses[other])
                cost = error - saving + _added_fine(areas, terms, node, other)
                cost += noise * uniform(random) * blur
                if cost < least:
                    least, links[node] = cost, link
        costs[0, node] = costs[1, count] = least
        count += least < np.inf
    return count


@routine
def _ranked(values: np.ndarray, count: int, rank: int) -> float:
    """Find which of the first values has a given rank, by Hoare's selection. It reorders them."""
    low, high = 0, count - 1
    while low < high:
        pivot, left, right = values[rank], low, high
        while left <= right:
            while values[left] < pivot:
                left += 1
            while values[right] > pivot:
                right -= 1
            if left <= right:
                values[left], values[right] = values[right], values[left]
                left, right = left + 1, right - 1
        low, high = left if right < rank else low, right if rank < left else high
    return values[rank]


@routine
def merge_round(
    areas: Areas,
    terms: Terms,
    goal: int,
    colors: np.ndarray,
    noise: float,
    random: np.ndarray,
    merged: Areas,
    costs: np.ndarray,
    lists: np.ndarray,
    groups: np.ndarray,
) -> int:
    """Go part of the way to `goal` nodes. Number the `groups`, pass on the colors, and count.

    `merged`, two rows of `costs` and two of `lists` are working space.
    """
    length = count = areas.masses.shape[0]
    links, parents = lists[0], lists[1]
    proposals = _propose(areas, terms, colors, noise, random, links, costs)
    if not proposals:
        return length
    limit = _ranked(costs[1], proposals, min(length - goal, proposals) // 2)
    for node in range(length):
        parents[node] = node
        clear(merged, node)
        absorb(merged, node, areas, node, 1.0)
    for node in range(length):
        if costs[0, node] > limit or count == goal:
            continue
        one, other = root_of(parents, node), root_of(parents, areas.neighbors[links[node]])
        cost = _added_error(merged, one, other) - terms.charge * areas.pairs[links[node]]
        cost += _added_fine(merged, terms, one, other)
        if one != other and (cost <= limit or count == length):  # Earlier merges may raise it.
            absorb(merged, min(one, other), merged, max(one, other), 1.0)
            parents[max(one, other)] = min(one, other)
            count -= 1
    count = 0
    for node in range(length):
        if parents[node] == node:
            groups[node], colors[count] = count, colors[node]
            count += 1
        else:
            groups[node] = groups[parents[node]]
    return count
