"""Each algorithm's steps, as frames for the page to draw.

A frame has a `kind`, `spots` for its centers or units, and a `cost`. It keeps the `labels` and
`regions` of the frame before unless it brings its own.
"""

import time
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from cardume.algorithms import som
from cardume.algorithms.grid import Grid
from cardume.algorithms.lloyd import lloyd
from cardume.algorithms.restarts import solution_for
from cardume.algorithms.seeding import PlusPlus, random_rows
from cardume.blocks.assignment import Assignment
from cardume.blocks.memory import Blocks
from cardume.estimators.genetic_clustering import GeneticClustering
from cardume.evolution.budget import Budget
from cardume.evolution.centers import CenterEncoding
from cardume.evolution.labels import LabelEncoding, gene_pool
from cardume.evolution.loop import evolve
from cardume.explorer.planes import Plane
from cardume.explorer.scenes import Scene
from cardume.explorer.state import State

Frame = dict[str, Any]

MOST_MOVES = 300
MOST_SECONDS = 8.0
_BRIEF_FRAMES = 6
_EPOCHS, _LAST_RADIUS = 40, 0.4
_MEMBERS, _PATIENCE, _WORK = 12, 3, 4e9
_PAPER_PATIENCE, _PAPER_GENERATIONS, _PAPER_VALUES = 60, 3000, 4e7


def run(scene: Scene, plane: Plane, state: State) -> dict[str, Any]:
    """Give the frames, and say why they end: settled, brief, limit or time."""
    answer: dict[str, Any] = {}
    if state.method == "kmeans":
        start = _start(scene, plane, state)
        answer["start"] = start.tolist()
        frames = _kmeans(scene.with_points(state.add), plane, start)
    else:
        frames = _METHODS[state.method](scene, plane, state)
    kept, ending = [next(frames)], "limit"  # It may have to compile, so the clock starts after it.
    deadline = time.thread_time() + MOST_SECONDS
    for frame in frames:
        kept.append(frame)
        if frame.get("settled"):
            ending = "settled"
        elif state.brief and len(kept) == _BRIEF_FRAMES:
            ending = "brief"
        elif time.thread_time() > deadline:
            ending = "time"
        if ending != "limit":
            break
    return answer | {"frames": kept, "ending": ending}


def seeded(blocks: Blocks, k: int, init: str, seed: int) -> np.ndarray:
    rng = np.random.default_rng(seed)
    return random_rows(blocks, k, rng) if init == "random" else PlusPlus(blocks, k)(rng)


def tidy(cost: float) -> float:
    """Drop the digits that depend on the order of a sum."""
    return float(f"{cost:.10g}")


