"""What the estimators have in common."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    TransformerMixin,
)
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from cardume.algorithms.restarts import Solution
from cardume.blocks.arrays import is_foreign, to_numpy
from cardume.blocks.memory import Blocks
from cardume.blocks.parts import LABEL, Anywhere
from cardume.estimators.elsewhere import checked_rows, open_rows
from cardume.estimators.validation import (
    check_centers,
    check_count,
    check_rows,
    check_values,
)


class Clusterer(ClusterMixin, BaseEstimator):
    """Subclasses supply `fit`, which opens with `_prepare` and closes with `_adopt`."""

    n_clusters: Any

    def fit_predict(
        self, X: ArrayLike, y: Any = None, sample_weight: ArrayLike | None = None, **options: Any
    ) -> np.ndarray:
        """Fit, and return `labels_`."""
        return self.fit(X, sample_weight=sample_weight, **options).labels_

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds no tensor, so that it opens without a GPU or PyTorch."""
        state = {
            name: to_numpy(each) if is_foreign(each) else each
            for name, each in super().__getstate__().items()
        }
        return state | {"device": str(state["device"])} if "device" in state else state

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "cluster_centers_")

    def _prepare(self, X: ArrayLike, sample_weight: ArrayLike | None) -> tuple[Blocks, int]:
        return self._counted(lambda: check_rows(self, X, sample_weight, is_fit=True))

    def _prepare_anywhere(
        self, X: ArrayLike, sample_weight: ArrayLike | None, needs_memory: bool
    ) -> tuple[Anywhere, int]:
        """Leave a large file on its disk, and a Dask collection on its workers, if they may be."""
        check = check_rows if needs_memory else checked_rows
        return self._counted(lambda: check(self, X, sample_weight, is_fit=True))

    def _counted[Rows: Anywhere](self, checked: Callable[[], Rows]) -> tuple[Rows, int]:
        count = check_count("n_clusters", self.n_clusters)
        rows = checked()
        if rows.length < count:
            raise ValueError(
                f"n_samples={rows.length} should be >= n_clusters={count}: "
                "each cluster needs a row, so ask for fewer."
            )
        return rows, count

    def _adopt(self, solution: Solution) -> None:
        self.cluster_centers_, self.labels_ = solution.centers, solution.labels
        self.inertia_, self.history_ = solution.inertia, solution.history
        self.interrupted_ = solution.is_interrupted
        if solution.is_interrupted:
            message = "The search was interrupted; this is the best result so far."
            warnings.warn(message, ConvergenceWarning, stacklevel=3)


class NearestCenter(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Clusterer):
    """A clusterer that places new rows by their nearest center."""

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Number each row's nearest center, in an array of shape (n_samples,)."""
        return self._per_row(X, _checked_nearest, self._centers, LABEL)

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Measure each row's distance to each center, in shape (n_samples, n_clusters)."""
        check_is_fitted(self)
        is_single = str(getattr(X, "dtype", None)).endswith("float32")
        like = np.zeros(len(self.cluster_centers_), "f4" if is_single else "f8")
        return self._per_row(X, _checked_distances, self._centers, like)

    def fit_transform(
        self, X: ArrayLike, y: Any = None, sample_weight: ArrayLike | None = None, **options: Any
    ) -> np.ndarray:
        """Fit, and return `transform(X)`."""
        return self.fit(X, sample_weight=sample_weight, **options).transform(X)

    def score(self, X: ArrayLike, y: Any = None, sample_weight: ArrayLike | None = None) -> float:
        """Return minus the sum of squared distances from the rows to their nearest centers."""
        return -float(sum(self._rows_anywhere(X, sample_weight).map(_inertia, self._centers())))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    @property
    def _n_features_out(self) -> int:
        return len(self.cluster_centers_)

    def _new_rows(self, X: ArrayLike, sample_weight: ArrayLike | None = None) -> Blocks:
        check_is_fitted(self)
        return check_rows(self, X, sample_weight, is_fit=False)

    def _rows_anywhere(self, X: ArrayLike, sample_weight: ArrayLike | None = None) -> Anywhere:
        check_is_fitted(self)
        return checked_rows(self, X, sample_weight, is_fit=False)

    def _per_row(
        self, X: ArrayLike, function: Callable[..., Any], centers: Callable[[], Any], like: Any
    ) -> Any:
        """For a Dask collection the result is lazy, so `function` has to check the values."""
        check_is_fitted(self)
        rows, names = open_rows(self, X, is_fit=False), getattr(self, "feature_names_in_", None)
        return rows.per_row(function, centers(), names, like=like)

    def _centers(self) -> np.ndarray:
        """Users may reorder or replace the centers, so check them again."""
        return check_centers(
            self.cluster_centers_,
            (len(self.cluster_centers_), self.n_features_in_),
            "cluster_centers_",
        )


def report_spare_clusters(blocks: Anywhere, solution: Solution) -> None:
    """With no error left, every row is on a center, unless differences were too small to square."""
    if solution.inertia > 1e-250:
        return
    are_exact, are_used, are_weighted = zip(*blocks.map(_on_centers, solution.centers), strict=True)
    if not solution.inertia and not all(are_exact):
        raise ValueError(
            "X is out of range: its rows differ by too little to square. Rescale its columns."
        )
    if (used := int(np.any(are_used, axis=0).sum())) < len(solution.centers):
        warnings.warn(
            f"X has only {used} distinct row{'s' * (used > 1)}"
            f"{' with weight' * any(are_weighted)}, so some of the "
            f"{len(solution.centers)} clusters are empty. Set n_clusters to {used} or less.",
            ConvergenceWarning,
            stacklevel=3,
        )


def _on_centers(part: Blocks, centers: np.ndarray) -> tuple[bool, np.ndarray, bool]:
    part = part.in_memory()
    counted = slice(None) if part.weights is None else part.weights > 0
    labels = part.nearest(centers)[counted]
    is_exact = np.array_equal(part.table[counted], centers[labels])
    return is_exact, np.bincount(labels, minlength=len(centers)) > 0, part.weights is not None


def _checked_nearest(part: Blocks, centers: np.ndarray, names: Any) -> np.ndarray:
    labels = part.nearest(centers)
    if labels.min() < 0:
        check_values(part, names)
    return labels


def _checked_distances(part: Blocks, centers: np.ndarray, names: Any) -> np.ndarray:
    check_values(part, names)
    return part.distances(centers)


def _inertia(part: Blocks, centers: np.ndarray) -> float:
    return float(part.weighted(part.errors(centers)[1]).sum())
