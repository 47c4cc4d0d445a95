import geopandas as gpd
import numpy as np
import polars as pl
import pytest


def make_customers(rows=400, seed=0):
    """Four clear groups of like size, so that their order by size is up to chance."""
    rng = np.random.default_rng(seed)
    group, orders = rng.integers(4, size=rows), rng.integers(20, 90, rows)
    return pl.DataFrame(
        {
            "id": [f"{seed}{n:05d}" for n in range(rows)],
            "age": rng.normal(np.array([25, 25, 60, 60])[group], 4).round(1),
            "spend": (np.array([100, 900, 100, 900])[group] * rng.lognormal(0, 0.15, rows)).round(
                2
            ),
            "returns": rng.binomial(orders, np.array([0.1, 0.3, 0.3, 0.1])[group]),
            "orders": orders,
            "plan": rng.choice(["free", "paid"], rows),
            "group": np.array(list("wxyz"))[group],
        }
    )


def make_wells(rows=120, seed=0):
    rng = np.random.default_rng(seed)
    x, y = rng.random((2, rows))
    cells = {"depth": (x * 5 + rng.normal(size=rows)).round(2), "salt": rng.random(rows).round(2)}
    return gpd.GeoDataFrame(cells, geometry=gpd.points_from_xy(x - 9, y + 39), crs=4326)


@pytest.fixture
def customers():
    return make_customers


@pytest.fixture
def wells():
    return make_wells