def _start(scene: Scene, plane: Plane, state: State) -> np.ndarray:
    blocks = scene.blocks
    if not state.centers:
        centers = seeded(blocks, state.k, state.init, state.seed)
    elif [len(each) for each in state.centers] == [blocks.width] * state.k:
        centers = np.array(state.centers)
    else:
        raise ValueError(f"centers must list {state.k} points of {blocks.width} coordinates.")
    if state.pin is None:
        return centers
    steps = lloyd(Assignment(blocks, state.k, 1), centers, MOST_MOVES)
    *_, last = islice(steps, state.pin // 2 + 1)
    centers = last.centers.copy()
    for spot in state.to:
        centers[state.center] = plane.dragged(centers[state.center], spot)
    return plane.shortened(centers)


def _kmeans(scene: Scene, plane: Plane, start: np.ndarray) -> Iterator[Frame]:
    assignment = Assignment(scene.blocks, len(start), 1)
    arrival: Frame = {"kind": "start", "cost": None}
    before = np.full(len(scene.rows), -1)
    for step in lloyd(assignment, start, MOST_MOVES):
        spots, labels = plane.spots(step.centers), assignment.labels()
        yield arrival | {"spots": spots, "regions": plane.regions(step.centers)}
        yield {
            "kind": "assign",
            "spots": spots,
            "cost": tidy(step.inertia),
            "labels": scene.packed(labels),
            "changed": int(np.count_nonzero(labels != before)),
            "empty": not step.is_full,
            "settled": bool(step.is_settled),
        }
        arrival, before = {"kind": "move", "cost": tidy(step.inertia_after_move)}, labels


def _som(scene: Scene, plane: Plane, state: State) -> Iterator[Frame]:
    blocks, grid = scene.blocks, Grid((state.side, state.side), False, False)

    def frame(epoch: int, codebook: np.ndarray) -> Frame:
        units, squares = som.winners(blocks, codebook)
        return {
            "kind": "epoch",
            "spots": plane.spots(codebook),
            "cost": tidy(blocks.weighted(squares).sum()),
            "labels": scene.packed(units),
            "radius": radii[min(epoch, _EPOCHS - 1)],
            "settled": epoch == _EPOCHS,
        }

    reach = state.side / 2, _LAST_RADIUS
    radii = som.radii(*reach, _EPOCHS).tolist()
    start = blocks.take(som.rows_by_weight(blocks, grid.size, np.random.default_rng(state.seed)))
    yield frame(0, start)
    for number, epoch in enumerate(som.batch_epochs(blocks, grid, start, reach, _EPOCHS), 1):
        yield frame(number, epoch.codebook)


def _genetic(scene: Scene, plane: Plane, state: State) -> Iterator[Frame]:
    budget, rng = Budget(_WORK, np.inf), np.random.default_rng(state.seed)
    encoding = CenterEncoding(scene.blocks, state.k, budget)
    shown, costs = None, []
    generations = evolve(encoding, encoding.spawn(_MEMBERS, rng), rng, _PATIENCE)
    for generation, population in enumerate(generations):
        best, *others = map(encoding.centers, population.genomes)
        # Another member numbers its clusters in another way; keep the colors where they were.
        order = linear_sum_assignment(cdist(best if shown is None else shown, best))[1]
        shown, labels = best[order], order.argsort()[encoding.labels(population.genomes[0])]
        costs.append(tidy(population.costs[0]))
        yield _generation(scene, plane, generation, shown, labels, population.costs) | {
            "regions": plane.regions(shown),
            "rivals": [spot for centers in others for spot in plane.spots(centers)],
            "settled": _has_stalled(costs, _PATIENCE),
        }


def _paper(scene: Scene, plane: Plane, state: State) -> Iterator[Frame]:
    blocks, rng = scene.blocks, np.random.default_rng(state.seed)
    published = GeneticClustering(state.k, kmeans_step=state.assisted)
    size, costs = published.population_size, []
    pool = gene_pool(blocks, state.k, size, round(size * published.replacement))
    most = int(np.clip(_PAPER_VALUES / scene.rows.size, 100, _PAPER_GENERATIONS))
    most, patience = (min(most, 60), 5) if state.assisted else (most, _PAPER_PATIENCE)
    encoding = LabelEncoding(pool, published.rates_for(blocks.length), None, Budget(most, np.inf))
    due = 0.0
    generations = evolve(encoding, encoding.spawn(size, rng), rng, patience)
    for generation, population in enumerate(generations):
        costs.append(tidy(population.costs[0]))
        is_settled = _has_stalled(costs, patience)
        if generation >= due or generation == most or is_settled:
            due = generation * 1.05  # Gains grow rare, so frames grow further apart.
            labels = encoding.labels(population.genomes[0])
            centers = solution_for(blocks, labels, state.k).centers
            frame = _generation(scene, plane, generation, centers, labels, population.costs)
            yield frame | {"settled": is_settled}


def _has_stalled(costs: list[float], patience: int) -> bool:
    return len(costs) > patience and costs[-1] >= costs[-1 - patience]


def _generation(
    scene: Scene, plane: Plane, at: int, centers: np.ndarray, labels: np.ndarray, costs: np.ndarray
) -> Frame:
    return {
        "kind": "generation",
        "generation": at,
        "spots": plane.spots(centers),
        "cost": tidy(costs[0]),
        "costs": [tidy(cost) for cost in costs],
        "labels": scene.packed(labels),
    }


_METHODS = {"som": _som, "genetic": _genetic, "paper": _paper}
