"""From pieces of a map to annealed regions, in one call.

Pieces merge up to the number of regions wanted, leaving a ladder of ever coarser groupings. On the
way back down, the regions are annealed on each rung, so that large moves come before small ones.
"""

from typing import NamedTuple

import numpy as np

from cardume.kernels.cpu.jit import kernel, routine
from cardume.kernels.cpu.regions.annealing import ASLEEP, AWAKE, LEAST_PRICE, Division, anneal
from cardume.kernels.cpu.regions.areas import Areas, Terms, add_up, contract, find_pieces
from cardume.kernels.cpu.regions.merging import merge_round
from cardume.kernels.cpu.rows import between

STEP = 3  # Each rung has at most this share of the nodes of the one below.
_COLD_SWEEPS = 300  # Only a shortfall, passed from region to region, needs many.
_LINK_WORK = 45  # Rough processor cycles.


class Plan(NamedTuple):
    """What to build. The arrays have an entry for each area."""

    glue: np.ndarray  # Neighbors of one color start as one piece, unless it is negative.
    fences: np.ndarray  # Pieces of different colors merge only when no others can.
    awake: np.ndarray  # Where annealing starts.
    noise: float  # The most by which chance inflates the cost of a merge, as a share of it.
    heat: float  # As a share of the mean cost of an area,
    lift: float  # and the power of a rung's coarseness by which it is raised.
    sweeps: int


class Workshop(NamedTuple):
    """Working space, as large as the map."""

    division: Division
    rooms: tuple[Areas, Areas]
    ladder: np.ndarray  # For each rung, every area's node.
    widths: np.ndarray  # And its number of nodes.
    costs: np.ndarray
    lists: np.ndarray


@routine
def _climb(
    areas: Areas, terms: Terms, plan: Plan, shop: Workshop, labels: np.ndarray
) -> tuple[int, int]:
    """Merge the pieces, and write each area's region. Count the rungs and the work."""
    length, goal = labels.shape[0], shop.division.prices.shape[0]
    groups, colors = shop.lists[3], shop.lists[4]
    count = find_pieces(areas, plan.glue, labels, groups)
    top = contract(areas, labels, count, shop.rooms[0], shop.lists)
    for area in range(length):
        colors[labels[area]] = plan.fences[area]
    room, rungs, below, work, is_fenced = 1, 0, length, 0, True
    while count > goal:
        if STEP * count <= below:
            for area in range(length):
                shop.ladder[rungs, area] = labels[area]
            shop.widths[rungs] = below = count
            rungs += 1
        spare, random = shop.rooms[room], shop.division.random
        left = merge_round(
            top, terms, goal, colors, plan.noise, random, spare, shop.costs, shop.lists, groups
        )
        work += 2 * _LINK_WORK * (top.starts[count] + count) + 2 * length
        if left < count:
            top, room, count = contract(top, groups, left, spare, shop.lists), 1 - room, left
            for area in range(length):
                labels[area] = groups[labels[area]]
        elif is_fenced:
            is_fenced = False
            for node in range(count):
                colors[node] = 0
        else:
            break
    return rungs, work


@routine
def _errors(areas: Areas, labels: np.ndarray, division: Division, errors: np.ndarray) -> float:
    regions, total = division.regions, 0.0
    add_up(areas, labels, division.prices.shape[0], regions)
    for area in range(labels.shape[0]):
        errors[area] = areas.masses[area] * between(areas.means, area, regions.means, labels[area])
        total += errors[area]
    return total


@kernel
def assess(
    areas: Areas, labels: np.ndarray, division: Division, errors: np.ndarray, is_cut: np.ndarray
) -> float:
    """Add up the regions, write each area's squared error and the links cut; sum the errors."""
    for area in range(labels.shape[0]):
        for link in range(areas.starts[area], areas.starts[area + 1]):
            is_cut[link] = labels[areas.neighbors[link]] != labels[area]
    return _errors(areas, labels, division, errors)


@kernel
def build(
    areas: Areas, terms: Terms, plan: Plan, shop: Workshop, labels: np.ndarray, stop: np.ndarray
) -> int:
    """Write each area's region, and return the work done. Regions stay connected throughout."""
    length, division = labels.shape[0], shop.division
    rungs, work = _climb(areas, terms, plan, shop, labels)
    heat = plan.heat * (_errors(areas, labels, division, shop.costs[0]) / length + terms.charge)
    for region in range(division.prices.shape[0]):
        division.prices[region] = LEAST_PRICE
    for rung in range(rungs - 1, -2, -1):
        is_coarse = rung >= 0
        nodes, level = shop.ladder[max(rung, 0)], areas
        if is_coarse:
            level = contract(areas, nodes, shop.widths[rung], shop.rooms[0], shop.lists)
        width = level.masses.shape[0]
        for node in range(width):
            division.rests[node] = ASLEEP
        for area in range(length):
            node = nodes[area] if is_coarse else area
            division.labels[node] = labels[area]
            division.rests[node] |= AWAKE * plan.awake[area]
        work += anneal(
            level,
            terms,
            division,
            heat * (length / width) ** plan.lift,
            plan.sweeps,
            10 if is_coarse else _COLD_SWEEPS,
            stop,
        )
        for area in range(length):
            labels[area] = division.labels[nodes[area] if is_coarse else area]
    return work + (rungs + 4) * _LINK_WORK // 3 * (areas.starts[length] + length)
