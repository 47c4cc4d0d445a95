import time
from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numba.core.compiler_lock import global_compiler_lock

import cardume
from cardume.workflow.search import trials
from cardume.workflow.search.sizing import too_large_for_paper_ga

METHODS = ["genetic", "kmeans", "som", "paper-ga"]
X = np.array([[0, 0], [1, 0], [0, 1], [10, 10], [11, 10], [10, 11], [11, 11.0]])
KINDS = ["oak", "oak", "=ash", "=ash", "=ash", "=ash", "=ash"]


@pytest.fixture(autouse=True)
def few_generations(monkeypatch):
    """These tables are tiny, and the published 15,000 would take most of the tests' time."""
    make = trials.make_estimator

    def make_brief(k, search, run):
        return make(
            k, replace(search, generations=60 if search.method == "paper-ga" else None), run
        )

    monkeypatch.setattr(trials, "make_estimator", make_brief)


@pytest.fixture
def trees(tmp_path):
    path = tmp_path / "trees.csv"
    pl.DataFrame({"x": X[:, 0], "y": X[:, 1], "Kind": KINDS}).write_csv(path)
    return path


def test_every_method_runs_on_every_seed_and_is_scored_alike():
    comparison = cardume.compare(X, 2, scale="none", seeds=2, seed=7)
    assert comparison.runs.select("method", "seed").rows() == [
        (method, seed) for seed in (7, 8) for method in METHODS
    ]
    assert comparison.runs["inertia"].to_list() == pytest.approx([4 / 3 + 2] * 8)
    assert (comparison.runs["seconds"] > 0).all()
    assert (comparison.agreement.drop("method").to_numpy() == 1).all()
    assert comparison.confusion == {} and "misclassified" not in comparison.methods.columns


def test_the_tables_follow_from_the_runs_that_fit_would_make():
    rows = np.random.default_rng(0).random((60, 3))
    comparison = cardume.compare(rows, 6, seeds=3)
    fits = [cardume.fit(pl.DataFrame(rows), 6, method="som", seed=seed) for seed in range(3)]
    fits.sort(key=lambda result: result.inertia)
    som = comparison.methods.row(2, named=True)
    assert [som["best"], som["median"], som["worst"]] == [result.inertia for result in fits]
    assert (comparison.labels["som"] == fits[0].labels).all()
    apart = cardume.metrics.disagreement(comparison.labels["paper-ga"], fits[0].labels)
    assert comparison.agreement["paper-ga"][2] == pytest.approx(1 - apart) and apart > 0


def test_text_classes_stay_text_and_are_matched_to_clusters(trees):
    comparison = cardume.compare(trees, 2, "kind", seeds=1)
    assert comparison.methods["misclassified"].to_list() == [1] * 4
    assert comparison.confusion["som"].rows() == [("=ash", 4, 1), ("oak", 0, 2)]
    assert "som, 1 misclassified" in str(comparison) and "[4]" in str(comparison)


@pytest.mark.parametrize("columns", [None, "*"])
def test_a_numeric_truth_column_is_never_a_measurement(columns):
    frame = pd.DataFrame({"x": X[:, 0], "grade": [5, 5, 5, 9, 9, 9, 70]})
    comparison = cardume.compare(frame, 2, "grade", columns=columns, seeds=1)
    assert comparison.columns == ["x"]
    assert isinstance(comparison.methods, pd.DataFrame)
    assert comparison.confusion["genetic"].to_numpy().tolist() == [[5, 3, 0], [9, 0, 3], [70, 0, 1]]
    assert "left without a match" in " ".join(str(comparison).split())


@pytest.mark.parametrize(("cells", "classes"), [("10 2", [2, 10]), ("1 01", ["01", "1"])])
def test_classes_in_a_file_sort_as_numbers_unless_that_would_change_them(tmp_path, cells, classes):
    (tmp_path / "in.csv").write_text("x,kind\n1.5,{}\n9.5,{}\n".format(*cells.split()))
    comparison = cardume.compare(tmp_path / "in.csv", 2, "kind", seeds=1)
    assert comparison.confusion["kmeans"]["class"].to_list() == classes


