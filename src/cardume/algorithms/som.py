"""Training a self-organizing map (Kohonen 1982), and measuring how well it fits.

With a `window`, the table's last columns are coordinates and the map is a GeoSOM.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from cardume.algorithms import blending, geosom
from cardume.algorithms.grid import Grid
from cardume.algorithms.online import from_tiles, to_tiles
from cardume.algorithms.seeding import strata
from cardume.blocks.arrays import beside, masses_of
from cardume.blocks.assignment import Assignment
from cardume.blocks.memory import Blocks
from cardume.blocks.parts import Anywhere, assignment_for
from cardume.kernels.cpu.online import Window, train_map

_AXES_SAMPLE = 2000
_STAGES = 100  # The online rule's rate and radius fall in at least this many stages,
_PRODUCTS_PER_STAGE = 5e8  # each short enough for Ctrl-C to be heard.
_SHRINKING = 3.0  # The radius falls by e to this power, less what takes it to its end.
_FAINT = 1e-8  # Columns with this share of the variance follow a plane without tilting it.
_OUT_OF_REACH = 1e-200  # A unit with less than this share of the weight around it stays put.


class Epoch(NamedTuple):
    codebook: np.ndarray
    inertia: float  # About the nearest units, as the epoch found them.
    share_done: float


class Quality(NamedTuple):
    units: Any  # Of each row, if they are in memory.
    hits: np.ndarray
    inertia: float
    quantization_error: float
    topographic_error: float


def principal_plane(blocks: Blocks, grid: Grid, rng: np.random.Generator) -> np.ndarray:
    """Spread the units over the first two principal axes, the longer side on the first."""
    sample = blocks.take(rows_by_weight(blocks, min(_AXES_SAMPLE, 20 * blocks.length), rng))
    mean = sample[0] + (sample - sample[0]).mean(axis=0)
    sample -= mean
    unit = np.abs(sample).max() or 1.0
    sample /= unit
    axes = np.random.default_rng(0).normal(size=(blocks.width, 6))
    for _ in range(8):  # Subspace iteration: a full decomposition of a wide table would be slow.
        axes = np.linalg.qr(sample.T @ (sample @ axes))[0]
    _, lengths, turn = np.linalg.svd(sample @ axes, full_matrices=False)
    axes = turn @ axes.T
    axes *= lengths[:, None] * (unit / np.sqrt(len(sample)))
    sides = (grid.rows, grid.places) if grid.shape[0] >= grid.shape[1] else (grid.places, grid.rows)
    codebook = np.tile(mean, (grid.size, 1))
    for side, axis in zip(sides, axes, strict=False):
        codebook += np.outer((side - side.mean()) / (side.std() or 1), axis)
    return codebook


def located_plane(
    blocks: Blocks, points: np.ndarray, grid: Grid, steps: int, rng: np.random.Generator
) -> np.ndarray:
    """Lay a GeoSOM over the ground, or the more along the attributes the more its window spans."""
    geography = np.clip(1 - steps / max(max(grid.shape) - 1, 1), _FAINT, 1 - _FAINT)
    blend = blending.blend_for(blocks, points, geography)
    plane = principal_plane(blending.joined(blocks, points, blend), grid, rng)
    return plane / np.repeat(blend, [blocks.width, points.shape[1]])


def rows_by_weight(blocks: Blocks, count: int, rng: np.random.Generator) -> np.ndarray:
    """List `count` rows in random order, each as near as can be to its weight's share of them."""
    return rng.permutation(strata(blocks.weighted(np.ones(blocks.length)), count, rng))


def radii(first: float, last: float, count: int) -> np.ndarray:
    """Shrink quickly at first, so that most of the training goes to the detail."""
    left = np.expm1(_SHRINKING * np.linspace(0, 1, count)[::-1]) / np.expm1(_SHRINKING)
    return last + (first - last) * left


