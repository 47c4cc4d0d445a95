import csv
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.exceptions import ConvergenceWarning

import cardume

SHOPS = """\
code,long,iso,note,x,y
0101,36061000100100012,NA,=1+1,-1.50,1e1
0102,36061000100100013,ZA,"a, b",90.0,50
0103,36061000100100014,PT, padded ,-1.0,11
0104,36061000100100015,ES,,-2,12
0105,36061000100100016,FR,007,92,52
"""
CLUSTERS = [1, 2, 1, 1, 2]


@pytest.fixture
def shops(tmp_path):
    path = tmp_path / "shops.csv"
    path.write_text(SHOPS)
    return path


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize("method", ["genetic", "kmeans", "som", "paper-ga"])
def test_clusters_count_from_one_with_centers_in_original_units(shops, method):
    result = cardume.fit(shops, k=2, method=method)
    assert result.table["cluster"].to_list() == CLUSTERS
    assert result.profiles.columns == ["cluster", "size", "x", "y"]
    np.testing.assert_allclose(result.profiles.rows(), [(1, 3, -1.5, 11), (2, 2, 91, 51)])
    x, y = result.table["x"], result.table["y"]
    assert result.inertia == pytest.approx(2.5 / x.var(ddof=0) + 4 / y.var(ddof=0))
    assert result.variance_explained == pytest.approx(1 - result.inertia / 10)


def test_f5_cells_come_back_unchanged_except_formulas(shops, tmp_path):
    saved = rows_of(cardume.fit(shops, k=2).save(tmp_path / "out"))
    expected = rows_of(shops)
    expected[1][3] = "'=1+1"
    assert [row[:-2] for row in saved] == expected
    assert [row[-2] for row in saved] == ["cluster", *map(str, CLUSTERS)]


def test_parquet_keeps_ids_and_formulas_as_text_and_can_be_read_again(shops, tmp_path):
    path = cardume.fit(shops, k=2).save(tmp_path / "out", format="parquet")
    first = pl.read_parquet(path).row(0)[:-1]
    assert first == ("0101", "36061000100100012", "NA", "=1+1", -1.5, 10, 1)
    again = cardume.fit(path, k=2)
    assert again.columns == ["x", "y"]
    assert again.table["cluster_2"].to_list() == again.table["cluster"].to_list() == CLUSTERS
    assert "the new one is cluster_2" in again.notes[-1]


def test_decimal_commas_are_written_as_points_but_ids_are_not(tmp_path):
    (tmp_path / "in.csv").write_text("ref;x;y\n1.001;-1,50;1.200\n1.002;2.000,5;7\n")
    result = cardume.fit(tmp_path / "in.csv", k=1, id="ref", columns="x")
    assert result.save(tmp_path).read_text() == (
        "ref,x,y,cluster,clarity\n1.001,-1.50,1200,1,\n1.002,2000.5,7,1,\n"
    )


def test_blank_and_repeated_names_come_back(tmp_path):
    (tmp_path / "in.csv").write_text(",a,a\n0,1.5,2\n1,2.5,3\n")
    assert cardume.fit(tmp_path / "in.csv", k=1).save(tmp_path).read_text().startswith(",a,a,clu")


def test_an_earlier_result_is_replaced_only_by_force_and_the_input_never(shops, tmp_path):
    path = cardume.fit(shops, k=2).save(tmp_path)
    with pytest.raises(FileExistsError, match="force=True"):
        cardume.fit(shops, k=1).save(tmp_path)
    with pytest.raises(FileExistsError, match="is the input"):
        cardume.fit(path, k=1).save(tmp_path, force=True)
    assert rows_of(path)[2][-2] == "2"
    assert rows_of(cardume.fit(shops, k=1).save(tmp_path, force=True))[2][-2] == "1"


