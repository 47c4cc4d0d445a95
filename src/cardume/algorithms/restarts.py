"""Running a local method from many starts, and keeping the best end."""

import threading
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from typing import NamedTuple

import numpy as np

from cardume.algorithms.lloyd import Step, lloyd
from cardume.blocks.assignment import Assignment, bytes_of_bounds
from cardume.blocks.layout import MEGABYTE, Layout
from cardume.blocks.memory import Blocks
from cardume.blocks.parts import AnyAssignment, Anywhere, assignment_for
from cardume.blocks.threads import run_all

Progress = Callable[[float, float], None]  # Hears the share of the work done and the best inertia.

_WORTH_A_THREAD = 2e5  # Cycles a pass. Below this, threads would only queue for the interpreter.


class Solution(NamedTuple):
    """Centers, with the labels and inertia that belong to exactly those centers."""

    centers: np.ndarray
    labels: np.ndarray
    inertia: float
    history: np.ndarray = np.empty(0)
    steps: int = 0
    is_settled: bool = True
    masses: np.ndarray = np.empty(0)
    is_interrupted: bool = False


def conclude(
    assignment: AnyAssignment, steps: Sequence[tuple[float, float]], last: Step
) -> Solution:
    """Sum up a run from each step's two inertias, while `assignment` still holds the last one."""
    history = np.array(steps).ravel()[:-1]
    return Solution(
        last.centers,
        assignment.labels(),
        last.inertia,
        history,
        len(steps),
        last.is_settled,
        last.masses,
    )


def solution_at(blocks: Anywhere, centers: np.ndarray) -> Solution:
    """Label the rows for centers that are not to be moved."""
    assignment = assignment_for(blocks, len(centers))
    *_, last = lloyd(assignment, centers, 0)
    return conclude(assignment, [last[1:3]], last)


def solution_for(blocks: Blocks, labels: np.ndarray, count: int) -> Solution:
    """Find the means of labels that are not to be changed. An empty cluster copies a full one's."""
    anchors = np.zeros(count, np.intp)
    anchors[labels] = np.arange(len(labels))
    tally = Assignment(blocks, count, blocks.threads).tally_of(labels, blocks.take(anchors))
    tally.means[tally.masses <= 0] = tally.means[np.argmax(tally.masses > 0)]
    return Solution(tally.means, labels, tally.scatter, masses=tally.masses)


def _threads_across_runs(blocks: Blocks, layout: Layout, count: int, runs: int) -> int:
    """Say how many runs go side by side. Large tables take turns and share their blocks instead."""
    threads = min(blocks.threads, runs)
    if layout.cycles < _WORTH_A_THREAD or layout.blocks >= 4 * blocks.threads:
        return 1
    room = 40 * MEGABYTE + blocks.table.nbytes // 4
    threads = min(threads, room // (bytes_of_bounds(blocks.table, count) + 40 * blocks.length))
    return threads if threads >= min(layout.blocks, blocks.threads) else 1


def _threads_across_starts(blocks: Blocks, layout: Layout, count: int) -> int:
    """Say how many starts are made at once for runs that take turns. Seeding is mostly serial."""
    if layout.cycles < _WORTH_A_THREAD:
        return 1
    pool = 8 * (blocks.width + 16) * min(blocks.length, 64 * count)
    room = 48 * MEGABYTE + blocks.table.nbytes // 2 + 24 * blocks.length
    return max(min(blocks.threads, room // (24 * blocks.length + pool)), 1)


def best_of(
    blocks: Anywhere,
    count: int,
    start: Callable[[np.random.Generator], np.ndarray],
    descend: Callable[..., Iterator[Step]],
    rngs: Sequence[np.random.Generator],
    stop: np.ndarray,
    progress: Progress,
) -> Solution:
    """Run once for each generator; the earliest run wins a tie. Ctrl-C keeps the best so far."""
    threads, seeders, is_small, starts = 1, 1, False, list[np.ndarray]()
    if isinstance(blocks, Blocks):
        layout = Layout(blocks.table, count)
        threads = _threads_across_runs(blocks, layout, count, len(rngs))
        seeders, is_small = _threads_across_starts(blocks, layout, count), layout.blocks == 1
        if threads > 1:
            blocks = copy(blocks)
            blocks.threads = 1
    spare: dict[int, AnyAssignment] = {}
    best: tuple[float, int, Solution] | None = None
    latest: Step | None = None
    finished, lock = 0, threading.Lock()

    def run(number: int, thread: int) -> None:
        nonlocal best, latest, finished
        if threads > 1 or seeders == 1:
            centers = start(rngs[number])
        else:
            if not starts:
                starts.extend(run_all(lambda rng, _: start(rng), rngs[number:][:seeders], seeders))
            centers = starts.pop(0)
        assignment = spare.get(thread) or assignment_for(blocks, count)
        if is_small:  # A large one would hold its memory through the next seeding.
            spare[thread] = assignment
        inertias = []
        for step in descend(assignment, centers):
            inertias.append(step[1:3])
            latest = step
            if stop[0]:
                return
            if thread == 0:
                share = (finished + len(inertias) / (len(inertias) + 30)) / len(rngs)
                progress(share, min(best[0], step.inertia) if best else step.inertia)
        with lock:
            finished += 1
            if best is None or (step.inertia, number) < best[:2]:
                best = step.inertia, number, conclude(assignment, inertias, step)

    try:
        run_all(run, range(len(rngs)), threads, stop)
    except KeyboardInterrupt:
        if latest is None:
            raise
        return (best[2] if best else solution_at(blocks, latest.centers))._replace(
            is_interrupted=True
        )
    assert best is not None
    return best[2]
