"""What the engine sends, checked against plain arithmetic."""

import base64
import json

import geopandas
import numpy as np
import polars as pl
import pytest
import shapely
from scipy.spatial.distance import cdist, pdist

from cardume import datasets
from cardume.explorer import runs
from cardume.explorer.answers import Answers
from cardume.explorer.state import State

METHODS = "kmeans", "som", "genetic", "paper"


def unpacked(frame):
    return np.frombuffer(base64.b64decode(frame["labels"]), np.uint8)


def frame_of(X):
    return pl.DataFrame(X, orient="row", nan_to_null=True)


@pytest.mark.parametrize("seed", range(12))
def test_labels_regions_and_inertias_agree_with_the_centers(seed):
    name, k = ["blobs", "stretched", "uneven", "no_groups"][seed % 4], [1, 2, 7, 20][seed // 3]
    X, cost = getattr(datasets, name)()[0], np.inf
    frames = Answers().run(State(name, k=k, seed=seed))["frames"]
    for arrival, assignment in zip(frames[::2], frames[1::2], strict=True):
        squares, labels = cdist(X, arrival["spots"], "sqeuclidean"), unpacked(assignment)
        assert np.allclose(squares[range(300), labels], squares.min(axis=1), atol=2e-3)
        assert np.isclose(assignment["cost"], squares.min(axis=1).sum(), 1e-4)
        cells = np.array([shapely.Polygon(corners) for corners in arrival["regions"]])
        assert shapely.is_valid(cells).all()
        assert shapely.distance(cells[labels], shapely.points(X)).max() < 1e-3
        assert np.isclose(shapely.area(cells).sum(), shapely.union_all(cells).area)
        assert cost >= (arrival["cost"] or np.inf) >= (cost := assignment["cost"])
    assert frames[-1]["settled"] and not frames[-1]["changed"]


def test_centers_that_coincide_or_lie_far_out_are_put_to_work():
    frames = Answers().run(State(centers=((0, 0), (0, 0), (1e90, 0))))["frames"]
    assert [bool(each) for each in frames[0]["regions"]][:2] == [True, False]
    assert frames[1]["empty"] and len(set(unpacked(frames[-1]))) == 3


@pytest.mark.parametrize("method", ["genetic", "paper"])
def test_a_generation_shows_its_best_member(method):
    X = datasets.no_groups()[0]
    frames = Answers().run(State("no_groups", method=method, k=9))["frames"]
    for frame in frames:
        cost = np.square(X - np.array(frame["spots"])[unpacked(frame)]).sum()
        assert np.isclose(cost, frame["cost"], 1e-5) and frame["cost"] == min(frame["costs"])
    assert frames[-1]["cost"] < frames[0]["cost"]


def test_the_grid_unfolds():
    frames = Answers().run(State("no_groups", method="som"))["frames"]
    first, last = (np.reshape(frames[at]["spots"], (8, 8, 2)) for at in (0, -1))
    lengths = [np.linalg.norm(np.diff(grid, axis=1), axis=2).mean() for grid in (first, last)]
    assert lengths[1] < lengths[0] / 3 and np.ptp(last, axis=(0, 1)).min() > 8


def test_a_run_that_takes_too_long_is_cut_short(monkeypatch):
    monkeypatch.setattr(runs, "MOST_SECONDS", -1)
    assert Answers().run(State(method="paper"))["ending"] == "time"


@pytest.mark.parametrize("view", [{}, {"x": 3, "y": 9}])
def test_a_drag_in_many_columns_lands_where_it_was_dropped(answers_for, view):
    answers = answers_for(frame_of(datasets.paper()[0]))
    before = answers.run(State("file", pin=4, **view))
    after = answers.run(State("file", pin=4, center=1, to=((0.5, -1),), **view))
    old, new = (np.array(run["frames"][0]["spots"]) for run in (before, after))
    assert np.allclose(new, [old[0], [0.5, -1], old[2]], atol=1e-3)
    moved = np.linalg.norm(np.subtract(after["start"], before["start"]))
    assert np.isclose(moved, np.linalg.norm(new - old), 1e-3)  # Nothing moves out of view.
    assert after["frames"][0]["regions"] is None


def test_views_show_true_values_and_true_components(answers_for):
    X = datasets.paper()[0] * 10 + 100
    answers = answers_for(frame_of(X))
    scene = answers.scene(State("file", x=2, y=5))
    offsets, units = ([axis[key] for axis in scene["axes"]] for key in ("offset", "unit"))
    assert np.allclose(offsets + np.multiply(scene["points"], units), X[:, [2, 5]], atol=0.01)
    U, S, _ = np.linalg.svd((X - X.mean(axis=0)) / X.std(axis=0), full_matrices=False)
    shown = answers.scene(State("file"))["points"]
    assert np.allclose(pdist(shown), pdist(U[:, :2] * S[:2]), atol=0.02)


def test_a_large_table_is_sampled_and_says_so(answers_for):
    answers = answers_for(frame_of(np.random.default_rng(0).normal(size=(60_000, 2))))
    scene, run = answers.scene(State("file")), answers.run(State("file", brief=True))
    assert scene["notes"] == [
        "60,000 rows, clustered on 2 columns as z-scores.",
        "Clustering a sample of 50,000 of them.",
        "Drawing a sample of 10,000.",
    ]
    frame = run["frames"][1]
    assert (cdist(scene["points"], frame["spots"]).argmin(axis=1) == unpacked(frame)).mean() > 0.999


def awkward_tables():
    rng = np.random.default_rng(0)
    X, line = rng.normal(size=(40, 3)), np.arange(40.0)
    places = [None, shapely.LineString([(0, 0), (9, 9)]), *shapely.points(X[2:, :2])]
    return {
        "one column": (frame_of(X[:, :1]), {}),
        "two rows": (frame_of(X[:2]), {}),
        "blanks": (frame_of(np.where(rng.random(X.shape) < 0.3, np.nan, X)), {}),
        "copies": (frame_of(np.repeat(X[:3], 9, axis=0)), {}),
        "a line": (frame_of(np.outer(np.sqrt(line), [1.5, 2.5, 3.5])), {}),
        "far and narrow": (frame_of(X * [1e-6, 1, 1e9] + [5, 1e9, 0]), {"scale": "none"}),
        "weights": (frame_of(X).with_columns(w=pl.Series(line % 3)), {"weights": "w"}),
        "places": (geopandas.GeoDataFrame(X, columns=list("abc"), geometry=places), {}),
    }


@pytest.mark.parametrize("name", awkward_tables())
def test_awkward_tables_get_every_answer(answers_for, name):
    table, options = awkward_tables()[name]
    answers = answers_for(table, **options)
    for question in answers.questions.values():
        json.dumps(question(State("file", k=2)), allow_nan=False)
    drawn = len(answers.scene(State("file"))["points"])
    for method in METHODS:
        run = answers.run(State("file", method=method, k=2, pin=2, to=((1, 1),)))
        json.dumps(run, allow_nan=False)
        assert len(unpacked(run["frames"][-1])) == drawn and run["ending"] == "settled"


def test_k_may_not_exceed_the_distinct_rows(answers_for):
    with pytest.raises(ValueError, match="only 3 rows differ"):
        answers_for(awkward_tables()["copies"][0]).run(State("file", k=4))
