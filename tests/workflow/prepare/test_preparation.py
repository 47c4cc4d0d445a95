import json

import numpy as np
import polars as pl
import pytest
from preparing import planted, prepared, searched
from scipy.spatial.distance import pdist

from cardume.io.files import read_source
from cardume.io.options import FileOptions
from cardume.workflow.prepare.transform import Preparation

AREAS = {
    "young": [10, 30, 0, 8, 0],
    "old": [30, 10, 20, 2, 0],
    "people": [100, 50, 40, 20, 0],
    "km/h": [1.5, 2.5, 9.0, 4.0, 3.0],
    "kind": ["town", "farm", "town", None, "port"],
}
EVERYTHING = {
    "rate": "young,old/people",
    "asinh": "young",
    "log": ["km/h"],
    "categories": "kind",
    "column_weights": {"old": 3},
    "scale": "range",
}


def table_of(columns):
    return read_source(pl.DataFrame(columns), FileOptions())[0]


@pytest.mark.parametrize(
    "rate",
    [
        "young,old/people",
        ["YOUNG/People", "o*/people"],
        "young..old/people",
        {("young", "old"): "people"},
    ],
)
def test_rates_are_percentages_and_blank_where_there_is_no_one(rate):
    data = prepared(AREAS, rate=rate)
    assert data.values.columns == ["young", "old", "km/h"]
    assert data.values["young"].to_list() == [10, 60, 0, 40, None]
    assert data.has_blanks.tolist() == [False] * 4 + [True]
    assert "Left out as denominators: people." in data.notes
    assert "As percentages of people: young, old." in data.notes
    assert "Where people is 0 (in 1 of the rows), its rates are blank." in data.notes


def test_names_in_a_rate_may_hold_slashes():
    assert prepared(AREAS, rate="old/km/h").values["old"][0] == 2000
    assert prepared(AREAS, rate="km/h/people").values["km/h"][0] == 1.5


def test_a_denominator_may_be_a_count_in_another_rate():
    data = prepared(AREAS, columns="km/h", rate=["young/old", "old/people"])
    assert data.values.row(1, named=True) == {"km/h": 2.5, "young": 300, "old": 20}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rate": "young"}, "a slash and their denominator"),
        ({"rate": "young/peple"}, "Did you mean 'people'"),
        ({"rate": "young/kind"}, "'town', which is not a number"),
        ({"rate": "people/people"}, "by itself"),
        ({"rate": ["young/people", "young/old"]}, "by both people and old"),
        ({"rate": {"people": ["young"]}}, "the name of one column"),
        ({"log": "young"}, r"'young' has 0 in row 3 .*--asinh"),
        ({"log": "km/h", "asinh": "*"}, "both --log and --asinh"),
        ({"log": "kind"}, "only to the measurements in use"),
        ({"column_weights": "old"}, "give a positive number"),
        ({"column_weights": "old=-1"}, "give a positive number"),
        ({"column_weights": {"old": np.nan}}, "give a positive number"),
        ({"weights": "old", "columns": "old,young"}, "both --weights and --columns"),
        ({"categories": "kind", "id": "kind"}, "both --id and --categories"),
        ({"prune": 90}, "--prune is 90"),
        ({"scale": "unit"}, "--scale is 'unit'"),
        ({"orthonormalize": True}, "equally far apart"),
    ],
)
def test_bad_options_say_what_to_do(options, message):
    with pytest.raises(ValueError, match=message):
        prepared(AREAS, **options)


def test_the_steps_come_in_the_order_of_the_output_area_classification():
    data = prepared(AREAS, columns="old", rate="old/people", asinh="*", scale="range")
    wanted = np.arcsinh([30, 20, 50, 10])
    np.testing.assert_allclose(data.rows[:, 0], (wanted - wanted.min()) / np.ptp(wanted))
    assert data.kept.tolist() == [0, 1, 2, 3]
    assert data.preparation.describe() == "as rates, inverse hyperbolic sines, scaled by range"


def test_the_census_becomes_rates_by_runs_of_columns(shared_data):
    rate = ["u007..u019,u028..u046/Total_Population", "u091..u094/Total_Households"]
    path = shared_data / "census/leicester_2011.csv"
    data = prepared(path, columns="u007..u019,u028..u046,u091..u094", rate=rate)
    np.testing.assert_allclose(data.values[:, :13].sum_horizontal(), 100)
    np.testing.assert_allclose(data.values[:, -4:].sum_horizontal(), 100)


@pytest.mark.parametrize("weights", ["x0,x1=2", {"x0": 2, "X1": 2}, ["*=2", "x2=1"]])
def test_a_column_of_weight_2_counts_as_two_copies(weights):
    X = planted(30, 3, 2)[0]
    twice = prepared(X[:, [0, 0, 1, 1, 2]])
    np.testing.assert_allclose(pdist(prepared(X, column_weights=weights).rows), pdist(twice.rows))


