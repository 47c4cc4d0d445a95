"""Give every row its nearest center, exactly, with as little arithmetic as the bounds allow."""

import numpy as np

from cardume.kernels.cpu.bounds import (
    Bounds,
    Scratch,
    append,
    consult_groups,
    loosen,
    measure_rivals,
    renew_groups,
)
from cardume.kernels.cpu.jit import kernel, routine
from cardume.kernels.cpu.rows import Rows, squared_distance, value_at
from cardume.kernels.cpu.screen import FAR, TILE, Screen, fill_tile, rounding_error, scan_tile
from cardume.kernels.cpu.simd import bits, count_bits, first_bit, full, load, lookup, store, where
from cardume.kernels.cpu.tally import Sums, add_rows

CHUNK = 1024  # Rows that are worked on together.
_CACHED_VALUES = 8192  # Rows that moved are summed before more than this many values pile up.
_EXPANDED_FROM = 6  # Columns. With fewer, direct differences cost about the same.


@routine
def _settle(
    rows: Rows,
    centers: np.ndarray,
    precedence: np.ndarray,
    i: int,
    screened: np.ndarray,
    limit: float,
    barred: int,
) -> int:
    """Find the nearest center in float64, among those screened no higher than `limit`.

    The first in `precedence` wins a tie. A row with no finite distance gets -1, so predicting needs
    no pass to check the rows first.
    """
    nearest, least = -1, np.inf
    for center in precedence:
        if center != barred and not (limit < screened[center] and limit < FAR):
            # Plain arithmetic in plain order, so that even ties in the last bit fall as expected.
            square = 0.0
            for j in range(rows.single.shape[1]):
                offset = value_at(rows, i, j) - centers[center, j]
                square += offset * offset
            if square < least:
                nearest, least = center, square
    return nearest


@kernel
def assign(
    rows: Rows,
    screen: Screen,
    bounds: Bounds,
    scratch: Scratch,
    centers: np.ndarray,
    precedence: np.ndarray,
    sums: Sums,
    errors: np.ndarray,
    barred: np.ndarray,
    start: int,
    stop: int,
    is_fresh: bool,
) -> int:
    """Label a range of rows that starts on a tile, and count those that changed cluster.

    The bounds, `sums` and `errors` (squared distances) are each kept up unless they are empty.
    A fresh run may name in `barred` a center that each row must pass over.
    """
    picks, lanes, moves, labels = scratch.picks, scratch.lanes, scratch.moves, bounds.labels
    width, has_groups = rows.single.shape[1], bounds.by_group.shape[1] > 0
    nearest = scratch.rivals
    moved = waiting = 0
    for first in range(start, stop, CHUNK):
        last = min(first + CHUNK, stop)
        count = last - first
        if is_fresh:
            for at in range(0, count, 8):
                append(picks, at, first + at, 255)
        else:
            count = loosen(bounds, screen.drift, first, last, picks)
            if has_groups:
                count = consult_groups(bounds, screen, picks, count)
                count = measure_rivals(rows, bounds, screen, scratch, count)
        store(picks, count, full(picks, picks[max(count - 1, 0)]))

        expands = width >= _EXPANDED_FROM
        for at in range(0, count, TILE):
            lengths = fill_tile(rows, screen.origin, screen.scale, picks, at, scratch.tile)
            present = (1 << min(TILE, count - at)) - 1
            while True:
                seeming, upper, lower, blur = scan_tile(
                    screen,
                    width,
                    scratch.tile,
                    lengths,
                    expands,
                    barred[first + at :],
                    scratch.squares,
                )
                unsure = ~bits(upper < lower) & present
                if not expands or count_bits(unsure) < TILE // 2:
                    break
                expands = False  # These rows lie too far out for products to tell centers apart.
            store(nearest, 0, seeming)
            if unsure:
                reach = (upper + rounding_error(lengths)) / (1 - screen.slack)
                store(lanes, (0, 0), (reach * reach + blur * 2) * (1 + screen.slack))
            while unsure:
                lane = first_bit(unsure)
                i, screened = picks[at + lane], scratch.squares[:, lane]
                limit, passed = lanes[0, lane], barred[i] if barred.shape[0] else -1
                nearest[lane] = _settle(rows, centers, precedence, i, screened, limit, passed)
                unsure &= unsure - 1

            is_sure = upper < lower
            upper = where(is_sure, upper, full(lanes, np.inf))
            lower = where(is_sure, lower, full(lanes, 0))
            if is_fresh:
                store(labels, first + at, load(nearest, 0))
                if bounds.upper.shape[0]:
                    store(bounds.upper, first + at, upper)
                    store(bounds.lower, first + at, lower)
                    store(moves, (0, waiting), load(picks, at))
                    store(moves, (1, waiting), load(nearest, 0))
                    waiting += count_bits(present)
                for lane in range(count_bits(present) if errors.shape[0] else 0):
                    i = first + at + lane
                    errors[i] = squared_distance(rows, i, centers, labels[i])
            else:
                store(lanes, (0, 0), upper)
                store(lanes, (1, 0), lower)
                for lane in range(TILE):
                    i = np.uint32(picks[np.uint32(at + lane)])
                    bounds.upper[i], bounds.lower[i] = lanes[0, lane], lanes[1, lane]
                changed = ~bits(load(nearest, 0) == lookup(labels, load(picks, at))) & present
                while changed:
                    lane = first_bit(changed)
                    i = np.uint32(picks[np.uint32(at + lane)])
                    moves[0, waiting], moves[2, waiting] = i, labels[i]
                    moves[1, waiting] = labels[i] = nearest[lane]
                    changed, waiting = changed & changed - 1, waiting + 1
            if has_groups:
                renew_groups(bounds, screen, scratch, at, blur, rounding_error(lengths))
            if at + TILE >= count or waiting * width > _CACHED_VALUES:
                add_rows(rows, moves, waiting, 1 if is_fresh else 2, sums)
                moved, waiting = moved + waiting, 0
    return moved
