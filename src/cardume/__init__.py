"""Find the best groups in a table, and say how far to trust them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cardume import datasets, metrics
    from cardume.api.calls.compare import compare
    from cardume.api.calls.fit import fit
    from cardume.api.results.assignment import Assignment
    from cardume.api.results.comparison import Comparison
    from cardume.api.results.model import Model, load
    from cardume.api.results.result import Result
    from cardume.diagnostics.choice import Choice, choose_k
    from cardume.estimators.genetic_clustering import GeneticClustering
    from cardume.estimators.genetic_kmeans import GeneticKMeans
    from cardume.estimators.kmeans import KMeans
    from cardume.estimators.regions import Regions
    from cardume.estimators.som import SOM
    from cardume.geo.neighbors import neighbors
    from cardume.geo.places import lonlat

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

# Names load on first use, so that `cardume --help` imports no numerical library.
_HOMES = {
    "Assignment": "cardume.api.results.assignment",
    "Choice": "cardume.diagnostics.choice",
    "Comparison": "cardume.api.results.comparison",
    "GeneticClustering": "cardume.estimators.genetic_clustering",
    "GeneticKMeans": "cardume.estimators.genetic_kmeans",
    "KMeans": "cardume.estimators.kmeans",
    "Model": "cardume.api.results.model",
    "Regions": "cardume.estimators.regions",
    "Result": "cardume.api.results.result",
    "SOM": "cardume.estimators.som",
    "choose_k": "cardume.diagnostics.choice",
    "compare": "cardume.api.calls.compare",
    "fit": "cardume.api.calls.fit",
    "load": "cardume.api.results.model",
    "lonlat": "cardume.geo.places",
    "neighbors": "cardume.geo.neighbors",
}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(_HOMES[name]), name)
    if name in __all__:
        return import_module(f"cardume.{name}")
    raise AttributeError(f"module 'cardume' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
