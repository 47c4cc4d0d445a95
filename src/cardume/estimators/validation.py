"""Checks on what users pass in, so that bad input never reaches a kernel."""

import os
import re
import time
from collections.abc import Collection
from numbers import Integral, Real
from operator import methodcaller
from typing import Any

import narwhals as nw
import numpy as np
from scipy import sparse
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_array, validate_data

from cardume.blocks.arrays import is_foreign, is_on_gpu, to_numpy
from cardume.blocks.memory import Blocks
from cardume.blocks.parts import Anywhere
from cardume.blocks.threads import thread_count

LARGEST_VALUE = 1e100  # Sums of squares then stay far inside float64's range,
LARGEST_WEIGHT = 1e50  # even times the weights.
_LARGEST_EXACT_INTEGER = 2**53
_MOST_DENSE_BYTES = 2**31


def check_count(name: str, value: Any, least: int = 1) -> int:
    if not isinstance(value, Integral) or isinstance(value, bool) or value < least:
        raise ValueError(f"{name} must be a whole number of {least} or more, not {value!r}.")
    return int(value)


def check_amount(name: str, value: Any, *, may_be_zero: bool) -> float:
    if not isinstance(value, Real) or not 0 <= float(value) < np.inf or not (value or may_be_zero):
        wanted = "zero or more" if may_be_zero else "above zero"
        raise ValueError(f"{name} must be a finite number, {wanted}, not {value!r}.")
    return float(value)


def check_share(name: str, value: Any) -> float:
    if not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise ValueError(f"{name} must be a number from 0 to 1, not {value!r}.")
    return float(value)


def check_deadline(time_limit: Any) -> float:
    """Turn a number of seconds from now, or None, into a time on `perf_counter`."""
    if time_limit is None:
        return np.inf
    return time.perf_counter() + check_amount("time_limit", time_limit, may_be_zero=False)


