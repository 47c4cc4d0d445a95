import subprocess
import sys

import geopandas as gpd
import numpy as np
import pandas as pd
import polars as pl
import pytest
import shapely
from libpysal.graph import Graph
from scipy.sparse.csgraph import connected_components

import cardume
from cardume.cli import main

XY = np.r_[np.indices((6, 4)).reshape(2, -1).T, [[8, 0]]]  # A grid and an island, 2 km off.
REGIONS = {"method": "regions", "effort": "fast"}


@pytest.fixture
def areas():
    """Three stripes, of which the outer two are alike."""
    noise = np.random.default_rng(0).normal(0, 0.1, (2, len(XY)))
    cells = {
        "code": [f"{100 + 7 * n % 25:04d}" for n in range(len(XY))],
        "a": 10 * np.isin(XY[:, 0], (2, 3)) + noise[0],
        "b": 5 * np.isin(XY[:, 0], (2, 3)) + noise[1],
    }
    shapes = shapely.box(*(XY * 1000).T, *(XY * 1000 + 1000).T)
    return gpd.GeoDataFrame(cells, geometry=shapes, crs=3763)


def words(result):
    return " ".join(str(result).split())


def split_share(labels, shapes):
    touching = np.triu(shapely.intersects(shapes[:, None], shapes), 1)
    return (labels[:, None] != labels)[touching].mean()


def test_a_geodataframe_comes_back_as_one_and_is_saved_with_its_system(areas, tmp_path):
    result = cardume.fit(areas, 2)
    assert isinstance(result.table, gpd.GeoDataFrame) and result.table.crs == areas.crs
    assert result.columns == ["a", "b"] and result.without_geography is None
    shapes = areas.geometry.to_numpy()
    assert result.neighbor_agreement == pytest.approx(1 - split_share(result.labels, shapes))
    assert result.save(tmp_path).name == "clusters.csv"
    parquet = result.save(tmp_path, format="parquet", force=True)
    for saved in gpd.read_file(tmp_path / "clusters.gpkg"), gpd.read_parquet(parquet):
        assert saved.crs == areas.crs and saved.geom_equals_exact(areas.geometry, 0).all()
        assert saved.drop(columns="geometry").equals(result.table.drop(columns="geometry"))


def test_the_geopackage_follows_the_rules_for_earlier_results_and_inputs(areas, tmp_path):
    plain, target = pd.DataFrame(areas.drop(columns="geometry")), tmp_path / "clusters.gpkg"
    cardume.fit(areas, 2).save(tmp_path).unlink()
    with pytest.raises(FileExistsError, match=r"clusters\.gpkg already exists"):
        cardume.fit(areas, 2).save(tmp_path)
    for result in cardume.fit(target, 2), cardume.fit(plain, 2, boundaries=target):
        with pytest.raises(FileExistsError, match="is the input"):
            result.save(tmp_path, force=True)
    assert target.exists() and not (tmp_path / "clusters.csv").exists()
    assert set(cardume.fit(plain, 2).save_all(tmp_path, force=True)) == set(tmp_path.iterdir())


def test_coordinates_are_places_and_not_measurements(tmp_path):
    (tmp_path / "in.csv").write_text("Lat;Lon;v\n38,5;-9,1;1\n;;2\n41,25;-8,6;9\n")
    result = cardume.fit(tmp_path / "in.csv", 2)
    assert result.columns == ["v"] and result.labels.tolist() == [1, 1, 2]
    assert result.save(tmp_path).read_text().splitlines()[1] == "38.5,-9.1,1,1,0.938"
    saved = gpd.read_file(tmp_path / "clusters.gpkg")
    assert saved.crs == 4326 and saved.geometry[1] is None
    assert saved.geometry[2] == shapely.Point(-8.6, 41.25)
    assert cardume.fit(tmp_path / "in.csv", 2, columns="v", geography=0).k == 2
    with pytest.raises(ValueError, match=r"`geography` needs a place.*row 2 \(line 3"):
        cardume.fit(tmp_path / "in.csv", 2, geography=0.5)