def test_a_pandas_frame_comes_back_as_pandas_with_its_index(tmp_path):
    frame = pd.DataFrame(
        {
            "x": [9.0, 1, 2],
            0: pd.array([90, 10, 20], dtype="Int64"),
            "account_id": pd.array([36061000100100013, None, 5], dtype="Int64"),
            "size": pd.Categorical([1, 2, 2]),
            "mixed": ["a", 1, "b"],
            "day": pd.to_datetime(["2024-01-05", None, "2024-01-06"]),
        },
        index=pd.Index([30, 10, 20], name="shop"),
    )
    before = frame.copy()
    result = cardume.fit(frame, k=2)
    assert result.columns == ["x", "0"]
    added = {"cluster": [2, 1, 1], "clarity": result.clarity.round(3)}
    pd.testing.assert_frame_equal(result.table, before.assign(**added))
    pd.testing.assert_frame_equal(frame, before)
    assert result.profiles["x"].tolist() == pytest.approx([1.5, 9])
    assert rows_of(result.save(tmp_path))[1][:4] == ["30", "9.0", "90", "36061000100100013"]


def test_a_lazy_polars_frame_may_have_a_column_called_size():
    result = cardume.fit(pl.LazyFrame({"size": [9.0, 1, 2]}), k=2)
    assert result.table["cluster"].to_list() == [2, 1, 1]
    assert result.profiles.columns == ["cluster", "size_2", "size"]


@pytest.mark.parametrize("library", [pd, pl])
def test_a_row_with_no_value_stays_in_the_table_without_a_cluster(library):
    result = cardume.fit(library.DataFrame({"x": [1.0, np.nan, 3]}), k=2, names="a,b")
    assert result.labels.tolist() == [1, 0, 2] and result.table["cluster_name"][2] == "b"


@pytest.mark.parametrize("scale", ["zscore", "range", "robust", "none"])
def test_k17_a_constant_column_changes_nothing(scale):
    groups = np.repeat([0, 1, 2], 100)
    B = np.random.default_rng(0).normal(0, 0.1, (300, 2))
    B += np.array([[0, 0], [4, 0], [0, 4]])[groups]
    frame = pl.DataFrame({"a": B[:, 0], "b": B[:, 1], "c": 7.0})
    assert (cardume.fit(frame, k=3, columns="a,b,c", scale=scale).labels == groups + 1).all()