def batch_epochs(
    blocks: Anywhere,
    grid: Grid,
    codebook: np.ndarray,
    radius: tuple[float, float],
    epochs: int,
    window: Window | None = None,
) -> Iterator[Epoch]:
    """Move every unit to the mean of its own and its neighbors' rows. At radius 0 this is Lloyd."""
    assignment, origin = assignment_for(blocks, grid.size, radius[0] > 0), codebook[0].copy()
    for done, reach in enumerate(radii(*radius, epochs), 1):
        if window and isinstance(assignment, Assignment):
            units, squares = geosom.winners(assignment.blocks, codebook, window)
            cost = float(assignment.blocks.weighted(squares).sum())
            tally = assignment.tally_of(units, codebook)._replace(cost=cost)
        else:
            tally = assignment.tally(codebook)
        codebook = tally.means
        if reach:
            shares = (tally.masses / tally.masses.sum())[:, None]
            smoothed = grid.smooth(np.hstack([shares, shares * (codebook - origin)]), reach)
            near = smoothed[:, 0] > _OUT_OF_REACH
            codebook[near] = origin + smoothed[near, 1:] / smoothed[near, :1]
        yield Epoch(codebook, tally.cost, done / epochs)


def online_stages(
    blocks: Blocks,
    grid: Grid,
    codebook: np.ndarray,
    radius: tuple[float, float],
    rate: float,
    steps: int,
    rng: np.random.Generator,
    window: Window | None = None,
) -> Iterator[Epoch]:
    """Pull the nearest unit and its neighbors towards one row at a time, ever more gently."""
    stages = min(max(_STAGES, int(steps * codebook.size / _PRODUCTS_PER_STAGE)), steps)
    tiles, row = to_tiles(codebook), np.empty(blocks.width)
    weight = blocks.length if blocks.weights is None else blocks.weights.sum()
    waiting, window = np.empty(0, np.int64), window or grid.window(0, axes=0)
    for stage, reach in enumerate(radii(*radius, stages)):
        size = steps * (stage + 1) // stages - steps * stage // stages
        if len(waiting) < size:
            waiting = rows_by_weight(blocks, max(size, min(blocks.length, steps)), rng)
        order, waiting = waiting[:size], waiting[size:]
        gentle = rate * (1 - stage / stages) ** 2
        error = train_map(blocks.rows, order, tiles, grid.neighborhood(reach), window, gentle, row)
        yield Epoch(from_tiles(tiles, codebook.shape), error * weight / size, (stage + 1) / stages)


def winners(
    blocks: Blocks, codebook: np.ndarray, window: Window | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Find each row's unit, and the squared distance to it in the attributes."""
    return geosom.winners(blocks, codebook, window) if window else blocks.errors(codebook)


def place(
    blocks: Blocks, codebook: np.ndarray, window: Window | None, labels: np.ndarray
) -> np.ndarray:
    """Give each row the label of its unit."""
    units = winners(blocks, codebook, window)[0] if window else blocks.nearest(codebook)
    return beside(units, labels)[units]


def quality(
    blocks: Anywhere, grid: Grid, codebook: np.ndarray, window: Window | None = None
) -> Quality:
    """Find the mean distance to a row's unit, and how often the next unit is not its neighbor."""
    units, *sums = zip(
        *blocks.map(_measure, grid, codebook, window, isinstance(blocks, Blocks)), strict=True
    )
    hits, inertia, distance, torn = (np.sum(each, axis=0) for each in sums)
    return Quality(
        units[0], hits, float(inertia), float(distance / hits.sum()), float(torn / hits.sum())
    )


def _measure(
    part: Blocks, grid: Grid, codebook: np.ndarray, window: Window | None, with_units: bool
) -> tuple[Any, ...]:
    units, squares = winners(part, codebook, window)
    is_torn = 0 * squares
    if grid.size > 1:
        if window:
            seconds = geosom.runners_up(part, codebook, window, units)
        else:
            seconds = part.nearest(codebook, barred=units)
        is_torn[:] = ~grid.are_adjacent(units, seconds)
    sums = (float(part.weighted(each).sum()) for each in (squares, squares**0.5, is_torn))
    return units if with_units else None, masses_of(units, part.weights, grid.size), *sums


def u_matrix(grid: Grid, codebook: np.ndarray) -> np.ndarray:
    """Average each unit's distances to its neighbors."""
    units, others = grid.adjacent_pairs()
    distances = np.linalg.norm(codebook[units] - codebook[others], axis=1)
    neighbors = np.bincount(units, minlength=grid.size).clip(1)
    return (np.bincount(units, distances, grid.size) / neighbors).reshape(grid.shape)