def test_regions_are_connected_and_report_links_and_what_geography_costs(areas):
    result, free = cardume.fit(areas, 2, **REGIONS), cardume.fit(areas, 2)
    graph = cardume.neighbors(areas[:-1]).toarray()
    is_within = result.labels[:-1, None] == result.labels[:-1]
    assert connected_components(graph & is_within)[0] == 2
    ((row, other, distance),) = result.links
    assert (row, distance) == (24, 2000) and result.labels[row] == result.labels[other]
    assert f"{areas.code[24]} to {areas.code[other]} (2.0 km)" in words(result)
    assert result.without_geography == pytest.approx(
        (free.variance_explained, free.neighbor_agreement)
    )
    cost = 100 * (free.variance_explained - result.variance_explained)
    assert cost > 20 and f"costs {cost:.1f} points of variance" in words(result)


def test_a_size_is_no_measurement_and_a_floor_alone_decides_k(areas):
    areas["people"] = 100 + np.arange(25) % 3
    result = cardume.fit(areas, size="People", min_size=480, **REGIONS)
    totals = result.table.groupby("cluster")["people"].sum()
    assert result.columns == ["a", "b"] and result.k == 5 and totals.min() >= 480
    assert result.profiles["people"].tolist() == totals.tolist()
    assert "Total people" in str(result)


def test_areas_with_blanks_are_placed_and_marked(areas, tmp_path):
    expected = cardume.fit(areas, 3, **REGIONS).labels
    areas.loc[[0, 9], "a"] = areas.loc[[0, 24], "b"] = np.nan
    result = cardume.fit(areas, 3, **REGIONS)
    assert (result.labels == expected).all() and "Blanks in 3 rows" in words(result)
    assert np.flatnonzero(pl.read_csv(result.save(tmp_path))["has_blanks"]).tolist() == [0, 9, 24]
    assert result.profiles["a"].tolist() == pytest.approx(areas.groupby(expected)["a"].mean())
    alone = cardume.fit(areas, 4, islands="separate", **REGIONS)
    assert np.isnan(alone.profiles["b"][3]) and "nan" not in str(alone)


def test_a_row_with_no_boundary_is_kept_without_a_cluster(areas, tmp_path):
    table = pd.DataFrame(areas.drop(columns="geometry"))[::-1].astype({"code": int})
    result = cardume.fit(table, 3, boundaries=areas.drop(23), **REGIONS)
    assert result.table["cluster"].isna().tolist() == [n == 1 for n in range(25)]
    assert result.links[0].row == 0 and result.profiles["size"].sum() == 24
    assert result.save(tmp_path).read_text().splitlines()[2].endswith(",")
    saved = gpd.read_file(tmp_path / "clusters.gpkg")
    assert saved.geometry[1] is None and saved.geometry[2] == areas.geometry[22]


def test_r4_a_graph_of_one_s_own_is_matched_by_id(areas):
    areas = areas[:-1].set_index("code")
    table = pd.DataFrame(areas.drop(columns="geometry")).sample(frac=1, random_state=0)
    result = cardume.fit(table, 3, neighbors=Graph.build_contiguity(areas), **REGIONS)
    assert result.variance_explained > 0.99
    by_matrix = cardume.fit(
        table, 3, neighbors=cardume.neighbors(areas.loc[table.index]), **REGIONS
    )
    assert (by_matrix.labels == result.labels).all()


