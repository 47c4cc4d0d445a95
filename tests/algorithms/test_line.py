import naive
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tables import table, tables

from cardume import GeneticKMeans, KMeans


@settings(max_examples=120)
@given(tables(st.integers(20, 45), st.just(1)), st.integers(2, 15), st.booleans())
def test_one_column_gets_the_optimum(X, count, is_weighted):
    weights = np.random.default_rng(0).uniform(0.1, 9, len(X)) if is_weighted else np.ones(len(X))
    model = GeneticKMeans(count, random_state=0).fit(X, sample_weight=weights)
    least = naive.best_on_a_line(X.ravel().astype(np.float64), weights, count)
    assert model.inertia_ == pytest.approx(least, rel=1e-8, abs=0)


@pytest.mark.parametrize("count", range(2, 24))
def test_evenly_spaced_values_where_many_counts_tie_for_one_price(count):
    X = np.arange(24.0)[:, None]
    model = GeneticKMeans(count).fit(X)
    assert model.evidence_.proven and len(set(model.labels_)) == count
    assert model.inertia_ == pytest.approx(naive.best_on_a_line(X.ravel(), np.ones(24), count))


def test_a_long_column_beats_restarts_and_is_proven():
    X = table("heavy", 50_000, 1, 0)
    model = GeneticKMeans(60).fit(X)
    assert model.evidence_.proven
    assert model.inertia_ < KMeans(60, random_state=0).fit(X).inertia_


def test_no_proof_is_claimed_where_rounding_could_hide_the_answer():
    assert not GeneticKMeans(4, random_state=0).fit(table("outlier", 50, 1, 0)).evidence_.proven
