import numpy as np
import polars as pl
import pytest

import cardume


def customers():
    rng = np.random.default_rng(0)
    spend = rng.uniform(200, 6000, 240).round()
    spend[7] = 999_999
    bands = rng.choice(["01", "02", "North"], 240)
    return pl.DataFrame({"spend": spend, "age": rng.uniform(18, 80, 240), "band": bands})


@pytest.mark.parametrize("encoding", ["utf_8", "cp1252", "utf_16"])
@pytest.mark.parametrize(
    ("prices", "mean"), [("€5 €15.50 €1 €-", 5.375), ("5EUR 1EUR 2EUR 4EUR", 3)]
)
def test_a_short_price_list_keeps_its_signs(tmp_path, encoding, prices, mean):
    lines = [f"€{letter}™,{price}" for letter, price in zip("abcd", prices.split(), strict=True)]
    (tmp_path / "t.csv").write_bytes("\n".join(["name,price", *lines]).encode(encoding))
    result = cardume.fit(tmp_path / "t.csv", k=1)
    assert result.table["name"][0] == "€a™" and result.profiles["price"][0] == mean


def test_a_wild_value_is_named_though_a_floor_hides_it_in_a_large_cluster():
    result = cardume.fit(customers(), k=4, min_size=30, effort="fast")
    assert any("distorts" in note and "999,999 in row 8" in note for note in result.notes)


def test_a_wild_value_in_the_fit_does_not_hide_other_units():
    model = cardume.fit(customers(), k=4, method="kmeans").model
    assert "spend" in model.assign(pl.DataFrame({"spend": [82_165], "age": [40]})).drift


def test_categories_are_found_in_another_case_or_without_their_zeros():
    result = cardume.fit(customers(), k=4, categories="band", method="kmeans")
    respelled = customers().with_columns(pl.col("band").str.strip_prefix("0").str.to_lowercase())
    assigned = result.model.assign(respelled)
    assert assigned.labels.tolist() == result.labels.tolist() and not assigned.drift


def test_a_folder_named_like_a_file_is_refused(tmp_path):
    with pytest.raises(ValueError, match="`format`"):
        cardume.fit(customers(), k=2, method="kmeans").save(tmp_path / "result.xlsx")