def test_every_column_of_an_array_is_used():
    rows = np.c_[np.arange(30), np.arange(30) % 2]
    assert len(cardume.compare(rows, 2, seeds=1).columns) == 2


def test_paper_ga_is_left_out_of_a_table_too_large_for_it(monkeypatch):
    monkeypatch.setattr("cardume.workflow.search.sizing.most_rows", lambda k: 6)
    comparison = cardume.compare(X, 2, seeds=1)
    assert list(comparison.labels) == METHODS[:3] and not comparison.interrupted
    assert "Left out paper-ga" in comparison.notes[-1] and "at most 6 rows" in comparison.notes[-1]


def test_paper_ga_is_left_out_of_more_clusters_than_it_holds():
    assert "256 clusters" in too_large_for_paper_ga(260, 257)


def test_time_in_the_compiler_is_not_counted(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(time, "perf_counter", lambda: now[0])
    monkeypatch.setattr("numba.core.event.timer", lambda: now[0])

    class Compiling:
        interrupted_ = False

        def fit(self, rows, progress):
            with global_compiler_lock:
                now[0] += 15
            now[0] += 2

    assert trials._timed_fit(Compiling(), {"rows": X}, None) == 2


def test_ctrl_c_keeps_the_finished_runs_only():
    def press_ctrl_c(done, inertia):
        if done > 3 / 8:
            raise KeyboardInterrupt

    comparison = cardume.compare(X, 2, seeds=2, progress=press_ctrl_c)
    assert comparison.interrupted and "cut short" in str(comparison)
    assert comparison.runs["method"].to_list() == METHODS[:3]


def test_saving_writes_every_table_and_leaves_nothing_of_an_earlier_one(trees, tmp_path):
    out = tmp_path / "out"
    cardume.compare(trees, 2, "kind", seeds=1).save(out)
    assert (out / "confusion.csv").read_text().splitlines()[:3] == [
        "method,class,cluster,rows,matched",
        "genetic,'=ash,1,4,true",
        "genetic,'=ash,2,1,false",
    ]
    assert pl.read_csv(out / "labels.csv").columns == ["x", "y", "Kind", *METHODS]
    without_truth = cardume.compare(trees, 2, seeds=1)
    with pytest.raises(FileExistsError, match="force=True"):
        without_truth.save(out)
    assert sorted(without_truth.save(out, force=True)) == sorted(out.iterdir())
    with pytest.raises(FileExistsError, match="is the input"):
        cardume.compare(out / "labels.csv", 2, seeds=1).save(out, force=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": None}, "how many clusters"),
        ({"k": 8}, "only 7"),
        ({"seeds": 0}, "`seeds` is 0"),
        ({"truth": "knid"}, "truth='knid' matches no column. Did you mean 'Kind'"),
        ({"truth": "?"}, "Name one column"),
        ({"truth": "x", "columns": "x,y"}, "both `truth` and `columns`"),
        ({"truth": [1, 2]}, "each of the 7 rows"),
        ({"truth": [1, 1, np.nan, 2, 2, 2, 2]}, "no class in row 3"),
        ({"truth": ["a", " ", "b", "b", "b", "b", "b"]}, "no class in row 2"),
        ({"truth": pd.array([1, None, 1, 1, 1, 1, 1], dtype="Int64")}, "no class in row 2"),
        ({"truth": pd.Series(["a", None, *"bbbbb"])}, "no class in row 2"),
        ({"X": np.arange(60.0).reshape(30, 2), "truth": np.arange(30)}, "ids or measurements"),
        ({"X": np.ones((5, 2, 2))}, r"shape \(5, 2, 2\)"),
        ({"X": np.array([["a", "b"], ["c", "d"]])}, "no measurements"),
    ],
)
def test_bad_input_is_named(trees, options, message):
    with pytest.raises(ValueError, match=message):
        cardume.compare(**{"X": trees, "k": 2, **options})
