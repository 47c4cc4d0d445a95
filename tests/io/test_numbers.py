import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cardume.io.numbers import read_numbers


def read(*cells, **options):
    return read_numbers(pl.DataFrame({"x": cells}, schema={"x": pl.String}), **options)["x"]


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        (" 1.5 ", 1.5),
        ("+.5", 0.5),
        ("1,5E-3", 0.0015),
        ("1,234.5", 1234.5),
        ("1.234,5", 1234.5),
        ("1\u00a0234,5", 1234.5),
        ("1'234.5", 1234.5),
        ("0,125", 0.125),
        ("\u22122.5", -2.5),
        ("(2.50)", -2.5),
        ("12.5%", 12.5),
        ("-$1,200.00", -1200),
        ("3,50 €", 3.5),
    ],
)
def test_usual_spellings(cell, value):
    reading = read(cell)
    assert (reading.values[0], reading.doubt) == (value, None)


@pytest.mark.parametrize("cell", ["1.2.3", "2,5", "12 34", "<5", "1-2", "2024-01-05", "3 kg", "5%"])
def test_a_near_miss_is_a_word_and_never_a_wrong_number(cell):
    reading = read("1.5", cell, "2.25")
    assert reading.values.to_list() == [1.5, None, 2.25]
    assert reading.words.to_list() == [1]


def test_a_point_among_decimal_commas_is_a_word():
    assert read("1,5", "2.5", "3,5").words.to_list() == [1]


def test_missing_values_are_neither_numbers_nor_words():
    reading = read("1", None, "", " NA ", "NaN", "#N/A", "-")
    assert (reading.n_numbers, len(reading.words)) == (1, 0)


def test_a_lone_comma_before_three_digits_is_always_in_doubt():
    assert read("12", "1,234", points_are_usual=True).doubt == 1


def test_a_mark_may_be_settled_far_down_the_column():
    reading = read(*["1.234"] * 1000, "2,5", points_are_usual=False)
    assert (reading.values[0], reading.values[-1]) == (1234, 2.5)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(-(10**12), 10**12), min_size=1), st.sampled_from([",.", ".,", " ,"]))
def test_formatted_amounts_come_back_exactly(cents, marks):
    cells = [f"{n / 100:,.2f}".translate(str.maketrans(",.", marks)) for n in cents]
    assert read(*cells).values.to_list() == [n / 100 for n in cents]