def check_choice(name: str, value: Any, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")
    return value


def check_generator(random_state: Any) -> np.random.Generator:
    """Make the one generator of a fit. With None it follows NumPy's global seed."""
    if isinstance(random_state, np.random.Generator):
        return np.random.default_rng(random_state.integers(2**32, size=4))
    if random_state is None or isinstance(random_state, np.random.RandomState):
        return np.random.default_rng(check_random_state(random_state).randint(2**31 - 1, size=4))
    return np.random.default_rng(check_count("random_state", random_state, least=0))


def check_threads(estimator: Any) -> int:
    n_jobs: Any = estimator.n_jobs
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise ValueError(
            f"n_jobs must be None, a number of threads, or -1 for all, not {n_jobs!r}."
        )
    return thread_count(estimator.n_jobs)


def is_dask(X: Any) -> bool:
    return hasattr(type(X), "__dask_graph__")


def names_a_gpu(device: Any) -> bool:
    """A `torch.device` counts by its name."""
    if not re.fullmatch(r"cpu|cuda(:[1-9]?[0-9])?", str(device)):
        raise ValueError(
            f"device must be 'cpu', 'cuda', or one of several cards as in 'cuda:1', not {device!r}."
        )
    return str(device) != "cpu"


def check_on_cpu(estimator: Any) -> None:
    if names_a_gpu(getattr(estimator, "device", "cpu")):
        raise ValueError(
            "There is no GPU path for geography, geo_tolerance, balance, min_size, max_size, size, "
            "partial_fit, a function for init, or the algorithms 'online' and 'hartigan'. Leave "
            "that out, or use device='cpu'."
        )


def check_rows(estimator: Any, X: Any, sample_weight: Any = None, *, is_fit: bool) -> Blocks:
    """Turn X into blocks whose values are all finite and in range."""
    check_on_cpu(estimator)
    blocks = as_blocks(estimator, X, sample_weight, is_fit=is_fit)
    check_range(estimator, blocks, is_fit=is_fit)
    return blocks


def as_blocks(estimator: Any, X: Any, sample_weight: Any, *, is_fit: bool) -> Blocks:
    """Check all but the values. A C-ordered array of float32 or float64 is not copied."""
    threads = check_threads(estimator)
    if is_dask(X):
        raise ValueError(
            "This method, with these settings, needs all rows in one place, so it cannot take a "
            "Dask collection. Pass X.compute() or a sample of it. KMeans, GeneticKMeans and the "
            "batch SOM can take one, without geography or limits on size."
        )
    if isinstance(X, str | os.PathLike):
        raise ValueError(
            "This method, with these settings, needs all rows in memory, so it cannot take a path. "
            "Read the file into an array or a data frame, or use cardume.fit."
        )
    if is_on_gpu(X):
        raise ValueError(
            "X is on a GPU. Set device='cuda' if the method has it, or copy X to the host, with "
            "X.cpu() for PyTorch or X.get() for CuPy."
        )
    if sparse.issparse(X):
        X = _dense(X)
    if (
        _is_ready(X)
        and not hasattr(estimator, "feature_names_in_")
        and (is_fit or X.shape[1] == estimator.n_features_in_)
    ):
        # Scikit-learn's checks would find nothing, and take a tenth of a small fit to do so.
        table = X
        estimator.n_features_in_ = X.shape[1]
    else:
        table = _converted(estimator, X, is_fit)
    if not table.flags.aligned:
        table = table.copy()
    return Blocks(table, check_weights(sample_weight, len(table)), threads)


def check_range(estimator: Any, blocks: Anywhere, *, is_fit: bool) -> None:
    if not (largest := np.max(blocks.map(methodcaller("magnitude")))) <= LARGEST_VALUE:
        blocks.map(check_values, getattr(estimator, "feature_names_in_", None))
    if is_fit and 0 < largest < 1 / LARGEST_VALUE:
        raise ValueError(
            f"X is out of range: its largest value is about {largest:.0e}, too small to square. "
            "Multiply it by a constant."
        )


def check_values(part: Blocks, names: np.ndarray | None) -> None:
    if not part.magnitude() <= LARGEST_VALUE:
        raise ValueError(_name_bad_cell(part.in_memory(), names))


def check_centers(centers: Any, shape: tuple[int, ...], name: str) -> np.ndarray:
    centers = np.array(to_numpy(centers), dtype=np.float64, order="C")
    if centers.shape != shape:
        raise ValueError(f"{name} has shape {centers.shape}, but the model and X call for {shape}.")
    if not np.abs(centers).max() <= 2 * LARGEST_VALUE:
        raise ValueError(f"{name} must hold finite values no larger than {LARGEST_VALUE:.0e}.")
    return centers


def _is_ready(X: Any) -> bool:
    is_table = type(X) is np.ndarray and X.ndim == 2 and X.size > 0
    return is_table and X.dtype in (np.float64, np.float32) and X.flags.c_contiguous


def _converted(estimator: Any, X: Any, is_fit: bool) -> np.ndarray:
    if np.ma.isMaskedArray(X) and X.mask.any():
        X = np.ma.filled(X.astype(np.float64), np.nan)
    options = {"dtype": [np.float64, np.float32], "order": "C", "ensure_all_finite": False}
    try:
        table = validate_data(estimator, X, reset=is_fit, **options)
    except (TypeError, ValueError) as error:
        schema = nw.from_native(X).schema if nw.dependencies.is_into_dataframe(X) else {}
        for name, kind in schema.items():
            if not kind.is_numeric() and kind not in (nw.Boolean, nw.Object):
                advice = "Convert it to numbers, or leave it out."
                what = "is not numeric" if kind == nw.Unknown else f"is of type {kind}"
                raise ValueError(f"Column {name!r} {what}. {advice}") from error
        raise
    if is_fit and abs(table[0]).max() > _LARGEST_EXACT_INTEGER:
        _check_integers(np.asarray(X), table)
    return table


def _check_integers(given: np.ndarray, table: np.ndarray) -> None:
    """Refuse whole numbers so large, for their spread, that float64 blurs them."""
    if given.dtype.kind in "iu":
        spreads = given.max(axis=0).astype(object) - given.min(axis=0).astype(object)
        is_blurred = (spreads > 0) & (spreads < 1e6 * np.spacing(abs(table[0])))
        if is_blurred.any():
            raise ValueError(
                f"X is out of range: column {is_blurred.argmax()} holds whole numbers too large "
                "for float64 to tell apart. Subtract the column's minimum first."
            )


def _dense(X: Any) -> np.ndarray:
    size = 8 * X.shape[0] * X.shape[-1]
    if size > _MOST_DENSE_BYTES:
        raise ValueError(
            f"X is sparse, and the dense copy that is needed would take {size / 2**30:.0f} GB. "
            "Reduce its columns first, with TruncatedSVD for example, or pass X.toarray()."
        )
    return X.toarray()


def _name_bad_cell(part: Blocks, names: np.ndarray | None) -> str:
    table = part.table
    limit = min(LARGEST_VALUE, float(np.finfo(table.dtype).max))
    is_bad = ~(np.abs(table) <= limit)
    row, column = map(int, np.unravel_index(is_bad.argmax(), table.shape))
    value = table[row, column]
    # Where a Dask array's chunk sizes are unknown, so is the row's number.
    where = "some row" if np.isnan(part.first_row) else f"row {part.first_row + row}"
    place = f"{where}, column {column if names is None else names[column]!r} (counting from 0)"
    if np.isfinite(value):
        return f"X is out of range: it has {value:g} in {place}, too large to square. Rescale it."
    kind = "NaN" if np.isnan(value) else "infinity"
    return f"X contains {kind} in {place}. Fill it in or drop the row."


def check_weights(sample_weight: Any, length: int) -> np.ndarray | None:
    if sample_weight is None:
        return None
    if isinstance(sample_weight, Real):
        sample_weight = np.full(length, sample_weight)
    if is_foreign(sample_weight):
        sample_weight = to_numpy(sample_weight)
    weights = check_array(
        sample_weight, ensure_2d=False, dtype=np.float64, order="C", ensure_all_finite=False
    )
    if weights.shape != (length,):
        raise ValueError(
            f"sample_weight has shape {weights.shape}; give a weight for each of {length} rows."
        )
    check_weight_range(largest := largest_weight(weights))
    return None if largest == 1 and weights.min() == 1 else weights


def largest_weight(weights: np.ndarray, first_row: int = 0) -> float:
    if not (weights.min() >= 0 and (largest := weights.max()) < np.inf):
        row = ((weights >= 0) & (weights < np.inf)).argmin()
        raise ValueError(
            f"sample_weight has {weights[row]:g} in row {first_row + row}; weights must be finite "
            "and >= 0."
        )
    return float(largest)


def check_weight_range(largest: float) -> None:
    if not largest:
        raise ValueError(
            "Every weight in sample_weight is zero; give at least one row a non-zero weight."
        )
    if not 1 / LARGEST_WEIGHT <= largest <= LARGEST_WEIGHT:
        raise ValueError(
            f"sample_weight is out of range: its largest is {largest:g}. Divide it by its mean."
        )
