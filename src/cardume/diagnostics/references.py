"""Tables with no groups that are otherwise like a given one, and how far it beats them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
lazy from scipy.stats import rankdata

from cardume.blocks.threads import run_all
from cardume.diagnostics.curves import fine_inertia, trace
from cardume.diagnostics.specimen import principal_axes

_DRAWS = 10
_CORRECTIONS = 4

Reference = Callable[[np.ndarray, np.random.Generator], np.ndarray]


class Gap(NamedTuple):
    """For each k: the references' mean log inertia less the table's, and its standard error."""

    sizes: np.ndarray
    errors: np.ndarray


def box(table: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Uniform on the principal axes, as in Tibshirani, Walther and Hastie (2001)."""
    scores = table @ principal_axes(table, table.shape[1])
    return rng.random(scores.shape) * np.ptp(scores, axis=0)


def flat(table: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Uniform, with the table's variances along its principal axes.

    Of the usual shapes without groups, this is the one that k-means fits best.
    """
    spreads = (table @ principal_axes(table, table.shape[1])).std(axis=0)
    return _uncorrelated(rng.random((len(table), len(spreads)))) * spreads


def copula(table: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each column's own values, ranked as correlated normal ones are.

    The normal correlations are corrected until those of the ranks match the table's.
    """
    table = table[:, np.ptp(table, axis=0) > 0]
    noise = _uncorrelated(rng.normal(size=table.shape))
    ranks = rankdata(table, axis=0)
    correlations = wanted = _correlations(ranks)
    rising = np.sort(ranks, axis=0)
    for _ in range(_CORRECTIONS):
        variances, axes = np.linalg.eigh(correlations)
        normal = noise @ (axes * np.sqrt(variances.clip(0)) @ axes.T)[: noise.shape[1]]
        order = normal.argsort(axis=0)
        correlations = correlations + wanted - _correlations(_placed(rising, order))
    return _placed(np.sort(table, axis=0), order)


def smooth_copula(table: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The same, less any ripples in the columns, which a grid of groups would pass on to it."""
    drawn, ranks = copula(table, rng), np.arange(len(table))
    order, reach = (
        drawn.argsort(axis=0),
        np.minimum(ranks, ranks[::-1]).clip(max=len(table) // 5) // 2,
    )
    sums = np.pad(np.take_along_axis(drawn, order, axis=0).cumsum(axis=0), ((1, 0), (0, 0)))
    means = (sums[ranks + reach + 1] - sums[ranks - reach]) / (2 * reach + 1)[:, None]
    return _placed(means, order)


def measure_gap(
    table: np.ndarray,
    inertias: np.ndarray,
    reference: Reference,
    rng: np.random.Generator,
    threads: int,
    count: int | None = None,
) -> Gap:
    """The inertias are for 1, 2 and more clusters, or else for just `count`."""

    def draw(own: np.random.Generator, _: int) -> np.ndarray:
        drawn = np.ascontiguousarray(reference(table, own))
        if count:
            return fine_inertia(drawn, count, own)
        return trace(drawn, len(inertias), own).inertias

    floor = 1e-12 * table.var(axis=0).sum() * len(table)
    logs = np.log(np.maximum(run_all(draw, rng.spawn(_DRAWS), threads), floor))
    errors = logs.std(axis=0, ddof=1) * np.sqrt(1 + 1 / _DRAWS)
    return Gap(logs.mean(axis=0) - np.log(np.maximum(inertias, floor)), errors)


def _uncorrelated(noise: np.ndarray) -> np.ndarray:
    """Remove the chance variances and correlations, which would only blur the comparison."""
    return np.linalg.qr(noise - noise.mean(axis=0))[0] * np.sqrt(len(noise))


def _placed(values: np.ndarray, order: np.ndarray) -> np.ndarray:
    """Put each column's values in the rows that its order lists."""
    table = np.empty_like(values)
    np.put_along_axis(table, order, values, axis=0)
    return table


def _correlations(table: np.ndarray) -> np.ndarray:
    return np.atleast_2d(np.corrcoef(table, rowvar=False))
