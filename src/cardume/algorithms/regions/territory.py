"""A map and the demands on its regions, in the units that the kernels work in."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, reverse_cuthill_mckee

from cardume.algorithms.limits import Limits
from cardume.blocks.layout import aligned, padded
from cardume.kernels.cpu.regions.areas import Areas, Terms

_LIGHTEST = 1e-6  # The mass of an area with no weight, against the mean.


class Territory:
    """Areas are reordered so that neighbors are close in memory.

    Their mean mass, summed variance and mean size are each about 1, so that one set of
    temperatures and prices suits every map. `unit` turns a cost back into the table's terms.
    """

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
        graph, masses = graph[order][:, order], weights[order] / weights.mean()
        means = aligned((len(table), padded(table.shape[1], 8)), np.float64)
        means[:, : table.shape[1]] = table[order]
        means -= means[masses.argmax()].copy()  # First, so that a large offset costs no digits.
        means -= masses @ means / len(table)
        variance = np.einsum("i,ij,ij->", masses, means, means) / len(table)
        means /= np.sqrt(variance) or 1
        self.unit = float(variance * weights.mean())
        # A power of two keeps sums of whole sizes exact.
        self._size_unit = 2.0 ** round(np.log2(sizes.mean() or 1))
        self.areas = Areas(
            means,
            np.maximum(masses, _LIGHTEST),
            sizes[order] / self._size_unit,
            graph.indptr.astype(np.int32),
            graph.indices.astype(np.int32),
            np.ones(graph.nnz, np.int32),
        )
        floor, ceiling = limits.for_sums_of(sizes)
        self.terms = Terms(compactness, floor / self._size_unit, ceiling / self._size_unit)
        self._pieces = connected_components(graph, directed=False)[1]
        self._capacities = limits.capacities(sizes[order], self._pieces)
        self.is_limited = limits != Limits()
        self.needs_quotas = self.is_limited and self._pieces.any()
        self._fine = 2 * (len(table) + compactness * graph.nnz)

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
