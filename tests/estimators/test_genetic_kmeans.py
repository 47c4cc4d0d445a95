import csv
import itertools
import time

import naive
import numpy as np
import polars as pl
import pytest
from tables import KINDS, table

from cardume import GeneticKMeans, KMeans


def test_every_certified_optimum_is_reached(shared_data):
    with (shared_data / "mssc" / "best_known.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["certified"] == "true"]
    assert len(rows) == 20
    for row in rows:
        X = np.loadtxt(shared_data / "mssc" / f"{row['dataset']}.csv.gz", delimiter=",")
        for seed in range(3):
            inertia = GeneticKMeans(int(row["k"]), random_state=seed).fit(X).inertia_
            assert inertia == pytest.approx(float(row["best_known"]), rel=1e-8), (row, seed)


def test_portugals_best_partition_is_reached_from_every_seed(shared_data):
    votes = pl.read_csv(shared_data / "portugal" / "municipalities_2009.csv")
    X = votes.select("^.*_pct$").to_numpy()
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    assert max(GeneticKMeans(5, random_state=s).fit(X).inertia_ for s in range(100)) <= 614.823


@pytest.mark.parametrize("kind", KINDS)
def test_it_matches_trying_every_partition(kind):
    X, weights = table(kind, 8, 3, 0), np.arange(1.0, 9)
    partitions = (np.array([0, *rest]) for rest in itertools.product(range(3), repeat=7))
    least = min(naive.sum_of_squares(X, labels, weights) for labels in partitions)
    model = GeneticKMeans(3, random_state=0).fit(X, sample_weight=weights)
    assert model.inertia_ == pytest.approx(least, rel=1e-7, abs=0)


@pytest.mark.parametrize("kind", KINDS)
def test_it_beats_restarts_however_the_values_are_spread(kind):
    X = table(kind, 400, 4, 0)
    model = GeneticKMeans(30, effort="fast", random_state=0).fit(X)
    assert model.inertia_ <= KMeans(30, random_state=0).fit(X).inertia_ * (1 + 1e-12)
    assert model.inertia_ == pytest.approx(naive.sum_of_squares(X, model.labels_), rel=1e-7, abs=0)


def test_more_effort_means_more_searches_and_the_history_only_falls():
    X = table("noise", 200, 5, 0)
    models = [GeneticKMeans(12, effort=e, random_state=0).fit(X) for e in ("fast", "thorough")]
    assert models[0].evidence_.searches < models[1].evidence_.searches
    for model in models:
        assert (np.diff(model.history_) <= 1e-9).all() and model.history_[-1] == model.inertia_


def test_a_time_limit_replaces_the_effort():
    began = time.perf_counter()
    GeneticKMeans(3, effort="fast", time_limit=0.3).fit(table("blobs", 100, 2, 0))
    assert time.perf_counter() - began > 0.15  # A floor only: the effort alone takes milliseconds.


def test_agreement_is_reported_but_is_no_proof():
    evidence = GeneticKMeans(7, random_state=0).fit(table("blobs", 300, 20, 0)).evidence_
    assert evidence.reached == evidence.searches >= 4
    assert not evidence.proven and evidence.disagreement is None


def test_noise_shows_runners_up_that_cost_about_the_same_and_differ_widely():
    evidence = GeneticKMeans(6, random_state=0).fit(table("noise", 300, 30, 0)).evidence_
    assert evidence.reached < evidence.searches
    assert 0 < evidence.runner_up_gap < 0.01 and evidence.disagreement > 0.1


@pytest.mark.parametrize("columns", [2, 40], ids=["crowded", "sparse"])
def test_a_large_table_is_sampled_without_losing_a_small_far_group(columns):
    rng = np.random.default_rng(0)
    groups = np.r_[rng.integers(19, size=50_000), 19, 19]
    centers = np.r_[rng.permutation(19), 3000][:, None] * 30.0
    X = rng.normal(size=(len(groups), columns)) + centers[groups]
    model = GeneticKMeans(20, effort="fast", random_state=0).fit(X)
    assert model.evidence_.sampled and naive.same_partition(model.labels_, groups)
    assert model.inertia_ == pytest.approx(naive.sum_of_squares(X, groups))
