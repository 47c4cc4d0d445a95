import geopandas as gpd
import numpy as np
import pandas as pd
import polars as pl
import pytest

import cardume


def with_blanks(table, *columns):
    rng = np.random.default_rng(1)
    return table.assign(**{c: table[c].mask(rng.random(len(table)) < 0.15) for c in columns})


def words(result):
    return " ".join(str(result).split())


@pytest.mark.parametrize(
    "options",
    [
        {"k": 7, "effort": "fast"},
        {"k": 7, "method": "kmeans", "orthonormalize": True},
        {"k": 5, "method": "som"},
        {"k": 4, "method": "som", "grid": "5x6"},
        {"method": "som", "grid": "12x12"},
        {"k": 4, "method": "som", "grid": "5x6", "geo_tolerance": 1},
        {"method": "som", "grid": "9x8", "geo_tolerance": 2},
        {"k": 5, "method": "kmeans", "geography": 0.4},
        {"tiers": [3, 3, 4], "method": "kmeans"},
        {"tiers": [3, 2], "method": "kmeans", "geography": 0.4},
    ],
    ids=str,
)
@pytest.mark.parametrize("blanks", [(), ("depth", "salt")])
def test_the_fitted_rows_get_their_clusters_again(wells, options, blanks, tmp_path):
    table = with_blanks(wells(), *blanks)
    result = cardume.fit(table, **options)
    result.model.save(tmp_path)
    again = cardume.load(tmp_path).assign(table)
    fitted = result._labelling.source.labelled(result._labelling.added())  # Spares the tests.
    pd.testing.assert_frame_equal(again.table[fitted.columns], fitted)
    assert not again.drift and again.unusual.mean() < 0.03


def test_columns_are_found_by_name_and_distances_are_to_the_nearest_center(customers):
    table, new = customers(), customers(50, 1)
    result = cardume.fit(table, 4, columns="age,spend")
    placed = result.model.assign(new.select(pl.col("spend").alias("SPEND"), "plan", "age"))
    spread = table.select("age", "spend").to_numpy().std(axis=0)
    offsets = new["age", "spend"].to_numpy()[:, None] - result.profiles["age", "spend"].to_numpy()
    distances = np.linalg.norm(offsets / spread, axis=2)
    assert placed["cluster"].to_list() == (distances.argmin(axis=1) + 1).tolist()
    np.testing.assert_allclose(placed["distance"], distances.min(axis=1))
    with pytest.raises(ValueError, match="lacks spend"):
        result.model.assign(new.drop("spend"))


def test_each_row_alone_is_placed_as_among_others(customers, tmp_path):
    model = cardume.fit(customers(), 4, categories="plan", rate="returns/orders").model
    new = customers(6, 1).with_columns(pl.when(pl.col("age") > 40).then("age"))
    for row, label in enumerate(model.assign(new).labels):
        new[row].write_csv(tmp_path / "one.csv")
        alone = model.assign(tmp_path / "one.csv")
        assert alone.labels.tolist() == [label] and not alone.drift
        assert alone["id"].to_list() == [new["id"][row]]


def test_places_come_from_the_same_columns_or_from_boundaries(wells):
    shapes = wells().assign(code=lambda table: [f"{n:04d}" for n in table.index])
    flat = pd.DataFrame(shapes.drop(columns="geometry"))
    placed = flat.assign(east=shapes.geometry.x, north=shapes.geometry.y)
    result = cardume.fit(placed, 4, lon="east", lat="north", geography=0.5, method="kmeans")
    assert (result.model.assign(placed).labels == result.labels).all()
    joined = result.model.assign(flat, boundaries=shapes[["code", "geometry"]][::-1])
    assert (joined.labels == result.labels).all()


