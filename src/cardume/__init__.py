"""Find the best groups in a table, and say how far to trust them."""

# Names load on first use, so that `cardume --help` imports no numerical library.
lazy from cardume import datasets, metrics
lazy from cardume.api.calls.compare import compare
lazy from cardume.api.calls.fit import fit
lazy from cardume.api.results.assignment import Assignment
lazy from cardume.api.results.comparison import Comparison
lazy from cardume.api.results.model import Model, load
lazy from cardume.api.results.result import Result
lazy from cardume.diagnostics.choice import Choice, choose_k
lazy from cardume.estimators.genetic_clustering import GeneticClustering
lazy from cardume.estimators.genetic_kmeans import GeneticKMeans
lazy from cardume.estimators.kmeans import KMeans
lazy from cardume.estimators.regions import Regions
lazy from cardume.estimators.som import SOM
lazy from cardume.geo.neighbors import neighbors
lazy from cardume.geo.places import lonlat

__all__ = [
    "SOM",
    "Assignment",
    "Choice",
    "Comparison",
    "GeneticClustering",
    "GeneticKMeans",
    "KMeans",
    "Model",
    "Regions",
    "Result",
    "choose_k",
    "compare",
    "datasets",
    "fit",
    "load",
    "lonlat",
    "metrics",
    "neighbors",
]


def __dir__() -> list[str]:
    return __all__
