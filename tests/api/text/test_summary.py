from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
from rich.cells import cell_len

import cardume
from cardume.api.text.clusters import trust


def summary(frame, k):
    return str(cardume.fit(frame, k=k, method="kmeans"))


@pytest.mark.parametrize(("n_columns", "k"), [(3, 3), (60, 4), (3, 50), (20, 12), (60, 50)])
def test_any_shape_fits_80_characters_and_a_few_screens(n_columns, k):
    X = np.random.default_rng(0).normal(size=(200, n_columns)) * 1000
    names = [f"share of households in the area that own car {n}" for n in range(n_columns)]
    lines = summary(pl.DataFrame(X, schema=names, orient="row"), k).splitlines()
    assert max(map(len, lines)) <= 80
    assert len(lines) < 180


@pytest.mark.parametrize(("n_columns", "k"), [(3, 150), (400, 3)])
def test_many_clusters_or_columns_get_a_short_summary(n_columns, k):
    assert len(summary(np.random.default_rng(0).normal(size=(200, n_columns)), k).splitlines()) < 60


def test_wide_characters_keep_the_table_aligned():
    table = summary(pl.DataFrame({"人口": [1.0, 2, 9], "x": [5.0, 6, 1]}), 2).split("\n\n")[2]
    assert len(set(map(cell_len, table.splitlines()[1:]))) == 1


@pytest.mark.parametrize(
    ("values", "shown"),
    [
        ([1.7e9, 1.7e9 + 4], "1,700,000,004.00"),
        ([0.00012, 0.00034], "0.000340"),
        ([1e-20, 3e-20], "3.000e-20"),
    ],
)
def test_centers_have_the_digits_that_tell_them_apart(values, shown):
    assert shown in summary(pl.DataFrame({"x": values}), 2)


def evidence(**fields):
    usual = {"proven": False, "searches": 8, "reached": 3, "sampled": False}
    return SimpleNamespace(**{**usual, "runner_up_gap": 0.0004, "disagreement": 0.03, **fields})


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({}, "3 of 8 independent searches ended at this result. The next best was 0.04% worse"),
        ({}, "3.0% of the rows differently"),
        ({"reached": 8, "runner_up_gap": None, "disagreement": None}, "not proof"),
        ({"reached": 0}, "combining 8 independent searches"),
        ({"sampled": True}, "on a sample"),
        ({"searches": 1, "reached": 1}, "one search"),
    ],
)
def test_evidence_is_put_plainly_and_claims_no_optimum(fields, words):
    assert words in trust(evidence(**fields))
    assert "optim" not in trust(evidence(**fields))


def test_only_a_proof_is_called_the_optimum():
    assert "proven optimum" in trust(evidence(proven=True))
