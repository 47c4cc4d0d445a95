import numpy as np
import polars as pl
import pytest

import cardume


def test_tiers_find_nested_groups_and_profile_each():
    path = np.indices((3, 2, 2)).reshape(3, -1).T.repeat(6, axis=0)
    x = path @ [1000, 100, 10] + np.random.default_rng(0).random(len(path))
    result = cardume.fit(pl.DataFrame({"x": x}), tiers=[3, 2, 2])
    expected = [f"{top + 1}{'ab'[middle]}{last + 1}" for top, middle, last in path]
    assert result.table["tier_3"].to_list() == expected
    assert result.table["tier_2"].to_list() == [code[:2] for code in expected]
    for column, profiles in zip(["cluster", "tier_2", "tier_3"], result.tier_profiles, strict=True):
        means = result.table.group_by(column).agg(pl.len(), pl.mean("x")).sort(column)
        assert profiles["cluster", "size"].rows() == means[column, "len"].rows()
        np.testing.assert_allclose(profiles["x"], means["x"])


def test_a_parent_too_small_gets_fewer_parts():
    x = [*range(12), 500, 500, 500, 500, 500, 1000, 1001, 1010, 1011, 5000]
    result = cardume.fit(pl.DataFrame({"x": x}), tiers="4,3")
    codes = result.tier_profiles[1]["cluster"].to_list()
    assert codes == ["1a", "1b", "1c", "2a", "3a", "3b", "4a"]
    assert "Too small for as many parts as `tiers` asks: 2, 3, 4." in result.notes


def test_a_column_that_one_parent_lacks_does_not_stop_it(customers):
    table = customers().with_columns(pl.when(pl.col("age") > 40).then("returns"))
    result = cardume.fit(table, tiers="4,2,2", method="kmeans")
    assert result.model.assign(table)["tier_3"].equals(result.table["tier_3"])


def test_progress_rises_once_and_ctrl_c_leaves_the_rest_whole(customers, tmp_path):
    shares = []

    def watch(done, _):
        shares.append(done)
        if done > 0.5:
            raise KeyboardInterrupt

    with pytest.warns(match="interrupted"):
        result = cardume.fit(customers(), tiers="4,2,2", method="kmeans", progress=watch)
    assert np.diff(shares).min() > -1e-9 and shares[-1] < 0.6 and result.interrupted
    assert 4 < len(result.tier_profiles[1]) == len(result.tier_profiles[2]) < 8
    result.save(tmp_path)
    assert cardume.load(tmp_path).assign(customers())["tier_3"].equals(result.table["tier_3"])


@pytest.mark.parametrize("method", ["genetic", "kmeans"])
def test_limits_on_size_hold(customers, method):
    table, options = customers(150), {"method": method, "columns": "age,spend"}
    assert cardume.fit(table, 3, max_size=51, **options).profiles["size"].max() <= 51
    totals = cardume.fit(table, 3, size="orders", balance=0.05, **options).profiles["orders"]
    assert totals.sum() == table["orders"].sum() and abs(totals / totals.mean() - 1).max() <= 0.05


def test_a_least_size_holds_in_every_tier(customers):
    result = cardume.fit(customers(200), tiers="4,3", min_size=20, method="kmeans")
    assert result.tier_profiles[1]["size"].min() >= 20 and len(result.tier_profiles[1]) > 4


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"tiers": "8,0"}, "as in 8,3,3"),
        ({"tiers": [2] * 7}, "6 tiers"),
        ({"tiers": "1000,1000"}, "100,000 clusters"),
        ({"tiers": "8,3", "k": 4}, "Leave out `k`"),
        ({"tiers": "8,3", "method": "regions"}, "does not work with method='regions'"),
        ({"k": 10**9}, "limit is 100,000"),
        ({"method": "som", "grid": "99999x99999"}, "too large"),
        ({"k": 2, "size": "x"}, "add `min_size`"),
        ({"k": 2, "method": "som", "min_size": 3}, "does not apply to som"),
    ],
)
def test_impossible_requests_are_refused_before_reading(options, message):
    with pytest.raises(ValueError, match=message):
        cardume.fit("absent.csv", **options)
