"""The best cuts of sorted values when each run costs its sum of squares plus a fixed price.

Sums are kept as pairs of floats, good to about 30 digits, because a run's sum of squares is a small
difference of large totals.
"""

import numpy as np

from cardume.kernels.cpu.jit import inline, kernel
from cardume.kernels.cpu.simd import product_error


@inline
def _add(high: float, low: float, other: float, other_low: float) -> tuple[float, float]:
    rounded = high + other
    part = rounded - high
    rest = (high - (rounded - part)) + (other - part) + (low + other_low)
    result = rounded + rest
    return result, rest - (result - rounded)


@kernel
def running_sums(values: np.ndarray, weights: np.ndarray, origin: float, sums: np.ndarray) -> None:
    """Fill `sums[i]` with three pairs: the weight, sum and sum of squares of the first i values."""
    for i in range(values.shape[0]):
        weight = weights[i]
        value, value_low = _add(values[i], 0.0, -origin, 0.0)
        first, first_low = weight * value, product_error(weight, value) + weight * value_low
        second_low = product_error(first, value) + first_low * value + first * value_low
        sums[i + 1, 0], sums[i + 1, 1] = _add(sums[i, 0], sums[i, 1], weight, 0.0)
        sums[i + 1, 2], sums[i + 1, 3] = _add(sums[i, 2], sums[i, 3], first, first_low)
        sums[i + 1, 4], sums[i + 1, 5] = _add(sums[i, 4], sums[i, 5], first * value, second_low)


@inline
def _scatter(sums: np.ndarray, start: int, stop: int) -> float:
    a, b = np.uint64(start), np.uint64(stop)
    mass, mass_low = _add(sums[b, 0], sums[b, 1], -sums[a, 0], -sums[a, 1])
    first, first_low = _add(sums[b, 2], sums[b, 3], -sums[a, 2], -sums[a, 3])
    second, second_low = _add(sums[b, 4], sums[b, 5], -sums[a, 4], -sums[a, 5])
    rest = product_error(second, mass) + second * mass_low + second_low * mass
    rest -= product_error(first, first) + 2 * first * first_low
    return (second * mass - first * first + rest) / mass if mass > 0 else 0.0


@inline
def _wins(sums: np.ndarray, best: np.ndarray, later: int, earlier: int, stop: int) -> bool:
    return best[later] + _scatter(sums, later, stop) < best[earlier] + _scatter(sums, earlier, stop)


@kernel
def cheapest_cuts(
    sums: np.ndarray, price: float, best: np.ndarray, links: np.ndarray
) -> tuple[int, float]:
    """Write the runs' bounds to `links[1]`, last first. Returns the runs' count and sum of squares.

    Once a later start beats an earlier one for some end, it does for all ends beyond. So a queue
    holds the starts still in play, each with the end from which it leads (Hirschberg and Larmore
    1987).
    """
    length = sums.shape[0] - 1
    previous, starts, leads_from = links[0], links[1], links[2]
    head = tail = best[0] = starts[0] = leads_from[0] = 0
    for stop in range(1, length + 1):
        while head < tail and leads_from[head + 1] <= stop:
            head += 1
        previous[stop] = start = starts[head]
        best[stop] = best[start] + _scatter(sums, start, stop) + price
        while stop < length:
            low = max(leads_from[tail], stop + 1)
            if tail >= head and _wins(sums, best, stop, starts[tail], low):
                tail -= 1
                if tail >= head:
                    continue
                high = stop + 1
            else:
                # The crossing is usually near the last one, so stride out before bisecting.
                high, stride = length + 1, 1
                while high - low > 1:
                    probe = min(low + stride, (low + high) // 2)
                    if _wins(sums, best, stop, starts[tail], probe):
                        high = probe
                    else:
                        low, stride = probe, 2 * stride
            if high <= length:
                tail += 1
                starts[tail], leads_from[tail] = stop, high
            break
    count, cost, starts[0] = 0, 0.0, length
    while starts[count]:
        starts[count + 1] = previous[starts[count]]
        cost += _scatter(sums, starts[count + 1], starts[count])
        count += 1
    return count, cost