@pytest.mark.parametrize(
    "options", [{}, {"scale": "range"}, {"asinh": "x0"}, {"orthonormalize": True}, {"prune": 0.5}]
)
def test_a_row_of_weight_3_counts_as_three_copies(options):
    X = planted(80, 4, 3)[0]
    times = np.random.default_rng(1).integers(0, 4, 80)
    weighted = prepared(np.c_[X, times], weights="x4", **options)
    repeated = prepared(X.repeat(times, axis=0), **options)
    np.testing.assert_allclose(weighted.rows.repeat(times, axis=0), repeated.rows, atol=1e-9)
    labels, estimator = searched(weighted, 3, "genetic", effort="fast")
    ours, theirs = weighted.profile(labels), repeated.profile(labels.repeat(times))
    np.testing.assert_allclose(ours.centers, theirs.centers)
    np.testing.assert_allclose(ours.deviations, theirs.deviations)
    assert ours.inertia == pytest.approx(theirs.inertia) == estimator.inertia_


def test_weights_move_the_quartiles_only_if_they_differ():
    x = np.arange(101.0) ** 2
    equal = prepared({"x": x + 0.5, "w": np.full(101, 0.1)}, weights="w", scale="robust")
    np.testing.assert_allclose(equal.rows, prepared({"x": x + 0.5}, scale="robust").rows, atol=1e-9)
    tilted = prepared({"x": x + 0.5, "w": (x >= 2500) * 1.0}, weights="w", scale="robust")
    assert tilted.rows[75, 0] == pytest.approx(0)


@pytest.mark.parametrize(
    ("cells", "message"),
    [([1, -2, 1], "-2 in row 2"), ([1, None, 1], "a blank in row 2"), ([0, 0, 0], "0 in every")],
)
def test_bad_row_weights_are_errors(cells, message):
    with pytest.raises(ValueError, match=message):
        prepared({"x": [1.5, 2, 4], "w": cells}, weights="w")


@pytest.mark.parametrize("scale", ["zscore", "range", "robust"])
@pytest.mark.parametrize("levels", [2, 5, 20])
def test_a_category_counts_as_one_measurement(scale, levels):
    x, kind = np.random.default_rng(0).normal(size=200), np.arange(200) % levels
    variances = prepared({"x": x, "kind": kind}, categories="kind", scale=scale).rows.var(axis=0)
    assert variances[1:].sum() == pytest.approx(variances[0])


@pytest.mark.parametrize("orthonormalize", [False, True])
def test_a_rare_level_is_not_blown_up(orthonormalize):
    columns = {"x": np.arange(500) ** 0.5, "kind": ["rare"] + ["usual"] * 499}
    rows = prepared(columns, categories="kind", orthonormalize=orthonormalize).rows[:, 1:]
    assert np.linalg.norm(rows[0] - rows[1]) == pytest.approx(2)


def test_ids_are_refused_as_a_category():
    with pytest.raises(ValueError, match="40 different values in 40 rows"):
        prepared({"who": [f"p{n}" for n in range(40)]}, categories="who")


def test_levels_are_the_same_in_any_kind_of_file_and_an_unseen_one_is_blank():
    columns = {"n": [1.0, 2.0, 2.0], "ok": [True, False, True]}
    preparation = prepared(columns, categories="n,ok").preparation
    values = preparation.values(table_of({"n": ["2", "3"], "ok": ["TRUE", "False"]}))
    assert values.columns == ["n=1", "n=2", "ok=false", "ok=true"]
    assert values.rows() == [(0, 1, 0, 1), (None, None, 1, 0)]


@pytest.mark.parametrize("name", ["*", "a.b", "x[1]", "a=1"])
def test_odd_names_are_only_names(name):
    X = planted(30, 2, 2)[0]
    columns = {name: X[:, 0], "a": np.arange(30) % 2, "b": X[:, 1]}
    data = prepared(columns, categories="a", asinh=[name], prune=1, orthonormalize=True)
    assert data.rows.shape == (30, 4)
    assert data.values[name].to_list() == X[:, 0].tolist()


def test_a_saved_preparation_gives_the_same_bits_for_columns_in_any_order_or_case():
    many = {name: cells * 3 for name, cells in AREAS.items()}
    data = prepared(many, **EVERYTHING, orthonormalize=True)
    loaded = Preparation.from_json(json.loads(json.dumps(data.preparation.to_json())))
    assert loaded == data.preparation
    assert loaded.inputs == ["young", "people", "old", "km/h", "kind"]
    table = table_of({name.upper(): cells for name, cells in reversed(many.items())})
    np.testing.assert_array_equal(loaded.apply(loaded.values(table)), data.rows)


