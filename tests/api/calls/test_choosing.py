"""The verdict on a fit, and the k that is chosen when none is given."""

import shlex

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import adjusted_rand_score

import cardume
from cardume import datasets
from cardume.api.facts import examination
from cardume.cli import main


def three_groups(rows=150, seed=0):
    """Each column tells one group from the other two."""
    truth = np.arange(rows) % 3
    return 10 * np.eye(3)[truth] + np.random.default_rng(seed).normal(size=(rows, 3)), truth


def noise(rows=200):
    return np.random.default_rng(0).normal(size=(rows, 3))


@pytest.mark.parametrize("method", ["genetic", "kmeans", "som", "paper-ga"])
def test_every_method_gets_the_chosen_k(method):
    X, truth = three_groups()
    result = cardume.fit(X, method=method, k_max=5)
    assert (result.k, result.verdict, result.choice.table.height) == (3, "separated", 5)
    assert adjusted_rand_score(truth, result.labels) == 1
    assert result.summary().startswith("The data has separated groups")


def test_data_without_groups_is_not_split_unless_asked():
    result = cardume.fit(noise(), k_max=5)
    assert set(result.labels) == {1} and np.isnan(result.clarity).all()
    assert result.summary().startswith("No groups") and "give `k`, as in k=4" in result.headline[1]
    forced = cardume.fit(noise(), 3, k_max=5)
    assert forced.k == 3 and "not natural groups" in forced.headline[1]
    assert "one slice of many" in forced.descriptions[0].portrait
    with pytest.raises(ValueError, match=r"No groups.*give `k`"):
        cardume.compare(noise(), k_max=5)


def test_a_given_k_is_kept_and_the_recommended_one_is_named():
    result = cardume.fit(three_groups()[0], 30, k_max=5, method="kmeans")
    assert result.k == 30
    assert "recommended k is 3" in result.headline[1] and "up to 5" in result.headline[1]


@pytest.mark.parametrize(("limit", "k"), [({"max_size": 40}, 4), ({"min_size": 60}, 2)])
def test_the_chosen_k_keeps_within_limits_on_size(limit, k):
    result = cardume.fit(three_groups()[0], k_max=5, effort="fast", **limit)
    assert result.k == k and f"make {k} the nearest" in result.headline[1]


def test_regions_get_a_verdict_on_their_attributes_and_no_stability(wells):
    table = wells(60).assign(depth=lambda each: each.depth + 30 * (each.geometry.x > -8.5))
    result = cardume.fit(table, method="regions", effort="fast", columns="depth", k_max=4)
    assert result.k == 2 and result.headline[0].startswith("Judged by the attributes alone")
    assert [each.stability for each in result.descriptions] == [None, None]
    assert "Stability was not measured" in result.summary()


def test_compare_chooses_k_too():
    comparison = cardume.compare(three_groups()[0], k_max=5, seeds=1)
    assert comparison.k == 3 and comparison.summary().startswith("The data has separated")


def test_blanks_make_no_groups():
    X = noise(400)
    X[np.random.default_rng(1).random(X.shape) < 0.25] = np.nan
    result = cardume.fit(X, k_max=5)
    assert result.verdict == "none" and "Because of blanks" in result.headline[-1]


def test_a_group_that_lacks_a_column_is_still_found():
    X, truth = three_groups()
    X[truth == 2, 2] = np.nan
    result = cardume.fit(X, k_max=5)
    assert result.k == 3 and "the column column_3" in result.headline[-1]


def test_groups_that_show_only_in_a_column_with_blanks_are_found():
    X = noise(300)
    X[::2, 0] += 20
    X[:100, 0] = np.nan
    assert cardume.fit(X, k_max=5, scale="none").k == 2


def test_better_labels_get_a_column_that_is_never_a_measurement():
    X, truth = datasets.stretched()
    X[0, 0] = np.nan
    result = cardume.fit(X, 2, k_max=4, scale="none")
    better = result.table["cluster_by_shape"]
    assert result.warnings == ["stretched"] and "cluster_by_shape" in " ".join(result.headline)
    assert better[0] is None and adjusted_rand_score(truth[1:], better[1:]) > 0.95
    assert cardume.fit(result.table, 2).columns == result.columns


def test_a_column_called_clarity_is_a_measurement_unless_a_fit_wrote_it():
    gems = pl.DataFrame({"carat": [1.0, 2, 9], "clarity": [0.5, 0.1, 0.7]})
    table = cardume.fit(gems, 2).table
    assert table.columns[2:] == ["cluster", "clarity_2"]
    assert cardume.fit(table, 2).columns == ["carat", "clarity"]


def test_a_given_k_runs_no_tests_until_they_are_wanted(monkeypatch):
    monkeypatch.setattr(examination, "diagnose", lambda *_: pytest.fail("tested"))
    result = cardume.fit(three_groups()[0], 3)
    assert len(result.labels) == len(result.clarity) == 150 and len(result.profiles) == 3


@pytest.mark.parametrize("step", ["diagnose", "resampling.stability_of", "belonging.clarity_of"])
def test_ctrl_c_after_the_search_keeps_its_result(step, monkeypatch, tmp_path):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(f"cardume.api.facts.examination.{step}", interrupt)
    np.save(tmp_path / "in.npy", three_groups()[0])
    assert main(["fit", str(tmp_path / "in.npy"), "-k", "3", "--k-max=4", f"-o={tmp_path}"]) == 130
    assert pl.read_csv(tmp_path / "clusters.csv")["cluster"].n_unique() == 3


def test_the_command_repeats_the_run_and_names_no_folder(customers, tmp_path, monkeypatch):
    customers(60).write_csv(file := tmp_path / "-my data.csv")
    options = {"rate": ["returns/orders"], "orthonormalize": True, "header": True, "seed": 3}
    result = cardume.fit(file, 5, k_max=2, method="kmeans", names="1=It's $HOME", **options)
    assert tmp_path.name not in result.command
    monkeypatch.chdir(tmp_path)
    assert main(shlex.split(result.command)[1:]) == 0
    assert (tmp_path / "out/clusters.csv").read_text() == result.save("again").read_text()
    call = cardume.fit(customers(60), 2, columns=["age"]).command
    assert call == "cardume.fit(table, k=2, columns=['age'])"


def test_giving_k_does_not_change_the_recommendation():
    centers = 20.0 * np.indices((5, 3)).reshape(2, -1).T
    X = np.repeat(centers, 30, axis=0) + np.random.default_rng(0).normal(size=(450, 2))
    assert cardume.fit(X, k=3, scale="none", method="kmeans").choice.k == 15
