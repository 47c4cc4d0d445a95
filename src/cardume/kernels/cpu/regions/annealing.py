"""Moving nodes across the borders of regions, at a falling temperature."""

from typing import NamedTuple

import numpy as np

from cardume.kernels.cpu.chance import random_bits, uniform
from cardume.kernels.cpu.jit import inline, routine
from cardume.kernels.cpu.regions.areas import Areas, Terms, absorb, add_up, clear, shortfall
from cardume.kernels.cpu.regions.connectivity import stranded
from cardume.kernels.cpu.rows import between

ASLEEP, AWAKE = 0, 1  # Above these, a node's rest counts down the sweeps until it is awake.
LEAST_PRICE = 0.3
_LONGEST_NAP = 8
_HURRIED_SWEEPS = 4  # Cold ones, made even once told to stop.
_HOPELESS = 20.0  # A move that costs this many times the heat is never made.
_LAST_HEAT = 0.05  # As a share of the first.
_LEAST_GAIN = 1e-11
_PRICE_RISE, _PRICE_FALL, _MOST_PRICE = 1.2, 0.97, 1e15
_SCAN_WORK, _TRY_WORK, _LOOK_WORK = 4, 200, 140  # Rough processor cycles.


class Division(NamedTuple):
    """A graph's regions, while they change."""

    labels: np.ndarray
    rests: np.ndarray  # Only a node that is awake is offered a move.
    regions: Areas  # Without links. A spare last one adds up the nodes that move together.
    prices: np.ndarray  # Of a unit of each region's shortfall. It rises while there is any.
    trail: np.ndarray
    random: np.ndarray


@inline
def _move_cost(
    division: Division, terms: Terms, nodes: Areas, node: int, old: int, new: int
) -> float:
    """Find the exact change in squared error and priced shortfall."""
    regions, mass, size = division.regions, nodes.masses[node], nodes.sizes[node]
    losing, gaining = regions.masses[old], regions.masses[new]
    if losing - mass < 1e-9 * losing:  # What would be left has no mean to speak of.
        return np.inf
    gain = between(nodes.means, node, regions.means, old) * losing / (losing - mass)
    cost = mass * (
        between(nodes.means, node, regions.means, new) * gaining / (gaining + mass) - gain
    )
    losing, gaining = regions.sizes[old], regions.sizes[new]
    cost += division.prices[old] * (shortfall(terms, losing - size) - shortfall(terms, losing))
    return cost + division.prices[new] * (
        shortfall(terms, gaining + size) - shortfall(terms, gaining)
    )


@routine
def _group_cost(
    areas: Areas, terms: Terms, division: Division, group: np.ndarray, new: int
) -> float:
    """Price the move of several nodes at once."""
    labels, regions = division.labels, division.regions
    old, spare, cut = labels[group[0]], division.prices.shape[0], 0
    clear(regions, spare)
    for node in group:
        absorb(regions, spare, areas, node, 1.0)
        labels[node] = spare
    for node in group:
        for link in range(areas.starts[node], areas.starts[node + 1]):
            region = labels[areas.neighbors[link]]
            cut += areas.pairs[link] * (int(region == old) - int(region == new))
    for node in group:
        labels[node] = old
    return _move_cost(division, terms, regions, spare, old, new) + terms.charge * cut


@inline
def _across(areas: Areas, division: Division, node: int) -> tuple[int, int, bool]:
    """Pick a neighboring region at random, or the node's own if it has none.

    Also give the change in pairs cut were the node to join it, and whether it is the only one.
    """
    start, end, old = areas.starts[node], areas.starts[node + 1], division.labels[node]
    link = start + (np.int64(random_bits(division.random) >> np.uint64(33)) * (end - start) >> 31)
    new, cut, is_only = old, 0, True
    for _ in range(end - start):
        at = np.uint32(link)
        region = division.labels[np.uint32(areas.neighbors[at])]
        new = region if new == old else new
        cut += areas.pairs[at] * (1 if region == old else -int(region == new))
        is_only &= (region == old) | (region == new)
        link = link + 1 if link + 1 < end else start
    return new, cut, is_only


@routine
def _sweep(areas: Areas, terms: Terms, division: Division, heat: float) -> tuple[int, int]:
    """Offer a move to each node that is awake. Count the moves and the work.

    A node takes along whatever its leaving would cut off. One that cannot move rests a while.
    """
    labels, rests, regions = division.labels, division.rests, division.regions
    moves, work = 0, _SCAN_WORK * areas.masses.shape[0]
    for node in range(areas.masses.shape[0]):
        if rests[node] == ASLEEP or (heat and rests[node] > AWAKE):
            rests[node] -= rests[node] > AWAKE
            continue
        work += _TRY_WORK
        old = labels[node]
        new, cut, is_only = _across(areas, division, node)
        if new == old:
            rests[node] = ASLEEP
            continue
        cost = _move_cost(division, terms, areas, node, old, new) + terms.charge * cut
        allowed = -_LEAST_GAIN
        if heat and cost < _HOPELESS * heat:
            allowed = -heat * np.log(1 - uniform(division.random))
        if not cost < allowed:
            if is_only and heat:
                rests[node] += int(min(cost / heat, _LONGEST_NAP))
            continue
        length, looks = stranded(areas, labels, node, division.trail)
        work += _LOOK_WORK * looks
        group = division.trail[0][:length]
        if length > 1:
            cost = _group_cost(areas, terms, division, group, new)
        if not (length and cost < allowed):
            rests[node] = AWAKE + _LONGEST_NAP
            continue
        moves += 1
        for moved in group:
            absorb(regions, old, areas, moved, -1.0)
            absorb(regions, new, areas, moved, 1.0)
            labels[moved], rests[moved] = new, AWAKE
            for link in range(areas.starts[moved], areas.starts[moved + 1]):
                rests[areas.neighbors[link]] = AWAKE
    return moves, work


@routine
def anneal(
    areas: Areas,
    terms: Terms,
    division: Division,
    heat: float,
    sweeps: int,
    cold: int,
    stop: np.ndarray,
) -> int:
    """Cool from `heat`, and sweep up to `cold` times more until nothing moves. Returns the work."""
    prices, work = division.prices, 0
    add_up(areas, division.labels, prices.shape[0], division.regions)
    for sweep in range(sweeps + cold):
        if stop[0] and not sweeps <= sweep < sweeps + _HURRIED_SWEEPS:
            continue
        now = heat * (1 - (1 - _LAST_HEAT) * sweep / sweeps) if sweep < sweeps else 0.0
        moves, spent = _sweep(areas, terms, division, now)
        work += spent
        for region in range(prices.shape[0]):
            if shortfall(terms, division.regions.sizes[region]):
                prices[region] = min(prices[region] * (_PRICE_RISE if now else 1.5), _MOST_PRICE)
                moves += 1
            elif now:
                prices[region] = max(prices[region] * _PRICE_FALL, LEAST_PRICE)
        if not (now or moves):
            break
    return work