def test_new_rows_may_lack_values_but_not_columns():
    preparation = prepared(AREAS).preparation
    assert preparation.values(table_of(AREAS | {"old": [None] * 5}))["old"].null_count() == 5
    with pytest.raises(ValueError, match="lacks people, km/h"):
        preparation.values(table_of({"young": [1, 2], "old": [3, 5]}))
    with pytest.raises(ValueError, match=r"'many', which is not a number, in row 2.*Correct it\.$"):
        preparation.values(table_of(AREAS | {"old": ["1", "many", "2", "3", "4"]}))


@pytest.mark.parametrize(
    "damage",
    [
        lambda saved: saved.pop("features"),
        lambda saved: saved.update(features=[]),
        lambda saved: saved.update(scale="other"),
        lambda saved: saved["features"].append(saved["features"][0]),
        lambda saved: saved["features"][0].pop("offset"),
        lambda saved: saved["features"][0].update(spread=0),
        lambda saved: saved["features"][0].update(offset=float("nan")),
        lambda saved: saved["features"][0].update(weight="2"),
        lambda saved: saved["features"][0].update(denominator=0),
        lambda saved: saved["features"][0].update(transform="exec"),
        lambda saved: saved["whitening"]["means"].pop(),
        lambda saved: saved["whitening"].update(correlations=[[1, 2], [2, 1]]),
    ],
)
def test_damage_is_noticed(damage):
    saved = prepared(planted(20, 2, 2)[0], orthonormalize=True).preparation.to_json()
    damage(saved)
    with pytest.raises((ValueError, KeyError, TypeError)):
        Preparation.from_json(saved)


def test_a_subset_is_prepared_as_the_whole_was():
    data = prepared(AREAS, **EVERYTHING, weights="people")
    part = data.subset(np.array([3, 4]))
    np.testing.assert_array_equal(part.rows, data.rows[3:])
    assert (part.kept.tolist(), part.weights.tolist()) == ([3, 4], [20, 0])
    assert part.profile(np.array([0, 0])).centers[0, :3].tolist() == [40, 10, 4]


def correlated(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(200, 3)) @ rng.normal(size=(3, 12)) + rng.normal(0, 0.3, (200, 12))
    return np.c_[X, X[:, 0], -3 * X[:, 1]]


@pytest.mark.parametrize("blanks", [0, 0.3])
@pytest.mark.parametrize("seed", range(5))
def test_pruning_keeps_a_stand_in_for_each_column_whatever_their_order(seed, blanks):
    rng, X = np.random.default_rng(seed), correlated(seed)
    X[rng.random(X.shape) < blanks] = np.nan
    frame = pl.DataFrame(X, orient="row")
    kept = prepared(frame, prune=0.8).values.columns
    assert set(prepared(frame[:, rng.permutation(14)], prune=0.8).values.columns) == set(kept)
    is_like, is_kept = abs(frame.to_pandas().corr().to_numpy()) >= 0.8, np.isin(frame.columns, kept)
    assert is_like[is_kept][:, is_kept].sum() == len(kept) < 14
    assert is_like[is_kept].any(axis=0).all()


def test_a_pruned_column_is_named_and_no_longer_needed():
    data = prepared({"b": [1.5, 2, 4, 9], "a": [-3.0, -4, -8, -18], "c": [1.5, 0, 1, 1]}, prune=0.9)
    assert data.notes == ["Pruned as correlated with a: b (-1.00)."]
    assert data.preparation.inputs == ["a", "c"]


def test_orthonormal_distances_are_mahalanobis_even_with_dependent_columns():
    X = correlated(0)
    data = prepared(
        np.c_[X, np.ones(200)], columns=[f"x{c}" for c in range(15)], orthonormalize=True
    )
    inverse = np.linalg.inv(np.cov(X[:, :12].T, bias=True))
    np.testing.assert_allclose(pdist(data.rows), pdist(X[:, :12], "mahalanobis", VI=inverse))
    assert "keeps 12 independent directions" in data.notes[-1]


@pytest.mark.parametrize("blanks", [0, 0.2])
def test_the_rounding_of_shares_that_add_up_is_not_stretched_into_an_axis(blanks):
    rng = np.random.default_rng(0)
    shares = (100 * rng.dirichlet([2, 3, 4, 5], 500)).round(1)
    shares[rng.random(shares.shape) < blanks] = np.nan
    assert prepared(shares, orthonormalize=True).preparation.whitening.rank == 3


def test_a_blank_spoils_only_its_own_orthonormal_axis():
    X = planted(3000, 8, 6)[0]
    holed = np.where(np.random.default_rng(1).random(X.shape) < 0.3, np.nan, X)
    whole, data = prepared(X, orthonormalize=True), prepared(holed, orthonormalize=True)
    found, wanted = data.preparation.whitening, whole.preparation.whitening
    np.testing.assert_allclose(found.correlations, wanted.correlations, atol=0.04)
    is_known = ~np.isnan(holed[data.kept])
    np.testing.assert_array_equal(~np.isnan(data.rows), is_known)
    assert np.corrcoef(data.rows[is_known], whole.rows[data.kept][is_known])[0, 1] > 0.9