def test_a_row_alone_in_its_cluster_is_pointed_out():
    x = np.r_[np.linspace(0, 1, 40), 9999]
    assert "row 41" in cardume.fit(pl.DataFrame({"x": x}), k=2).notes[-1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": None}, "how many clusters"),
        ({"k": 0}, "k is 0"),
        ({"k": 2.5}, "k is 2.5"),
        ({"k": 4}, "only 3 that differ.* k=3"),
        ({"method": "ward"}, "genetic, kmeans, som, paper-ga"),
        ({"scale": "log"}, "zscore, range"),
        ({"effort": "max"}, "fast, normal"),
        ({"seed": -1}, "`seed`"),
        ({"jobs": 0}, "`jobs`"),
        ({"time_limit": float("nan")}, "`time_limit`"),
        ({"method": "kmeans", "time_limit": 5}, "`time_limit` does not apply to kmeans"),
        ({"method": "som", "effort": "fast"}, "`effort` .* method='genetic'"),
        ({"grid": "3x3"}, "`grid` .* method='som'"),
        ({"method": "som", "fitness": "sse"}, "`fitness` .* method='paper-ga'"),
        ({"generations": 5}, "`generations` .* method='paper-ga'"),
        ({"method": "som", "k": None}, "how many clusters"),
        ({"method": "som", "grid": "10"}, "as in 10x10"),
        ({"method": "som", "grid": (0, 3)}, "as in 10x10"),
        ({"method": "som", "grid": "1x1"}, "too few units"),
        ({"method": "paper-ga", "fitness": "max"}, "sse, absolute"),
        ({"method": "paper-ga", "k": 257}, "holds 256"),
        ({"method": "paper-ga", "generations": 0}, "`generations` is 0"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        cardume.fit(pl.DataFrame({"x": [1, 1, 1, 5, 5, 9]}), **{"k": 2, **options})


def test_a_larger_map_is_merged_into_k_clusters_and_reports_its_errors():
    X, truth = cardume.datasets.blobs()
    result = cardume.fit(pl.DataFrame(X), 3, method="som", grid="6x5", scale="none")
    assert cardume.metrics.misclassified(truth, result.labels) == 0
    som = cardume.SOM((6, 5), n_clusters=3, random_state=0).fit(X)
    assert result.quantization_error == som.quantization_error_
    assert result.topographic_error == som.topographic_error_
    assert f"Quantization error: {som.quantization_error_:.4g}" in str(result)
    assert "K-means" not in str(result)


def test_a_map_without_k_numbers_its_units_with_rows_without_gaps():
    frame = pl.DataFrame(cardume.datasets.blobs()[0])
    result = cardume.fit(frame, method="som", grid=(8, 8))
    sizes = np.bincount(result.labels)[1:]
    assert 3 < result.k == len(sizes) < 64 and sizes.min() > 0 and (np.diff(sizes) <= 0).all()
    assert f"{result.k} of its 64" in result.notes[-1]


def test_paper_ga_minimizes_the_fitness_given_and_says_so():
    frame = pl.DataFrame({"x": [0.0, 0, 0, 0, 0, 6, 6, 6, 6, 6, 24]})
    options = {"k": 2, "method": "paper-ga", "generations": 200}
    assert cardume.fit(frame, **options).profiles["size"].to_list() == [10, 1]
    result = cardume.fit(frame, fitness="absolute", **options)
    assert result.profiles["size"].to_list() == [6, 5]
    assert "absolute error, not the sum of squares" in " ".join(str(result).split())


def test_paper_ga_refuses_a_large_table_unless_the_generations_are_given(monkeypatch, shops):
    monkeypatch.setattr("cardume.workflow.search.sizing.most_rows", lambda k: 4)
    with pytest.raises(ValueError, match=r"at most 4 rows.*method='genetic'.*`generations`"):
        cardume.fit(shops, k=2, method="paper-ga")
    assert cardume.fit(shops, k=2, method="paper-ga", generations=20).k == 2


def test_a_misspelled_option_or_an_empty_table_is_named():
    with pytest.raises(TypeError, match=r"no option 'colums'. Try 'columns'"):
        cardume.fit(pl.DataFrame({"x": [1, 2]}), k=2, colums="x")
    with pytest.raises(ValueError, match="no rows"):
        cardume.fit(pl.DataFrame({"x": []}), k=2)


def test_an_array_is_a_table():
    assert cardume.fit(np.array([[0.5], [9], [1]]), k=2).labels.tolist() == [1, 2, 1]


def test_ctrl_c_keeps_the_best_so_far():
    def press_ctrl_c(done, inertia):
        if np.isfinite(inertia):
            raise KeyboardInterrupt

    X = np.random.default_rng(0).random((500, 2))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        result = cardume.fit(pl.DataFrame(X), k=9, scale="none", progress=press_ctrl_c)
    assert result.interrupted
    assert "cut short" in str(result)
    centers = result.profiles.to_numpy()[result.labels - 1, 2:]
    assert result.inertia == pytest.approx(((X - centers) ** 2).sum())


@pytest.mark.parametrize("columns", [None, "x,y"])
def test_a_column_that_is_constant_but_for_rounding_decides_nothing(columns):
    frame = pl.DataFrame({"x": [0.3, 0.1 + 0.2] * 3, "y": [1.5, 1.6, 1.4, 9, 9.1, 9.2]})
    result = cardume.fit(frame, k=2, columns=columns)
    assert result.labels.tolist() == [1, 1, 1, 2, 2, 2]
    assert "constant" in " ".join(result.notes).lower()
