"""What clusters are like, and how firmly rows belong to them."""

import numpy as np
import polars as pl
import pytest

import cardume


@pytest.fixture
def shops():
    return pl.DataFrame(
        {
            "shop": list("abcdef"),
            "sales": [10.0, 12, 17, 90, 100, 140],
            "profit": [-3.0, -2, -1, 7, 8, 9],
            "year": [2001, 2002, 2003, 2019, 2020, 2021],
            "returns": [1, 2, 3, 30, 40, 50],
            "orders": [100] * 6,
            "kind": ["stall"] * 3 + ["store"] * 3,
            "staff": [1, 1, 8, 1, 1, 1],
        }
    )


def test_a_portrait_gives_rates_as_percentages_and_categories_as_shares(shops):
    options = {"columns": "returns", "rate": "returns/orders", "categories": "kind"}
    first = cardume.fit(shops, 2, names="Small,Large", **options).descriptions[0]
    assert first.portrait.startswith("Cluster 1 (Small) holds 3 rows (50.0%).")
    assert "lower returns (2.0% of orders against 21.0%)" in first.portrait
    assert "more rows whose kind is stall (100.0% against 50.0%)" in first.portrait
    assert "store" not in first.portrait
    assert (first.typical_rows[0], first.typical_names[0]) == (1, "b")


def test_only_amounts_have_index_scores(shops):
    scores = cardume.fit(shops, 2, columns="sales,profit,year").scores.filter(cluster=1)
    assert scores["index"].to_list() == [pytest.approx(100 * 13 / 61.5), None, None]
    assert scores["departure"][0] == pytest.approx((13 - 61.5) / shops["sales"].std(ddof=0))


def test_weights_count_in_means_and_in_what_is_typical(shops):
    first = cardume.fit(shops, 2, columns="sales", weights="staff").descriptions[0]
    assert first.means == pytest.approx([15.8]) and first.typical_names[0] == "c"
    assert "76.9% of staff" in first.portrait


@pytest.mark.parametrize("seed", range(3))
def test_clarity_and_typical_rows_match_the_obvious_sums(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(80, 4)) + 1e6 * seed
    X[rng.random(X.shape) < 0.1] = np.nan
    X[5] = np.nan
    result = cardume.fit(X, 4, k_max=2, scale="none", method="kmeans")
    centers = [np.nanmean(X[result.labels == each], axis=0) for each in (1, 2, 3, 4)]
    distances = np.sqrt(np.nansum(np.square(X[:, None] - centers), axis=2))
    for row in np.flatnonzero(result.labels):
        own = result.labels[row] - 1
        expected = 1 - distances[row, own] / np.delete(distances[row], own).min()
        assert result.clarity[row] == pytest.approx(max(expected, 0), abs=1e-6)
    assert np.isnan(result.clarity[5])
    for each in result.descriptions:
        whole = np.flatnonzero((result.labels == each.number) & ~np.isnan(X).any(axis=1))
        assert each.typical_rows == whole[distances[whole, each.number - 1].argsort()[:3]].tolist()


def test_a_real_group_is_stable_and_slices_of_a_cloud_are_not():
    X = np.random.default_rng(0).normal(size=(400, 6))
    X[:40] += 15
    *slices, group = cardume.fit(X, 5, k_max=3, scale="none").descriptions
    assert group.size == 40 and group.stability > 0.95 and "is stable" in group.portrait
    assert all(each.stability < 0.7 for each in slices)
    assert any("do not rely on it" in each.portrait for each in slices)


@pytest.mark.parametrize("count", [1, 4, 5])
def test_a_cluster_of_under_five_rows_has_no_stability(count):
    X = np.random.default_rng(0).normal(size=(60, 2))
    X[:count] += 900
    large, small = cardume.fit(X, 2, k_max=2).descriptions
    assert small.size == count and large.stability is not None
    assert (small.stability is None) == (count < 5) == ("resampling" not in small.portrait)


def test_two_equal_groups_far_apart_differ_much():
    x = np.random.default_rng(0).normal(size=100) + 8 * (np.arange(100) % 2)
    low, high = cardume.fit(pl.DataFrame({"x": x}), 2).descriptions
    assert (low.gist, high.gist) == ("much lower x", "much higher x")


@pytest.mark.parametrize(
    ("values", "figures"),
    [
        ([1.0] + [0] * 3, "1.00 against 0.25"),
        ([900.0] + [0] * 299, "900 against 3"),
        ([1000.05] + [1000.01] * 3, "1,000.050 against 1,000.020"),
    ],
)
def test_portraits_give_the_decimals_that_tell_two_means_apart(values, figures):
    assert f"({figures})" in cardume.fit(pl.DataFrame({"x": values}), 2).descriptions[1].portrait


def test_a_middling_cluster_is_said_to_have_nothing_that_stands_out():
    result = cardume.fit(pl.DataFrame({"x": [-9.0, -10, 0, 0.1, -0.1, 9, 10]}), 3)
    assert result.descriptions[0].distinctive == []
    assert "Nothing stands out" in result.portraits["portrait"][0]


def test_profiles_csv_covers_every_tier_and_keeps_the_users_column_names(customers, tmp_path):
    table = customers(80).select("age", share="spend")
    cardume.fit(table, tiers=[2, 2], k_max=2, names={"1a": "=Young"}).save(tmp_path)
    saved = pl.read_csv(tmp_path / "profiles.csv")
    assert saved["cluster"].to_list() == ["1", "2", "1a", "1b", "2a", "2b"]
    assert saved["share"].min() > 1 and saved["share_2"].sum() == pytest.approx(2)
    assert saved["portrait"][2].startswith("Cluster 1a (=Young) holds")


def test_descriptions_follow_the_numbers_and_names_of_an_earlier_fit(shops):
    old = cardume.fit(shops, 2, columns="sales", names="Small,Large")
    small, large = cardume.fit(shops[1:], columns="sales", like=old).descriptions
    assert (small.number, small.name, small.size) == (1, "Small", 2)
    assert set(large.typical_names) == set("def") and large.means == pytest.approx([110])
    assert old.named(["A", "B"]).descriptions[1].portrait.startswith("Cluster 2 (B)")


def test_under_a_logarithm_the_figures_agree_with_the_words():
    """One huge basket lifts the plain mean of the low cluster above that of the high one."""
    baskets = np.r_[np.full(199, 10.0), 1e5, np.full(100, 40.0)]
    table = pl.DataFrame({"basket": baskets, "far": np.repeat([0.0, 100], [200, 100])})
    result = cardume.fit(table, k=2, log="basket", scale="none")
    assert "higher basket (typically 40 against 16)" in result.descriptions[1].portrait
