"""The GPU's labels, sums and seeds, against the processor's and the slow, obvious versions."""

import naive
import numpy as np
import pytest
import tables

from cardume.algorithms.seeding import PlusPlus
from cardume.blocks.arrays import to_numpy
from cardume.blocks.gpu.card import IS_INTERPRETED
from cardume.blocks.gpu.parts import GpuParts
from cardume.blocks.memory import Blocks

ROWS = 300 if IS_INTERPRETED else 30_011


def whole(X, weights=None):
    return next(GpuParts(X, weights, 1).each())


@pytest.mark.parametrize("kind", [*tables.KINDS, "grid"])
@pytest.mark.parametrize(
    ("columns", "count", "dtype"), [(1, 5, "f8"), (3, 150, "f4"), (40, 20, "f8"), (300, 9, "f4")]
)
def test_labels_equal_the_processors_even_in_ties(kind, columns, count, dtype):
    X = tables.table(kind, ROWS, columns, 0, np.dtype(dtype).type) * np.array(0.1, dtype)
    centers = X[-count:].astype("f8")
    part, local = whole(X), Blocks(X)
    labels, squares = part.errors(centers)
    expected = local.nearest(centers)
    assert np.array_equal(to_numpy(labels), expected)
    assert to_numpy(squares) == pytest.approx(naive.squares(X, centers).min(axis=1), 1e-13, 0)
    seconds = to_numpy(part.nearest(centers, barred=labels))
    assert np.array_equal(seconds, local.nearest(centers, barred=expected))


@pytest.mark.parametrize("columns", [3, 40, 300])
@pytest.mark.parametrize("gap", [1e-2, 1e-4, 1e-6, 1e-12])
def test_rows_beside_a_border_fall_on_their_own_side(columns, gap):
    rng = np.random.default_rng(0)
    centers = rng.normal(100, 1, (2, columns))
    across = centers[1] - centers[0]
    along = rng.normal(size=(ROWS, columns))
    along -= np.outer(along @ across, across) / (across @ across)
    sides = rng.choice([-1, 1], ROWS)
    X = centers.mean(axis=0) + along + np.outer(sides * gap, across)
    assert np.array_equal(to_numpy(whole(X).nearest(centers)), sides > 0)


@pytest.mark.parametrize("kind", tables.KINDS)
@pytest.mark.parametrize("is_weighted", [False, True])
def test_bounds_and_running_sums_hold_as_centers_creep_and_jump(kind, is_weighted):
    X, rng = tables.table(kind, ROWS, 3, 1, np.float32), np.random.default_rng(1)
    weights = rng.lognormal(0, 5, ROWS) * rng.integers(2, size=ROWS) if is_weighted else None
    shares = np.ones(ROWS) if weights is None else weights
    assignment, centers = GpuParts(X, weights, 1).assignment(5), X[:5].astype("f8")
    before = np.full(ROWS, -1)
    for step in range(6 if IS_INTERPRETED else 30):
        tally, squares = assignment.tally(centers), naive.squares(X, centers)
        labels = assignment.labels()
        assert np.array_equal(labels, Blocks(X).nearest(centers))
        assert tally.moved == (labels != before).sum()
        assert tally.masses == pytest.approx(np.bincount(labels, shares, 5), 1e-9, 0)
        assert tally.cost == pytest.approx(squares.min(axis=1) @ shares, 1e-8, 0)
        assert tally.scatter == pytest.approx(naive.sum_of_squares(X, labels, weights), 1e-8, 0)
        before, centers = labels, tally.means.copy()
        if step % 3 == 2:
            centers[step % 5] = X[-1]


def test_bounds_spare_most_rows_once_the_centers_settle():
    X = tables.table("blobs", ROWS, 3, 0, np.float32)
    assignment, centers = GpuParts(X, None, 1).assignment(5), X[:5].astype("f8")
    while (tally := assignment.tally(centers)).moved:
        centers = tally.means
    assert assignment._labeller.lists.counts[0] < ROWS / 4


def test_seeds_are_as_good_as_the_processors_and_have_weight():
    X = tables.table("blobs", ROWS, 3, 0, np.float32)
    weights = np.arange(ROWS) % 3.0
    pool, rngs = Blocks(X, weights), np.random.default_rng(0).spawn(8 if IS_INTERPRETED else 40)
    costs = []
    for seeding in PlusPlus(pool, 12), PlusPlus(pool, 12, GpuParts(X, None, 1).card):
        squares = [naive.squares(X, seeding(rng)) for rng in rngs]
        assert all(weights[each.argmin(axis=0)].all() for each in squares)
        costs.append(np.mean([each.min(axis=1) @ weights for each in squares]))
    assert costs[1] == pytest.approx(costs[0], rel=0.06)
