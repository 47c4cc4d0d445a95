"""What arithmetic alone says about the number and sizes of clusters that a user asks for."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cardume.algorithms.limits import Limits
from cardume.algorithms.restarts import Solution
from cardume.estimators.located import ids_of
from cardume.estimators.validation import check_amount, check_share
from cardume.evolution.allotments import LimitedSearch
from cardume.geo.ids import frame_order

_NAMED = 5

SizeLimits = tuple[np.ndarray, Limits] | None  # The rows' sizes, and the limits on their sums.


def check_sizes(size: ArrayLike | None, X: Any, length: int) -> np.ndarray:
    if size is None:
        return np.ones(length)
    try:
        sizes = np.array(size, dtype=np.float64)
    except TypeError, ValueError:
        raise ValueError("size must hold a number for each row, such as its population.") from None
    if sizes.shape != (length,):
        raise ValueError(f"size has shape {sizes.shape}; give a number for each of {length} rows.")
    if (order := frame_order(size, ids_of(X))) is not None:
        sizes = sizes[order]
    if len(bad := np.flatnonzero(~((sizes >= 0) & (sizes < 1e200)))):
        raise ValueError(
            f"size has {sizes[bad[0]]:g} in row {bad[0]}; sizes must be finite and >= 0."
        )
    return sizes


def check_limits(min_size: Any, max_size: Any, balance: Any, mean: float | None) -> Limits:
    """Combine the three settings. `mean` is a cluster's mean size, if their number is known."""
    floor, ceiling = Limits()
    if min_size is not None:
        floor = check_amount("min_size", min_size, may_be_zero=True)
    if max_size is not None:
        ceiling = check_amount("max_size", max_size, may_be_zero=False)
    if floor > ceiling:
        raise ValueError(
            f"min_size ({spell(floor)}) is above max_size ({spell(ceiling)}). Swap them."
        )
    if balance is None:
        return Limits(floor, ceiling)
    if mean is None:
        raise ValueError("balance needs n_clusters. Give that, or use min_size and max_size.")
    slack = check_share("balance", balance) * mean
    return Limits(max(floor, mean - slack), min(ceiling, mean + slack))


def possible_counts(
    count: int | None, sizes: np.ndarray, limits: Limits, pieces: np.ndarray, noun: str
) -> range:
    """Give `count`, or without one each number of clusters that is not ruled out, or an error.

    No cluster may span two of the `pieces`, which are numbered from 0.
    """
    floor, ceiling = limits = limits.for_sums_of(sizes)
    totals, rows = np.bincount(pieces, sizes), np.bincount(pieces)
    total, wanted = totals.sum(), count or 1
    if wanted * floor > total:
        raise ValueError(
            f"{_several(wanted, noun)} of at least {spell(floor)} would need a total size of "
            f"{spell(wanted * floor)}, but the total is {spell(total)}. "
            f"Loosen the limits{', or ask for fewer' * (wanted > 1)}."
        )
    if count and count * ceiling < total:
        raise ValueError(
            f"{_several(count, noun)} of at most {spell(ceiling)} would hold a total size of "
            f"{spell(count * ceiling)}, but the total is {spell(total)}. "
            "Loosen the limits, or ask for more."
        )
    if sizes.max() > ceiling:
        raise ValueError(
            f"The size in row {sizes.argmax()} alone is {spell(sizes.max())}, and a {noun} may "
            f"hold at most {spell(ceiling)}. Loosen the limits, or ask for fewer."
        )
    if count and len(rows) > count:
        raise ValueError(
            f"The map has {len(rows):,} separate pieces, which need n_clusters of {len(rows):,} or "
            f"more, not {count}: {_named(pieces, np.argsort(-rows, kind='stable'))}. {_LINK}"
        )
    fewest, most = limits.capacities(sizes, pieces)
    if len(misfits := np.flatnonzero(most < fewest)):
        which = f"The islands ({_named(pieces, misfits)})" if len(rows) > 1 else "The rows"
        raise ValueError(
            f"{which} have a size of {', '.join(map(spell, totals[misfits[:_NAMED]]))}, which no "
            f"{noun}s {describe(limits)} add up to. Loosen the limits."
            + f" {_LINK}"
            * (len(rows) > 1)
        )
    counts = range(int(fewest.sum()), int(most.sum()) + 1)
    if count is None:
        return counts
    if count not in counts:
        cause = "no region may span two pieces" if len(rows) > 1 else "a row cannot be split"
        raise ValueError(
            f"Since {cause}, there can be only {counts[0]:,} to {counts[-1]:,} {noun}s "
            f"{describe(limits)}, not {count:,}. Change n_clusters, or loosen the limits."
        )
    return range(count, count + 1)


def check_met(
    labels: np.ndarray, sizes: np.ndarray, limits: Limits, count: int, noun: str, hint: str = ""
) -> np.ndarray:
    """Give the clusters' sizes, or an error if the search could not bring them within limits."""
    totals = np.bincount(labels, sizes, count)
    if not limits.are_met(labels, sizes, count):
        raise ValueError(
            f"The search found no {_several(count, noun)} {describe(limits.for_sums_of(sizes))}; "
            f"at best their sizes ran from {spell(totals.min())} to {spell(totals.max())}. "
            "There may be none. Loosen the limits, try another n_clusters, or search for longer."
            + hint
        )
    return totals


def check_demand(estimator: Any, X: Any, size: Any, length: int, count: int) -> SizeLimits:
    """Give the rows' sizes and the limits of an estimator that heeds no neighbors, if any."""
    settings = estimator.min_size, estimator.max_size, estimator.balance
    if size is None and all(setting is None for setting in settings):
        return None
    sizes = check_sizes(size, X, length)
    limits = check_limits(*settings, sizes.sum() / count)
    possible_counts(count, sizes, limits, np.zeros(length, np.intp), "cluster")
    return sizes, limits


def meets(solution: Solution, demand: SizeLimits) -> bool:
    return demand is None or demand[1].are_met(solution.labels, demand[0], len(solution.centers))


def held_to(
    demand: SizeLimits, blocks: Any, free: Solution, search: Callable[[LimitedSearch], Solution]
) -> tuple[Solution, np.ndarray | None]:
    """Give a solution and its clusters' sizes. That is `free` itself, unless it breaks a limit."""
    if demand is None:
        return free, None
    solution = free if meets(free, demand) else search(LimitedSearch(blocks, *demand, free))
    return solution, check_met(solution.labels, *demand, len(free.centers), "cluster")


def describe(limits: Limits) -> str:
    if limits.ceiling == np.inf:
        return f"of at least {spell(limits.floor)}"
    return f"of {spell(limits.floor)} to {spell(limits.ceiling)}"


def spell(size: float) -> str:
    return f"{size:,.0f}" if size == round(size) and size < 1e15 else f"{size:,.7g}"


_LINK = "To link pieces to their nearest neighbors, give shapes or coordinates with islands='link'."


def _several(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count > 1)}"


def _named(pieces: np.ndarray, chosen: np.ndarray) -> str:
    names = []
    for piece in chosen[:_NAMED]:
        first, *others = np.flatnonzero(pieces == piece)
        names.append(f"row {first}" + (f" with {len(others):,} more" if others else " alone"))
    return "; ".join(names) + (f"; and {len(chosen) - _NAMED:,} others" * (len(chosen) > _NAMED))
