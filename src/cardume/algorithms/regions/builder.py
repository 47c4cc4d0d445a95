"""One thread's means of building regions on a map."""

import math
from typing import NamedTuple

import numpy as np

from cardume.algorithms.regions.territory import Territory, room
from cardume.kernels.cpu.jit import unchecked
from cardume.kernels.cpu.regions.annealing import Division
from cardume.kernels.cpu.regions.building import STEP, Plan, Workshop, assess, build

_CALL_WORK = 2e5  # What the interpreter spends around one building.


class Zoning(NamedTuple):
    """Connected regions, with what breeding needs to know of them."""

    labels: np.ndarray
    cost: float
    centers: np.ndarray
    cuts: np.ndarray  # A bit for each link.
    errors: np.ndarray  # The areas' squared errors, accumulated.


class Builder:
    """Memory is linear in areas and neighbor pairs."""

    def __init__(self, territory: Territory, count: int, stop: np.ndarray) -> None:
        self._territory, self._stop, areas = territory, stop, territory.areas
        length, links = len(areas.masses), len(areas.neighbors)
        rungs = int(math.log(length, STEP)) + 2
        self._shop = Workshop(
            Division(
                labels=np.empty(length, np.int32),
                rests=np.empty(length, np.uint8),
                regions=room(areas, count + 1),
                prices=np.empty(count),
                trail=np.full((4, length + 1), -1, np.int32),
                random=np.empty(1, np.uint64),
            ),
            rooms=(room(areas, length, links), room(areas, length, links)),
            ladder=np.empty((rungs, length), np.int32),
            widths=np.empty(rungs, np.int64),
            costs=np.empty((2, length)),
            lists=np.empty((5, length), np.int32),
        )
        self._build, self._assess = build, assess

    def __call__(self, plan: Plan, rng: np.random.Generator) -> tuple[Zoning, float]:
        """Carry out a plan. Also return the work done."""
        territory, areas, division = self._territory, self._territory.areas, self._shop.division
        labels, errors = np.empty(len(areas.masses), np.int32), np.empty(len(areas.masses))
        is_cut = np.empty(len(areas.neighbors), bool)
        division.random[0] = rng.bit_generator.random_raw()
        work = self._build(areas, territory.terms, plan, self._shop, labels, self._stop)
        error = self._assess(areas, labels, division, errors, is_cut)
        if self._build is build:
            self._build, self._assess = unchecked(build), unchecked(assess)
        cost = territory.cost(
            error, int(np.count_nonzero(is_cut)) // 2, division.regions.sizes[:-1]
        )
        if not division.regions.masses[:-1].all():  # The plan left too few pieces.
            cost = np.inf
        return Zoning(
            labels, cost, division.regions.means[:-1].copy(), np.packbits(is_cut), errors.cumsum()
        ), work + _CALL_WORK
