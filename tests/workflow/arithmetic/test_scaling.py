import numpy as np
import polars as pl
import pytest
from sklearn.preprocessing import minmax_scale, robust_scale, scale

from cardume.workflow.arithmetic.scaling import fit_scaling

X = np.random.default_rng(0).lognormal(size=(50, 3)) * [1, 1000, 0.001]


def scaled(array, how):
    values = pl.DataFrame(array, orient="row")
    return fit_scaling(values, how).apply(values)


@pytest.mark.parametrize(
    ("how", "reference"),
    [("zscore", scale), ("range", minmax_scale), ("robust", robust_scale), ("none", np.copy)],
)
def test_scales_match_scikit_learn(how, reference):
    np.testing.assert_allclose(scaled(X, how), reference(X), atol=1e-12)


@pytest.mark.parametrize("how", ["zscore", "range", "robust"])
def test_a_constant_becomes_zero_and_not_rounding_noise(how):
    assert not scaled(np.full((300, 1), 0.1), how).any()


@pytest.mark.parametrize("how", ["zscore", "range", "robust"])
@pytest.mark.parametrize("unit", [1e-200, 1e100])
def test_units_do_not_matter_even_for_a_rare_flag(how, unit):
    table = np.c_[X, np.arange(50) == 7]
    np.testing.assert_allclose(scaled(table * unit, how), scaled(table, how), atol=1e-9)


def test_scaling_leaves_its_input_alone():
    values = pl.DataFrame({"x": [1.0, 2, 6]})
    fit_scaling(values, "zscore").apply(values)
    assert values["x"].to_list() == [1, 2, 6]


def test_a_value_too_large_to_square_is_an_error():
    with pytest.raises(ValueError, match="too large"):
        scaled(np.array([[1.0], [-1.7e308]]), "zscore")
