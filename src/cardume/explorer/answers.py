"""The questions that the page may ask, each answered from its state alone."""

import threading
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

from cardume.charts.palette import COLORS
from cardume.explorer import reviews, runs
from cardume.explorer.maps import outline_map
from cardume.explorer.planes import Plane, plane_of
from cardume.explorer.scenes import Scene, from_table, generated
from cardume.explorer.state import MOST_ADDED, State
from cardume.io.text import shorten
lazy from cardume.workflow.prepare.rows import Prepared

Answer = dict[str, Any]


class Answers:
    def __init__(self, table: Prepared | None = None) -> None:
        self._own = from_table(table) if table else None
        self._map = outline_map(self._own) if self._own else None
        self._one_review = threading.Lock()  # More at once would crowd out the steps.
        self._warming, self._cold = threading.Lock(), ["kmeans", "genetic", "som", "paper"]
        self._reviewed = lru_cache(64)(self._review)
        self.questions: dict[str, Callable[[State], Answer]] = {
            "setup": self.setup,
            "scene": self.scene,
            "run": self.run,
            "verdict": lambda state: self._reviewed(reviews.verdict, _data_of(state)),
            "elbow": partial(self._reviewed_for_k, reviews.elbow),
            "race": partial(self._reviewed_for_k, reviews.race),
        }

    def setup(self, _: State) -> Answer:
        own, file = self._own, None
        if own and own.table:
            source, drawn = own.table.source, own.table.kept[own.drawn].tolist()
            file = {
                "name": source.name,
                "rows": [shorten(source.label_row(row), 60) for row in drawn],
                "columns": [each.title for each in own.columns],
                "mostK": own.most_k,
                "remarks": own.remarks,
                "map": self._map,
            }
        return {"colors": COLORS, "mostAdded": MOST_ADDED, "file": file}

    def scene(self, state: State) -> Answer:
        scene, plane = self._scene(state), self._plane(state)
        return {
            "points": plane.listed(plane.xy),
            "axes": [each._asdict() for each in plane.axes],
            "hasRegions": plane.has_regions,
            "mostK": scene.most_k,
            "notes": scene.notes,
        }

    def run(self, state: State) -> Answer:
        if state.method != "kmeans":  # It is ready long before the rest.
            self.warm_up()
        return runs.run(self._checked(state), self._plane(state), state)

    def warm_up(self) -> None:
        """Compile or load the kernels, so that no time limit is spent on that."""
        with self._warming:
            while self._cold:
                state = State(method=self._cold.pop(0), init="plusplus", points=100)
                runs.run(self._scene(state), self._plane(state), state)

    def _scene(self, state: State) -> Scene:
        if state.data != "file":
            return generated(state.data, state.points)
        if self._own is None:
            raise ValueError("No table is open. Start again with: cardume explore FILE")
        return self._own

    def _plane(self, state: State) -> Plane:
        return plane_of(self._scene(state), state.x, state.y)

    def _checked(self, state: State) -> Scene:
        scene = self._scene(state)
        if state.k > scene.most_k:
            raise ValueError(f"k is {state.k}, but only {scene.most_k} rows differ. Lower it.")
        return scene.with_points(state.added)

    def _reviewed_for_k(self, review: Callable[..., Answer], state: State) -> Answer:
        return self._reviewed(review, replace(_data_of(state), k=state.k))

    def _review(self, review: Callable[..., Answer], state: State) -> Answer:
        self.warm_up()
        with self._one_review:
            return review(self._checked(state), state)


def _data_of(state: State) -> State:
    return State(state.data, state.points, state.added, k=1)