def test_places_may_come_in_another_coordinate_system(wells):
    result = cardume.fit(wells(), 5, geography=0.7, method="kmeans")
    assert (result.model.assign(wells().to_crs(3763)).labels == result.labels).all()
    with pytest.raises(ValueError, match="needs to know where"):
        result.model.assign(pd.DataFrame(wells().drop(columns="geometry")))
    lost = wells()
    lost.loc[3, "geometry"] = None
    assert np.flatnonzero(result.model.assign(lost).labels == 0).tolist() == [3]


@pytest.mark.parametrize(
    "options",
    [{"method": "regions", "effort": "fast"}, {"method": "paper-ga", "fitness": "spatial"}],
)
def test_methods_that_go_by_neighbors_say_why_they_cannot(wells, options, tmp_path):
    options |= {"generations": 200} if "fitness" in options else {}
    cardume.fit(wells(), 2, names="a,b", **options).save(tmp_path)
    assert cardume.load(tmp_path).names == {1: "a", 2: "b"}
    with pytest.raises(ValueError, match=r"cannot place new rows: .* neighbors"):
        cardume.load(tmp_path).assign(wells())


def test_placing_says_where_it_is_not_the_rule_of_the_fit(customers):
    table = customers(60)
    assert "not enforced" in words(cardume.fit(table, 3, balance=0.1).model.assign(table))
    paper = cardume.fit(table, 3, method="paper-ga", generations=50)
    assert "nearest mean" in words(paper.model.assign(table))


def test_fresh_rows_from_the_same_source_raise_few_alarms(customers):
    model = cardume.fit(customers(), 4, categories="plan").model
    fresh = [model.assign(customers(rows, seed)) for seed in (1, 2, 3) for rows in (3, 40, 3000)]
    assert not any(each.drift for each in fresh)
    assert np.concatenate([each.unusual for each in fresh]).mean() < 0.01


@pytest.mark.parametrize(
    ("change", "column", "said"),
    [
        (pl.col("spend") * 100, "spend", "other units"),
        (pl.col("spend") / 1000, "spend", "other units"),
        (pl.col("orders") + 20, "orders", "shifted up"),
        (pl.when(pl.col("orders") > 50).then("age"), "age", "blank in"),
        (pl.col("plan").replace("paid", "gold"), "plan", "'gold'"),
    ],
)
def test_the_column_that_changed_is_named(customers, change, column, said):
    model = cardume.fit(customers(), 4, categories="plan").model
    placed = model.assign(customers(400, 1).with_columns(change))
    assert {name.partition("=")[0] for name in placed.drift} == {column}
    assert said in placed.drift[column] and said in words(placed)


def test_a_wild_row_is_flagged_with_its_column(customers):
    model, new = cardume.fit(customers(), 4).model, customers(20, 1)
    new[4, "age"] = 400
    placed = model.assign(new)
    assert np.flatnonzero(placed.unusual).tolist() == [4] and "has age 400" in words(placed)


def test_earlier_columns_are_kept_and_never_measured(customers, tmp_path):
    result = cardume.fit(customers(), tiers="2,2", names="a,b", method="kmeans")
    once = result.model.assign(result.table).table
    assert once[:, : result.table.width].equals(result.table)
    assert once["cluster_2"].equals(once["cluster"]) and "cluster_2_name" in once
    assert cardume.fit(once, 2).columns == result.columns


def test_the_output_is_a_file_or_a_folder(wells, tmp_path):
    result = cardume.fit(wells(), 2)
    result.save(tmp_path / "fit")
    placed = cardume.load(tmp_path / "fit").assign(wells(9, 1))
    for name, read in {"a.csv": pd.read_csv, "a.gpkg": gpd.read_file}.items():
        assert read(*placed.save(tmp_path / name))["cluster"].tolist() == placed.labels.tolist()
    assert [p.name for p in placed.save(tmp_path / "new")] == ["clusters.csv", "clusters.gpkg"]
    for target, message in ("fit", "holds a fit"), ("a.tsv", "Give a folder"):
        with pytest.raises((ValueError, OSError), match=message):
            placed.save(tmp_path / target, force=True)
