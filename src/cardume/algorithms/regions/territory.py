"""Rows or a map, and the demands on their clusters, in the units that the kernels work in."""

from copy import copy
from typing import Self

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, reverse_cuthill_mckee

from cardume.algorithms.limits import Limits
from cardume.blocks.layout import aligned, padded
from cardume.kernels.cpu.regions.areas import Areas, Terms

_LIGHTEST = 1e-6  # The mass of an area with no weight, against the mean.


class Demand:
    """Rows whose mean mass, summed variance and mean size are each about 1, and limits to match.

    One set of temperatures and prices then suits every table. `unit` turns a cost back.
    """

    def __init__(
        self,
        table: np.ndarray,
        weights: np.ndarray,
        sizes: np.ndarray,
        limits: Limits,
        charge: float = 0.0,
    ) -> None:
        masses, none = weights / weights.mean(), np.empty(0, np.int32)
        means = aligned((len(table), padded(table.shape[1], 8)), np.float64)
        means[:, : table.shape[1]] = table
        means -= means[masses.argmax()].copy()  # First, so that a large offset costs no digits.
        means -= masses @ means / len(table)
        variance = np.einsum("i,ij,ij->", masses, means, means) / len(table)
        means /= np.sqrt(variance) or 1
        size_unit = 2.0 ** round(np.log2(sizes.mean() or 1))  # This keeps whole sums exact.
        floor, ceiling = limits.for_sums_of(sizes)
        self.unit = float(variance * weights.mean())
        self.areas = Areas(means, masses.clip(_LIGHTEST), sizes / size_unit, none, none, none)
        self.terms = Terms(charge, floor / size_unit, ceiling / size_unit)
        self.is_limited = limits != Limits()
        self._fine = 2.0 * len(table)

    def sample(self, size: int, rng: np.random.Generator) -> Self:
        """Draw some rows, with limits in proportion and loose enough for any of them to fit."""
        part, picks = copy(self), rng.choice(len(self.areas.masses), size, replace=False)
        means, masses, sizes = (each[picks] for each in self.areas[:3])
        share, (_, floor, ceiling) = sizes.sum() / (self.areas.sizes.sum() or 1), self.terms
        part.areas = self.areas._replace(means=means, masses=masses, sizes=sizes)
        ceiling = ceiling * share + sizes.max() if share else np.inf
        part.terms = Terms(0.0, floor * share - sizes.max(), ceiling)
        return part

    def cost(self, error: float, cut: int, sizes: np.ndarray) -> float:
        """Add the charge for cut pairs, and for any shortfall a fine that outweighs all else."""
        charge, floor, ceiling = self.terms
        cost = error + charge * cut
        if self.is_limited and (short := np.maximum(floor - sizes, sizes - ceiling).clip(0).sum()):
            cost += self._fine * (1 + short)
        return cost

    def allows(self, cost: float) -> bool:
        """Say whether a partition of this cost meets the limits."""
        return cost < self._fine


def room(like: Areas, nodes: int, links: int = 0) -> Areas:
    """Make working space for nodes with as many columns as others."""
    masses, sizes = np.empty((2, nodes))
    neighbors, pairs = np.empty((2, links), np.int32)
    means = aligned((nodes, like.means.shape[1]), np.float64)
    return Areas(means, masses, sizes, np.zeros(nodes + 1, np.int32), neighbors, pairs)


class Territory(Demand):
    """A demand on a map. Areas are reordered so that neighbors are close in memory."""

    def __init__(
        self,
        table: np.ndarray,
        weights: np.ndarray,
        graph: csr_array,
        sizes: np.ndarray,
        limits: Limits,
        compactness: float,
    ) -> None:
        self._order = order = reverse_cuthill_mckee(graph, symmetric_mode=True)
        super().__init__(table[order], weights[order], sizes[order], limits, compactness)
        graph = graph[order][:, order]
        self.areas = self.areas._replace(
            starts=graph.indptr.astype(np.int32),
            neighbors=graph.indices.astype(np.int32),
            pairs=np.ones(graph.nnz, np.int32),
        )
        self._pieces = connected_components(graph, directed=False)[1]
        self._capacities = limits.capacities(sizes[order], self._pieces)
        self.needs_quotas = self.is_limited and self._pieces.any()
        self._fine += compactness * graph.nnz

    def scatter(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Draw `count` areas, shared among the map's pieces as their sizes and the limits ask."""
        pieces, (fewest, most) = self._pieces, self._capacities
        if len(most) == 1:
            return rng.choice(len(pieces), count, replace=False)
        areas = np.lexsort((rng.random(len(pieces)), pieces))
        pieces = pieces[areas]
        seats = np.arange(len(areas)) - pieces.searchsorted(pieces)
        # Webster's method, as for seats in a parliament.
        claims = np.bincount(pieces, self.areas.sizes[areas])[pieces] / (seats + 0.5)
        claims[seats >= most[pieces]], claims[seats < fewest[pieces]] = -np.inf, np.inf
        return areas[np.argsort(-claims, kind="stable")[:count]]

    def in_row_order(self, labels: np.ndarray) -> np.ndarray:
        by_row = np.empty_like(labels)
        by_row[self._order] = labels
        return by_row
