"""What the estimators have in common."""

import warnings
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
from cardume.blocks.memory import Blocks
from cardume.blocks.nearest import errors, nearest
from cardume.estimators.validation import (
    as_blocks,
    check_centers,
    check_choice,
    check_count,
    check_range,
    check_rows,
)


class Clusterer(ClusterMixin, BaseEstimator):
    """Subclasses supply `fit`, which opens with `_prepare` and closes with `_adopt`."""

    n_clusters: Any

    def fit_predict(
        self, X: ArrayLike, y: Any = None, sample_weight: ArrayLike | None = None, **options: Any
    ) -> np.ndarray:
        """Fit, and return `labels_`."""
        return self.fit(X, sample_weight=sample_weight, **options).labels_

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "cluster_centers_")

    def _prepare(self, X: ArrayLike, sample_weight: ArrayLike | None) -> tuple[Blocks, int]:
        count = check_count("n_clusters", self.n_clusters)
        check_choice("device", getattr(self, "device", "cpu"), ["cpu"])
        blocks = check_rows(self, X, sample_weight, is_fit=True)
        if blocks.length < count:
            raise ValueError(
                f"n_samples={blocks.length} should be >= n_clusters={count}: "
                "each cluster needs a row, so ask for fewer."
            )
        return blocks, count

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
        check_is_fitted(self)
        blocks = as_blocks(self, X, None, is_fit=False)
        labels = nearest(blocks, self._centers())
        if labels.min() < 0:
            check_range(self, blocks, is_fit=False)
        return labels

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Measure each row's distance to each center, in shape (n_samples, n_clusters)."""
        return self._new_rows(X).distances(self._centers())

    def fit_transform(
        self, X: ArrayLike, y: Any = None, sample_weight: ArrayLike | None = None, **options: Any
    ) -> np.ndarray:
        """Fit, and return `transform(X)`."""
        return self.fit(X, sample_weight=sample_weight, **options).transform(X)

    def score(self, X: ArrayLike, y: Any = None, sample_weight: ArrayLike | None = None) -> float:
        """Return minus the sum of squared distances from the rows to their nearest centers."""
        blocks = self._new_rows(X, sample_weight)
        return -float(blocks.weighted(errors(blocks, self._centers())).sum())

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

    def _centers(self) -> np.ndarray:
        """Users may reorder or replace the centers, so check them again."""
        return check_centers(
            self.cluster_centers_,
            (len(self.cluster_centers_), self.n_features_in_),
            "cluster_centers_",
        )


def report_spare_clusters(blocks: Blocks, solution: Solution) -> None:
    """With no error left, every row is on a center, unless differences were too small to square."""
    if solution.inertia > 1e-250:
        return
    counted = slice(None) if blocks.weights is None else blocks.weights > 0
    labels = solution.labels[counted]
    used = int(np.count_nonzero(np.bincount(labels)))
    if not solution.inertia and not np.array_equal(blocks.table[counted], solution.centers[labels]):
        raise ValueError(
            "X is out of range: its rows differ by too little to square. Rescale its columns."
        )
    if used < len(solution.centers):
        warnings.warn(
            f"X has only {used} distinct row{'s' * (used > 1)}"
            f"{'' if blocks.weights is None else ' with weight'}, so some of the "
            f"{len(solution.centers)} clusters are empty. Set n_clusters to {used} or less.",
            ConvergenceWarning,
            stacklevel=3,
        )
