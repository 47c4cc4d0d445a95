import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely
from libpysal.graph import Graph
from libpysal.weights import Rook, W
from scipy.sparse import coo_matrix

from cardume.geo.graph import as_graph
from cardume.geo.neighbors import neighbors

SHUFFLE = np.random.default_rng(0).permutation(16)
builders = pytest.mark.parametrize(
    "build", [Graph.build_contiguity, lambda frame: Rook.from_dataframe(frame, use_index=True)]
)
id_kinds = pytest.mark.parametrize("ids", [[f"{i:05d}" for i in range(16)], np.arange(16) * 7])


def grid(ids=None):
    x, y = np.divmod(np.arange(16), 4)
    return gpd.GeoDataFrame(geometry=shapely.box(x, y, x + 1, y + 1), index=ids)


def is_right(graph, frame, index):
    return not (as_graph(graph, len(frame), index, "rook")[0] != neighbors(frame, "rook")).nnz


@builders
@id_kinds
@pytest.mark.filterwarnings("error::UserWarning")
def test_rows_reordered_or_dropped_later_are_matched_by_id(build, ids):
    for rows in SHUFFLE, SHUFFLE[:9]:
        frame = grid(ids).iloc[rows]
        assert is_right(build(grid(ids)), frame, frame.index)
        assert is_right(grid(ids), frame, frame.index)


@builders
@pytest.mark.parametrize("ids", [[f"{i:05d}" for i in range(16)], None])
def test_a_graph_built_after_shuffling_keeps_the_order_of_the_rows(build, ids):
    frame = grid(ids).iloc[SHUFFLE]
    assert is_right(build(frame), frame, frame.index)
    with pytest.warns(UserWarning, match="X has no ids"):
        assert is_right(build(frame), frame, None)


@builders
@pytest.mark.filterwarnings("error::UserWarning")
def test_row_numbers_in_order_just_work(build):
    assert is_right(build(grid()), grid(), None)
    assert is_right(build(grid()), grid(), grid().index)


def test_ids_from_zero_are_matched_in_a_graph_but_may_be_made_up_in_a_w():
    frame = grid().iloc[SHUFFLE]
    assert is_right(Graph.build_contiguity(grid()), frame, frame.index)
    with pytest.raises(ValueError, match="mere positions"):
        is_right(Rook.from_dataframe(frame, use_index=False), frame, frame.index)


@pytest.mark.parametrize(
    ("ids", "index", "message"),
    [
        (list("abcdefghijklmnop"), pd.RangeIndex(16), "row numbers"),
        (SHUFFLE, pd.RangeIndex(16), "row numbers"),
        (list("abcdefghijklmnop"), pd.Index(list("abcdefghijklmnoz")), "such as 'z'"),
        (list("abcdefghijklmnop"), pd.Index(list("abcdefghijklmnoa")), "'a' is on several"),
    ],
)
def test_ids_that_cannot_be_matched_are_refused(ids, index, message):
    with pytest.raises(ValueError, match=message):
        as_graph(Graph.build_contiguity(grid(ids)), 16, index)


def test_weights_in_no_set_order_need_ids():
    with pytest.raises(ValueError, match="no set order"):
        as_graph(W({"b": ["a"], "a": ["b"]}), 2)


def test_an_island_is_not_its_own_neighbor():
    frame = grid().iloc[[0, 1, 15]]
    assert is_right(Graph.build_contiguity(frame), frame, frame.index)


def test_matrices_become_symmetric_without_zeros_or_a_diagonal():
    matrix = coo_matrix(([0.2, 0, 5, -0.2], ([0, 1, 2, 1], [1, 2, 2, 0])), shape=(3, 3))
    for form in matrix, matrix.toarray(), matrix.toarray().tolist():
        graph, places = as_graph(form, 3)
        assert places is None and graph.nnz == 2 and graph[0, 1] and graph[1, 0]
    assert matrix.nnz == 4


def test_two_points_are_told_from_a_matrix_of_two_rows():
    assert as_graph([[0, 1], [1, 0]], 2)[1] is None
    assert as_graph([[0, 0], [3, 4]], 2)[1] is not None


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        (np.eye(4), "shape .4, 4., but there are 3 rows"),
        (np.full((3, 3), np.nan), "NaN"),
        (grid(), "16 places for 3 rows"),
        (None, "is None"),
        ({0: [1]}, "Found no places"),
    ],
)
def test_bad_graphs_are_refused(graph, message):
    with pytest.raises(ValueError, match=message):
        as_graph(graph, 3)
