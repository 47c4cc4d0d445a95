import shlex

import numpy as np
import pytest
from preparing import planted, prepared, searched
from sklearn import datasets

from cardume.workflow.judge.cautions import cautions


def cautioned(source, k, **options):
    data = prepared(source, **options)
    return " ".join(cautions(data, searched(data, k)[0]))


@pytest.mark.parametrize("name", ["raw/parishes_2019.csv", "municipalities_2009.csv"])
def test_raw_counts_are_noticed_and_the_option_shown_cures_them(shared_data, name):
    data = prepared(shared_data / "portugal" / name)
    note = cautions(data, searched(data, 5)[0])[0]
    assert "mostly by size" in note
    (rate,) = shlex.split(note.partition("--rate")[2])
    assert "by size" not in cautioned(shared_data / "portugal" / name, 5, rate=rate)


def test_counts_are_noticed_when_their_total_is_not_in_use():
    rng = np.random.default_rng(0)
    people = rng.lognormal(6, 0.7, 300).astype(int)
    columns = {"young": rng.binomial(people, 0.2), "old": rng.binomial(people, 0.3), "all": people}
    assert cautioned(columns, 3, columns="young,old").endswith("--rate 'young, old/all'")


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "digits"])
@pytest.mark.parametrize("k", [2, 3, 6])
def test_ordinary_tables_raise_no_alarm(name, k):
    assert cautioned(getattr(datasets, f"load_{name}")().data, k) == ""


def test_percentages_and_whole_lengths_raise_no_alarm(shared_data):
    assert cautioned(shared_data / "portugal/municipalities_2009.csv", 5, columns="*_pct") == ""
    assert cautioned((datasets.load_iris().data * 10).round(), 3) == ""


@pytest.mark.parametrize("blanks", [0, 0.3])
def test_a_wild_value_is_named_with_its_row(blanks):
    X = planted(300, 4, 2, blanks)[0]
    X[41, 2] = 99999
    assert "x2 is 99,999 in row 42" in cautioned(X, 3)


@pytest.mark.parametrize("count", [1, 6])
def test_a_rare_flag_is_named_and_the_remedy_works(count):
    X = np.c_[planted(300, 3, 2)[0], np.zeros(300)]
    X[10 : 10 + count, 3] = 1
    note = cautioned(X, 3)
    assert "x3 is 1 only in" in note
    assert "row 11" in note
    assert note.endswith("--categories 'x3'.")
    assert np.bincount(searched(prepared(X, categories="x3"), 3)[0]).min() > 30
