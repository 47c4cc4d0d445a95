"""Join the separate pieces of a map by the shortest crossings, as ferries would."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
lazy from scipy.cluster.hierarchy import DisjointSet

from cardume.geo.pairs import from_pairs
from cardume.geo.places import Places
lazy from cardume.geo.crossings import shores, shortest_crossings, stretches, without_repeats


class Link(NamedTuple):
    """A crossing between two rows that do not touch."""

    row: int
    """On the smaller of the two pieces."""
    other: int
    distance: float
    """From shore to shore: metres for longitude and latitude, or else the map's units."""


def ferries(graph: csr_array, places: Places) -> list[Link]:
    """Find the links of least total length that make a graph connected, shortest first.

    This is Borůvka's minimum spanning tree: in each round, every piece takes its shortest crossing.
    """
    if len(places) != graph.shape[0]:
        raise ValueError(
            f"There are {len(places):,} places for {graph.shape[0]:,} rows; give one place a row."
        )
    count, pieces = connected_components(graph, directed=False)
    if count < 2:
        return []
    (edges, pairs), globe = without_repeats(shores(places)), places.globe
    lengths, cuts = np.zeros(len(pairs)), stretches(edges)
    sizes, joined, links = np.bincount(pieces), DisjointSet(range(count)), []
    while True:
        for pair, length in zip(pairs.tolist(), lengths.tolist(), strict=True):
            row, other = sorted(pair, key=lambda row: (sizes[pieces[row]], row))
            if joined.merge(int(pieces[row]), int(pieces[other])):
                links.append(Link(row, other, length))
        if joined.n_subsets == 1:
            break
        groups = np.array([joined[piece] for piece in range(count)])[pieces]
        pairs, here, there = shortest_crossings(edges, cuts, groups)
        lengths = globe.distances(here, there) if globe else np.linalg.norm(here - there, axis=1)
    return sorted(links, key=lambda link: (link.distance, link.row))


def linked(graph: csr_array, links: Sequence[Link]) -> csr_array:
    """Add links to a graph."""
    rows, others = [link.row for link in links], [link.other for link in links]
    return graph + from_pairs(rows, others, graph.shape[0])
