"""A graph of areas, and coarser graphs whose nodes are connected groups of them."""

from typing import NamedTuple

import numpy as np

from cardume.kernels.cpu.jit import inline, kernel, routine
from cardume.kernels.cpu.simd import full, load, multiply_add, store


class Areas(NamedTuple):
    """Nodes and their neighbors. Node i's are at `starts[i]:starts[i + 1]` of the last two."""

    means: np.ndarray  # Zero-padded to eight columns.
    masses: np.ndarray  # All above zero.
    sizes: np.ndarray  # What floors and ceilings count.
    starts: np.ndarray
    neighbors: np.ndarray
    pairs: np.ndarray  # How many neighbor pairs of the finest graph each link stands for.


class Terms(NamedTuple):
    """What a partition pays for besides its squared error."""

    charge: float  # For each neighbor pair that is cut.
    floor: float
    ceiling: float


@inline
def shortfall(terms: Terms, size: float) -> float:
    """Measure how far a region's size lies outside what is allowed."""
    return max(terms.floor - size, size - terms.ceiling, 0.0)


@inline
def clear(nodes: Areas, node: int) -> None:
    for j in range(0, nodes.means.shape[1], 8):
        store(nodes.means, (node, j), full(nodes.means, 0.0))
    nodes.masses[node] = nodes.sizes[node] = 0


@inline
def absorb(nodes: Areas, into: int, others: Areas, other: int, sign: float) -> None:
    """Add one node to another, or with a sign of -1 take it away."""
    nodes.masses[into] += sign * others.masses[other]
    nodes.sizes[into] += sign * others.sizes[other]
    share = full(nodes.means, sign * others.masses[other] / nodes.masses[into])
    for j in range(0, nodes.means.shape[1], 8):
        mean = load(nodes.means, (into, j))
        offset = load(others.means, (other, j)) - mean
        store(nodes.means, (into, j), multiply_add(offset, share, mean))


@routine
def add_up(fine: Areas, groups: np.ndarray, count: int, coarse: Areas) -> None:
    """Give the first `count` coarse nodes the means, masses and sizes of the groups."""
    for group in range(count):
        clear(coarse, group)
    for node in range(fine.masses.shape[0]):
        absorb(coarse, groups[node], fine, node, 1.0)


@inline
def root_of(parents: np.ndarray, node: int) -> np.int64:
    """Find a node's set in a union-find forest, halving the path on the way."""
    root = np.int64(node)
    while parents[root] != root:
        parents[root] = parents[parents[root]]
        root = np.int64(parents[root])
    return root


@routine
def find_pieces(areas: Areas, colors: np.ndarray, pieces: np.ndarray, stack: np.ndarray) -> int:
    """Number the connected pieces of one color, and count them. A negative color stands alone."""
    count = 0
    for node in range(colors.shape[0]):
        pieces[node] = -1
    for first in range(colors.shape[0]):
        if pieces[first] >= 0:
            continue
        pieces[first], stack[0] = count, first
        height = 1 if colors[first] >= 0 else 0
        while height:
            height -= 1
            node = stack[height]
            for link in range(areas.starts[node], areas.starts[node + 1]):
                other = areas.neighbors[link]
                if pieces[other] < 0 and colors[other] == colors[first]:
                    pieces[other], stack[height] = count, other
                    height += 1
        count += 1
    return count


@kernel
def flood(areas: Areas, colors: np.ndarray, queue: np.ndarray, seeds: int) -> None:
    """Spread a color from each of the first nodes in `queue` over zeros, until it is full."""
    for done in range(seeds):
        colors[queue[done]] = done + 1
    done, end = 0, seeds
    while done < end < queue.shape[0]:
        node = queue[done]
        done += 1
        for link in range(areas.starts[node], areas.starts[node + 1]):
            other = areas.neighbors[link]
            if end < queue.shape[0] and not colors[other]:
                queue[end], colors[other] = other, colors[node]
                end += 1


@kernel
def carve(areas: Areas, colors: np.ndarray, start: int, color: int, lists: np.ndarray) -> None:
    """Give `color` to a shortest path from `start` to a node that has it, if there is a path."""
    queue, before = lists[0], lists[1]
    for node in range(colors.shape[0]):
        before[node] = -1
    queue[0] = before[start] = start
    done, end = 0, 1
    while done < end and colors[queue[done]] != color:
        here = queue[done]
        done += 1
        for link in range(areas.starts[here], areas.starts[here + 1]):
            other = areas.neighbors[link]
            if before[other] < 0:
                queue[end], before[other] = other, here
                end += 1
    step = queue[done] if done < end else start
    while step != start:
        step = before[step]
        colors[step] = color


@routine
def contract(fine: Areas, groups: np.ndarray, count: int, room: Areas, lists: np.ndarray) -> Areas:
    """Build in `room` the graph with one node for each group. `lists` is three spare rows."""
    heads, chain, places = lists[0], lists[1], lists[2]
    add_up(fine, groups, count, room)
    for group in range(count):
        heads[group] = places[group] = -1
    for node in range(fine.masses.shape[0]):
        chain[node], heads[groups[node]] = heads[groups[node]], node
    end = 0
    for group in range(count):
        member, start = heads[group], end
        while member >= 0:
            for link in range(fine.starts[member], fine.starts[member + 1]):
                other = groups[fine.neighbors[link]]
                if other == group:
                    continue
                if places[other] < start:
                    places[other], room.neighbors[end], room.pairs[end] = end, other, 0
                    end += 1
                room.pairs[places[other]] += fine.pairs[link]
            member = chain[member]
        room.starts[group + 1] = end
    return Areas(
        room.means, room.masses[:count], room.sizes, room.starts, room.neighbors, room.pairs
    )
