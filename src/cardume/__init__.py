"""Find the best groups in a table, and say how far to trust them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cardume.api import Result, fit
    from cardume.estimators.genetic_kmeans import GeneticKMeans
    from cardume.estimators.kmeans import KMeans

__all__ = ["GeneticKMeans", "KMeans", "Result", "fit"]

# Names load on first use, so that `cardume --help` imports no numerical library.
_HOMES = {
    "GeneticKMeans": "cardume.estimators.genetic_kmeans",
    "KMeans": "cardume.estimators.kmeans",
    "Result": "cardume.api",
    "fit": "cardume.api",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'cardume' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