@pytest.mark.parametrize(
    "options",
    [
        {"geography": 0.9},
        {"method": "kmeans", "geography": 0.9},
        {"method": "som", "geo_tolerance": 0},
        {"method": "paper-ga", "fitness": "spatial", "geography": 0.9, "generations": 200},
    ],
)
def test_soft_geography_trades_variance_for_neighbors(areas, options):
    result = cardume.fit(areas, 2, **options)
    assert result.variance_explained < result.without_geography.variance_explained
    assert result.neighbor_agreement > result.without_geography.neighbor_agreement


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"min_size": 20}, r"total is 25. Loosen the limits"),
        ({"k": 1, "islands": "separate"}, r"[Rr]ow 25 \(counting from 1; code 0118\)"),
        ({"k": 26}, "25 rows"),
        ({"k": None, "k_max": 1}, "`k_max` is 1"),
        ({"balance": 10}, "`balance` is 10"),
        ({"size": "a"}, "'a' has -.* negative"),
        ({"size": "b", "columns": "a,b"}, "both `size` and `columns`"),
        ({"neighbors": "bishop"}, "queen, rook"),
        ({"geography": 0.5}, "`geography` does not apply"),
        ({"method": "genetic", "compactness": 2}, "`compactness` .* method='regions'"),
    ],
)
def test_errors_speak_of_options_and_of_rows_as_users_see_them(areas, options, message):
    with pytest.raises(ValueError, match=message):
        cardume.fit(areas, **{"k": 2, **REGIONS, **options})


def test_r13_a_missing_shape_or_no_shapes_at_all_is_named(areas):
    areas.loc[1, "geometry"] = None
    with pytest.raises(ValueError, match=r"no shape for row 2 \(counting from 1; code 0107\)"):
        cardume.fit(areas, 2, **REGIONS)
    with pytest.raises(ValueError, match=r"method='regions' needs to know where.*`boundaries`"):
        cardume.fit(pd.DataFrame(areas[["a"]]), 2, **REGIONS)


def test_compare_adds_regions_neighbors_and_maps_side_by_side(areas, tmp_path, monkeypatch):
    monkeypatch.setattr("cardume.workflow.search.sizing.most_rows", lambda k: 4)
    comparison = cardume.compare(areas, 2, seeds=1)
    methods = comparison.methods.set_index("method")
    assert methods.best["regions"] > 2 * methods.best["genetic"]
    for name, labels in comparison.labels.items():
        split = split_share(labels, areas.geometry.to_numpy())
        assert methods.neighbors[name] == pytest.approx(1 - split)
    comparison.save(tmp_path, map="svg")
    assert all(f">{name}<" in (tmp_path / "map.svg").read_text() for name in methods.index)
    assert set(gpd.read_file(tmp_path / "labels.gpkg").columns) > set(methods.index)


def test_a_map_without_places_is_refused_and_nothing_is_written(tmp_path):
    with pytest.raises(ValueError, match="A map needs to know where"):
        cardume.fit(pl.DataFrame({"x": [1, 5]}), 2).save(tmp_path, map="png")
    assert not list(tmp_path.iterdir())


def test_the_command_needs_no_test_dependency_and_a_plain_table_no_geography(areas, tmp_path):
    areas.to_file(tmp_path / "areas.shp")
    areas.drop(columns="geometry").to_csv(tmp_path / "in.csv", index=False)
    code = (
        "import sys; from importlib.machinery import PathFinder; find = PathFinder.find_spec;"
        "absent = 'pandas', 'pyarrow', 'geopandas';"
        "PathFinder.find_spec = lambda name, *rest: None if name in absent else find(name, *rest);"
        "from cardume.cli import main; assert main('fit in.csv -k 2 -o a'.split()) == 0;"
        "assert not {'shapely', 'pyproj', 'pyogrio'} & set(sys.modules);"
        "line = 'fit in.csv -k 2 -o b --boundaries areas.shp --geography .5 --map png';"
        "assert main(line.split()) == 0 and not sys.modules.keys() & absent"
    )
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stderr
    assert b"clusters.gpkg" in done.stdout
    assert (tmp_path / "b" / "map.png").read_bytes().startswith(b"\x89PNG")


def test_new_york_with_its_islands_and_blanks_needs_no_options(shared_data, tmp_path, capsys):
    file = shared_data / "regions" / "nyc_tracts.gpkg"
    line = ["fit", str(file), "--method=regions", "-k", "15", "--effort=fast", "-o", str(tmp_path)]
    assert main(line) == 0
    out = " ".join(capsys.readouterr().out.split())
    assert "6 ferry links" in out and "ids or codes: boroct2010" in out
    saved = gpd.read_file(tmp_path / "clusters.gpkg")
    assert (len(saved), saved.cluster.nunique(), saved.has_blanks.sum()) == (2166, 15, 54)
