"""Slower questions about the data in view: the verdict, the elbow and the race."""

import time
from typing import Any

import numpy as np

from cardume.algorithms.lloyd import lloyd
from cardume.algorithms.restarts import solution_for
from cardume.blocks.assignment import Assignment
from cardume.blocks.memory import Blocks
from cardume.diagnostics.choice import WARNINGS, choose_k
from cardume.evolution.optimum import find_optimum
from cardume.explorer.runs import MOST_MOVES, MOST_SECONDS, seeded, tidy
from cardume.explorer.scenes import Scene
from cardume.explorer.state import State
from cardume.workflow.judge.choosing import USUAL_K_MAX, diagnose
from cardume.workflow.options.groups import RunOptions

_ROUNDS, _STARTS_PER_ROUND = 10, 10


def verdict(scene: Scene, _: State) -> dict[str, Any]:
    if scene.table:
        choice, caveat = diagnose(scene.table, None, None, RunOptions(jobs=1))[:2]
    else:
        choice, caveat = choose_k(scene.rows, n_jobs=1), None
    if choice is None:
        return {"verdict": "untested", "warnings": [], "texts": [caveat]}
    texts = [choice.finding, *(WARNINGS[each] for each in choice.warnings), choice.advice]
    answer: dict[str, Any] = {
        "verdict": choice.verdict,
        "warnings": choice.warnings,
        "k": int(choice.k),
        "texts": texts + [caveat] * bool(caveat),
    }
    if (labels := choice.labels) is not None:
        answer["labels"] = scene.packed(labels)
        if labels.min() >= 0:
            count = int(labels.max()) + 1
            answer["cost"] = tidy(solution_for(scene.blocks, labels, count).inertia)
    return answer


def elbow(scene: Scene, state: State) -> dict[str, Any]:
    """The least inertia found for each k from 1, as far as time allows."""
    costs: list[float] = []
    deadline = time.thread_time() + MOST_SECONDS
    last = scene.most_k if state.k > USUAL_K_MAX else min(USUAL_K_MAX, scene.most_k)
    while len(costs) < last and time.thread_time() < deadline:
        costs.append(_searched(scene.blocks, len(costs) + 1, 0))
    return {"costs": costs}


def race(scene: Scene, state: State) -> dict[str, Any]:
    """Each lane's final inertias, by seed from 0, and the processor time of one run."""
    lanes = {"random": _STARTS_PER_ROUND, "plusplus": _STARTS_PER_ROUND, "genetic": 1}
    costs: dict[str, list[float]] = {name: [] for name in lanes}
    seconds: dict[str, list[float]] = {name: [] for name in lanes}
    deadline = time.thread_time() + MOST_SECONDS
    for _ in range(_ROUNDS):
        for name, count in lanes.items():
            for _ in range(count):
                began = time.thread_time()
                costs[name].append(_final_cost(scene.blocks, state.k, name, len(costs[name])))
                seconds[name].append(time.thread_time() - began)
                if time.thread_time() > deadline:
                    break
        if time.thread_time() > deadline:
            break
    return {name: {"costs": costs[name], "seconds": np.median(seconds[name])} for name in lanes}


def _final_cost(blocks: Blocks, k: int, lane: str, seed: int) -> float:
    if lane == "genetic":
        return _searched(blocks, k, seed)
    *_, last = lloyd(Assignment(blocks, k, 1), seeded(blocks, k, lane, seed), MOST_MOVES)
    return tidy(last.inertia)


def _searched(blocks: Blocks, k: int, seed: int) -> float:
    rng = np.random.default_rng(seed)
    return tidy(find_optimum(blocks, k, "fast", np.inf, rng, lambda *_: None)[0].inertia)
